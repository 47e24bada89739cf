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
	l, err := j.locateTerms(ctx, g, body.Environment, Terms{body.Terms, body.Theorem}, claims, false)
	if err != nil {
		return "", ctx.Err()
	}
	return j.meaningAt(ctx, l, body)
}

// MeaningIn is [Judge.MeaningOf] in any environment that gives the terms the statement's hash.
func (j *Judge) MeaningIn(ctx context.Context, environment Environment, from object.Getter, body *object.Formalization) (string, error) {
	l, err := loadTerms(from, environment, Terms{body.Terms, body.Theorem})
	if err != nil {
		return "", ctx.Err()
	}
	return j.meaningAt(ctx, l, body)
}

func (j *Judge) meaningAt(ctx context.Context, l located, body *object.Formalization) (string, error) {
	return j.Meaning(ctx, Elaborated{Statement: lean.Statement{Theorem: l.theorem, Hash: body.StatementHash, Terms: l.text}, Environment: l.Environment})
}
