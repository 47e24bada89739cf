package judge

import (
	"context"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// Survey looks names up in built modules.
func (j *Judge) Survey(ctx context.Context, environment Environment, modules, names []string) (lean.Survey, error) {
	return j.lean.Survey(ctx, environment.Lean, modules, names, j.Generous().bounds())
}

// Catalogue lists the declarations of built modules.
func (j *Judge) Catalogue(ctx context.Context, environment Environment, modules []string, visit func(lean.Listing) error) error {
	return j.lean.Catalogue(ctx, environment.Lean, modules, j.Generous().bounds(), visit)
}

// Obstacles explains what holds a built declaration back, given the axioms that do not.
func (j *Judge) Obstacles(ctx context.Context, environment Environment, d lean.Declaration, axioms []string) (lean.Obstacles, error) {
	return j.lean.Obstacles(ctx, environment.Lean, d, axioms, j.Generous().bounds())
}

// StateDeclaration reads the statement of a built declaration.
func (j *Judge) StateDeclaration(ctx context.Context, environment Environment, d lean.Declaration) (Elaborated, error) {
	statement, err := j.lean.StateDeclaration(ctx, environment.Lean, d, j.Generous().bounds())
	return Elaborated{Statement: statement, Environment: environment, Module: d.Module}, err
}

// TryDeclaration judges the built declaration that a target is bound to, and records no evidence yet.
func (j *Judge) TryDeclaration(ctx context.Context, environment Environment, target Target, d lean.Declaration, details Details) (Judged, error) {
	bind := details.Profile != object.ProfilePublication
	verdict, err := j.forRecord().CheckDeclaration(ctx, environment.Lean, d, target.Body.StatementHash, j.allowedAxioms(bind), j.Generous().bounds())
	if err == nil {
		err = j.bindAxioms(verdict.Axioms)
	}
	if err != nil {
		return Judged{}, err
	}
	judged, err := j.seal(ctx, environment, verdict, details)
	return judged.On(target), err
}
