package check

import "github.com/mathclaim/mcl/lean/kernel/internal/term"

// keepValues is how many values a machine carries to the next declaration.
// Beyond that, its tables no longer fit the processor's cache.
const keepValues = 1 << 16

// checkEntry checks the types in a declaration whose scope has been checked.
//
// It first tries with theorems opaque, which nearly always works, and lets the
// answer stand whatever their proofs are. The second try starts from nothing,
// so that no refusal depends on what was checked before.
func (m *machine) checkEntry(e *entry) (failure *Failure, unfolded []term.Name) {
	failure = m.try(e)
	if failure == nil || failure.Undecided && !m.metTheorem {
		return failure, nil
	}
	m.unfoldTheorems = true
	failure = m.try(e)
	unfolded, m.unfolded, m.unfoldTheorems = m.unfolded, nil, false
	return failure, unfolded
}

func (m *machine) try(e *entry) *Failure {
	c := &e.decl.Constants[0]
	// What is known of a block before its check, or during it, is not to be kept.
	isBlock := c.Kind == term.Inductive
	if isBlock {
		m.forget()
	}
	m.depth, m.fuel, m.reserve = 0, 0, m.limits.Steps
	m.release(0)
	m.args, m.pending, m.eager, m.metTheorem = m.args[:0], m.pending[:0], false, false
	failure := attempt(func() {
		switch c.Kind {
		case term.Inductive:
			m.checkBlock(e)
		case term.Quotient:
			m.checkQuotient(c)
		default:
			m.checkConstant(&m.scope.imports.whole(e).Constants[0])
		}
	})
	m.unborn = nil
	if failure != nil || isBlock || m.unfoldTheorems || len(m.nodes) > keepValues {
		m.forget()
	}
	return failure
}

func (m *machine) checkConstant(c *term.Constant) {
	typ, level := m.inferType(c.Type, emptyEnv, checking|withValue)
	if c.Kind == term.Theorem && level != zeroLevel {
		refuse("it is a theorem, and its type is not a proposition")
	}
	if c.Kind != term.Axiom {
		m.check(c.Value, emptyEnv, typ, checking)
	}
}
