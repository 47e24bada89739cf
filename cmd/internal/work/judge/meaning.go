package judge

import (
	"context"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// Meaning returns the meaning hash of a statement that Lean has just read, or "" if it has none.
func (j *Judge) Meaning(ctx context.Context, statement Elaborated) (string, error) {
	return j.lean.MeaningHash(ctx, statement.Environment.Lean, statement.Statement, j.bounds())
}

// MeaningOf returns the meaning hash of a stored statement, or "" if it has none or its terms are not here.
// The terms must have the statement's hash, but need not have been checked.
func (j *Judge) MeaningOf(ctx context.Context, g object.Graph, body *object.Formalization, claims []object.EntityID) (string, error) {
	if body.Terms.IsZero() {
		return "", nil
	}
	environment, file, err := j.locateTerms(ctx, g, body.Environment, body.Terms, claims)
	if err != nil {
		return "", ctx.Err()
	}
	return j.MeaningIn(ctx, environment, g, body, file)
}

// MeaningIn is [Judge.MeaningOf] for that file of terms, in any environment that gives them the statement's hash.
func (j *Judge) MeaningIn(ctx context.Context, environment Environment, from object.Getter, body *object.Formalization, file object.CID) (string, error) {
	terms, err := object.LoadFile(from, file)
	if err != nil {
		return "", nil
	}
	return j.Meaning(ctx, Elaborated{Statement: lean.Statement{Theorem: body.Theorem, Hash: body.StatementHash, Terms: terms}, Environment: environment})
}
