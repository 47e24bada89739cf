package checks

import (
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A stored is an accepted proof or refutation of a claim's current statement.
type stored struct {
	verify.Result
	claim     string
	statement verify.Statement
}

// storedResults lists the results of the claims, formalizations or evidence that words name, or of every claim.
func storedResults(s *porcelain.Session, words []string) ([]stored, error) {
	var all []stored
	if len(words) == 0 {
		for claim, err := range s.View.Entities(object.KindClaim) {
			if err == nil {
				all, err = appendResults(all, s, claim)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	for _, word := range words {
		found, err := resultsNamed(s, word)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func resultsNamed(s *porcelain.Session, word string) ([]stored, error) {
	head, err := s.Head(word, object.KindClaim, object.KindFormalization, object.KindEvidence)
	if err != nil {
		return nil, err
	}
	claim := head.Entity
	if head.Of != object.KindClaim && len(head.About) > 0 {
		claim = head.About[0]
	}
	found, err := appendResults(nil, s, claim)
	found = slices.DeleteFunc(found, func(r stored) bool {
		return head.Entity != claim && head.Entity != r.statement.Entity && head.Entity != r.Record.Entity
	})
	if err == nil && len(found) == 0 {
		err = object.Errorf(object.No, "no_result", "%s has no accepted proof or refutation", word).WithObject(head.Ref()).
			WithRemedy("`mcl status %s` says what it needs next", verify.ShellWord(word))
	}
	return found, err
}

func appendResults(all []stored, s *porcelain.Session, claim object.EntityID) ([]stored, error) {
	if evidence, err := s.View.About(claim, object.KindEvidence); err != nil || len(evidence) == 0 {
		return all, err
	}
	status, err := s.Status(claim)
	for _, statement := range status.Statements {
		for _, result := range statement.Results {
			// A replay of other evidence holds the same terms, so one of them will do: the one that counts.
			alike := func(other verify.Result) bool {
				return other.Evidence.Check.Terms == result.Evidence.Check.Terms && !other.Record.Retracted
			}
			best := slices.IndexFunc(statement.Results, func(other verify.Result) bool { return alike(other) && other.Standing == verify.Counts })
			if best < 0 {
				best = slices.IndexFunc(statement.Results, alike)
			}
			if best >= 0 && statement.Results[best].CID == result.CID {
				all = append(all, stored{result, status.Name, statement})
			}
		}
	}
	return all, err
}

// replay sends the result's terms through the checker, in the environment of its statement.
func (r stored) replay(ctx context.Context, s *porcelain.Session, limits judging.Limits) (judging.Judged, error) {
	environment, err := judging.Locate(ctx, s, s.View, r.statement.Body.Environment)
	if object.HasCode(err, judging.CodeUnavailable) {
		environment, err = onThisKernel(ctx, s, r.statement.Body.Environment, err)
	}
	if err != nil {
		return judging.Judged{}, err
	}
	return judging.ReplayIn(ctx, s, environment, s.View, r.Record, r.Evidence, s.Policy, limits)
}

// onThisKernel lets another version of Lean check what needs no library. The
// statement stays pinned where it was, and the evidence names the kernel that ran.
func onThisKernel(ctx context.Context, s *porcelain.Session, recorded object.CID, unavailable error) (judging.Environment, error) {
	pinned, err := object.Load[*object.Environment](s.View, recorded)
	if err != nil {
		return judging.Environment{}, err
	}
	if len(pinned.Dependencies) > 0 {
		return judging.Environment{}, unavailable
	}
	toolchain, err := judging.Toolchain(ctx, s)
	return judging.Environment{Pinned: *pinned, Lean: lean.Environment{Toolchain: toolchain}}, err
}

// undecidedBy turns a fault of one result into a verdict, so that the others are still checked.
func undecidedBy(err error) (lean.Verdict, bool) {
	passing := object.HasCode(err, judging.CodeUnavailable) || object.HasCode(err, object.CodeMissingObject)
	if !passing {
		return lean.Verdict{}, false
	}
	cause := porcelain.AsError(err)
	return lean.Verdict{Outcome: object.Undecided, Reason: object.ReasonUnavailable, Detail: cause.Message + "; " + cause.Remedy}, true
}

// worst returns the exit code of a list of verdicts: a no outweighs a could-not-tell.
func worst(outcomes []object.Outcome) int {
	switch {
	case slices.Contains(outcomes, object.Rejected):
		return int(object.No)
	case slices.Contains(outcomes, object.Undecided):
		return int(object.Unknown)
	}
	return 0
}
