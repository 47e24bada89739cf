package proofs

import (
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Replay is what the kernel here says of some stored results.
type Replay struct {
	Results []Replayed `json:"results"`
}

// A Replayed is one of them.
type Replayed struct {
	// Replays is the evidence whose terms were checked.
	Replays object.CID `json:"replays"`
	judge.Result
	// Stale says why even a pass does not count.
	Stale string `json:"stale,omitempty"`
}

// ExitCode takes a pass that is still stale for a could-not-tell.
func (r Replay) ExitCode() int {
	var outcomes []object.Outcome
	for _, result := range r.Results {
		if outcomes = append(outcomes, result.Verdict); result.Stale != "" {
			outcomes = append(outcomes, object.Undecided)
		}
	}
	return judge.ExitCode(outcomes...)
}

// ReplayResults checks again the results of whatever refs name, or of every claim, and records the verdicts.
func ReplayResults(ctx context.Context, j *judge.Judge, refs []string, onlyStale bool) (Replay, error) {
	s, out := j.Store(), Replay{Results: []Replayed{}}
	results, err := storedResults(s, refs)
	if err != nil {
		return out, err
	}
	if onlyStale {
		results = slices.DeleteFunc(results, func(r judge.Stored) bool {
			return r.Standing != verify.Outdated || r.Statement != nil && r.Statement.Verification.Checked()
		})
	}
	progress := s.Progress("replayed", int64(len(results)))
	defer progress.Done()
	replayed, err := j.Replay(ctx, s.View, results, judge.ReplayOptions{Record: true, AnyLean: true, Done: func() { progress.Add(1) }})
	for _, r := range replayed {
		answer := Replayed{Replays: r.CID, Result: judge.NewResult(r.Verdict, "")}
		if answer.Claim = r.Claim; r.Verdict.Outcome == object.Accepted {
			status, err := s.Status(r.Record.About[0])
			if err != nil {
				return out, err
			}
			answer.Evidence, answer.Research, answer.Stale = r.Now.CID, status.Research, whyStale(status, r.Now.CID)
		}
		out.Results = append(out.Results, answer)
	}
	return out, err
}

func whyStale(status verify.Status, evidence object.CID) string {
	for _, statement := range status.Statements {
		for _, result := range statement.Results {
			if result.CID == evidence && result.Standing == verify.Outdated {
				return result.Why
			}
		}
	}
	return ""
}
