package check

import (
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// whnf returns the weak head normal form of v.
func (m *machine) whnf(v val) val {
	if m.at(v).flags&reducible == 0 {
		return v
	}
	return m.computeWhnf(v)
}

func (m *machine) computeWhnf(v val) val {
	if known := m.at(v).whnf; known != none {
		return known
	}
	m.enter()
	w := m.reduceHead(v, true)
	for m.at(w).flags&byDelta != 0 {
		if known := m.at(w).whnf; known != none {
			w = known
			break
		}
		if result := m.arithmetic(w); result != none {
			w = result
			break
		}
		w = m.reduceHead(m.unfold(w), true)
		m.step()
	}
	m.leave()
	m.at(v).whnf = w
	return w
}

// reduceHead reduces recursors and projections at the head of v, until it is
// stuck or a definition. Unless thorough, it unfolds no definition to find the
// constructor under a projection.
func (m *machine) reduceHead(v val, thorough bool) val {
	for {
		n := m.at(v)
		if n.flags&(byIota|byProj) == 0 {
			return v
		}
		next := n.next
		m.enter()
		switch {
		case n.flags&byProj != 0 && !thorough:
			next = m.project(v, m.reduceHead(m.at(n.head).a, false))
		case next != none:
		case n.flags&byProj != 0:
			next = m.project(v, m.whnf(m.at(n.head).a))
			m.at(v).next = next
		default:
			next = m.eliminate(v)
			m.at(v).next = next
		}
		m.leave()
		if next == v {
			return v
		}
		v = next
	}
}

// rehead applies head to the arguments of v.
func (m *machine) rehead(v, head val) val {
	args := m.pushArgs(v)
	v = m.apply(head, args...)
	m.popArgs(args)
	return v
}

// unfold replaces the definition at the head of v with its value.
func (m *machine) unfold(v val) val {
	n := m.at(v)
	next := n.next
	switch {
	case next != none:
	case n.kind == vApp:
		next = m.rehead(v, m.unfold(n.head))
	default:
		c := m.constants[n.a]
		value := c.Value
		if c.Kind == term.Theorem {
			value = m.scope.imports.proof(c)
			if !slices.Contains(m.unfolded, c.Name) {
				m.unfolded = append(m.unfolded, c.Name)
			}
		}
		next = m.evalInside(v, value)
	}
	m.at(v).next = next
	return next
}

// project reduces the projection at the head of v, whose operand has reduced to
// structure. It returns v if it is stuck.
func (m *machine) project(v, structure val) val {
	field := m.field(structure, uint32(m.at(m.at(v).head).b))
	if field == none {
		return v
	}
	return m.rehead(v, field)
}

// field returns a field of structure, or none if that is not made by a constructor.
func (m *machine) field(structure val, index uint32) val {
	if m.at(structure).kind == vString {
		structure = m.whnf(m.spellOut(structure))
	}
	c := m.headConstant(structure)
	if c.Kind != term.Constructor {
		m.metTheorem = m.metTheorem || c.Kind == term.Theorem
		return none
	}
	return m.argument(structure, c.NumParams+index)
}

// eliminate reduces the recursor, Quot.lift or Quot.ind at the head of v. It
// returns v if it is stuck.
func (m *machine) eliminate(v val) val {
	c := m.headConstant(v)
	if c.Kind == term.Quotient {
		return m.eliminateQuotient(v, c)
	}
	common := int(c.NumParams + c.NumMotives + c.NumMinors)
	major := common + int(c.NumIndices)
	if int(m.at(v).arity) <= major || len(c.Rules) == 0 {
		return v
	}
	base := len(m.args)
	args := m.pushArgs(v)
	if rule := m.pushFields(c, args[major]); rule != nil {
		fields := m.args[base+len(args):]
		start := len(m.args)
		m.args = append(append(append(m.args, args[:common]...), fields...), args[major+1:]...)
		all := m.args[start:]
		v = m.apply(m.evalInside(m.at(v).head, rule.RHS), all...)
	}
	m.args = m.args[:base]
	return v
}

// pushFields finds the constructor that made major, pushes its fields, and
// returns the recursor's rule for it, or nil.
func (m *machine) pushFields(recursor *constant, major val) *term.Rule {
	if recursor.K && m.couldBeConstructor(recursor, major) {
		return &recursor.Rules[0]
	}
	major = m.whnf(major)
	switch m.at(major).kind {
	case vNat, vBigNat:
		if m.isZero(major) {
			return &recursor.Rules[0]
		}
		pred := m.offset(major, -1)
		m.args = append(m.args, pred)
		return &recursor.Rules[1]
	case vString:
		major = m.whnf(m.spellOut(major))
	}
	c := m.headConstant(major)
	if c.Kind == term.Constructor {
		args := m.pushArgs(major)
		copy(args, args[c.NumParams:])
		m.args = m.args[:len(m.args)-int(c.NumParams)]
		return &recursor.Rules[c.Index]
	}
	m.metTheorem = m.metTheorem || c.Kind == term.Theorem
	// A term of a structure is its constructor applied to its projections.
	if len(recursor.Rules) != 1 || recursor.NumIndices != 0 || !m.isStructure(m.headConstant(m.whnf(m.typeOf(major)))) || m.isProof(major) {
		return nil
	}
	for i := range recursor.Rules[0].NumFields {
		field := m.projection(major, i)
		m.args = append(m.args, field)
	}
	return &recursor.Rules[0]
}

// couldBeConstructor is the test for K-like reduction: whether a proof, of a
// family with one constructor and no fields, has that constructor's type.
func (m *machine) couldBeConstructor(recursor *constant, major val) bool {
	typ := m.whnf(m.typeOf(major))
	ctor := m.rehead(m.prefix(typ, recursor.NumParams), m.constant(recursor.Rules[0].Ctor, m.headLevels(typ)))
	return m.equal(typ, m.typeOf(ctor))
}

// isStructure reports whether a type has eta: one constructor, no indices and no recursion.
func (m *machine) isStructure(c *constant) bool {
	_, ok := c.onlyConstructor()
	return ok && c.NumIndices == 0 && !c.IsRec && c.entry != m.unborn
}

// eliminateQuotient has Quot.lift α r β f h (Quot.mk α r a) and
// Quot.ind α r β f (Quot.mk α r a) reduce to f a.
func (m *machine) eliminateQuotient(v val, c *constant) val {
	const function = 3
	major := 5
	if c.Quot == term.QuotInd {
		major = 4
	}
	if int(m.at(v).arity) <= major {
		return v
	}
	args := m.pushArgs(v)
	made := m.whnf(args[major])
	if mk := m.headConstant(made); mk.Kind == term.Quotient && mk.Quot == term.QuotMk {
		args[major] = m.at(made).b
		v = m.apply(args[function], args[major:]...)
	}
	m.popArgs(args)
	return v
}
