package judge_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/fsck"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/cmd/internal/work/proofs"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func cite(t *testing.T, s *work.Store, claim, tactics string, uses ...string) (judge.Result, error) {
	return proofs.Check(t.Context(), Judge(s), claim, "", nil, judge.Attempt{Tactics: tactics}, uses...)
}

func expectWaiting(t *testing.T, s *work.Store, claim, tactics string, uses ...string) judge.Result {
	t.Helper()
	result := Must(cite(t, s, claim, tactics, uses...))
	if result.Verdict != object.Undecided || result.Reason != object.ReasonOpenLemma || !strings.Contains(result.Detail, uses[0]) {
		t.Fatalf("%s: got %+v", claim, result)
	}
	return result
}

// reviewed states claims by their theorems' names, and has each statement accepted.
func reviewed(t *testing.T, statements map[string]string) *work.Store {
	s := NewStore(t)
	key := Trust(t, s, "bob", verify.Reviewer)
	for name, statement := range statements {
		State(t, As(s, "alice"), name, "theorem "+name+" : "+statement)
		Review(t, As(s, "bob"), key, name, true)
	}
	return As(s, "alice")
}

func TestAWaitingProofCountsOnceItsLemmasDoAndThenStandsAlone(t *testing.T) {
	s, ctx := reviewed(t, map[string]string{"low": "1 < 2", "high": "2 < 3", "middle": "1 < 3", "top": "1 ≤ 3"}), t.Context()
	expectWaiting(t, s, "top", "exact Nat.le_of_lt middle", "middle")
	expectWaiting(t, s, "middle", "exact Nat.lt_trans low high", "low", "high")
	if done := Prove(t, s, "low", "decide").Completed; len(done) > 0 {
		t.Fatalf("one of two lemmas completed %v", done)
	}
	ExpectResearch(t, s, "middle", verify.Active)
	if status := Must(claims.Status(s, "top")); status.Statements[0].FailedAttempts > 0 || !strings.Contains(status.Next, "prove the claims") {
		t.Errorf("got %+v", status)
	}
	high := Prove(t, As(s, "carol"), "high", "decide")
	if !slices.Equal(high.Completed, []string{"middle", "top"}) {
		t.Fatalf("it completed %v", high.Completed)
	}
	if author := Must(claims.Status(s, "top")).Statements[0].Results[0].Record.Actor.Name; author != "alice" {
		t.Errorf("the proof is by %s", author)
	}

	Must(claims.Retract(s, high.Evidence.String(), false))
	ExpectResearch(t, s, "high", verify.Active)
	ExpectResearch(t, s, "top", verify.Proved)
	expectWaiting(t, s, "low", "exact (fun _ => by decide) high", "high") // A retracted proof is not imported again.
	if report := Must(projects.CleanBuild(ctx, Judge(s), "top")); report.Counts[object.Accepted] != 1 {
		t.Errorf("the clean build gave %+v", report)
	}
	path := Must(releases.Build(ctx, Judge(s), releases.Request{Tag: "v1", Choice: releases.Choice{Names: []string{"top"}}})).Path
	for _, kernels := range [][]object.KernelName{{object.KernelLean}, {object.KernelMcl}} {
		report := Must(fsck.Pack(ctx, Must(Judge(NewStore(t)).ForReplay(kernels)), path, fsck.Options{Replay: true, Policy: work.Path(s.Root.PolicyPath())}))
		for _, claim := range report.Claims {
			if proved := strings.HasPrefix(claim.Summary(true), "proved"); !report.OK || proved != (claim.Name != "high") {
				t.Errorf("%v: %s is %s", kernels, claim.Name, claim.Summary(true))
			}
		}
		if len(report.Claims) == 0 {
			t.Error("no claim was replayed")
		}
	}
}

func TestACircleOfCitationsProvesNothing(t *testing.T) {
	s := reviewed(t, map[string]string{"egg": "1 = 2", "hen": "2 = 1", "fact": "1 = 1"})
	expectWaiting(t, s, "egg", "exact (fun _ => hen.symm) fact", "fact", "hen")
	expectWaiting(t, s, "hen", "exact egg.symm", "egg")
	_, err := cite(t, s, "egg", "exact egg", "egg")
	Refused(t, judge.CodeNoProof, err)
	Prove(t, s, "fact", "rfl")
	for _, claim := range []string{"egg", "hen", "egg"} {
		if result := Must(proofs.CheckOffered(t.Context(), Judge(s), claim, false, false)); result.Reason != object.ReasonOpenLemma {
			t.Errorf("%s: %+v", claim, result)
		}
		ExpectResearch(t, s, claim, verify.Active)
	}
	if refuted := Must(Judge(s).Check(t.Context(), Must(judge.TargetOf(s.View, "hen")), judge.Attempt{Tactics: "decide", Refute: true})); len(refuted.Completed) > 0 {
		t.Errorf("a refutation completed %v", refuted.Completed)
	}
	ExpectResearch(t, s, "egg", verify.Active)
	_, err = cite(t, s, "egg", "exact hen.symm", "hen")
	Refused(t, judge.CodeNoProof, err)
}

func TestALemmaThatChangesOrIsHiddenCompletesNothing(t *testing.T) {
	for name, change := range map[string]func(*work.Store, judge.Result){
		"restated":                func(s *work.Store, _ judge.Result) { State(t, s, "step", "theorem step : 1 < 5") },
		"retracted":               func(s *work.Store, _ judge.Result) { Must(claims.Retract(s, "step", false)) },
		"its citation, retracted": func(s *work.Store, r judge.Result) { Must(claims.Retract(s, r.Evidence.String(), false)) },
		"restricted": func(s *work.Store, _ judge.Result) {
			Must(claims.Mark(s, "step", claims.Marking{Marks: claims.Marks{Restricted: true}}))
		},
	} {
		s := NewStore(t)
		State(t, s, "step", "theorem step : 1 < 3")
		State(t, s, "goal", "theorem goal : 1 ≤ 3")
		change(s, expectWaiting(t, s, "goal", "exact Nat.le_of_lt step", "step"))
		if result := Prove(t, s, "step", "decide"); result.Verdict != object.Accepted || len(result.Completed) > 0 || Must(claims.Status(s, "goal")).Verification.Checked() {
			t.Errorf("%s: %+v", name, result)
		}
	}
}

func TestALemmasAssumptionsComeWithIt(t *testing.T) {
	s := reviewed(t, map[string]string{"step": "∀ n : Nat, n < n + 1", "goal": "1 < 2"})
	Check(s.ChangePolicy(func(policy *verify.Policy) error {
		policy.Axioms = append(policy.Axioms, "guess")
		return nil
	}))
	const file = "def Grows := ∀ n : Nat, n < n + 1\naxiom guess : Grows\ntheorem step : ∀ n : Nat, n < n + 1 := guess"
	Must(proofs.Check(t.Context(), Judge(s), "step", "", nil, judge.Attempt{Proof: Lean(file), Bind: true}))
	s = As(s, "alice")
	if result := Must(cite(t, s, "goal", "exact step 1", "step")); !slices.Equal(result.Axioms, []string{"guess"}) {
		t.Errorf("got %+v", result)
	}
	ExpectResearch(t, s, "goal", verify.ConditionallyResolved)
}
