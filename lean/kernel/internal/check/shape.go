package check

import (
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A shaper holds the terms that Lean generates, for recursors and quotients, to
// what they must be. It goes through the claimed term binder by binder, and
// compares each part with the one that the kernel derives, letter for letter:
// no definition is unfolded and no two proofs are taken for equal.
type shaper struct {
	*machine
	top  uint32 // the rank of the newest variable
	what string // the term that is being compared, for a refusal
}

// fresh returns a variable that differs from all earlier ones.
func (s *shaper) fresh(typ val) val {
	x := s.variable(typ, s.top)
	s.top = s.at(x).rank
	return x
}

func (s *shaper) same(claimed, derived val) {
	if !s.alike(claimed, derived) {
		refuse("%s has %s where the kernel derives %s", s.what, s.show(claimed), s.show(derived))
	}
}

// under goes under one binder of kind k for each variable, whose type it must bind.
func (s *shaper) under(k kind, v val, variables ...val) val {
	for _, x := range variables {
		s.same(s.boundType(k, v), s.typeOf(x))
		v = s.instantiate(v, x)
	}
	return v
}

func (s *shaper) boundType(k kind, v val) val {
	if s.at(v).kind != k {
		refuse("%s has %s where the kernel derives a binder", s.what, s.show(v))
	}
	return s.domain(v)
}

// introduce goes under a Pi. It returns a new variable, whose type the caller
// must go on to compare, and the body.
func (s *shaper) introduce(v val) (x, body val) {
	x = s.fresh(s.boundType(vPi, v))
	return x, s.instantiate(v, x)
}

// bare drops the marks, such as optParam, that Lean leaves out of a recursor.
func (s *shaper) bare(typ val) val {
	v := typ
	for {
		arity, ok := s.names.annotations[s.headConstant(v).Name]
		if !ok || s.at(v).arity != arity {
			break
		}
		v = s.argument(v, 0)
	}
	if !s.equal(v, typ) {
		refuse("%s is not the type that it marks", s.show(typ))
	}
	return v
}

// checkQuotient holds a quotient primitive to its name and its type.
func (m *machine) checkQuotient(c *term.Constant) {
	s := &shaper{machine: m, what: "its type"}
	universes := 1
	if c.Quot == term.QuotLift {
		universes = 2
	}
	if len(c.LevelParams) != universes {
		refuse("it has %d universes, and not %d", len(c.LevelParams), universes)
	}
	typ, _ := m.inferType(c.Type, emptyEnv, checking|withValue)
	u, prop := m.params(c.LevelParams[:1]), m.sort(zeroLevel)
	alpha := s.fresh(m.sort(m.at(u).a))
	r := s.fresh(m.arrow(alpha, m.arrow(alpha, prop)))
	typ = s.under(vPi, typ, alpha, r)
	if c.Quot == term.QuotType {
		s.same(typ, m.typeOf(alpha))
		return
	}
	quot := m.apply(m.constant(m.names.quot[term.QuotType], u), alpha, r)
	a, b := s.fresh(alpha), s.fresh(alpha)
	switch c.Quot {
	case term.QuotMk:
		s.same(typ, m.arrow(alpha, quot))
	case term.QuotLift:
		v := m.params(c.LevelParams[1:])
		beta := s.fresh(m.sort(m.at(v).a))
		f := s.fresh(m.arrow(alpha, beta))
		respects, rest := s.introduce(s.under(vPi, typ, beta, f))
		equation := m.apply(s.equality(v), beta, m.apply(f, a), m.apply(f, b))
		s.same(s.under(vPi, m.typeOf(respects), a, b), m.arrow(m.apply(r, a, b), equation))
		s.same(rest, m.arrow(quot, beta))
	default:
		motive, q := s.fresh(m.arrow(quot, prop)), s.fresh(quot)
		minor, rest := s.introduce(s.under(vPi, typ, motive))
		s.same(s.under(vPi, m.typeOf(minor), a), m.apply(motive, m.apply(m.constant(m.names.quot[term.QuotMk], u), alpha, r, a)))
		s.same(s.under(vPi, rest, q), m.apply(motive, q))
	}
}

// equality returns Eq at a list of one universe parameter, if Eq is equality.
func (s *shaper) equality(levels val) val {
	eq := s.constant(s.names.eq, levels)
	refl, ok := s.headConstant(eq).onlyConstructor()
	if !ok {
		refuse("Eq is not an inductive type with one constructor")
	}
	outer := s.what
	s.what = "Eq"
	alpha := s.fresh(s.sort(s.at(levels).a))
	a := s.fresh(alpha)
	s.same(s.under(vPi, s.typeOf(eq), alpha, a), s.arrow(alpha, s.sort(zeroLevel)))
	s.same(s.under(vPi, s.typeOf(s.constant(refl, levels)), alpha, a), s.apply(eq, alpha, a, a))
	s.what = outer
	return eq
}

func with(list []val, more ...val) []val { return slices.Concat(list, more) }
