package lean

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// StateDeclaration gives the statement of a built declaration, whatever its proof.
// One that is no proposition, or whose definitions rest on sorry, is an [object.Error] with [CodeBadStatement].
func (j *Judge) StateDeclaration(ctx context.Context, env Environment, d Declaration, limits Limits) (Statement, error) {
	terms := d.loaded
	described, err := j.describe(ctx, env, terms, d.Name, limits, true)
	if err != nil {
		return Statement{}, d.statementError(err)
	}
	if len(described.Outline.Parts) > 0 && env.roots(isOwn).has(d.Module) {
		// Without equations a recursive definition is shown as it was compiled, which is true but hard to read.
		if equations, err := j.equations(ctx, env, d, limits); err == nil {
			if richer, err := j.describe(ctx, env, equations, d.Name, limits, true); err == nil && richer.Hash == described.Hash {
				terms, described = equations, richer
			}
		}
	}
	s, err := j.present(ctx, env, terms, d.Name, described, limits)
	if err != nil {
		return Statement{}, err
	}
	s.Imports = []string{d.Module}
	return j.detach(ctx, env, s, d.Module, limits)
}

func (j *Judge) equations(ctx context.Context, env Environment, d Declaration, limits Limits) ([]byte, error) {
	modules, err := importsOf(d.loaded)
	if err != nil {
		return nil, err
	}
	terms, err := j.Equations(ctx, env, modules, []string{d.Name}, limits)
	if err != nil {
		return nil, err
	}
	// The worker does not get to choose the imports.
	_, declarations, _ := bytes.Cut(terms, []byte("\n"))
	return append(slices.Clone(d.loaded), declarations...), nil
}

func (d Declaration) statementError(err error) error {
	var r *refusal
	switch {
	case !errors.As(err, &r):
		return err
	case r.Reason == object.ReasonResourceLimit || r.Reason == object.ReasonUnavailable:
		return libraryError(err, "the statement of "+d.Name+" could not be read")
	case r.Reason == object.ReasonKernelRejected && d.Kind != "theorem" && strings.Contains(r.Detail, " "+d.Name+":"):
		return object.Errorf(object.BadInput, CodeBadStatement, "%s defines something, and states no proposition", d.Name).
			WithRemedy("bind the claim to a theorem or an axiom; a definition belongs to a concept")
	}
	return object.Errorf(object.BadInput, CodeBadStatement, "the statement of %s has no fixed meaning: %s", d.Name, r.explain(proofFile)).
		WithRemedy("finish the definitions that it uses; `mcl why %s` shows the way to them", d.Name)
}

// CheckDeclaration judges a built declaration as a proof of the statement with
// that hash. All that it reaches goes through the kernel, but for trusted libraries.
func (j *Judge) CheckDeclaration(ctx context.Context, env Environment, d Declaration, statementHash string, axioms []object.Axiom, limits Limits) (Verdict, error) {
	v, err := j.Replay(ctx, Replay{Env: env, Terms: d.loaded, Theorem: d.Name, StatementHash: statementHash, Axioms: axioms, Limits: limits})
	if err != nil || v.Outcome != object.Accepted {
		return v, err
	}
	own, err := j.carry(ctx, env, carrying{terms: d.loaded, theorem: d.Name, libraries: env.roots(isOwn), module: d.Module}, limits)
	if err != nil {
		v.Terms, v.Axioms = nil, nil
		return v.refused(err)
	}
	slices.Sort(own.Uses)
	v.Terms, v.Uses = []byte(own.Terms), own.Uses
	return v, nil
}

// Obstacles is what stands between a declaration and a proof.
type Obstacles struct {
	// Paths holds, shortest first, a chain of uses to each place where sorry or an axiom enters. It stops at about 100.
	Paths [][]Place
	// Refusal is what the kernel has against a declaration that has no such path.
	Refusal string
}

// Obstacles explains a declaration, given the axioms that are no obstacle. It gives no verdict.
func (j *Judge) Obstacles(ctx context.Context, env Environment, d Declaration, axioms []string, limits Limits) (Obstacles, error) {
	code, err := env.openBuilt(ctx, []string{d.Module})
	if err != nil {
		return Obstacles{}, err
	}
	defer code.Close()
	var found Obstacles
	for _, constant := range code.Find(d.Name) {
		if err := code.Link(ctx, constant.Declaration); err != nil {
			return found, unreadable(err)
		}
		for _, path := range constant.Paths(func(a *snapshot.Declaration) bool {
			return a.IsUnsafe() || snapshot.IsNative(a.Name()) || !slices.Contains(axioms, a.Name())
		}, 100) {
			places := make([]Place, len(path))
			for i, step := range path {
				places[i] = placeOf(code, snapshot.Constant{Name: step.Name(), Declaration: step})
			}
			found.Paths = append(found.Paths, places)
		}
		if len(found.Paths) > 0 {
			break
		}
		ask := func(ctx context.Context, imports []string, given, asked [][]byte, places []int) ([]object.KernelAnswer, error) {
			return j.CheckEncoded(ctx, env, Encoded{imports, given, asked, places}, limits)
		}
		if _, err := code.Check(ctx, []*snapshot.Declaration{constant.Declaration}, snapshot.Kernels{Lean: ask}); err != nil {
			return found, unreadable(err)
		}
		if cause := constant.Cause(); cause != nil {
			found.Refusal = cause.Name() + ": " + cause.Fault().Detail
		}
	}
	return found, nil
}
