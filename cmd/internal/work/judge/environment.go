package judge

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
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

	environ []string // the caller's, for Lake
}

// Bare returns the environment of the caller's toolchain with no library.
func (j *Judge) Bare(ctx context.Context) (Environment, error) {
	toolchain, err := j.Toolchain(ctx)
	return Environment{
		Pinned:  object.Environment{LeanVersion: toolchain.Version, LeanCommit: toolchain.Commit},
		Lean:    lean.Environment{Toolchain: toolchain},
		environ: j.environ,
	}, err
}

// Current returns the environment for reading files in the caller's folder: that of the Lake project around it, if there is one.
func (j *Judge) Current(ctx context.Context) (Environment, error) {
	if settled := j.pool.settled.Load(); settled != nil {
		return *settled, nil
	}
	built, err := j.Built(ctx)
	if err != nil {
		return built, err
	}
	return built.ForFiles(ctx)
}

// Built is [Judge.Current] without the lakefile's options, on which nothing that is built still depends.
func (j *Judge) Built(ctx context.Context) (Environment, error) {
	bare, err := j.Bare(ctx)
	if err != nil {
		return bare, err
	}
	return bare.In(ctx, lake.FindDir(j.dir), *j.policy)
}

// ForFiles gives e the options that its project's lakefile has now.
func (e Environment) ForFiles(ctx context.Context) (_ Environment, err error) {
	pinned := e.Pinned
	if pinned.Options = nil; e.Project != nil {
		pinned.Options, err = e.Project.Options(ctx, e.Lean.Toolchain, e.environ)
	}
	return e.As(pinned), err
}

// As returns e under a record of it, whose options it takes.
func (e Environment) As(pinned object.Environment) Environment {
	e.Pinned, e.Lean.Options = pinned, pinned.Options
	return e
}

// noteNewOptions tells the caller if the lakefile has other options than those with which a file was just refused.
func (j *Judge) noteNewOptions(ctx context.Context, used Environment) {
	if now, err := used.ForFiles(ctx); err == nil && used.Project != nil && !slices.Equal(now.Pinned.Options, used.Pinned.Options) {
		j.store.Notef("the statement was added under other Lean options than the lakefile has now; `mcl bump` moves it to those")
	}
}

// Settle tests the caller's Lean, and makes their environment that of all later judges in this
// process. A service does so once, where each request would otherwise look through the project.
func (j *Judge) Settle(ctx context.Context) (Environment, error) {
	policy, err := j.store.NearestPolicy()
	if err != nil {
		return Environment{}, err
	}
	environment, err := j.Under(policy).Current(ctx)
	if err != nil {
		return Environment{}, err
	}
	j.pool.settled.Store(&environment)
	return environment, j.SelfTest(ctx, environment.Lean.Toolchain)
}

// In adds to a bare environment the Lake project in dir, which may be "".
func (e Environment) In(ctx context.Context, dir string, policy verify.Policy) (_ Environment, err error) {
	if dir == "" {
		return e, nil
	}
	if err := lake.CheckToolchain(dir, e.Lean.Toolchain, (&work.Caller{Environ: e.environ}).Getenv); err != nil {
		return Environment{}, err
	}
	if e.Project, err = lake.Open(dir); err != nil {
		return Environment{}, err
	}
	if err := e.Project.Restore(ctx, e.Lean.Toolchain, e.environ); err != nil {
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

// Is reports whether e is the recorded environment. Mirrors of a repository and builds of one Lean version count as the same, whatever the options.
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
	recorded := e.As(*pinned)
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
