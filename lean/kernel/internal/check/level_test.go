package check

import (
	"math/rand/v2"
	"testing"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

func TestLevelsCompareAsTheirValuesDo(t *testing.T) {
	s, random := term.NewStore(), rand.New(rand.NewPCG(1, 1))
	m := newMachine(t.Context(), &scope{imports: NewImports(s, nil)}, defaultLimits)
	const depth, beyond = 3, 5 // a parameter of depth+1 outgrows any offset
	params := []term.Name{s.Name("u"), s.Name("v"), s.Name("w")}
	type valuation func([3]int) int
	var generate func(int) (term.Level, valuation)
	generate = func(depth int) (term.Level, valuation) {
		if i := random.IntN(4); depth == 0 || random.IntN(5) == 0 {
			if i == 3 {
				return term.Zero, func([3]int) int { return 0 }
			}
			return s.Param(params[i]), func(at [3]int) int { return at[i] }
		}
		a, x := generate(depth - 1)
		b, y := generate(depth - 1)
		switch random.IntN(4) {
		case 0:
			return s.Succ(a), func(at [3]int) int { return x(at) + 1 }
		case 1:
			return s.Max(a, b), func(at [3]int) int { return max(x(at), y(at)) }
		}
		return s.IMax(a, b), func(at [3]int) int { return min(y(at), 1) * max(x(at), y(at)) }
	}
	for trial := range 20000 {
		a, x := generate(depth)
		b, y := generate(depth)
		atMost, atLeast, zero, positive := true, true, true, true
		for i := range (beyond + 1) * (beyond + 1) * (beyond + 1) {
			at := [3]int{i % (beyond + 1), i / (beyond + 1) % (beyond + 1), i / (beyond + 1) / (beyond + 1)}
			left, right := x(at), y(at)
			atMost, atLeast, zero, positive = atMost && left <= right, atLeast && left >= right, zero && left == 0, positive && left > 0
		}
		l, k := m.evalLevel(a, none), m.evalLevel(b, none)
		got := [...]bool{m.atMost(l, k), m.levelEqual(l, k), l == zeroLevel, m.at(l).flags&neverZero != 0}
		if want := [...]bool{atMost, atMost && atLeast, zero, positive}; got != want {
			t.Fatalf("trial %d, %s and %s: ≤, =, zero and positive are %v, want %v", trial, m.show(l), m.show(k), got, want)
		}
	}
}
