package check

import "github.com/mathclaim/mcl/lean/kernel/internal/term"

// equal reports whether two values are definitionally equal.
//
// That is undecidable, so a checker is an order in which to try the rules. The
// proofs in Lean's libraries are those that Lean's order finds quickly, and so
// this follows it. The order is not transitive: an answer is remembered for
// its own pair, and never combined with another.
func (m *machine) equal(a, b val) bool {
	if a == b {
		return true
	}
	key := m.pairKey(tagEqual, a, b)
	if s := m.facts.find(key); s.key != 0 {
		return s.x != none
	}
	m.enter()
	is := m.compare(a, b)
	m.leave()
	return m.remember(key, is)
}

// pairKey keeps what was found eagerly, under the next tag, apart from the rest.
func (m *machine) pairKey(t tag, a, b val) uint64 {
	if m.eager {
		t++
	}
	return keyOf(t, a, b)
}

func (m *machine) remember(key uint64, is bool) bool {
	answer := none
	if is {
		answer = 1
	}
	m.facts.put(key, answer)
	return is
}

func (m *machine) compare(a, b val) bool {
	if is, decided := m.compareForms(a, b); decided {
		return is
	}
	if m.isProof(a) {
		return m.equal(m.typeOf(a), m.typeOf(b))
	}
	if m.alike(a, b) || m.computesToTrue(a, b) || m.computesToTrue(b, a) {
		return true
	}
	a, b = m.reduceHead(a, false), m.reduceHead(b, false)
	for more := true; more; {
		if is, decided := m.compareForms(a, b); decided {
			return is
		}
		if is, decided := m.compareLiterals(a, b); decided {
			return is
		}
		a, b, more = m.unfoldLazily(a, b)
	}
	x, y := *m.at(a), *m.at(b)
	if x.kind == vProj && y.kind == vProj && x.b == y.b && m.fieldsEqual(x.a, y.a, uint32(x.b)) {
		return true
	}
	if a2, b2 := m.reduceHead(a, true), m.reduceHead(b, true); a2 != a || b2 != b {
		return m.equal(a2, b2)
	}
	return m.congruent(a, b) || m.etaFunction(a, b) || m.etaFunction(b, a) ||
		m.etaStructure(a, b) || m.etaStructure(b, a) || m.unitLike(a, b)
}

// compareForms decides the pairs that no reduction can change.
func (m *machine) compareForms(a, b val) (is, decided bool) {
	x, y := m.at(a), m.at(b)
	switch {
	case a == b:
		return true, true
	case x.kind == vSort && y.kind == vSort:
		return m.levelEqual(x.a, y.a), true
	case sameBinder(x.kind, y.kind):
		return m.equal(m.domain(a), m.domain(b)) && m.equal(m.openBoth(a, b)), true
	}
	return false, isLiteral(x.kind) && isLiteral(y.kind)
}

func sameBinder(a, b kind) bool { return a == vLam && b == vLam || a >= vPi && b >= vPi }

func isLiteral(k kind) bool { return k == vNat || k == vBigNat || k == vString }

// openBoth returns the bodies of two binders of one domain, at one new variable.
func (m *machine) openBoth(a, b val) (val, val) {
	x := m.variable(m.domain(a), max(m.at(a).rank, m.at(b).rank))
	return m.instantiate(a, x), m.instantiate(b, x)
}

// alike reports whether two values spell the same term, but for the spelling
// of its levels. It reduces nothing.
func (m *machine) alike(a, b val) bool {
	x, y := *m.at(a), *m.at(b)
	switch {
	case a == b:
		return true
	case (x.flags|y.flags)&inexact == 0 || x.arity != y.arity:
		return false
	case sameBinder(x.kind, y.kind):
	case x.kind != y.kind:
		return false
	case x.kind == vSort:
		return m.levelEqual(x.a, y.a)
	case x.kind == vConst:
		return x.a == y.a && m.levelsEqual(x.b, y.b)
	case x.kind == vApp && m.headConstant(a) != m.headConstant(b):
		return false
	}
	key := keyOf(tagAlike, a, b)
	if s := m.facts.find(key); s.key != 0 {
		return s.x != none
	}
	m.enter()
	var is bool
	switch x.kind {
	case vApp:
		is = m.alike(x.a, y.a) && m.alike(x.b, y.b)
	case vProj:
		is = x.b == y.b && m.alike(x.a, y.a)
	case vLam, vPi, vLamType, vArrow:
		is = m.alike(m.domain(a), m.domain(b)) && m.alike(m.openBoth(a, b))
	}
	m.leave()
	return m.remember(key, is)
}

// computesToTrue is the short way for a proof by reflection.
func (m *machine) computesToTrue(a, b val) bool {
	return m.at(b).kind == vConst && m.headConstant(b).Name == m.names.true && (m.eager || m.at(a).rank == 0) && m.whnf(a) == b
}

// compareLiterals decides the pairs that arithmetic or a literal's spelling does.
func (m *machine) compareLiterals(a, b val) (is, decided bool) {
	if m.isSucc(m.at(a).head) || m.isSucc(m.at(b).head) {
		if p, q := m.predecessor(a), m.predecessor(b); p != none && q != none {
			return m.equal(p, q), true
		}
	}
	// On open terms arithmetic would mostly be work thrown away.
	if m.eager || m.at(a).rank|m.at(b).rank == 0 {
		if n := m.arithmetic(a); n != none {
			return m.equal(n, b), true
		}
		if n := m.arithmetic(b); n != none {
			return m.equal(a, n), true
		}
	}
	switch {
	case m.at(a).kind == vString && m.headConstant(b).Name == m.names.ofList:
		return m.equal(m.spellOut(a), b), true
	case m.at(b).kind == vString && m.headConstant(a).Name == m.names.ofList:
		return m.equal(a, m.spellOut(b)), true
	}
	return false, false
}

// unfoldLazily unfolds the head that is defined in terms of the other, as the
// hints have it. It returns false if neither is a definition, and one value
// twice if it finds them equal.
func (m *machine) unfoldLazily(a, b val) (val, val, bool) {
	left, right := m.at(a).flags&byDelta != 0, m.at(b).flags&byDelta != 0
	switch {
	case left && right:
		c, d := m.headConstant(a), m.headConstant(b)
		// For an abbreviation, a failed attempt on the arguments costs too much.
		if _, regular := c.Hint.Height(); c == d && (m.alike(a, b) || regular && m.argsEqual(a, b)) {
			return a, a, true
		}
		left, right = c.Hint >= d.Hint, d.Hint >= c.Hint
	case left:
		// A method that reduces is likely to reach the other side's definition.
		if reduced := m.reduceHead(b, true); reduced != b {
			return a, reduced, true
		}
	case right:
		if reduced := m.reduceHead(a, true); reduced != a {
			return reduced, b, true
		}
	default:
		return a, b, false
	}
	if left {
		a = m.reduceHead(m.unfold(a), false)
	}
	if right {
		b = m.reduceHead(m.unfold(b), false)
	}
	m.step()
	return a, b, true
}

func (m *machine) argsEqual(a, b val) bool {
	key := m.pairKey(tagArgsEqual, a, b)
	if s := m.facts.find(key); s.key != 0 {
		return s.x != none
	}
	return m.remember(key, m.congruent(a, b))
}

// congruent compares the heads of two values, then their arguments in order.
func (m *machine) congruent(a, b val) bool {
	x, y := *m.at(a), *m.at(b)
	f, g := *m.at(x.head), *m.at(y.head)
	switch {
	case x.arity != y.arity:
		return false
	case f.kind == vConst && g.kind == vConst && f.a == g.a:
		if !m.levelsEqual(f.b, g.b) {
			return false
		}
	case x.arity == 0 || !m.equal(x.head, y.head):
		return false
	}
	base := len(m.args)
	left, right := m.pushArgs(a), m.pushArgs(b)
	i := 0
	for i < len(left) && m.equal(left[i], right[i]) {
		i++
	}
	m.args = m.args[:base]
	return i == len(left)
}

// fieldsEqual compares one field of two structures. It unfolds them only until
// they meet, and compares no other field if it can help it.
func (m *machine) fieldsEqual(a, b val, index uint32) bool {
	for more := true; more && a != b; {
		a, b, more = m.unfoldLazily(a, b)
	}
	if a == b {
		return true
	}
	if x, y := m.field(a, index), m.field(b, index); x != none && y != none {
		return m.equal(x, y)
	}
	return m.equal(a, b)
}

// etaFunction compares a lambda with fun x => b x.
func (m *machine) etaFunction(lambda, b val) bool {
	if m.at(lambda).kind != vLam {
		return false
	}
	pi := m.whnf(m.typeOf(b))
	if !m.isPi(pi) || !m.equal(m.domain(lambda), m.domain(pi)) {
		return false
	}
	x := m.variable(m.domain(lambda), max(m.at(lambda).rank, m.at(b).rank))
	return m.equal(m.instantiate(lambda, x), m.apply(b, x))
}

// etaStructure compares the projections of a with the fields of made.
func (m *machine) etaStructure(a, made val) bool {
	c := m.headConstant(made)
	if c.Kind != term.Constructor || uint32(m.at(made).arity) != c.NumParams+c.NumFields ||
		!m.isStructure(m.headConstant(m.constant(c.Induct, m.headLevels(made)))) || !m.equal(m.typeOf(a), m.typeOf(made)) {
		return false
	}
	for i := range c.NumFields {
		if !m.equal(m.projection(a, i), m.argument(made, c.NumParams+i)) {
			return false
		}
	}
	return true
}

// unitLike reports whether a and b are of one structure with no fields.
func (m *machine) unitLike(a, b val) bool {
	if k := m.at(a).kind; k == vSort || k >= vLam {
		return false
	}
	typ := m.whnf(m.typeOf(a))
	c := m.headConstant(typ)
	return m.isStructure(c) && m.headConstant(m.constant(c.Ctors[0], m.headLevels(typ))).NumFields == 0 && m.equal(typ, m.typeOf(b))
}
