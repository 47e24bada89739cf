package check

import (
	"math/bits"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// An env gives values to the loose variables and the universe parameters of an
// expression. It is a list of cells, one for each of the innermost variables,
// that ends in a frame.
//
// A frame holds only the variables that one expression uses, and is interned.
// So closures and remembered types do not differ by what they never read.
type env uint32

const emptyEnv env = 1

type envNode struct {
	uses  uint64 // a frame's variables
	value val    // a cell's value, or where a frame's values start in slots
	rest  env    // what follows a cell; 0 for a frame
	// universes is the constant, with its levels, whose parameters are in
	// scope. If it is none, parameters stand for themselves.
	universes val
	rank      uint32
}

// frameWidth is the number of variables that a frame can span.
const frameWidth = 64

func (m *machine) addEnv(n envNode) env {
	if len(m.envs) > maxOperand {
		giveUp("the check makes too many environments")
	}
	m.envs = append(m.envs, n)
	return env(len(m.envs) - 1)
}

// bind makes v variable 0. It may be none if that variable is not used.
func (m *machine) bind(rest env, v val) env {
	r := &m.envs[rest]
	return m.addEnv(envNode{value: v, rest: rest, universes: r.universes, rank: max(r.rank, m.at(v).rank)})
}

func (m *machine) lookup(in env, index uint32) val {
	n := &m.envs[in]
	m.fuel -= int64(index / 8)
	for ; n.rest != 0; n = &m.envs[n.rest] {
		if index == 0 {
			return n.value
		}
		index--
	}
	return m.slots[int(n.value)+bits.OnesCount64(n.uses&(1<<index-1))]
}

// capture returns the part of an environment that an expression uses, or all
// of it if the expression is too wide for a frame.
func (m *machine) capture(e *term.Node, in env) env {
	if e.Loose() > frameWidth {
		return in
	}
	n, uses, universes := &m.envs[in], e.Uses(), none
	if e.HasParam() {
		universes = n.universes
	}
	if uses == 0 && universes == none {
		return emptyEnv
	}
	if n.rest == 0 && n.uses == uses && n.universes == universes {
		return in
	}
	start, wanted := len(m.slots), uses
	for ; wanted != 0 && n.rest != 0; n, wanted = &m.envs[n.rest], wanted>>1 {
		if wanted&1 != 0 {
			m.slots = append(m.slots, n.value)
		}
	}
	for ; wanted != 0; wanted &= wanted - 1 {
		m.slots = append(m.slots, m.slots[int(n.value)+bits.OnesCount64(n.uses&(wanted&-wanted-1))])
	}
	return m.frame(uses, universes, start)
}

// frame interns the frame whose values are slots[start:].
func (m *machine) frame(uses uint64, universes val, start int) env {
	values := m.slots[start:]
	key := (uses*0x9e3779b97f4a7c15 ^ uint64(universes)) * 0xff51afd7ed558ccd
	for _, v := range values {
		key = (bits.RotateLeft64(key, 29) ^ uint64(v)) * 0xff51afd7ed558ccd
	}
	key |= 1
	s := m.frames.find(key)
	if s.key != 0 {
		// A frame that only shares the hash is replaced, which loses nothing but sharing.
		if n := &m.envs[s.x]; n.uses == uses && n.universes == universes && slices.Equal(m.slots[n.value:][:len(values)], values) {
			m.slots = m.slots[:start]
			return env(s.x)
		}
	}
	if start > maxOperand {
		giveUp("the check makes too many environments")
	}
	var rank uint32
	for _, v := range values {
		rank = max(rank, m.at(v).rank)
	}
	f := m.addEnv(envNode{uses: uses, value: val(start), universes: universes, rank: rank})
	m.frames.fill(s, key, val(f), none)
	return f
}

// inside returns the environment for the type, value or rules of a constant.
func (m *machine) inside(constant val) env {
	if m.at(constant).b == none {
		return emptyEnv
	}
	return m.frame(0, constant, len(m.slots))
}

// skipUnused returns the cell of the innermost variable that a wide expression
// may use, or 0 if that variable is in a frame.
func (m *machine) skipUnused(e *term.Node, in env) env {
	for range bits.TrailingZeros64(e.Uses()) {
		in = m.envs[in].rest
	}
	if m.envs[in].rest == 0 {
		return 0
	}
	return in
}
