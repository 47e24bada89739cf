package judge

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// CodeUnavailable means that Lean, or the environment that a statement pins, cannot be used on this machine.
const CodeUnavailable = "unavailable"

// An Environment is what a store records of a Lean set-up, with where that set-up is here.
type Environment struct {
	// Pinned leaves out the user's own project, whose declarations travel in the terms.
	Pinned object.Environment
	Lean   lean.Environment
	// Project is nil outside a Lake project.
	Project *lake.Project
}

// Bare returns the environment of the caller's toolchain with no library.
func (j *Judge) Bare(ctx context.Context) (Environment, error) {
	toolchain, err := j.Toolchain(ctx)
	return Environment{
		Pinned: object.Environment{LeanVersion: toolchain.Version, LeanCommit: toolchain.Commit},
		Lean:   lean.Environment{Toolchain: toolchain},
	}, err
}

// Current returns the environment of the caller's folder: that of the Lake project around it, if there is one.
func (j *Judge) Current(ctx context.Context) (Environment, error) {
	bare, err := j.Bare(ctx)
	if err != nil {
		return bare, err
	}
	return bare.In(ctx, lake.FindDir(j.dir), *j.policy)
}

// In adds to a bare environment the Lake project in dir, which may be "".
func (e Environment) In(ctx context.Context, dir string, policy verify.Policy) (_ Environment, err error) {
	if dir == "" {
		return e, nil
	}
	if err := lake.CheckToolchain(dir, e.Lean.Toolchain); err != nil {
		return Environment{}, err
	}
	if e.Project, err = lake.Open(dir); err != nil {
		return Environment{}, err
	}
	e.Pinned.Dependencies = e.Project.Pins(ctx)
	e.Lean.Libraries = e.Project.Libraries(func(name string) bool {
		pin, _ := e.dependency(name)
		return policy.TrustsDependency(pin)
	})
	return e, ctx.Err()
}

func (e Environment) dependency(name string) (object.Dependency, bool) {
	if i := slices.IndexFunc(e.Pinned.Dependencies, func(d object.Dependency) bool { return d.Name == name }); i >= 0 {
		return e.Pinned.Dependencies[i], true
	}
	return object.Dependency{}, false
}

// Is reports whether e is the recorded environment. Mirrors of a repository and builds of one Lean version count as the same.
func (e Environment) Is(recorded *object.Environment) bool {
	return e.Pinned.LeanVersion == recorded.LeanVersion && slices.EqualFunc(e.Pinned.Dependencies, recorded.Dependencies, func(a, b object.Dependency) bool {
		return a.Name == b.Name && a.Revision == b.Revision && a.Unpinned == b.Unpinned
	})
}

// Locate finds a recorded environment on this machine. Builds of one Lean
// version are interchangeable, since the statement hash covers what they define.
func (j *Judge) Locate(ctx context.Context, from object.Getter, recorded object.CID) (Environment, error) {
	pinned, err := object.Load[*object.Environment](from, recorded)
	if err != nil {
		return Environment{}, err
	}
	bare, err := j.Bare(ctx)
	if err != nil {
		return Environment{}, err
	}
	here, err := bare.In(ctx, lake.FindDir(j.dir), *j.policy)
	if err != nil && len(pinned.Dependencies) > 0 {
		return Environment{}, err
	} else if err != nil {
		here = bare // What needs no library is not held up by a project that is in disorder.
	}
	return here.Narrow(pinned)
}

// Narrow returns the part of e that a recorded environment names, or says what e lacks.
func (e Environment) Narrow(pinned *object.Environment) (Environment, error) {
	if pinned.LeanVersion != e.Pinned.LeanVersion {
		return Environment{}, object.Errorf(object.Unknown, CodeUnavailable, "it needs Lean %s, and this is Lean %s", pinned.LeanVersion, e.Pinned.LeanVersion).
			WithRemedy("set MCL_LEAN to that version, or move the statement to this one with `mcl bump`")
	}
	for _, wanted := range pinned.Dependencies {
		here, found := e.dependency(wanted.Name)
		lack := ""
		switch {
		case !found:
			lack = "no Lake project here has it"
		case here.Revision != wanted.Revision:
			lack = "this project has " + cmp.Or(here.Revision, "a folder")
		case here.Unpinned != "" && wanted.Unpinned == "":
			lack = "here " + here.Unpinned
		default:
			continue
		}
		return Environment{}, object.Errorf(object.Unknown, CodeUnavailable, "it needs %s, and %s", DescribeDependency(wanted), lack).
			WithRemedy("work in a built Lake project that requires that revision, or move the statement to this one with `mcl bump`")
	}
	recorded := Environment{Pinned: *pinned, Lean: e.Lean, Project: e.Project}
	recorded.Lean.Libraries = slices.DeleteFunc(slices.Clone(e.Lean.Libraries), func(library lean.Library) bool {
		_, named := recorded.dependency(library.Name)
		return !named && !library.Own
	})
	return recorded, nil
}

// DescribeDependency names a dependency with its URL and revision.
func DescribeDependency(d object.Dependency) string {
	text := d.Name
	if d.Revision != "" {
		text += " (" + d.URL + " at " + d.Revision + ")"
	}
	if d.Unpinned != "" {
		text += ", unpinned: " + d.Unpinned
	}
	return text
}
