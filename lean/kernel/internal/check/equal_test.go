package check

import "testing"

// The heads of two applications, and the operands of two projections, may differ in type.
func TestValuesOfDifferentTypesAreUnequal(t *testing.T) {
	s := parseScript(t, `use prelude
inductive Box : Type | mk (n : Nat) : Box
axiom pair : Pair Nat Bool
axiom ignore : Nat -> Unit`)
	names := &scope{imports: NewImports(s.store, nil)}
	for _, d := range s.declarations() {
		names.declare(names.imports.newEntry(d))
	}
	for _, pair := range [][2]string{
		{"Unit.unit", "0"},
		{"pair", "Box.mk (proj Pair 0 pair)"},
		{"ignore", "fun (b : Bool) => Unit.unit"},
		{"Unit.unit", "fun (b : Bool) => Unit.unit"},
		{"True.intro", "Eq.refl.{1} Nat 0"},
	} {
		m := newMachine(t.Context(), names, defaultLimits)
		a, b := m.eval(parseTerm(s.store, pair[0]), emptyEnv), m.eval(parseTerm(s.store, pair[1]), emptyEnv)
		if m.equal(a, b) || m.equal(b, a) {
			t.Errorf("wrongly accepted: %s == %s", pair[0], pair[1])
		}
	}
}
