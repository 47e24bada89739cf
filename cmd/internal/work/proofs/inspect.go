package proofs

import (
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
)

// Inspect gives Lean's messages on a file that has no statement, with the checker's findings as errors.
func Inspect(ctx context.Context, j *judge.Judge, code string) (lean.Inspection, error) {
	s, err := newScorer(ctx, j, LineOptions{})
	if err != nil {
		return lean.Inspection{}, err
	}
	found, err := s.judge.Inspect(ctx, s.environment, []byte(code))
	if err != nil || !found.Faultless() {
		return found, err
	}
	// Lean forgets an example, so the checker sees one only under a name.
	if named := leantext.NameExamples(code); named != code {
		examples, err := s.judge.Inspect(ctx, s.environment, []byte(named))
		errors := slices.DeleteFunc(examples.Messages, func(m lean.Message) bool { return m.Severity != "error" && m.Severity != "sorry" })
		return lean.Inspection{Messages: append(found.Messages, errors...), Stopped: examples.Stopped, Time: found.Time + examples.Time}, err
	}
	return found, nil
}
