package check

import (
	"math"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// Levels are simplified as they are built, so that one which is zero whatever
// its parameters are is always zeroLevel.

func (m *machine) succ(l val) val {
	return m.intern(levelSucc, l, none, neverZero|m.at(l).flags&inexact, 0)
}

func (m *machine) max(a, b val) val {
	x, y := m.at(a), m.at(b)
	switch {
	case a == b || b == zeroLevel:
		return a
	case a == zeroLevel:
		return b
	case x.kind == levelSucc && y.kind == levelSucc:
		m.enter()
		l := m.succ(m.max(x.a, y.a))
		m.leave()
		return l
	}
	return m.intern(levelMax, a, b, inexact|(x.flags|y.flags)&neverZero, 0)
}

func (m *machine) imax(a, b val) val {
	switch {
	case a == b || a == zeroLevel || b == zeroLevel:
		return b
	case m.at(b).flags&neverZero != 0:
		return m.max(a, b)
	}
	return m.intern(levelIMax, a, b, inexact, 0)
}

func (m *machine) param(name term.Name) val { return m.intern(levelParam, val(name), none, 0, 0) }

// list puts a level before a list. A list's arity is its length.
func (m *machine) list(first, rest val) val {
	r := m.at(rest)
	if r.arity == math.MaxUint16 {
		giveUp("a constant has too many universes")
	}
	list := m.intern(levelList, first, rest, (m.at(first).flags|r.flags)&inexact, 0)
	m.at(list).arity = m.at(rest).arity + 1
	return list
}

// params returns the list of these parameters.
func (m *machine) params(names []term.Name) val {
	list := none
	for _, name := range slices.Backward(names) {
		list = m.list(m.param(name), list)
	}
	return list
}

// evalLevel evaluates l, whose parameters are those of the constant universes.
func (m *machine) evalLevel(l term.Level, universes val) val {
	if l == term.Zero {
		return zeroLevel
	}
	n := m.store.Level(l)
	if n.Kind == term.LevelParam {
		return m.evalParam(n.Param, universes)
	}
	if !n.HasParam {
		universes = none
	}
	key := keyOf(tagLevel, l, universes)
	if s := m.facts.find(key); s.key != 0 {
		return s.x
	}
	m.enter()
	v := m.evalLevel(n.A, universes)
	switch n.Kind {
	case term.LevelSucc:
		v = m.succ(v)
	case term.LevelMax:
		v = m.max(v, m.evalLevel(n.B, universes))
	default:
		v = m.imax(v, m.evalLevel(n.B, universes))
	}
	m.leave()
	m.facts.put(key, v)
	return v
}

func (m *machine) evalParam(name term.Name, universes val) val {
	if universes == none {
		return m.param(name)
	}
	list := m.at(universes).b
	for _, p := range m.headConstant(universes).LevelParams {
		if p == name {
			break
		}
		list = m.at(list).b
		m.step()
	}
	return m.at(list).a
}

// levelsEqual compares two lists of one length.
func (m *machine) levelsEqual(a, b val) bool {
	for ; a != b; a, b = m.at(a).b, m.at(b).b {
		if !m.levelEqual(m.at(a).a, m.at(b).a) {
			return false
		}
	}
	return true
}

func (m *machine) levelEqual(a, b val) bool {
	if a == b || (m.at(a).flags|m.at(b).flags)&inexact == 0 {
		return a == b
	}
	key := keyOf(tagEqual, a, b)
	if s := m.facts.find(key); s.key != 0 {
		return s.x != none
	}
	return m.remember(key, m.atMost(a, b) && m.atMost(b, a))
}

// atMost decides whether a ≤ b for all values of their parameters.
func (m *machine) atMost(a, b val) bool { return a == b || m.atMostGiven(a, b, map[val]bool{}) }

// atMostGiven supposes some parameters to be zero (false) or positive (true).
//
// Once it is known of each imax whether its second operand is zero, a level is
// the maximum of a number and of parameters plus offsets. Any one parameter
// can outgrow all the rest, so a ≤ b exactly if b has each of a's terms with
// an offset that is no smaller.
func (m *machine) atMostGiven(a, b val, positive map[val]bool) bool {
	left, right := map[val]int{}, map[val]int{}
	split := m.flatten(a, 0, positive, left)
	if split == none {
		split = m.flatten(b, 0, positive, right)
	}
	if split != none {
		m.enter()
		defer m.leave()
		defer delete(positive, split)
		given := func(sign bool) bool {
			positive[split] = sign
			return m.atMostGiven(a, b, positive)
		}
		return given(false) && given(true)
	}
	for base, offset := range left {
		if other, ok := right[base]; !ok || other < offset {
			return false
		}
	}
	return true
}

// flatten adds the terms of l+offset to terms, where zeroLevel has the least
// value of the whole. It stops at a parameter whose sign it needs, and returns it.
func (m *machine) flatten(l val, offset int, positive map[val]bool, terms map[val]int) (split val) {
	m.enter()
	defer m.leave()
	n := *m.at(l)
	switch n.kind {
	case levelSucc:
		return m.flatten(n.a, offset+1, positive, terms)
	case levelParam:
		// A positive parameter is one more than an arbitrary number.
		isPositive, known := positive[l]
		if isPositive {
			offset++
		}
		if isPositive || !known {
			terms[l] = max(terms[l], offset)
		}
	case levelMax, levelIMax:
		both := n.kind == levelMax
		if !both {
			if both, split = m.isPositive(n.b, positive); split != none {
				return split
			}
		}
		if both {
			if split = m.flatten(n.a, offset, positive, terms); split != none {
				return split
			}
			return m.flatten(n.b, offset, positive, terms)
		}
	}
	terms[zeroLevel] = max(terms[zeroLevel], offset)
	return none
}

// isPositive says whether l is positive, or names a parameter on which that depends.
func (m *machine) isPositive(l val, positive map[val]bool) (is bool, split val) {
	m.enter()
	defer m.leave()
	switch n := *m.at(l); n.kind {
	case levelParam:
		if is, known := positive[l]; known {
			return is, none
		}
		return false, l
	case levelIMax:
		return m.isPositive(n.b, positive)
	case levelMax:
		if is, split = m.isPositive(n.a, positive); is || split != none {
			return is, split
		}
		return m.isPositive(n.b, positive)
	default:
		return n.kind == levelSucc, none
	}
}
