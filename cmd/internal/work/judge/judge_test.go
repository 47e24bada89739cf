package judge_test

import (
	"os"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func TestAnAcceptanceCountsOnlyForWhatWasChecked(t *testing.T) {
	s := NewStore(t)
	j := Judge(s)
	State(t, s, "false", "theorem t : 1 = 2")
	Review(t, s, Trust(t, s, "bob", verify.Reviewer), "false", true)
	problem := judge.Problem{Environment: Must(j.Current(t.Context())), Statement: []byte("theorem t : 1 = 1 := sorry")}
	judged := Must(j.TryProblem(t.Context(), problem, judge.Attempt{Tactics: "rfl"}))
	Check(s.Write(func(w *work.Writer) error {
		_, err := judged.On(Must(judge.TargetOf(s.View, "false"))).Record(w)
		return err
	}))
	ExpectResearch(t, s, "false", verify.Active)
	if s.Write(func(w *work.Writer) error { _, err := new(judge.Judged).Record(w); return err }) == nil {
		t.Error("a verdict that no judge gave was signed")
	}
}

func TestAFirstUseBindsANamedAxiomButNotForAnAgent(t *testing.T) {
	s := NewStore(t)
	Check(s.ChangePolicy(func(p *verify.Policy) error { p.Axioms = append(p.Axioms, "h"); return nil }))
	State(t, s, "c", "theorem t : 1 = 2")
	attempt := judge.Attempt{Proof: Lean("axiom h : 1 = 2\ntheorem t : 1 = 2 := h"), Bind: true}
	target := Must(judge.TargetOf(s.View, "c"))
	if result := Must(Judge(AsAgent(s, "model")).Check(t.Context(), target, attempt)); result.Reason != object.ReasonForbiddenAxiom || result.ExitCode() != 1 {
		t.Errorf("%+v", result)
	}
	if result := Must(Judge(s).Check(t.Context(), target, attempt)); result.ExitCode() != 0 || len(s.Policy.Assumptions) != 1 {
		t.Errorf("%+v under %+v", result, s.Policy)
	}
}

// report writes a stranger's copy of some evidence, changed.
func report(s *work.Store, result verify.Result, change func(*object.Evidence)) {
	evidence, check := *result.Evidence, *result.Evidence.Check
	evidence.Check, evidence.Signature = &check, ""
	change(&evidence)
	Check(s.Write(func(w *work.Writer) error { _, err := w.PutFact(&evidence, result.Record.About...); return err }))
}

func TestAReplayBelievesOnlyTheChecker(t *testing.T) {
	s := NewStore(t)
	bob := Trust(t, s, "bob", verify.Reviewer)
	honest, other := State(t, s, "true", "theorem t : 1 = 1"), State(t, s, "false", "theorem t : 1 = 2")
	Prove(t, s, "true", "rfl")
	Review(t, s, bob, "true", true)
	Review(t, s, bob, "false", true)
	proof := Must(s.Status(honest.Entity)).Statements[0].Results[0]
	report(s, proof, func(*object.Evidence) {})
	report(s, proof, func(e *object.Evidence) { e.Check.Refutes = true })
	report(s, proof, func(e *object.Evidence) { e.Check.Terms = other.Formalization.Record.Body })
	proof.Record.About = []object.EntityID{other.Entity}
	report(s, proof, func(e *object.Evidence) { e.Check.StatementHash = other.StatementHash })

	for claim, want := range map[object.EntityID]struct {
		results, accepted int
		research          verify.Research
	}{honest.Entity: {3, 1, verify.Proved}, other.Entity: {1, 0, verify.Active}} {
		replayed := Must(Judge(s).Replay(t.Context(), s.View, judge.ResultsOf(Must(s.Status(claim))), judge.ReplayOptions{Record: true}))
		scratch, accepted := judge.NewScratch(s.View), 0
		for _, r := range replayed {
			if Check(scratch.Add(r)); r.Verdict.Outcome == object.Accepted {
				accepted++
			}
		}
		if fresh := Must(scratch.Assess(s.Policy, claim)); len(replayed) != want.results || accepted != want.accepted || fresh.Research != want.research {
			t.Errorf("%s is %s after %d of %d passed", fresh.Name, fresh.Research, accepted, len(replayed))
		}
		ExpectResearch(t, s, claim.String(), want.research)
	}
}

func TestAnAnswerBecomesTheStatementOnlyOnceItIsProved(t *testing.T) {
	s := NewStore(t)
	question := claims.Statement{Lean: Lean("def answer : Nat := sorry\ntheorem t : 6 * 7 = answer := sorry"), Answers: []string{"answer"}}
	Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "q", Text: "What is six times seven?", Statement: question}))
	for _, answer := range []string{"41", "42"} {
		result := Must(Judge(s).CheckAnswers(t.Context(), Must(judge.TargetOf(s.View, "q")), []string{answer}, judge.Attempt{Tactics: "decide"}))
		if filled := Must(judge.TargetOf(s.View, "q")).Body.Elaborated(); filled != (answer == "42") || filled != (result.Verdict == object.Accepted) {
			t.Errorf("%s: %+v", answer, result)
		}
	}
}

func TestAnEnvironmentThatIsNotHereIsNamed(t *testing.T) {
	here := Must(Judge(NewStore(t)).Current(t.Context()))
	for _, pinned := range []object.Environment{{LeanVersion: "3.0.0"}, {LeanVersion: here.Pinned.LeanVersion, Dependencies: []object.Dependency{{Name: "mathlib", Revision: "r"}}}} {
		_, err := here.Narrow(&pinned)
		Refused(t, judge.CodeUnavailable, err)
	}
}

func TestALostKeySignsNothing(t *testing.T) {
	s := NewStore(t)
	State(t, s, "c", "theorem t : 1 = 1")
	Check(judge.CheckKey(s.Root))
	Check(os.Remove(s.Root.Path("keys", "verifier")))
	_, err := Judge(s).Check(t.Context(), Must(judge.TargetOf(s.View, "c")), judge.Attempt{Tactics: "rfl"})
	Refused(t, "key_unreadable", err)
}
