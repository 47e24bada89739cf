package lean

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/object"
)

// proven checks a file whose last line proves its theorem, and offers that as a lemma.
func proven(t *testing.T, definitions, helpers, theorem, proof string, uses ...Lemma) Lemma {
	t.Helper()
	r := request(definitions+theorem+" := sorry", definitions+helpers+theorem+" := "+proof)
	v := must(shared.WithKernels(Kernels{Ask: []object.KernelName{object.KernelMcl}, Demand: []object.KernelName{object.KernelMcl}}).CheckWithLemmas(t.Context(), r, uses))(t)
	if v.Outcome != object.Accepted {
		t.Fatalf("%s: %s\n%s", v.Reason, v.Detail, v.Proof)
	}
	return Lemma{Theorem: v.Theorem, Statement: r.Statement, Terms: v.Terms, Alias: "other"}
}

func TestLemmasKeepTheirOwnHelpersAndShareWhatIsEqual(t *testing.T) {
	const twice = "def twice : Nat → Nat\n  | 0 => 0\n  | n + 1 => twice n + 2\n"
	base := proven(t, twice, "theorem aux (n : Nat) : twice n = 2 * n := by induction n <;> simp [twice, *] <;> omega\n", "theorem base (n : Nat) : twice n = n + n", "by have := aux n; omega")
	left := proven(t, twice, "private def aux := 3\n", "theorem left : twice 3 = 6", "base aux", base)
	right := proven(t, twice, "structure aux where\n  n : Nat\n", "theorem right : twice 4 = 8", "base (aux.mk 4).1", base)
	both := proven(t, twice, "theorem aux : twice 3 = 6 := left\n", "theorem both : twice 3 = 6 ∧ twice 4 = 8", "⟨aux, right⟩", left, right)
	if n := bytes.Count(both.Terms, []byte(`{"thm"`)) - bytes.Count(left.Terms, []byte(`{"thm"`)); n > 6 {
		t.Errorf("the terms have %d more theorems than one branch, so the base is there twice", n)
	}
}

func TestALemmaBringsItsDefinitionsScopesAndUniverses(t *testing.T) {
	tree := proven(t, "import Std.Data.HashMap.Basic\nnamespace Wood\nuniverse u\nvariable {α : Type u}\ninductive Tree (α : Type u) | leaf | node (l : List (Tree α))\n"+
		"def Tree.isLeaf : Tree α → Bool\n  | .leaf => true\n  | _ => false\n", "", "theorem t : (Tree.leaf : Tree α).isLeaf", "rfl")
	namesake := proven(t, "namespace Host\n", "", "theorem t : 1 < 2", "by decide")
	proven(t, "namespace Host\n", "theorem inner : (Wood.Tree.node [] : Wood.Tree Nat).isLeaf = false := by simp [Wood.Tree.isLeaf]\n",
		"theorem t : 1 < 2", "(fun _ _ => other) (@Wood.t Nat) inner", tree, namesake)
}

func TestNoLemmaProvesMoreThanItsTerms(t *testing.T) {
	small := proven(t, "def k := 3\n", "", "theorem small : k < 4", "by decide")
	const falsehood = "def k := 5\ntheorem t : k < 4 := sorry"
	open := Lemma{Theorem: "wish", Statement: []byte("theorem wish : False := sorry"), Open: true}
	open.Terms = must(shared.Elaborate(t.Context(), request("", "").Env, open.Statement, "", Limits{}))(t).Terms
	forged := small
	forged.Terms = bytes.Replace(small.Terms, []byte(`"natVal":"3"`), []byte(`"natVal":"5"`), 1)
	for name, c := range map[string]struct {
		lemma         Lemma
		proof, detail string
		want          object.Reason
	}{
		"another definition of that name": {small, "theorem t : k < 4 := small", "another k", object.ReasonSorry},
		"altered terms":                   {forged, "theorem t : k < 4 := small", "", object.ReasonKernelRejected},
		"a statement passed off as proof": {Lemma{Theorem: "wish", Statement: open.Statement, Terms: open.Terms}, "theorem t : k < 4 := wish.elim", "wish", object.ReasonSorry},
		"a sorry of its own":              {open, "theorem mine : k < 4 := sorry\ntheorem t : k < 4 := mine", "", object.ReasonSorry},
		"an open lemma":                   {open, "theorem t : k < 4 := wish.elim", "", object.ReasonOpenLemma},
		"the open lemma's axiom":          {open, "axiom _lemma.open_0 : False\ntheorem t : k < 4 := _lemma.open_0.elim", "_lemma.open_0", object.ReasonForbiddenAxiom},
		"an open lemma and an error":      {open, "theorem t : k < 5 := wish.elim", "", object.ReasonStatementMismatch},
	} {
		for range 2 { // The second answer is remembered.
			v := must(shared.CheckWithLemmas(t.Context(), request(falsehood, "def k := 5\n"+c.proof), []Lemma{c.lemma}))(t)
			if v.Outcome == object.Accepted || v.Reason != c.want || len(v.Terms) > 0 || !strings.Contains(v.Detail, c.detail) {
				t.Errorf("%s: %s (%s): %s", name, v.Outcome, v.Reason, v.Detail)
			}
		}
	}
	r := request("def k := 3\ntheorem t : k < 4 := sorry", "-- mine\ndef k :=   3\ntheorem t : k < 4 := small")
	v := must(shared.CheckWithLemmas(t.Context(), r, []Lemma{open, small}))(t)
	if v.Outcome != object.Accepted || !slices.Equal(v.Lemmas, []int{1}) || v.SentLines[len(v.SentLines)-1] != 3 {
		t.Errorf("an open lemma that is not cited gave %+v", v)
	}
	r.Proof = v.Proof
	expectVerdict(t, shared, r, object.ReasonSorry)
}
