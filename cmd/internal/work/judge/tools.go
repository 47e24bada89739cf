package judge

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Nothing in this file gives a verdict. Each of these only writes Lean text or
// terms, and a proof among them is then judged like any other.

// Witness writes the proof that those values settle a problem.
func (j *Judge) Witness(ctx context.Context, p Problem, values string) (lean.Candidate, error) {
	return j.lean.Witness(ctx, j.request(p, Attempt{}), values)
}

// Search looks for a witness. A bound of 0 leaves the extent to Lean.
func (j *Judge) Search(ctx context.Context, p Problem, bound int) (lean.Search, error) {
	return j.lean.Search(ctx, j.request(p, Attempt{}), bound)
}

// With puts a witness in place of the attempt's proof.
func (a Attempt) With(candidate lean.Candidate) Attempt {
	values := make([]string, len(candidate.Witness))
	for i, variable := range candidate.Witness {
		values[i] = variable.Value
	}
	a.Proof, a.Refute = work.File{Data: candidate.Proof}, candidate.Refutes
	a.Witness, a.Facts = strings.Join(values, ", "), candidate.Facts
	return a
}

// Pratt writes a proof of primality from a certificate, which it searches for if that is nil.
func (j *Judge) Pratt(ctx context.Context, p Problem, certificate []byte, bridge string) (proof, used []byte, err error) {
	return j.lean.Pratt(ctx, j.request(p, Attempt{}), certificate, bridge)
}

// Declare returns the attempt as a whole file that declares the lemmas which it uses.
func (j *Judge) Declare(ctx context.Context, p Problem, attempt Attempt) ([]byte, error) {
	_, lemmas := attempt.lemmas()
	return j.lean.WithLemmas(ctx, j.request(p, attempt), lemmas)
}

// Decompose states each hole of a sketch as a problem of its own.
func (j *Judge) Decompose(ctx context.Context, p Problem, sketch Attempt) ([]lean.Hole, error) {
	return j.lean.Decompose(ctx, j.request(p, sketch))
}

// Assemble fills the holes of a sketch with their proofs.
func (j *Judge) Assemble(ctx context.Context, p Problem, sketch Attempt, proofs [][]byte) ([]byte, error) {
	return j.lean.Assemble(ctx, j.request(p, sketch), proofs)
}

// Probe looks for signs that a stored statement says less than it seems to.
func (j *Judge) Probe(ctx context.Context, body *object.Formalization) ([]lean.Probe, error) {
	l, err := j.locateTerms(ctx, j.store.View, body.Environment, Terms{body.Terms, body.Theorem}, nil, false)
	if err != nil || l.theorem != body.Theorem {
		return nil, err // A definition states nothing to probe.
	}
	return j.lean.Probe(ctx, l.Lean, lean.Statement{Terms: l.text, Theorem: l.theorem, AutoBound: body.AutoBound}, j.bounds())
}

// ExportTerms writes a result with all that it rests on, for a kernel that has no imports.
// Where its libraries are absent, it takes them from a self-contained release.
func (j *Judge) ExportTerms(ctx context.Context, g object.Graph, result verify.Result) ([]byte, error) {
	check := result.Evidence.Check
	l, err := j.locateTerms(ctx, g, result.Evidence.Environment, Terms{check.Terms, check.Theorem}, result.Record.About, false)
	if err != nil {
		return nil, err
	}
	return j.lean.Closure(ctx, l.Lean, l.text, l.theorem, j.bounds())
}
