package fsck_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/fsck"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	"github.com/mathclaim/mcl/cmd/internal/work/remotes"
	"github.com/mathclaim/mcl/cmd/internal/work/shards"
	"github.com/mathclaim/mcl/cmd/internal/work/trust"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func release(t *testing.T, s *work.Store, tag string, choice releases.Choice) string {
	return Must(releases.Build(t.Context(), Judge(s), releases.Request{Tag: tag, Choice: choice})).Path
}

func challenge(statement string) fsck.Options {
	return fsck.Options{Challenge: Lean(statement + " := sorry")}
}

func expect(t *testing.T, s *work.Store, path string, options fsck.Options, exit int) *fsck.Report {
	t.Helper()
	report := Must(fsck.Pack(t.Context(), Judge(s), path, options))
	if report.ExitCode() != exit || report.OK != (exit == 0) {
		t.Errorf("exit %d, want %d: %s", report.ExitCode(), exit, Must(work.MarshalJSON(report)))
	}
	return report
}

func TestAResultIsOnlyReportedUntilItIsReplayed(t *testing.T) {
	s, auditor := NewStore(t), NewStore(t)
	State(t, s, "c", "theorem t : 1 = 1")
	Prove(t, s, "c", "rfl")
	Review(t, As(s, "bob"), Trust(t, s, "bob", verify.Reviewer), "c", true)
	path := release(t, As(s, "alice"), "v1", releases.Choice{})
	for want, options := range map[string]fsck.Options{
		"reported proved": {}, "no accepting review that counts here": {Replay: true},
		"proved: replayed here": {Replay: true, Policy: work.Path(s.Root.PolicyPath())},
	} {
		if got := expect(t, auditor, path, options, 0).Claims[0].Summary(options.Replay); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	expect(t, auditor, path, challenge("theorem mine : 1 = 1"), 0)
	expect(t, auditor, path, challenge("theorem mine : 1 = 2"), 1)

	_, key := NewKey(t)
	results := t.TempDir()
	shard := Must(shards.Choice{Shard: "1/1", Results: work.Path(results), Key: work.Path(key)}.Start(os.Getenv, nil))
	if expect(t, auditor, path, fsck.Options{Replay: true, Shard: shard}, 0); len(Must(os.ReadDir(results))) != 1 {
		t.Error("the shard saved no results")
	}

	Must(remotes.Fetch(t.Context(), auditor, nil, remotes.Transfer{Remote: path}))
	if report := Must(fsck.Store(t.Context(), Judge(auditor), true)); !report.OK || report.Replay.Recorded != 1 {
		t.Errorf("in a store: %+v", report.Replay)
	}
}

func TestWithheldEvidenceThatCouldMatterCannotBeToldOf(t *testing.T) {
	s, replay := NewStore(t), fsck.Options{Replay: true}
	withhold := func(claim claims.Added) {
		for _, evidence := range Must(object.Live(s.View, claim.Entity, object.KindEvidence)) {
			Must(claims.Mark(s, evidence.Entity.String(), claims.Marking{Marks: claims.Marks{Restricted: true}}))
		}
	}
	claim := State(t, s, "c", "theorem t : 1 = 1")
	Prove(t, s, "c", "rfl")
	withhold(claim)
	path := release(t, s, "withheld", releases.Choice{})
	expect(t, s, path, fsck.Options{}, 0)
	if report := expect(t, s, path, replay, 3); !strings.Contains(report.Claims[0].Summary(true), "withheld") {
		t.Errorf("it says %q", report.Claims[0].Summary(true))
	}
	expect(t, s, path, challenge("theorem mine : 1 = 1"), 3)
	expect(t, s, path, challenge("theorem mine : 2 = 2"), 1)

	Prove(t, s, "c", "decide")
	path = release(t, s, "another", releases.Choice{})
	expect(t, s, path, replay, 0)
	expect(t, s, path, challenge("theorem mine : 1 = 1"), 0)

	terms := Must(s.Status(claim.Entity)).Statements[0].Results
	for _, result := range terms {
		Must(remotes.TakeDown(t.Context(), s, result.Evidence.Check.Terms.String(), Must(s.Root.JournalKey())))
	}
	path = release(t, s, "no-terms", releases.Choice{})
	expect(t, s, path, replay, 3)
	expect(t, s, path, challenge("theorem mine : 1 = 1"), 3)
	if report := Must(fsck.Store(t.Context(), Judge(s), true)); report.ExitCode() != 3 {
		t.Errorf("in the store: %+v", report.Replay)
	}
}

func TestAChallengeUsesNoAssumptionOfTheStore(t *testing.T) {
	s := NewStore(t)
	Must(trust.Assume(t.Context(), Judge(s), trust.Assumption{Name: "h", Lean: Lean("axiom h : 1 = 2")}))
	State(t, s, "c", "theorem t : 1 = 2")
	Must(Judge(s).Check(t.Context(), Must(judge.TargetOf(s.View, "c")), judge.Attempt{Proof: Lean("axiom h : 1 = 2\ntheorem t : 1 = 2 := h")}))
	path := release(t, s, "v1", releases.Choice{})
	if report := expect(t, s, path, fsck.Options{Replay: true}, 0); report.Replay.Accepted != 1 {
		t.Errorf("the store's own policy should admit it: %+v", report.Replay)
	}
	if got := expect(t, s, path, challenge("theorem mine : 1 = 2"), 1).Challenge; got.Reason != object.ReasonForbiddenAxiom {
		t.Errorf("got %+v", got)
	}
}

func TestAReleaseMustBeTheExpectedOne(t *testing.T) {
	s := NewStore(t)
	Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "c", Text: "Words.", Marks: claims.Marks{License: "CC0-1.0"}}))
	key, _ := NewKey(t)
	stranger, _ := NewKey(t)
	built := Must(releases.Build(t.Context(), Judge(s), releases.Request{Tag: "v1", Choice: releases.Choice{Public: true}, Signer: key}))
	for unmet, want := range map[int]fsck.Expected{
		0: {Manifest: built.CID, Signer: object.KeyOf(key.PublicKey())},
		2: {Manifest: object.Sum(object.DagCBOR, nil), Signer: object.KeyOf(stranger.PublicKey())},
	} {
		if report := Must(fsck.Release(t.Context(), Judge(s), packs.Source{Tag: "v1"}, want, fsck.Options{})); len(report.Unmet) != unmet || report.OK != (unmet == 0) {
			t.Errorf("unmet: %q", report.Unmet)
		}
	}
	loose := Must(packs.PackObjects(t.Context(), s, []string{"c"}, nil, filepath.Join(s.Dir, "loose"), false))
	_, err := fsck.Release(t.Context(), Judge(s), packs.Source{Pack: work.Path(loose.Path)}, fsck.Expected{}, fsck.Options{})
	Refused(t, "not_a_release", err)
}
