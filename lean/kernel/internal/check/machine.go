package check

import (
	"context"
	"fmt"
	"math/big"
	"unsafe"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// Limits bound the check of one declaration. A zero field means its default.
type Limits struct {
	Steps      int64 // units of work, each some tens of nanoseconds
	Depth      int   // nested calls; never more than the default, which Go's stack is sure to hold
	Memory     int64 // bytes of values and tables
	NumberBits int   // the size of a number that arithmetic gives
}

var defaultLimits = Limits{Steps: 1 << 32, Depth: 1 << 18, Memory: 2 << 30, NumberBits: 1 << 26}

// maxMemory keeps every index of a machine within its bits: a value takes 32
// bytes, a cell 16 and a slot 4, and little is added between two looks at it.
const maxMemory = 12 << 30

func (l Limits) orDefault() Limits {
	if l.Steps <= 0 {
		l.Steps = defaultLimits.Steps
	}
	if l.Depth <= 0 || l.Depth > defaultLimits.Depth {
		l.Depth = defaultLimits.Depth
	}
	if l.Memory <= 0 {
		l.Memory = defaultLimits.Memory
	}
	l.Memory = min(l.Memory, maxMemory)
	if l.NumberBits <= 0 {
		l.NumberBits = defaultLimits.NumberBits
	}
	return l
}

// A Failure says why a declaration was not accepted. Inside a machine it is
// the value of the panic that ends the check.
type Failure struct {
	// Undecided is set if the check could not be finished, so that the
	// declaration may yet be right.
	Undecided bool
	Reason    string
}

func refuse(format string, args ...any) { panic(&Failure{Reason: fmt.Sprintf(format, args...)}) }

func giveUp(format string, args ...any) {
	panic(&Failure{Undecided: true, Reason: fmt.Sprintf(format, args...)})
}

// attempt returns the failure with which f stops, if any. A fault of Go's, such
// as an index out of range, decides nothing: it can come of reading a false
// declaration that another goroutine is about to refuse.
func attempt(f func()) (failure *Failure) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case *Failure:
			failure = p
		default:
			failure = &Failure{Undecided: true, Reason: fmt.Sprint("internal error: ", p)}
		}
	}()
	f()
	return nil
}

// A machine evaluates, types and compares terms, on one goroutine.
//
// All that it remembers is a fact about values alone, true in any context and
// for any declaration, so it is kept from one declaration to the next.
type machine struct {
	ctx    context.Context
	scope  *scope
	store  *term.Store
	names  *knownNames
	limits Limits

	nodes     []node
	cells     []cell
	heldCells int // cells below this are never dropped
	sites     []site
	slots     []val // the values that sites hold
	constants []*constant
	bigs      []*big.Int
	texts     []string
	literals  map[literalKey]val
	extra     int64 // bytes held by literals

	interned  table // kind and operands to value
	siteIndex table // hash to site
	closed    table // closed expression and universes to value
	facts     table // everything else, by tag

	args    []val       // a stack of arguments
	pending []term.Expr // a stack of arguments yet to be read
	x, y, z big.Int

	depth   int
	fuel    int64 // steps until the limits are next looked at
	reserve int64 // steps left after those

	// eager is set under eagerReduce, where open terms are computed too.
	eager bool
	// Theorems are opaque unless unfoldTheorems is set. metTheorem records that
	// one stood in the way of a reduction, and unfolded those that gave way.
	unfoldTheorems, metTheorem bool
	unfolded                   []term.Name
	// unborn is the inductive block whose constructors are being checked. Its
	// types are not yet structures.
	unborn *entry
	// proving are the primitives whose equations are being checked, and cases
	// what the current equation supposes.
	proving []*constant
	cases   []supposition
	floor   uint32 // new variables rank above this, so that no case is about them
}

func newMachine(ctx context.Context, s *scope, limits Limits) *machine {
	m := &machine{ctx: ctx, scope: s, store: s.imports.store, names: &s.imports.names, limits: limits, reserve: limits.Steps}
	m.forget()
	return m
}

// forget drops every value, and all that was known of them.
func (m *machine) forget() {
	m.nodes = append(m.nodes[:0], node{}, node{kind: levelZero})
	m.cells, m.heldCells, m.sites = m.cells[:0], 0, append(m.sites[:0], site{env: emptyEnv})
	m.slots, m.constants, m.bigs, m.texts = m.slots[:0], m.constants[:0], nil, nil
	m.literals, m.extra = map[literalKey]val{}, 0
	for _, t := range m.tables() {
		t.clear()
	}
}

func (m *machine) tables() [4]*table {
	return [...]*table{&m.interned, &m.siteIndex, &m.closed, &m.facts}
}

// step counts one unit of work. Every loop and every allocation that the size
// of the input does not bound takes a step.
func (m *machine) step() {
	if m.fuel--; m.fuel < 0 {
		m.refuel()
	}
}

// spend counts the work that is about to be done.
func (m *machine) spend(steps int64) {
	if m.fuel -= steps; m.fuel < 0 {
		m.refuel()
	}
}

func (m *machine) refuel() {
	left := m.reserve + m.fuel
	if left < 0 {
		giveUp("the check takes more than %d steps", m.limits.Steps)
	}
	if m.memory() > m.limits.Memory {
		giveUp("the check needs more than %d bytes of memory", m.limits.Memory)
	}
	if err := m.ctx.Err(); err != nil {
		giveUp("the check was stopped: %v", err)
	}
	m.fuel = min(left, 1<<14)
	m.reserve = left - m.fuel
}

func (m *machine) memory() int64 {
	bytes := m.extra + int64(len(m.nodes))*int64(unsafe.Sizeof(node{})) + int64(len(m.sites))*int64(unsafe.Sizeof(site{})) +
		int64(len(m.cells))*int64(unsafe.Sizeof(cell{})) + 4*int64(len(m.slots)+len(m.args))
	for _, t := range m.tables() {
		bytes += int64(len(t.slots)) * int64(unsafe.Sizeof(slot{}))
	}
	return bytes
}

// enter and leave bracket the body of a recursive function. Every cycle of
// calls passes through one, since Go cannot recover from a stack overflow.
func (m *machine) enter() {
	m.depth++
	if m.fuel--; m.fuel < 0 || m.depth > m.limits.Depth {
		m.checkLimits()
	}
}

func (m *machine) leave() { m.depth-- }

func (m *machine) checkLimits() {
	if m.depth > m.limits.Depth {
		giveUp("the check goes more than %d calls deep", m.limits.Depth)
	}
	m.refuel()
}
