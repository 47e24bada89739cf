package stores

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "init", Group: porcelain.Everyday, Attributed: true,
		Summary: "Make a store in this folder",
		Help: `The store lives in .mcl, with its own keys and trust policy. Running init again changes nothing.

An axiom beyond propext, Quot.sound and Classical.choice is bound to its statement when a
proof first uses it, and makes that result conditional.`,
		Example: "mcl init\nmcl init constructive --axioms propext,Quot.sound",
	}, initStore)
}

type initInput struct {
	Dir    porcelain.Path `json:"dir" arg:"[DIR]" help:"where to make it"`
	Axioms []string       `json:"axioms" split:"true" help:"the axioms that proofs may use (default propext,Quot.sound,Classical.choice)"`
}

type initOutput struct {
	Path    string   `json:"path"`
	Created bool     `json:"created"`
	Axioms  []string `json:"axioms"`
}

func (o initOutput) Text(p *porcelain.Printer) {
	if !o.Created {
		p.Linef("there is a store in %s already", o.Path)
		return
	}
	p.Linef("made a store in %s", o.Path)
	p.Linef(`next: mcl add NAME "informal text" --lean Statement.lean`)
}

func initStore(_ context.Context, s *porcelain.Session, in initInput) (initOutput, error) {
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
		return initOutput{string(root), false, existing.Axioms}, err
	}
	out := initOutput{string(root), true, policy.Axioms}
	if s.DryRun {
		return out, nil
	}
	_, err := workspace.Create(string(root), policy)
	return out, err
}
