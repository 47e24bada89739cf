package lean

import (
	"strings"
	"testing"

	"github.com/mathclaim/mcl/object"
)

func TestSameMeaningIsAccepted(t *testing.T) {
	const (
		element = "theorem t (a : Array Nat) (h : 2 < a.size) : a[1] + 0 = a[1] := "
		derived = "inductive C | r | g (n : Nat) deriving DecidableEq, Inhabited, Ord, BEq\n" +
			"theorem t : decide (C.r = default) = (C.g 1 == C.g 1) ∧ compare C.r C.r = .eq := "
	)
	for _, test := range []struct {
		name, statement, proof string
		refute                 bool
	}{
		{name: "an index in a module", statement: element + "sorry", proof: "module\npublic " + element + "by simp"},
		{name: "a module's index", statement: "module\npublic " + element + "sorry", proof: element + "by simp"},
		{name: "deriving in a module", statement: derived + "sorry", proof: "module\n@[expose] public section\n" + derived + "by decide"},
		{name: "a hypothesis for a tactic", statement: "theorem t (h : 0 < 3) : (⟨0, h⟩ : Fin 3) = 0 := sorry", proof: "theorem t (h : 0 < 3) : (⟨0, by decide⟩ : Fin 3) = 0 := rfl"},
		{name: "a field for a lemma", statement: "theorem t (i : Fin 3) : Fin.mk i.1 i.2 = i := sorry", proof: "theorem t (i : Fin 3) : Fin.mk i.1 (id i.isLt) = i := rfl"},
		{name: "a proof as a value of a variable type", statement: "theorem t : (@PProd.mk Nat (1 ≤ 1) 1 (Nat.le_refl 1)).1 = 1 := sorry", proof: "theorem t : (@PProd.mk Nat (1 ≤ 1) 1 Nat.le.refl).1 = 1 := rfl"},
		{name: "a generated name", statement: "instance : Add Bool := ⟨or⟩\ntheorem t : true + true = true := sorry",
			proof: "def instAddBool_mclSubmission := 0\ninstance : Add Bool := ⟨or⟩\ntheorem t : true + true = true := rfl"},
		{name: "a refutation", statement: "theorem t : (⟨0, by omega⟩ : Fin 3) = 1 := sorry", proof: "theorem t : ¬ (⟨0, by decide⟩ : Fin 3) = 1 := by decide", refute: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			r := request(test.statement, test.proof)
			r.Refute = test.refute
			expectVerdict(t, shared, r, "")
			v := expectVerdict(t, both, r, "")
			replay := replayOf(v)
			expectReason(t, must(both.Replay(t.Context(), replay))(t), object.ReasonStatementMismatch)
			replay.Statement = must(shared.Elaborate(t.Context(), coreOnly, r.Statement, "", Limits{}))(t).Terms
			again := must(both.Replay(t.Context(), replay))(t)
			expectReason(t, again, "")
			if v.MeaningHash == "" || again.MeaningHash != v.MeaningHash || again.Refutes != test.refute {
				t.Errorf("the meaning hash is %q, and on replay %q", v.MeaningHash, again.MeaningHash)
			}
		})
	}
}

func TestOtherMeaningIsRefused(t *testing.T) {
	for name, files := range map[string][2]string{
		"data beside a proof":     {"theorem t : (⟨1, by omega⟩ : Fin 3) = 0 := ", "theorem t : (⟨0, by omega⟩ : Fin 3) = 0 := rfl"},
		"a hypothesis":            {"theorem t (h : 1 < 2) : False := ", "theorem t (h : 2 < 1) : False := by omega"},
		"a decision":              {"theorem t (a b : Decidable True) : @decide True a = @decide True b := ", "theorem t (a b : Decidable True) : @decide True a = @decide True a := rfl"},
		"what may be a proof":     {"theorem t.{u} (α : Sort u) (a b : α) : a = b := ", "theorem t.{u} (α : Sort u) (a b : α) : a = a := rfl"},
		"propositions":            {"theorem t (p q : Prop) : p = q := ", "theorem t (p q : Prop) : p = p := rfl"},
		"one term in two roles":   {"theorem t : (∀ a b : True, id a = b) ∧ ∀ a b : Nat, id a = b := ", "theorem t : (∀ a b : True, id a = b) ∧ ∀ a b : Nat, id a = a := by simp"},
		"what is chosen":          {"theorem t : Classical.choose (⟨1, rfl⟩ : ∃ n, n = 1) = 2 := ", "theorem t : Classical.choose (⟨2, rfl⟩ : ∃ n, n = 2) = 2 := Classical.choose_spec (p := (· = 2)) _"},
		"an instance's value":     {"instance : Add Bool := ⟨and⟩\ntheorem t : true + false = true := ", "instance : Add Bool := ⟨or⟩\ntheorem t : true + false = true := rfl"},
		"a name that was written": {"def instant := 1\ntheorem t : instant = 1 := ", "def moment := 1\ntheorem t : moment = 1 := rfl"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectVerdict(t, both, request(files[0]+"sorry", files[1]), object.ReasonStatementMismatch)
		})
	}
}

func TestReplayBelievesNoStatement(t *testing.T) {
	const easy = "theorem t : True := "
	replay := replayOf(expectVerdict(t, shared, request(easy+"sorry", easy+"trivial"), ""))
	replay.Statement = must(shared.Elaborate(t.Context(), coreOnly, []byte(easy+"sorry"), "", Limits{}))(t).Terms
	replay.StatementHash = hashOf(t, "theorem t : False")
	expectReason(t, must(shared.Replay(t.Context(), replay))(t), object.ReasonStatementMismatch)
}

func TestPrivateNamesOfModules(t *testing.T) {
	dir := t.TempDir()
	for _, module := range []string{"A", "B"} {
		compileModule(t, dir, module, strings.ReplaceAll("private opaque c : Nat\nmacro \"cX\" : term => `(c)", "X", module))
	}
	by := func(statement, proof string) Request {
		r := request("import A\nimport B\ntheorem t : "+statement+" := sorry", "import A\nimport B\n"+proof+" := rfl")
		r.Env.Libraries = []Library{{Name: "twins", Dir: dir}}
		return r
	}
	expectVerdict(t, both, by("cA = cA", "opaque c : Nat\ntheorem t : c = c"), "")
	// Nothing says that two opaque constants are equal.
	expectVerdict(t, both, by("cA = cB", "theorem t : cA = cA"), object.ReasonStatementMismatch)
	expectVerdict(t, both, by("cA = cB", "opaque c : Nat\ntheorem t : c = c"), object.ReasonStatementMismatch)
}
