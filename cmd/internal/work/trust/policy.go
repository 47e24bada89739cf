package trust

import (
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Settings are changes to a policy. What they leave empty stays.
type Settings struct {
	Axioms        []string
	MinimumKernel string
	Kernels       []object.KernelName
	OwnKernel     OwnKernel
	Withdraw      []string
	Restore       []string
}

// Set changes the policy, and returns it.
func Set(s *work.Store, in Settings) (verify.Policy, error) {
	withdraw, err := environmentBodies(s, in.Withdraw)
	if err != nil {
		return verify.Policy{}, err
	}
	restore, err := environmentBodies(s, in.Restore)
	if err != nil {
		return verify.Policy{}, err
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
		if in.OwnKernel != "" {
			policy.OwnKernelSuffices = in.OwnKernel == suffices
		}
		if len(in.Kernels) > 0 {
			// Lean's goes without saying, and an older mcl can then still read the file.
			policy.Kernels = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(in.Kernels))), func(k object.KernelName) bool { return k == object.KernelLean })
		}
		others := slices.DeleteFunc(policy.WithdrawnEnvironments, func(c object.CID) bool { return slices.Contains(restore, c) || slices.Contains(withdraw, c) })
		policy.WithdrawnEnvironments = append(others, withdraw...)
		return nil
	})
	return s.Policy, err
}

func environmentBodies(s *work.Store, words []string) ([]object.CID, error) {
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

// An Assumption is a named hypothesis, to be admitted or no longer.
type Assumption struct {
	Name   string
	Lean   work.File
	Remove bool
}

// Assumed is a hypothesis as Lean reads it.
type Assumed struct {
	object.Axiom
	Rendering string `json:"rendering,omitempty"`
	Removed   bool   `json:"removed"`
}

func (in Assumption) statement(ctx context.Context, j *judge.Judge) (judge.Elaborated, error) {
	if in.Lean.Given() {
		return j.Elaborate(ctx, in.Lean, in.Name)
	}
	return projects.State(ctx, j, in.Name, "")
}

// Assume binds a name to what it states, or removes it.
func Assume(ctx context.Context, j *judge.Judge, in Assumption) (Assumed, error) {
	if in.Lean.Given() && in.Remove {
		return Assumed{}, work.Usagef("policy assume takes --lean or --remove, not both")
	}
	out := Assumed{Axiom: object.Axiom{Name: in.Name}, Removed: in.Remove}
	if !in.Remove {
		statement, err := in.statement(ctx, j)
		if err != nil {
			return out, err
		}
		out.Name, out.Hash, out.Rendering = statement.Theorem, statement.Hash, statement.Rendering
	}
	return out, j.Store().ChangePolicy(func(policy *verify.Policy) error {
		policy.Assumptions = slices.DeleteFunc(policy.Assumptions, func(a object.Axiom) bool { return a.Name == out.Name })
		if in.Remove {
			policy.Axioms = slices.DeleteFunc(policy.Axioms, func(name string) bool { return name == out.Name })
		} else {
			policy.Assumptions = append(policy.Assumptions, out.Axiom)
		}
		return nil
	})
}

// OwnKernel says what the word of our own kernel is worth.
type OwnKernel string

const suffices OwnKernel = "suffices"

// Values lists the choices.
func (OwnKernel) Values() []string { return []string{string(suffices), "second-opinion"} }
