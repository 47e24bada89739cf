package snapshot

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

func TestNoTwoNamesAreSpeltAlike(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "1", ".", "«", "»", "‹", "›", "61", " ", "\n", "α", "'", "_", "\x1b"}
	for range 20_000 {
		parts := make([]term.NamePart, 1+random.IntN(3))
		for i := range parts {
			if random.IntN(5) == 0 {
				parts[i] = term.NamePart{IsNum: true, Num: uint64(random.IntN(100))}
			}
			for n := random.IntN(4); n > 0 && !parts[i].IsNum; n-- {
				parts[i].Str += pieces[random.IntN(len(pieces))]
			}
		}
		if back := parse(spell(parts)); !slices.Equal(back, parts) {
			t.Fatalf("%+v is spelt %q, which reads as %+v", parts, spell(parts), back)
		}
	}
}

func TestNamesAreSpeltAsLeanDoes(t *testing.T) {
	for written, want := range map[string]string{"«Nat».add_comm'": "Nat.add_comm'", "List.getElem?_eq₂": "List.getElem?_eq₂", "term_+_": "«term_+_»", "a.«b c».0": "a.«b c».0"} {
		if got := Canonical(written); got != want {
			t.Errorf("%s is spelt %s, not %s", written, got, want)
		}
	}
}
