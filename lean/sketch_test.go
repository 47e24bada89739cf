package lean

import (
	"strings"
	"testing"

	"github.com/mathclaim/mcl/object"
)

const doubling = "namespace Demo\ndef twice : Nat → Nat\n  | 0 => 0\n  | n + 1 => twice n + 2\n\ntheorem twice_eq (n : Nat) : twice n = 2 * n := by\n  sorry\nend Demo\n"

func TestSketchesAssembleIntoProofs(t *testing.T) {
	for name, c := range map[string]struct {
		statement, sketch string
		refute            bool
		tactics           []string
	}{
		"one sorry, two goals, unnamed hypotheses": {doubling, "induction n <;> sorry", false, []string{"rfl", "intro n h; simp only [twice]; omega"}},
		"terms, lets and integers": {
			"theorem t (a : Int) (h : 0 < a) : 0 < a + a ∧ (1 : Int) - 2 < 0 := sorry",
			"let b := a + a\nhave step : 0 < b := sorry\nexact ⟨step, sorry⟩", false,
			[]string{"intro a h b; omega", "intros; decide"},
		},
		"universes and instances": {
			"theorem t {α : Type u} [Inhabited α] (l : List α) : l ++ [] = l := sorry", "cases l\n· rfl\n· sorry", false, []string{"simp"},
		},
		"a refutation": {"theorem t : ∀ n : Nat, n < 3 := sorry", "intro h\nhave := h 3\nsorry", true, []string{"omega"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := request(c.statement, "")
			r.Tactics, r.Refute = c.sketch, c.refute
			holes := must(shared.Decompose(t.Context(), r))(t)
			if len(holes) != len(c.tactics) {
				t.Fatalf("got %d holes: %+v", len(holes), holes)
			}
			var proofs [][]byte
			for i, hole := range holes {
				part := request(string(hole.Statement), "")
				part.Theorem, part.Tactics = hole.Theorem, c.tactics[i]
				proofs = append(proofs, expectVerdict(t, shared, part, "").Proof)
			}
			r.Proof, r.Tactics = must(shared.Assemble(t.Context(), r, proofs))(t), ""
			expectVerdict(t, shared, r, "")
		})
	}
}

func TestHoleProofsKeepTheirOwnLemmas(t *testing.T) {
	const base = "def k := 3\r\n"
	r := request(base+"theorem t : k = 3 ∧ k < 4 := sorry", "\uFEFF"+base+"theorem first : k = 3 := sorry\r\ntheorem t : k = 3 ∧ k < 4 := ⟨first, sorry⟩")
	holes := must(shared.Decompose(t.Context(), r))(t)
	if len(holes) != 2 || holes[0].Goal != "k = 3" || holes[1].Goal != "k < 4" || holes[1].Line != 3 {
		t.Fatalf("got %+v", holes)
	}
	proofs := [][]byte{
		[]byte(base + "theorem aux : k = 3 := rfl\ntheorem hole_1 : k = 3 := aux"),
		[]byte("import Std.Data.HashMap.Basic\ndef k :=  3\ntheorem aux : k < 4 := by decide\ntheorem hole_2 : k < 4 := aux"),
	}
	whole := request(string(r.Statement), string(must(shared.Assemble(t.Context(), r, proofs))(t)))
	expectVerdict(t, shared, whole, "")

	proofs[1] = holes[1].Statement
	whole.Proof = must(shared.Assemble(t.Context(), r, proofs))(t)
	expectVerdict(t, shared, whole, object.ReasonSorry)
}

func TestBadSketches(t *testing.T) {
	for sketch, want := range map[string]string{
		"theorem t : ∃ n : Nat, n = 1 := ⟨1, rfl⟩":       "0 holes",
		"theorem t : ∃ n : Nat, n = 1 := ⟨sorry, sorry⟩": "stands for a value",
		"theorem t : ∃ n : Nat, n = 2 := sorry":          "not the statement's",
		"theorem t : ∃ n : Nat, n = 1 := by nonsense":    "Proof.lean:1",
	} {
		_, err := shared.Decompose(t.Context(), request("theorem t : ∃ n : Nat, n = 1 := sorry", sketch))
		if !object.HasCode(err, CodeBadSketch) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", sketch, err, want)
		}
	}
}
