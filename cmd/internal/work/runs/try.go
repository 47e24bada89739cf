package runs

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
)

// Try runs a snippet on a claim, a run's statement or one of its obligations. It writes nothing, so it costs no step.
func (s *Service) Try(ctx context.Context, j *judge.Judge, word, obligation string, snippet judge.Attempt) (out judge.Tried, err error) {
	h := &history{}
	if _, absent := s.View.ResolveEntity(word, object.KindClaim, object.KindFormalization); absent != nil {
		if h, err = findRun(s, s.View, word); object.HasCode(err, object.CodeNotFound) {
			return out, absent
		} else if err != nil {
			return out, err
		} else if h.run.Formalization.IsZero() {
			return out, h.noStatement()
		}
		word = h.run.Formalization.String()
	} else if obligation != "" {
		return out, work.Usagef("an obligation belongs to a run, so name the run in place of %s", word)
	}
	target, err := judge.TargetOf(s.View, word)
	if err != nil {
		return out, err
	}
	problem, err := j.ProblemAsStored(ctx, target)
	if err != nil {
		return out, err
	}
	if obligation != "" {
		o, err := h.findObligation(obligation)
		if err != nil {
			return out, err
		}
		problem.Theorem = o.Theorem
		if problem.Statement, err = object.LoadFile(s.View, o.Statement); err != nil {
			return out, err
		}
	}
	return j.TrySnippet(ctx, problem, snippet)
}
