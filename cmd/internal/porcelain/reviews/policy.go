package reviews

import (
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/projects"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "policy show", Needs: reads, MCP: "system.policy", Summary: "Show the axioms, kernels, libraries and keys that count here",
		Help: "The text is a policy file, as --policy takes it.", Example: "mcl policy show",
	}, func(_ context.Context, s *porcelain.Session, _ struct{}) (policyOutput, error) {
		return policyOutput{s.Policy}, nil
	})
	porcelain.Register(porcelain.Action{
		Name: "policy set", Needs: writes, Summary: "Change the axioms, the oldest kernel or the environments that count",
		Help:    "Statuses follow at once: evidence that no longer fits turns stale.",
		Example: "mcl policy set --minimum-kernel 4.33.1\nmcl policy set --axioms propext,Quot.sound",
	}, setPolicy)
	porcelain.Register(porcelain.Action{
		Name: "policy assume", Needs: porcelain.Needs{Store: porcelain.Writes, Daemon: true},
		Summary: "Admit a named hypothesis, exactly as a Lean file or the project states it",
		Help:    "A proof may then declare it as an axiom. Its claim is at most conditionally_resolved, and says on what.",
		Example: "mcl policy assume goldbach --lean Goldbach.lean\nmcl policy assume My.riemann\nmcl policy assume goldbach --remove",
	}, assume)
}

type policyOutput struct{ verify.Policy }

func (o policyOutput) Text(p *porcelain.Printer) {
	text, _ := o.Encode() // it was valid when it was read
	p.Block("", string(text))
}

type setPolicyInput struct {
	Axioms        []string `json:"axioms" split:"true" help:"the axioms that proofs may use"`
	MinimumKernel string   `json:"minimum_kernel" help:"the oldest Lean whose verdicts count, or none"`
	Withdraw      []string `json:"withdraw" help:"an environment whose evidence should turn stale"`
	Restore       []string `json:"restore" help:"an environment to count again"`
}

func setPolicy(_ context.Context, s *porcelain.Session, in setPolicyInput) (policyOutput, error) {
	withdraw, err := environmentBodies(s, in.Withdraw)
	if err != nil {
		return policyOutput{}, err
	}
	restore, err := environmentBodies(s, in.Restore)
	if err != nil {
		return policyOutput{}, err
	}
	err = s.ChangePolicy(func(policy *verify.Policy) error {
		if in.Axioms != nil {
			kept := func(name string) bool {
				return slices.Contains(in.Axioms, name) || !slices.Contains(policy.Axioms, name)
			}
			policy.Assumptions = slices.DeleteFunc(policy.Assumptions, func(a object.Axiom) bool { return !kept(a.Name) })
			policy.Axioms = slices.DeleteFunc(in.Axioms, func(name string) bool { return name == "" })
		}
		if in.MinimumKernel == "none" {
			policy.MinimumKernel = ""
		} else if in.MinimumKernel != "" {
			policy.MinimumKernel = in.MinimumKernel
		}
		others := slices.DeleteFunc(policy.WithdrawnEnvironments, func(c object.CID) bool { return slices.Contains(restore, c) || slices.Contains(withdraw, c) })
		policy.WithdrawnEnvironments = append(others, withdraw...)
		return nil
	})
	return policyOutput{s.Policy}, err
}

func environmentBodies(s *porcelain.Session, words []string) ([]object.CID, error) {
	var bodies []object.CID
	for _, word := range words {
		target, err := s.View.Resolve(word, object.KindEnvironment)
		if err != nil {
			return nil, err
		}
		if !target.Entity.IsZero() {
			head, err := object.Head(s.View, target.Entity)
			if err != nil {
				return nil, err
			}
			target.CID = head.Body
		}
		if _, err := object.Load[*object.Environment](s.View, target.CID); err != nil {
			return nil, err
		}
		bodies = append(bodies, target.CID)
	}
	return bodies, nil
}

type assumeInput struct {
	Name   string         `json:"name" arg:"AXIOM" help:"its full Lean name"`
	Lean   porcelain.File `json:"lean" help:"a Lean file that states it (default: as the Lake project declares it)"`
	Remove bool           `json:"remove" help:"stop admitting it"`
}

type assumed struct {
	object.Axiom
	Rendering string `json:"rendering,omitempty"`
	Removed   bool   `json:"removed"`
}

func (a assumed) Text(p *porcelain.Printer) {
	if a.Removed {
		p.Linef("no longer assuming %s", a.Name)
		return
	}
	p.Linef("assuming %s, as:", a.Name)
	p.Block("  ", a.Rendering)
}

func (in assumeInput) statement(ctx context.Context, s *porcelain.Session) (judging.Elaborated, error) {
	if in.Lean.Given() {
		return judging.Elaborate(ctx, s, in.Lean, in.Name, judging.Limits{})
	}
	return projects.State(ctx, s, in.Name, "", judging.Limits{})
}

func assume(ctx context.Context, s *porcelain.Session, in assumeInput) (assumed, error) {
	if in.Lean.Given() && in.Remove {
		return assumed{}, s.Usagef("policy assume takes --lean or --remove, not both")
	}
	out := assumed{Axiom: object.Axiom{Name: in.Name}, Removed: in.Remove}
	if !in.Remove {
		statement, err := in.statement(ctx, s)
		if err != nil {
			return out, err
		}
		out.Name, out.Hash, out.Rendering = statement.Theorem, statement.Hash, statement.Rendering
	}
	return out, s.ChangePolicy(func(policy *verify.Policy) error {
		policy.Assumptions = slices.DeleteFunc(policy.Assumptions, func(a object.Axiom) bool { return a.Name == out.Name })
		if in.Remove {
			policy.Axioms = slices.DeleteFunc(policy.Axioms, func(name string) bool { return name == out.Name })
		} else {
			policy.Assumptions = append(policy.Assumptions, out.Axiom)
		}
		return nil
	})
}
