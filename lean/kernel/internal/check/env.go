package check

import (
	"math/bits"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// An env gives values to the loose variables and the universe parameters of an
// expression. It is a list of cells, one for each of the innermost variables,
// that ends in a site. From firstSite up, it is just a site.
type env uint32

const (
	firstSite env = 1 << 31
	emptyEnv      = firstSite
)

// Cells are a stack: whoever binds a variable drops its cell with release.
type cell struct {
	value val
	rest  env
	// universes is the constant, with its levels, whose parameters are in
	// scope. If it is none, parameters stand for themselves.
	universes val
	rankAbove uint32 // one more than the rank of the environment, once known
}

// A site is an expression together with the values of just those variables that
// it uses. Sites are interned, so neither a closure nor what is remembered of an
// expression differs by what it never reads.
type site struct {
	uses      uint64 // the variables, whose values are in slots from start
	start     uint32
	expr      term.Expr
	universes val
	rank      uint32
	// env is the site itself, unless the expression is too wide for one.
	env env

	// These are filled in when first asked for.
	value val
	types [2]val // by mode: without checking, and with
}

// siteWidth is the number of variables that a site can span.
const siteWidth = 64

// bind makes v variable 0. It may be none if that variable is not used.
func (m *machine) bind(rest env, v val) env { return m.addCell(rest, v, m.universes(rest)) }

func (m *machine) addCell(rest env, v, universes val) env {
	m.cells = append(m.cells, cell{})
	c := &m.cells[len(m.cells)-1]
	c.value, c.rest, c.universes = v, rest, universes
	return env(len(m.cells) - 1)
}

// release drops the cells made since there were mark, but for any that a site holds.
func (m *machine) release(mark int) { m.cells = m.cells[:max(mark, m.heldCells)] }

func (m *machine) universes(in env) val {
	if in < firstSite {
		return m.cells[in].universes
	}
	return m.sites[in-firstSite].universes
}

func (m *machine) lookup(in env, index uint32) val {
	for in < firstSite {
		c := &m.cells[in]
		if index == 0 {
			return c.value
		}
		in, index = c.rest, index-1
	}
	s := &m.sites[in-firstSite]
	return m.slots[int(s.start)+bits.OnesCount64(s.uses&(1<<(index%siteWidth)-1))]
}

// rank returns the greatest rank of a value in an environment.
func (m *machine) rank(in env) (rank uint32) {
	rest := in
	for ; rest < firstSite && m.cells[rest].rankAbove == 0; rest = m.cells[rest].rest {
		rank = max(rank, m.at(m.cells[rest].value).rank)
	}
	if rest < firstSite {
		rank = max(rank, m.cells[rest].rankAbove-1)
	} else {
		rank = max(rank, m.sites[rest-firstSite].rank)
	}
	if in < firstSite {
		m.cells[in].rankAbove = rank + 1
	}
	return rank
}

// site returns the index of the site of an expression in an environment.
func (m *machine) site(e term.Expr, n *term.Node, in env) int {
	start, universes := len(m.slots), none
	if n.HasParam() {
		universes = m.universes(in)
	}
	wide := n.Loose() > siteWidth
	if wide {
		m.pushIdentity(n, in)
	} else {
		m.pushValues(n.Uses(), in)
	}
	values := m.slots[start:]
	const odd = 0xff51afd7ed558ccd
	key := (uint64(e)<<32 | uint64(universes)) * odd
	for _, v := range values {
		key = (bits.RotateLeft64(key, 29) ^ uint64(v)) * odd
	}
	key |= 1
	found := m.siteIndex.find(key)
	if found.key != 0 {
		// A site that only shares the hash is replaced, which loses nothing but sharing.
		if s := &m.sites[found.x]; s.expr == e && s.universes == universes && slices.Equal(m.slots[s.start:][:len(values)], values) {
			m.slots = m.slots[:start]
			return int(found.x)
		}
	}
	index := len(m.sites)
	m.sites = append(m.sites, site{})
	s := &m.sites[index]
	s.uses, s.start, s.expr, s.universes, s.env = n.Uses(), uint32(start), e, universes, firstSite+env(index)
	if wide {
		s.env, s.rank, m.heldCells = in, m.rank(in), max(m.heldCells, int(in)+1)
	} else {
		for _, v := range values {
			s.rank = max(s.rank, m.at(v).rank)
		}
	}
	m.siteIndex.fill(found, key, val(index))
	return index
}

func (m *machine) pushValues(wanted uint64, in env) {
	slots := m.slots
	for ; wanted != 0 && in < firstSite; wanted >>= 1 {
		c := &m.cells[in]
		if wanted&1 != 0 {
			slots = append(slots, c.value)
		}
		in = c.rest
	}
	for ; wanted != 0; wanted &= wanted - 1 {
		s := &m.sites[in-firstSite]
		slots = append(slots, slots[int(s.start)+bits.OnesCount64(s.uses&(wanted&-wanted-1))])
	}
	m.slots = slots
}

// pushIdentity stands in for pushValues with a wide expression, whose
// environment starts with a cell. It names the innermost cell that the
// expression may use, and that cell's index, which together fix all that it does.
func (m *machine) pushIdentity(n *term.Node, in env) {
	skipped := 0
	for ; skipped < bits.TrailingZeros64(n.Uses()) && in < firstSite; skipped++ {
		in = m.cells[in].rest
	}
	m.slots = append(m.slots, val(in), val(skipped))
	m.spend(int64(n.Loose() / 8))
}

// evalInside evaluates the type, the value or a rule of a constant.
func (m *machine) evalInside(constant val, e term.Expr) val {
	mark := len(m.cells)
	v := m.eval(e, m.addCell(emptyEnv, none, constant))
	m.release(mark)
	return v
}
