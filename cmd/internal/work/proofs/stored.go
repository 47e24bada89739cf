package proofs

import (
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// storedResults lists the results of the claims, formalizations or evidence that words name, or of every claim.
func storedResults(s *work.Store, words []string) ([]judge.Stored, error) {
	var all []judge.Stored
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

func resultsNamed(s *work.Store, word string) ([]judge.Stored, error) {
	head, err := s.Head(word, object.KindClaim, object.KindFormalization, object.KindEvidence)
	if err != nil {
		return nil, err
	}
	claim := head.Entity
	if head.Of != object.KindClaim && len(head.About) > 0 {
		claim = head.About[0]
	}
	found, err := appendResults(nil, s, claim)
	found = slices.DeleteFunc(found, func(r judge.Stored) bool {
		return head.Entity != claim && (r.Statement == nil || head.Entity != r.Statement.Entity) && head.Entity != r.Record.Entity
	})
	if err == nil && len(found) == 0 {
		err = object.Errorf(object.No, work.CodeNoResult, "%s has no accepted proof or refutation", word).WithObject(head.Ref()).
			WithRemedy("`mcl status %s` says what it needs next", verify.ShellWord(word))
	}
	return found, err
}

func appendResults(all []judge.Stored, s *work.Store, claim object.EntityID) ([]judge.Stored, error) {
	if evidence, err := s.View.About(claim, object.KindEvidence); err != nil || len(evidence) == 0 {
		return all, err
	}
	status, err := s.Status(claim)
	return append(all, judge.ResultsOf(status)...), err
}
