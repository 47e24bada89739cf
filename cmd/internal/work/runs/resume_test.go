package runs_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work/campaigns"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/runs"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
)

func (h *host) start(claim string) runs.Briefing {
	return Must(h.agent("bot").Start(claim, object.Run{}, 0))
}

func TestTheNextRunGoesOnFromTheLastOnesSketch(t *testing.T) {
	h := newHost(t)
	State(t, h.store, "step", "theorem step : 1 < 2")
	Prove(t, h.store, "step", "decide")
	State(t, h.store, "three", "theorem three : 1 < 2 ∧ 2 < 3 ∧ 3 < 4")
	run := h.start("three").Run
	h.step(t, run, runs.Move{Step: object.StepDecompose, By: "exact ⟨sorry, sorry, sorry⟩"}, runs.Decomposed)
	h.step(t, run, runs.Move{Obligation: "o1", By: "exact step", Uses: []string{"step"}}, runs.ObligationChecked)
	h.step(t, run, runs.Move{Obligation: "o2", By: "omega"}, runs.ObligationChecked)
	h.step(t, run, runs.Move{Obligation: "o3", By: "exact zebra"}, runs.Failed)
	before := Must(h.owner().Observe(run, 0, false, 0))
	tried := Must(h.agent("bot").Try(t.Context(), Judge(h.store), run, "o3", judge.Attempt{Tactics: "sorry"}))
	if after := Must(h.owner().Observe(run, 0, false, 0)); tried.Sorries[0].Goal != "⊢ 3 < 4" || asJSON(before) != asJSON(after) {
		t.Errorf("trying gave %+v, and left %+v", tried, after)
	}

	next := h.start("three")
	resume := next.Resume
	if resume == nil || len(resume.Obligations) != 3 || resume.Obligations[1].By != "omega" || resume.Obligations[2].State != runs.Unproved ||
		len(resume.Failed) != 1 || resume.Failed[0].By != "exact zebra" || !strings.Contains(resume.Failed[0].On, "3 < 4") {
		t.Fatalf("got %+v", resume)
	}
	again := h.step(t, next.Run, runs.Move{Step: object.StepDecompose, Proof: Lean(resume.Sketch)}, runs.Decomposed)
	if !strings.Contains(again.Next, "(o3)") {
		t.Errorf("got %+v", again)
	}
	h.step(t, next.Run, runs.Move{Obligation: "o3", By: "decide"}, runs.ProofChecked)
	if replayed := Must(h.owner().Replay(t.Context(), Judge(h.store), next.Run)); !replayed.Agrees {
		t.Errorf("the replay gave %+v", replayed)
	}
}

func TestLemmasThatWereEachAssembledDoNotClashAndMayComeLate(t *testing.T) {
	h := newHost(t)
	assemble := func(claim string) runs.StepOutcome {
		run := h.start(claim).Run
		h.step(t, run, runs.Move{Step: object.StepDecompose, By: "exact ⟨sorry, trivial⟩"}, runs.Decomposed)
		return h.step(t, run, runs.Move{Obligation: "o1", By: "decide"}, runs.ProofChecked)
	}
	State(t, h.store, "first", "theorem t : 1 < 2 ∧ True")
	State(t, h.store, "second-one", "theorem t : 2 < 3 ∧ True")
	State(t, h.store, "both", "theorem both : 1 < 3")
	assemble("first")
	run := h.start("both").Run
	h.step(t, run, runs.Move{Step: object.StepDecompose, By: "exact Nat.lt_trans t.1 sorry", Uses: []string{"first"}}, runs.Decomposed)
	if waiting := h.step(t, run, runs.Move{Obligation: "o1", By: "exact second_one.1", Uses: []string{"second-one"}}, runs.Waiting); waiting.State != runs.Closed {
		t.Errorf("got %+v", waiting)
	}
	if Must(claims.Status(h.store, "both")).Verification.Checked() {
		t.Fatal("it counts before its lemma does")
	}
	if done := assemble("second-one").Completed; !slices.Equal(done, []string{"both"}) || !Must(claims.Status(h.store, "both")).Verification.Checked() {
		t.Errorf("it completed %v", done)
	}
}

func TestABlindClaimsProofsReachNoContext(t *testing.T) {
	h := newHost(t)
	State(t, h.store, "one", "theorem one : 1 < 2")
	State(t, h.store, "twin", "theorem twin : 1 < 2")
	run := h.start("one").Run
	h.step(t, run, runs.Move{By: "exact zebra"}, runs.Failed)
	h.step(t, run, runs.Move{By: "have zebra := 0; decide"}, runs.ProofChecked)
	expect := func(when string, shown bool) {
		for _, claim := range []string{"one", "twin"} {
			if got := asJSON(h.start(claim)); strings.Contains(got, "zebra") != shown {
				t.Errorf("%s, %s has %s", when, claim, got)
			}
		}
	}
	Must(campaigns.Add(h.store, "exam", []string{"one"}, campaigns.Settings{Blind: true}))
	Must(campaigns.Add(h.store, "exam", nil, campaigns.Settings{Tries: 2}))
	expect("in a blind campaign", false)
	Must(campaigns.Add(h.store, "exam", nil, campaigns.Settings{NoBlind: true}))
	expect("in any other", true)
	Must(claims.Mark(h.store, "one", claims.Marking{Training: object.TrainingHeldOut}))
	expect("when held out", false)
}

func TestABlindContextNamesNoLemmaOfAnEarlierProofAndNoTwin(t *testing.T) {
	h := newHost(t)
	for name, statement := range map[string]string{"both": "1 < 2 ∧ 2 < 3", "twin": "1 < 2 ∧ 2 < 3", "zebra": "1 < 2", "yak": "2 < 3"} {
		State(t, h.store, name, "theorem "+name+" : "+statement)
	}
	Prove(t, h.store, "zebra", "decide")
	h.step(t, h.start("both").Run, runs.Move{By: "exact ⟨zebra, yak⟩", Uses: []string{"zebra", "yak"}}, runs.Waiting)
	for _, blind := range []bool{false, true} {
		Must(campaigns.Add(h.store, "exam", []string{"both"}, campaigns.Settings{Blind: blind}))
		got := asJSON(h.start("both"))
		for _, hint := range []string{"zebra", "yak", "twin"} {
			if strings.Contains(got, hint) == blind {
				t.Errorf("blind is %t, and it looked for %s in %s", blind, hint, got)
			}
		}
	}
}

func TestABlindClaimCannotCiteAnEarlierProofOfItself(t *testing.T) {
	h := newHost(t)
	for name, statement := range map[string]string{"one": "1 < 2", "twin": "1 < 2", "other": "1 ≤ 1"} {
		State(t, h.store, name, "theorem "+name+" : "+statement)
		Prove(t, h.store, name, "decide")
	}
	for _, link := range [][3]string{{"wrapped", "1 < 2 ∧ True", "one"}, {"rewrapped", "(1 < 2 ∧ True) ∧ True", "wrapped"}} {
		State(t, h.store, link[0], "theorem "+link[0]+" : "+link[1])
		h.step(t, h.start(link[0]).Run, runs.Move{By: "exact ⟨" + link[2] + ", trivial⟩", Uses: link[2:]}, runs.ProofChecked)
	}
	Must(campaigns.Add(h.store, "exam", []string{"one", "other"}, campaigns.Settings{Blind: true}))
	run := h.start("one").Run
	for _, answer := range []string{"one", "twin", "wrapped", "rewrapped"} {
		_, err := h.agent("bot").Submit(t.Context(), runs.Submission{Run: run, Move: runs.Move{By: "exact " + answer, Uses: []string{answer}}})
		Refused(t, judge.CodeNoProof, err)
	}
	h.step(t, run, runs.Move{By: "exact Nat.lt_succ_of_le other", Uses: []string{"other"}}, runs.ProofChecked)
}

func TestACampaignSetsHowManyBarrenRunsFreezeAClaim(t *testing.T) {
	h := newHost(t)
	State(t, h.store, "one", "theorem one : 1 < 2")
	Must(campaigns.Add(h.store, "night", []string{"one"}, campaigns.Settings{FreezeAfter: 5}))
	for i := 1; i <= 5; i++ {
		if out := h.step(t, h.start("one").Run, runs.Move{Step: object.StepGiveUp, Reason: "hard"}, runs.GaveUp); (out.State == runs.Frozen) != (i == 5) {
			t.Fatalf("after %d runs: %+v", i, out)
		}
	}
}
