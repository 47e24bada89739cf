package check

import (
	"math/big"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// Nat.zero evaluates to the literal 0, and Nat.succ of a literal to the next.

type literalKey struct {
	kind  kind
	bytes string
}

// isNaturals reports whether d declares Nat as literals need it.
func isNaturals(s *term.Store, names *knownNames, d *term.Declaration) bool {
	if len(d.Constants) < 3 {
		return false
	}
	nat, zero, succ := &d.Constants[0], &d.Constants[1], &d.Constants[2]
	isNat := func(e term.Expr) bool { n := s.Node(e); return n.Kind() == term.Const && n.Name() == names.nat }
	sort, arrow := s.Node(nat.Type), s.Node(succ.Type)
	return nat.Name == names.nat && nat.Kind == term.Inductive && len(nat.LevelParams) == 0 &&
		sort.Kind() == term.Sort && sort.Level() == names.one &&
		slices.Equal(nat.Ctors, []term.Name{names.zero, names.succ}) &&
		zero.Name == names.zero && isNat(zero.Type) &&
		succ.Name == names.succ && arrow.Kind() == term.Pi && isNat(arrow.Type()) && isNat(arrow.Body())
}

func (m *machine) natType() val {
	nat := m.constant(m.names.nat, none)
	if m.headConstant(nat).role != roleNat {
		refuse("a number is used, and Nat is not the natural numbers")
	}
	return nat
}

func (m *machine) smallNat(n uint64) val {
	return m.intern(vNat, val(n>>operandBits), val(n&maxOperand), 0, 0)
}

// nat returns the literal for n, which it does not keep.
func (m *machine) nat(n *big.Int) val {
	if n.BitLen() <= 2*operandBits {
		return m.smallNat(n.Uint64())
	}
	v, isNew := m.literal(literalKey{vBigNat, string(n.Bytes())}, len(m.bigs))
	if isNew {
		m.bigs = append(m.bigs, new(big.Int).Set(n))
	}
	return v
}

func (m *machine) text(s string) val {
	v, isNew := m.literal(literalKey{vString, s}, len(m.texts))
	if isNew {
		m.texts = append(m.texts, s)
	}
	return v
}

func (m *machine) literal(key literalKey, index int) (v val, isNew bool) {
	m.spend(int64(len(key.bytes) / 16))
	v, known := m.literals[key]
	if !known {
		v = m.intern(key.kind, val(index), none, 0, 0)
		m.literals[key] = v
		m.extra += int64(2*len(key.bytes) + 128)
	}
	return v, !known
}

// number returns the number of a literal, in scratch if it is small. The
// caller must not change it.
func (m *machine) number(v val, scratch *big.Int) *big.Int {
	n := m.at(v)
	if n.kind == vBigNat {
		return m.bigs[n.a]
	}
	return scratch.SetUint64(uint64(n.a)<<operandBits | uint64(n.b))
}

func (m *machine) isNumber(v val) bool { k := m.at(v).kind; return k == vNat || k == vBigNat }

func (m *machine) isZero(v val) bool { n := m.at(v); return n.kind == vNat && n.a|n.b == 0 }

// isSucc reports whether v is Nat.succ itself.
func (m *machine) isSucc(v val) bool { return m.at(v).flags&successor != 0 }

// offset adds to a literal.
func (m *machine) offset(v val, by int64) val {
	return m.nat(m.z.Add(m.number(v, &m.x), m.y.SetInt64(by)))
}

// predecessor returns n if v is a positive literal or Nat.succ n, or else none.
func (m *machine) predecessor(v val) val {
	switch n := m.at(v); {
	case m.isNumber(v) && !m.isZero(v):
		return m.offset(v, -1)
	case n.kind == vApp && m.isSucc(n.a):
		return n.b
	}
	return none
}

// numeral returns the literal to which v reduces, or none.
func (m *machine) numeral(v val) val {
	for succs := int64(0); ; succs++ {
		if v = m.whnf(v); m.isNumber(v) {
			if succs == 0 {
				return v
			}
			return m.offset(v, succs)
		}
		if v = m.predecessor(v); v == none {
			return none
		}
		m.step()
	}
}

// stringParts returns what a string literal is made of: String.ofList,
// Char.ofNat, and List.nil and List.cons for characters.
func (m *machine) stringParts() (ofList, ofNat, empty, cons val) {
	char, inType := m.constant(m.names.char, none), m.list(zeroLevel, none)
	return m.constant(m.names.ofList, none), m.constant(m.names.ofNat, none),
		m.applyChecked(m.constant(m.names.nil, inType), char), m.applyChecked(m.constant(m.names.cons, inType), char)
}

// checkStrings makes sure that whatever spellOut gives is a String. A literal
// is then only an abbreviation, however those constants are defined.
func (m *machine) checkStrings() {
	ofList, ofNat, empty, cons := m.stringParts()
	list := m.typeOf(empty)
	code := m.variable(m.natType(), 0)
	tail := m.variable(list, m.at(code).rank)
	if !m.equal(m.typeOf(m.applyChecked(cons, m.applyChecked(ofNat, code), tail)), list) ||
		!m.equal(m.typeOf(m.applyChecked(ofList, tail)), m.constant(m.names.string, none)) {
		refuse("a string is used, and String.ofList does not make one from characters")
	}
}

// spellOut returns what a string literal abbreviates: a list of code points.
func (m *machine) spellOut(literal val) val {
	list := m.at(literal).next
	if list != none {
		return list
	}
	ofList, ofNat, list, cons := m.stringParts()
	for _, code := range slices.Backward([]rune(m.texts[m.at(literal).a])) {
		list = m.apply(cons, m.apply(ofNat, m.smallNat(uint64(code))), list)
	}
	list = m.apply(ofList, list)
	m.at(literal).next = list
	return list
}
