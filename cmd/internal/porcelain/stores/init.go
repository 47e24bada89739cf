package stores

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "init", Group: porcelain.Everyday, Attributed: true,
		Summary: "Make a store in this folder",
		Help: `The store lives in .mcl, with its own keys and trust policy. Running init again changes nothing.

In a built Lake project it trusts the dependencies at the revisions that the manifest pins:
their declarations are taken as built. The project's own always go through the kernel.

An axiom beyond propext, Quot.sound and Classical.choice is bound to its statement when a
proof first uses it, and makes that result conditional.`,
		Example: "mcl init\nmcl init constructive --axioms propext,Quot.sound",
	}, initStore)
}

type initInput struct {
	Dir    work.Path `json:"dir" arg:"[DIR]" help:"where to make it"`
	Axioms []string  `json:"axioms" split:"true" help:"the axioms that proofs may use (default propext,Quot.sound,Classical.choice)"`
}

type initOutput struct {
	Path    string   `json:"path"`
	Created bool     `json:"created"`
	Axioms  []string `json:"axioms"`
	// Project is set if the new store is in a Lake project.
	Project *projects.Adopted `json:"project,omitempty"`
}

func (o initOutput) Text(p *porcelain.Printer) {
	if !o.Created {
		p.Linef("there is a store in %s already", o.Path)
		return
	}
	p.Linef("made a store in %s", o.Path)
	if o.Project != nil {
		printAdopted(p, *o.Project)
		return
	}
	p.Linef(`next: mcl add NAME "informal text" --lean Statement.lean`)
}

func initStore(ctx context.Context, s *porcelain.Session, in initInput) (initOutput, error) {
	root := workspace.Root(cmp.Or(string(in.Dir), s.Dir))
	policy := verify.DefaultPolicy()
	if in.Axioms != nil {
		policy.Axioms = slices.DeleteFunc(in.Axioms, func(name string) bool { return name == "" })
	}
	if err := policy.Validate(); err != nil {
		return initOutput{}, err
	}
	if root.Exists() {
		existing, err := root.Policy()
		if err == nil && in.Axioms != nil && !slices.Equal(existing.Axioms, policy.Axioms) {
			err = object.Errorf(object.BadInput, "store_exists", "there is a store in %s already, with other axioms", root).
				WithRemedy("change them with `mcl policy set --axioms`")
		}
		return initOutput{string(root), false, existing.Axioms, nil}, err
	}
	out := initOutput{string(root), true, policy.Axioms, projects.Adopt(ctx, string(root), &policy)}
	if s.DryRun {
		return out, nil
	}
	_, err := workspace.Create(string(root), policy)
	return out, err
}

func printAdopted(p *porcelain.Printer, a projects.Adopted) {
	if a.Problem != "" {
		p.Linef("%s: %s", p.Warn("note"), a.Problem)
		p.Linef("next: once it is built, `mcl bump --trust` trusts its dependencies")
		return
	}
	for _, d := range a.Dependencies {
		if d.Unpinned == "" {
			p.Linef("pinned and trusted %s", judge.DescribeDependency(d))
		} else {
			p.Linef("%s: %s, which blocks a public release", p.Warn("note"), judge.DescribeDependency(d))
		}
	}
	p.Linef(`next: mcl import blueprint blueprint, or mcl add NAME "informal text" --decl My.theorem; then mcl check`)
}
