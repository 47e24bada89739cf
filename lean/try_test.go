package lean

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/object"
)

func brief(t Tried) string {
	var lines []string
	for _, m := range t.Messages {
		first, _, _ := strings.Cut(m.Message, "\n")
		lines = append(lines, fmt.Sprintf("%d:%d %s %s", m.Line, m.Column, m.Severity, first))
	}
	for _, s := range t.Sorries {
		lines = append(lines, fmt.Sprintf("%d:%d %s", s.Line, s.Column, strings.ReplaceAll(s.Goal, "\n", "; ")))
	}
	return strings.Join(lines, "\n")
}

func TestTryShowsMessagesAndGoalsAtTheUsersLines(t *testing.T) {
	for name, c := range map[string]struct{ statement, code, tactics, want string }{
		"alone": {
			"", "#eval 2 + 2\r\nexample (apple : Nat) (h : 0 < apple) : apple ≠ 0 ∧ True := ⟨sorry, absent⟩", "",
			"1:0 info 4\n2:68 error Unknown identifier `absent`\n2:61 apple : Nat; h : 0 < apple; ⊢ apple ≠ 0",
		},
		"after the definitions": {doubling, "import Init.Data.Nat.Gcd\n#eval twice 4", "", "2:0 info 8"},
		"a whole file":          {doubling, doubling, "", "7:2 n : Nat; ⊢ twice n = 2 * n"},
		"tactics": {
			doubling, "", "induction n with\n| zero => rfl\n| succ k ih => sorry",
			"3:15 case succ; k : Nat; ih : twice k = 2 * k; ⊢ twice (k + 1) = 2 * (k + 1)",
		},
		"an unknown import": {"", "import Nowhere", "", "1:0 error the module Nowhere is not part of the environment"},
		"nothing to say":    {"", "example : True := trivial", "", ""},
	} {
		r := request(c.statement, c.code)
		if r.Tactics = c.tactics; brief(must(shared.Try(t.Context(), r))(t)) != c.want {
			t.Errorf("%s: got\n%s", name, brief(must(shared.Try(t.Context(), r))(t)))
		}
	}
}

func TestOneSnippetsLemmasNeverReachTheNextSearch(t *testing.T) {
	const goal = "example (a b : Nat) : a * b = b + a := by exact?"
	first := must(shared.Try(t.Context(), request("", "axiom zebra (a b : Nat) : a * b = b + a\n"+goal)))(t)
	second := must(shared.Try(t.Context(), request("", goal+"\nexample (a b : Nat) : a * b = b * a := by exact?")))(t)
	if said := fmt.Sprint(second); !strings.Contains(fmt.Sprint(first), "zebra a b") || strings.Contains(said, "zebra") || !strings.Contains(said, "Nat.mul_comm a b") {
		t.Errorf("got %v, then %v", first, second)
	}
}

func TestARejectedProofShowsWholeGoals(t *testing.T) {
	r := request("theorem t (apple : Nat) (h : 0 < apple) : apple ≠ 0 ∧ 0 < 1 := sorry", "")
	r.Tactics = "trace_state\nconstructor\n· sorry\n· decide"
	v := expectVerdict(t, shared, r, object.ReasonSorry)
	const hypotheses = "apple : Nat\nh : 0 < apple\n"
	if len(v.Sorries) != 1 || v.Sorries[0].Goal != "case left\n"+hypotheses+"⊢ apple ≠ 0" || !strings.Contains(fmt.Sprint(v.Diagnostics), "0 < 1 "+hypotheses) {
		t.Errorf("got %+v and %+v", v.Sorries, v.Diagnostics)
	}
	for _, message := range []string{"unsolved goals\n%s", "Tactic `rfl` failed: no\n\n%s\n\nmore", "%s", "apple is no function\n\n%s"} {
		if got := goalIn(fmt.Sprintf(message, hypotheses+"⊢ False")); got != hypotheses+"⊢ False" {
			t.Errorf("%q gave %q", message, got)
		}
	}
}
