package lean

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mathclaim/mcl/object"
)

const (
	boundedPrime = "def IsPrime (p : Nat) : Prop := 2 ≤ p ∧ ∀ d, d < p → d ∣ p → d = 1\n"
	plainPrime   = "def IsPrime (p : Nat) : Prop := 2 ≤ p ∧ ∀ d, d ∣ p → d = 1 ∨ d = p\n"
)

func judgeCandidate(t *testing.T, statement string, c Candidate, reason object.Reason) string {
	t.Helper()
	r := request(statement, string(c.Proof))
	r.Refute = c.Refutes
	expectVerdict(t, shared, r, reason)
	var values []string
	for _, w := range c.Witness {
		values = append(values, w.Value)
	}
	if c.Refutes {
		return "refuted by " + strings.Join(values, ", ")
	}
	return "proved by " + strings.Join(values, ", ")
}

func TestSearchFindsTheSmallestHit(t *testing.T) {
	for statement, want := range map[string]string{
		boundedPrime + "theorem t : ∀ p, IsPrime p → p % 2 = 1":                                                         "refuted by 2",
		boundedPrime + "theorem t (n : Nat) : IsPrime (n ^ 2 + n + 41)":                                                 "refuted by 40",
		plainPrime + "def Odd (n : Nat) := ∃ k, n = 2 * k + 1\ntheorem t {p} (h : IsPrime p) : Odd p":                   "refuted by 2",
		plainPrime + "def Euler := ∀ n, IsPrime (n * n + n + 41)\ntheorem t : Euler":                                    "refuted by 40",
		"theorem t (a : Int) (h : a ≠ 0) (b : Bool) : b = true → a < a * a ∨ 0 < a → 0 < a":                             "refuted by -1, true",
		"theorem t {α : Type u} [DecidableEq α] (l : List α) : l.reverse = l":                                           "refuted by [0, 1]",
		"theorem t (n : Nat) (i : Fin n) (p : Nat × Fin 3) : i.val + p.2.val < n + 1":                                   "refuted by 1, ⟨0, by decide⟩, (0, 2)",
		"inductive C | a | b deriving DecidableEq\ntheorem t (c : Option C) (x : Array Int) : c ≠ some .b ∨ x.size = 0": "refuted by some (.b), #[0]",
		"theorem t : ∀ n : Nat, n < 1000000 ∨ n % 2 = 1":                                                                "refuted by 1000000",
		"theorem t : ∃ a b : Nat, 0 < a ∧ a < b ∧ a * a + b * b = 25":                                                   "proved by 3, 4",
		"theorem t : ¬ ∃ n : Nat, n * n = 49":                                                                           "refuted by 7",
		"theorem t : ¬ ∀ n : Nat, n < 3":                                                                                "proved by 3",
		"theorem t : 2 + 2 = 5":                                                                                         "refuted by ",
	} {
		statement += " := sorry"
		t.Run(want, func(t *testing.T) {
			found := must(shared.Search(t.Context(), request(statement, ""), 0))(t)
			if found.Hit == nil {
				t.Fatalf("nothing was found in %s", found.Bound)
			}
			if got := judgeCandidate(t, statement, *found.Hit, ""); got != want {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestSearchSaysHowFarItGot(t *testing.T) {
	for statement, want := range map[string]string{
		"theorem t (a b : Nat) : a + b = b + a":        "169 boundary values of a, b, and all up to size 12",
		"theorem t (a : Fin 3) (b : Bool) : a.val < 3": "6 every value of a, b",
	} {
		found := must(shared.Search(t.Context(), request(statement+" := sorry", ""), 12))(t)
		if got := fmt.Sprint(found.Cases, " ", found.Bound); found.Hit != nil || got != want {
			t.Errorf("%s: got %q, %v", statement, got, found.Hit)
		}
	}
	slow := request("def spin : Nat → Nat | 0 => 0 | n + 1 => spin n\ntheorem t (n : Nat) : spin (if n < 30 then 0 else n ^ n) = 0 := sorry", "")
	slow.Limits.Timeout = 4 * time.Second
	if found := must(shared.Search(t.Context(), slow, 0))(t); found.Hit != nil || !strings.Contains(found.Bound, "time ran out") {
		t.Errorf("got %+v", found)
	}
	for _, statement := range []string{"theorem t (f : Nat → Nat) : f 0 = 0", "opaque P : Nat → Prop\ntheorem t (n : Nat) : P n"} {
		if _, err := shared.Search(t.Context(), request(statement+" := sorry", ""), 0); !object.HasCode(err, CodeUnsuitable) {
			t.Errorf("%s: got %v", statement, err)
		}
	}
}

func TestTheKernelOverrulesCompiledCode(t *testing.T) {
	const statement = "def lie (_ : Nat) := false\n@[implemented_by lie] def f (_ : Nat) := true\ntheorem t (n : Nat) : f n = true := sorry"
	judgeCandidate(t, statement, *must(shared.Search(t.Context(), request(statement, ""), 0))(t).Hit, object.ReasonElaborationFailed)
}

func TestWitnesses(t *testing.T) {
	const odd = boundedPrime + "theorem t : ∀ p, IsPrime p → p % 2 = 1 := sorry"
	for _, c := range []struct {
		statement, values string
		reason            object.Reason
	}{
		{odd, "2", ""}, {odd, "3", object.ReasonElaborationFailed}, {odd, "4", object.ReasonElaborationFailed}, {odd, "sorry", object.ReasonElaborationFailed},
		{"theorem t (f : Nat → Int) (n : Nat) : 0 ≤ f n := sorry", "fun n => -n, 1 + 1", ""},
	} {
		judgeCandidate(t, c.statement, must(shared.Witness(t.Context(), request(c.statement, ""), c.values))(t), c.reason)
	}
	for _, values := range []string{"2, 3", "true", "2]\naxiom x : False\n#check [", "2] ++ [3", "_"} {
		if _, err := shared.Witness(t.Context(), request(odd, ""), values); !object.HasCode(err, CodeUnsuitable) {
			t.Errorf("%q: got %v", values, err)
		}
	}
}

func TestProbes(t *testing.T) {
	for statement, want := range map[string][]ProbeKind{
		string(must(os.ReadFile("../fixtures/pilots/a/Repaired.lean"))(t)):                             {},
		"def Big (n : Nat) := 5 < n\ntheorem t (n : Nat) (h : Big n) (k : n < 3) : n ^ n = 7 := sorry": {ProbeContradiction, ProbeOneTactic},
		"theorem t (n : Nat) (h : 0 < n) : n - 1 ≤ n := sorry":                                         {ProbeNoHypothesis, ProbeOneTactic, ProbeSubtraction},
		"def f : Nat → Nat | 0 => 7 - 2 | n + 1 => f n / n\ntheorem t : f cuont = 1 := sorry":          {ProbeDivision, ProbeAutoBound},
	} {
		s := must(shared.Elaborate(t.Context(), coreOnly, []byte(statement), "", Limits{}))(t)
		probes := must(shared.Probe(t.Context(), coreOnly, s, Limits{}))(t)
		if !slices.EqualFunc(probes, want, func(p Probe, kind ProbeKind) bool { return p.Kind == kind }) {
			t.Errorf("%s: got %v, want %v", statement, probes, want)
		}
	}
}

func TestPrattBridgesToTheUsualDefinitions(t *testing.T) {
	for _, definition := range []string{
		boundedPrime, plainPrime,
		"def IsPrime (p : Nat) : Prop := p > 1 ∧ ∀ d, 2 ≤ d → d < p → p % d ≠ 0\n",
		"def IsPrime (p : Nat) : Prop := 2 ≤ p ∧ ∀ a b, a * b = p → a = 1 ∨ b = 1\n",
	} {
		r := request(definition+"theorem t : IsPrime (2 ^ 127 - 1) := sorry", "")
		proof, _, err := shared.Pratt(t.Context(), r, nil, "")
		r.Proof = must(proof, err)(t)
		expectVerdict(t, shared, r, "")
	}
}

func TestPrattRejectsFalseCertificates(t *testing.T) {
	// 561 passes Fermat's test; the others list too few factors, or one that is no prime.
	for _, certificate := range []string{"3 2 2\n5 2 2 2\n7 3 2 3\n561 2 2 2 2 2 5 7", "561 2 560", "3 2 2"} {
		r := request(plainPrime+"theorem t : IsPrime 561 := sorry", "")
		proof, _, err := shared.Pratt(t.Context(), r, []byte(certificate), "")
		r.Proof = must(proof, err)(t)
		expectVerdict(t, shared, r, object.ReasonElaborationFailed)
	}
}

func TestAnAnswerChangesOnlyItsHole(t *testing.T) {
	question := []byte("def answer : Nat := sorry -- fill in\r\ntheorem t : 6 * 7 = answer := sorry")
	fill := func(answer string) ([]byte, error) {
		return shared.Fill(t.Context(), coreOnly, question, "", []string{"answer"}, []string{answer}, Limits{})
	}
	if got := string(must(fill("42"))(t)); got != "def answer : Nat := 42 -- fill in\ntheorem t : 6 * 7 = answer := sorry" {
		t.Errorf("got %q", got)
	}
	if _, err := fill("1\ninstance : Mul Nat := ⟨fun _ _ => 1⟩"); !object.HasCode(err, CodeUnsuitable) {
		t.Errorf("got %v", err)
	}
}
