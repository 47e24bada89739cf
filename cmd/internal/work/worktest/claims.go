package worktest

import (
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/reviews"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// State adds an openly licensed claim, with a Lean file that lacks only its ":= sorry".
func State(t testing.TB, s *work.Store, name, statement string) claims.Added {
	return Must(claims.Add(t.Context(), Judge(s), claims.Claim{
		Ref: name, Text: "What " + name + " says.", Statement: claims.Statement{Lean: Lean(statement + " := sorry")}, Marks: claims.Marks{License: "CC0-1.0"},
	}))
}

// Prove records an attempt by those tactics.
func Prove(t testing.TB, s *work.Store, ref, tactics string) judge.Result {
	return Must(Judge(s).Check(t.Context(), Must(judge.TargetOf(s.View, ref)), judge.Attempt{Tactics: tactics}))
}

// Review reads a sheet and signs an answer to it.
func Review(t testing.TB, s *work.Store, key ssh.Signer, ref string, accepts bool) reviews.Recorded {
	sheet := Must(reviews.Prepare(t.Context(), Judge(s), reviews.Request{Ref: ref, Rejecting: !accepts})).Sheet
	review := Must(reviews.Complete(s, reviews.Draft{Key: object.KeyOf(key.PublicKey()), Review: object.Review{
		Type: object.ReviewFidelity, Accepts: accepts, Claim: sheet.Claim, ClaimBody: object.Mention{CID: sheet.ClaimBody},
		StatementHash: sheet.StatementHash, Level: object.LevelStatement, Authors: sheet.Authors, Reviewer: s.Actor.Name,
		MeaningHash: sheet.MeaningHash, Restatements: sheet.Restatements,
	}}))
	Check(object.Sign(&review, key))
	return Must(reviews.RecordAll(s, []reviews.Answer{sheet.Answered(review)}))[0]
}

// ExpectResearch fails the test unless the claim has that status.
func ExpectResearch(t testing.TB, s *work.Store, claim string, want verify.Research) {
	t.Helper()
	if status := Must(claims.Status(s, claim)); status.Research != want {
		t.Errorf("%s is %s, want %s: %v", claim, status.Research, want, status.Reasons)
	}
}
