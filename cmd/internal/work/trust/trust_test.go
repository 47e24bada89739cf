package trust_test

import (
	"os"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/trust"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func TestStatusFollowsThePolicy(t *testing.T) {
	s := NewStore(t)
	bob, path := NewKey(t)
	grant := trust.Grant{Principal: "bob", Key: work.File{Data: Must(os.ReadFile(path + ".pub"))}}
	if !Must(trust.Add(s, grant)).Changed || Must(trust.Add(s, grant)).Changed || len(trust.List(s.Policy).Keys) != 2 {
		t.Errorf("adding twice should add once: %v", s.Policy.Keys)
	}
	State(t, s, "c", "theorem t (p : Prop) : p ∨ ¬p")
	Prove(t, s, "c", "exact Classical.em p")
	Review(t, s, bob, "c", true)
	environment := []string{Must(judge.TargetOf(s.View, "c")).Body.Environment.String()}
	for _, change := range [][2]trust.Settings{
		{{MinimumKernel: "99.0"}, {MinimumKernel: "none"}},
		{{Axioms: []string{"propext"}}, {Axioms: object.StandardAxioms()}},
		{{Withdraw: environment}, {Restore: environment}},
	} {
		Must(trust.Set(s, change[0]))
		ExpectResearch(t, s, "c", verify.Active)
		Must(trust.Set(s, change[1]))
		ExpectResearch(t, s, "c", verify.Proved)
	}
	Must(trust.Remove(s, workspace.OwnVerifier, ""))
	ExpectResearch(t, As(s, "alice"), "c", verify.Proved)
	_, err := trust.Remove(s, "bob", verify.Writer)
	Refused(t, object.CodeNotFound, err)
	Must(trust.Remove(s, "bob", ""))
	ExpectResearch(t, s, "c", verify.Active)
}

func TestAnAssumptionIsBoundToWhatItStates(t *testing.T) {
	s := NewStore(t)
	Must(trust.Assume(t.Context(), Judge(s), trust.Assumption{Name: "h", Lean: Lean("axiom h : 1 = 2")}))
	State(t, s, "c", "theorem t : 2 = 1")
	check := func(axiom string) object.Outcome {
		proof := Lean("axiom h : " + axiom + "\ntheorem t : 2 = 1 := absurd h (by decide)")
		return Must(Judge(s).Check(t.Context(), Must(judge.TargetOf(s.View, "c")), judge.Attempt{Proof: proof})).Verdict
	}
	if check("1 = 2") != object.Accepted || check("0 = 2") != object.Rejected {
		t.Error("only the assumed statement should pass")
	}
	Must(trust.Assume(t.Context(), Judge(s), trust.Assumption{Name: "h", Remove: true}))
	if check("1 = 2") != object.Rejected {
		t.Error("it is still assumed")
	}
}
