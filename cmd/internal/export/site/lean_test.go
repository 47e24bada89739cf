package site

import "testing"

func TestOnlyTheTheoremsOwnHoleIsDropped(t *testing.T) {
	for statement, want := range map[string]string{
		"namespace A\ntheorem t : True := by\n  sorry\nend A\n":                   "namespace A\ntheorem t : True\nend A",
		"def d : Nat := sorry\ntheorem A.t : let x := d; x = x := sorry -- later": "def d : Nat := sorry\ntheorem A.t : let x := d; x = x -- later",
		"theorem other : True := sorry":                                           "theorem other : True := sorry",
	} {
		if got := withoutHole(statement, "A.t"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := highlightLean("-- <x\n\"<x\" <x"); got != `<i class="comment">-- &lt;x</i>`+"\n&#34;&lt;x&#34; &lt;x" {
		t.Error(got)
	}
}
