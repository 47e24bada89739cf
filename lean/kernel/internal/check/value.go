package check

import (
	"math"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A val is a value, a universe level or a list of levels: an index into a
// machine's nodes. They are interned, so equal indices mean equal values.
//
// A value is a term with no redex of a lambda and no let, outside its closures.
// Values are made only of terms that have been checked, so each is well typed.
type val uint32

const (
	none      val = 0 // no value, and the empty list
	zeroLevel val = 1
)

// A kind says what the operands a and b of a node are.
type kind uint8

const (
	levelZero  kind = iota + 1
	levelSucc       // level
	levelMax        // level, level
	levelIMax       // level, level
	levelParam      // name
	levelList       // first, rest

	vVar    // type, rank
	vSort   // level
	vConst  // index into constants, list of levels
	vApp    // function, argument
	vProj   // structure, field
	vNat    // high bits, low bits
	vBigNat // index into bigs
	vString // index into texts
	vLet    // Let expression, environment: a let's value, not yet computed; only environments hold one
	vLam    // Lam expression, environment

	// The function types come last.
	vPi      // Pi expression, environment
	vLamType // Lam expression, environment: the type of that lambda
	vArrow   // domain, codomain
)

type flags uint8

const (
	// At most one of these is set, and says how the head may reduce.
	byDelta flags = 1 << iota // a definition
	byIota                    // a recursor, Quot.lift or Quot.ind
	byProj                    // a projection

	inexact    // holds a closure or a max, so another value may spell the same term
	neverZero  // of a level
	proofKnown // whether the next is computed
	proof
	successor // Nat.succ itself

	reducible = byDelta | byIota | byProj
)

type node struct {
	kind  kind
	flags flags
	arity uint16 // the number of arguments after the head
	a, b  val
	// rank is at least the rank of each variable in the value, and is 0 for a
	// closed one. A variable's rank is above its type's.
	rank uint32
	head val // what is applied; the value itself if it is no application

	// firstUse is the first application of which this is the younger operand.
	// Most values have just one, which then needs no place in a table.
	firstUse val

	// These are filled in when first asked for.
	next val // the value after one reduction at the head; a binder's domain; a let's type
	whnf val
}

func (m *machine) at(v val) *node { return &m.nodes[v] }

func (m *machine) isPi(v val) bool { return m.at(v).kind >= vPi }

// intern returns the value with this kind and these operands, which determine the rest.
func (m *machine) intern(k kind, a, b val, f flags, rank uint32) val {
	key := keyOf(k, a, b)
	s := m.interned.find(key)
	if s.key != 0 {
		return s.x
	}
	m.interned.fill(s, key, val(len(m.nodes)))
	return m.newValue(k, a, b, f, rank)
}

func (m *machine) newValue(k kind, a, b val, f flags, rank uint32) val {
	v := val(len(m.nodes))
	m.nodes = append(m.nodes, node{})
	n := &m.nodes[v]
	n.kind, n.flags, n.a, n.b, n.rank, n.head = k, f, a, b, rank, v
	m.step()
	return v
}

// variable returns a variable of this type that occurs in no value of rank at
// most above. A variable is no more than its rank and its type, so what is
// known of a value holds wherever that value turns up.
func (m *machine) variable(typ val, above uint32) val {
	rank := max(above, m.at(typ).rank, m.floor) + 1
	return m.intern(vVar, typ, val(rank), 0, rank)
}

func (m *machine) sort(level val) val {
	return m.intern(vSort, level, none, m.at(level).flags&inexact, 0)
}

func (m *machine) arrow(domain, codomain val) val {
	v := m.intern(vArrow, domain, codomain, inexact, max(m.at(domain).rank, m.at(codomain).rank))
	m.at(v).next = domain
	return v
}

// closure returns the value of a site, whose expression is a Lam or a Pi.
func (m *machine) closure(k kind, site int) val {
	s := &m.sites[site]
	if s.value == none {
		s.value = m.newValue(k, val(s.expr), val(s.env), inexact, s.rank)
	}
	return s.value
}

func (m *machine) projection(structure val, field uint32) val {
	s := m.at(structure)
	return m.intern(vProj, structure, val(min(field, maxOperand)), byProj|s.flags&inexact, s.rank)
}

// application returns fn applied to arg, where fn is no lambda.
func (m *machine) application(fn, arg val) val {
	younger := m.at(max(fn, arg))
	if first := younger.firstUse; first != none {
		if n := m.at(first); n.a == fn && n.b == arg {
			return first
		}
	}
	f, a, v := m.at(fn), m.at(arg), val(len(m.nodes))
	if f.flags&successor != 0 && m.isNumber(arg) {
		return m.offset(arg, 1)
	}
	if f.arity == math.MaxUint16 {
		giveUp("a function is given too many arguments")
	}
	if younger.firstUse == none {
		younger.firstUse = v
	} else {
		key := keyOf(vApp, fn, arg)
		s := m.interned.find(key)
		if s.key != 0 {
			return s.x
		}
		m.interned.fill(s, key, v)
	}
	m.nodes = append(m.nodes, node{})
	n := &m.nodes[v]
	n.kind, n.flags, n.arity, n.a, n.b = vApp, f.flags&^successor|a.flags&inexact, f.arity+1, fn, arg
	n.rank, n.head = max(f.rank, a.rank), f.head
	m.step()
	return v
}

// constant returns the named constant at a list of levels.
func (m *machine) constant(name term.Name, levels val) val {
	key := keyOf(tagConstant, name, none)
	s := *m.facts.find(key)
	if s.key == 0 {
		s.x = val(len(m.constants))
		m.constants = append(m.constants, m.scope.get(name))
		m.facts.put(key, s.x)
	}
	c := m.constants[s.x]
	if given := int(m.at(levels).arity); given != len(c.LevelParams) {
		refuse("%s is given %d universes, and takes %d", m.store.NameString(name), given, len(c.LevelParams))
	}
	if c.role == roleZero {
		return m.smallNat(0)
	}
	f := m.at(levels).flags & inexact
	switch {
	case c.role == roleSucc:
		f |= successor
	case c.Kind == term.Definition, c.Kind == term.Theorem && m.unfoldTheorems:
		f |= byDelta
	case c.Kind == term.Recursor, c.Kind == term.Quotient && c.Quot >= term.QuotLift:
		f |= byIota
	}
	return m.intern(vConst, s.x, levels, f, 0)
}

var noConstant = &constant{Constant: &term.Constant{}}

// headConstant returns the constant at the head of v, or one with no kind.
func (m *machine) headConstant(v val) *constant {
	if h := m.at(m.at(v).head); h.kind == vConst {
		return m.constants[h.a]
	}
	return noConstant
}

// headLevels returns the universes of the constant at the head of v.
func (m *machine) headLevels(v val) val { return m.at(m.at(v).head).b }

// pushArgs returns the arguments of v, which are valid until popArgs.
func (m *machine) pushArgs(v val) []val {
	base, count := len(m.args), int(m.at(v).arity)
	m.args = slices.Grow(m.args, count)[:base+count]
	args := m.args[base:]
	for i := count - 1; i >= 0; i-- {
		n := m.at(v)
		args[i], v = n.b, n.a
	}
	m.spend(int64(count))
	return args
}

func (m *machine) popArgs(args []val) { m.args = m.args[:len(m.args)-len(args)] }

// arguments returns a copy of the arguments of v.
func (m *machine) arguments(v val) []val {
	args := m.pushArgs(v)
	m.popArgs(args)
	return slices.Clone(args)
}

// prefix returns v with only its first count arguments.
func (m *machine) prefix(v val, count uint32) val {
	for n := m.at(v); uint32(n.arity) > count; n = m.at(v) {
		v = n.a
	}
	return v
}

// argument returns the argument of v at index, which it must have.
func (m *machine) argument(v val, index uint32) val { return m.at(m.prefix(v, index+1)).b }
