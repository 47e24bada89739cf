package check

import (
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// An operation is computed directly only if its definition satisfies equations
// that fix its value on all numerals, by induction. Each equation is checked as
// a definitional equality between terms with variables, so the shortcut gives
// just what unfolding would. A definition that fails is unfolded like any other.

// A supposition is one case of an equation: that a lawful operation gives
// result on a and b. Any numerals that meet it make it a definitional equality.
type supposition struct {
	operation    operation
	a, b, result val
}

const (
	lawUnknown = iota
	lawHolds
	lawFails
)

// isLawful reports whether the definition of an operation satisfies its equations.
func (m *machine) isLawful(c *constant) bool {
	if known := c.law.Load(); known != lawUnknown {
		return known == lawHolds
	}
	if slices.Contains(m.proving, c) {
		return false
	}
	// The answer is kept for all, so it must not depend on one caller's limits.
	limits := defaultLimits
	limits.Steps, limits.Depth = 1<<22, 1<<10
	p := &prover{subject: c}
	failure := attempt(func() {
		// What is learnt in one case is false in another, so each has its own machine.
		for p.chosen = 0; p.chosen == 0 || p.chosen < p.equations; p.chosen++ {
			p.machine, p.equations = newMachine(m.ctx, m.scope, limits), 0
			p.proving = append(slices.Clone(m.proving), c)
			p.prove()
		}
	})
	switch {
	case failure == nil:
		c.law.Store(lawHolds)
	case failure.Undecided:
		giveUp("%s could not be held to its equations: %s", m.store.NameString(c.Name), failure.Reason)
	default:
		c.law.Store(lawFails)
	}
	return failure == nil
}

type prover struct {
	*machine
	subject *constant
	reached map[*entry]bool
	// A pass states all the equations, and checks one.
	equations, chosen int
	// n and k are arbitrary numbers, and so is fuel.
	n, k, fuel, zero, one, two val
}

// reach marks what the subject's definition cites, short of proofs. An equation
// may name nothing else, so that it rests only on what the subject does.
func (p *prover) reach() {
	p.reached = map[*entry]bool{p.subject.entry: true}
	walker := term.NewWalker(p.store)
	for queue := []*entry{p.subject.entry}; len(queue) > 0; queue = queue[1:] {
		if d := queue[0].decl; d.Constants[0].Kind != term.Theorem {
			for _, name := range walker.Declaration(d).Constants {
				if e := p.scope.get(name).entry; !p.reached[e] {
					p.reached[e] = true
					queue = append(queue, e)
				}
			}
		}
	}
}

func (p *prover) named(name term.Name) val {
	if !p.reached[p.scope.get(name).entry] {
		refuse("the definition does not use %s", p.store.NameString(name))
	}
	return p.constant(name, none)
}

func (p *prover) fresh(typ val) val {
	x := p.variable(typ, 0)
	p.floor = p.at(x).rank
	return x
}

// call applies fn, with a new variable for each argument that is none. Those
// stand for proofs: an equality that holds with a variable holds without it.
func (p *prover) call(fn val, args ...val) val {
	for _, arg := range args {
		if arg == none {
			t := telescope{typ: p.typeOf(fn)}
			p.expectArg(&t)
			arg = p.fresh(p.argType(&t))
		}
		fn = p.applyChecked(fn, arg)
	}
	return fn
}

// op applies the subject, or another operation, which must be lawful.
func (p *prover) op(op operation, a, b val) val {
	fn := p.named(p.names.operations[op])
	if c := p.headConstant(fn); c != p.subject && (c.operation != op || !p.isLawful(c)) {
		refuse("%s is not lawful", operationNames[op])
	}
	return p.call(fn, a, b)
}

func (p *prover) next(n val) val { return p.call(p.named(p.names.succ), n) }

func (p *prover) truth(is bool) val {
	if is {
		return p.named(p.names.true)
	}
	return p.named(p.names.false)
}

func (p *prover) suppose(op operation, a, b, result val) supposition {
	p.op(op, a, b)
	return supposition{op, a, b, result}
}

// holds checks an equation in one case, if it is the chosen one.
func (p *prover) holds(left, right val, cases ...supposition) {
	if p.equations++; p.equations-1 != p.chosen {
		return
	}
	p.cases, p.eager = cases, true
	if !p.equal(left, right) {
		refuse("an equation fails")
	}
}

func (p *prover) prove() {
	if p.reached == nil {
		p.reach()
	}
	p.named(p.names.nat)
	nat := p.natType()
	p.n, p.k, p.fuel = p.fresh(nat), p.fresh(nat), p.fresh(nat)
	p.zero, p.one, p.two = p.smallNat(0), p.smallNat(1), p.smallNat(2)
	op, n, k, zero := p.subject.operation, p.n, p.k, p.zero
	f := func(a, b val) val { return p.op(op, a, b) }
	// recursive checks f n 0 = base, and f n (k+1) = step.
	recursive := func(base, step val) {
		p.holds(f(n, zero), base)
		p.holds(f(n, p.next(k)), step)
	}
	switch op {
	case opAdd:
		recursive(n, p.next(f(n, k)))
	case opSub:
		pred := p.named(p.names.pred)
		p.holds(p.call(pred, zero), zero)
		p.holds(p.call(pred, p.next(n)), n)
		recursive(n, p.call(pred, f(n, k)))
	case opMul:
		recursive(zero, p.op(opAdd, f(n, k), n))
	case opPow:
		recursive(p.one, p.op(opMul, f(n, k), n))
	case opShiftLeft:
		recursive(n, f(p.op(opMul, p.two, n), k))
	case opShiftRight:
		recursive(n, p.op(opDiv, f(n, k), p.two))
	case opBeq, opBle:
		p.holds(f(zero, zero), p.truth(true))
		p.holds(f(zero, p.next(k)), p.truth(op == opBle))
		p.holds(f(p.next(n), zero), p.truth(false))
		p.holds(f(p.next(n), p.next(k)), f(n, k))
	case opDiv:
		loop := p.subtractionLoop(p.names.divLoop, p.next, zero)
		recursive(zero, loop(p.next(n), n))
	case opMod:
		loop := p.subtractionLoop(p.names.modLoop, func(rest val) val { return rest }, n)
		n, k = p.next(n), p.next(k)
		p.holds(f(zero, p.k), zero)
		p.holds(f(n, zero), n)
		p.holds(f(n, k), n, p.suppose(opBle, k, n, p.truth(false)))
		p.holds(f(n, k), loop(p.next(n), n), p.suppose(opBle, k, n, p.truth(true)))
	case opGcd:
		loop := p.fuelledLoop()
		p.holds(loop(p.next(p.fuel), zero, k), k)
		p.holds(loop(p.next(p.fuel), p.next(n), k), loop(p.fuel, p.op(opMod, k, p.next(n)), p.next(n)))
	default:
		p.proveBitwise()
	}
}

// subtractionLoop checks the loop of Nat.div or Nat.mod, with divisor k+1. On n
// it gives again(loop(n - (k+1))) if it can subtract, and otherwise last. The
// number falls with the fuel, so fuel above it never runs out.
func (p *prover) subtractionLoop(name term.Name, again func(val) val, last val) func(fuel, n val) val {
	divisor := p.next(p.k)
	fn := p.call(p.named(name), divisor, none)
	loop := func(fuel, n val) val { return p.call(fn, fuel, n, none) }
	start := loop(p.next(p.fuel), p.n)
	p.holds(start, again(loop(p.fuel, p.op(opSub, p.n, divisor))), p.suppose(opBle, divisor, p.n, p.truth(true)))
	p.holds(start, last, p.suppose(opBle, divisor, p.n, p.truth(false)))
	return loop
}

// fuelledLoop finds the loop of a subject that is defined by well-founded
// recursion on its first argument, and checks that the subject starts it with
// more fuel than that. How it is found is a guess, on which nothing rests.
func (p *prover) fuelledLoop() func(fuel, a, b val) val {
	const fixed = 4 // the arguments before the fuel, the pair and a proof
	whole := p.op(p.subject.operation, p.n, p.k)
	v := whole
	for p.at(v).flags&byDelta != 0 && p.headConstant(v).Name != p.names.fixLoop {
		v = p.unfold(v)
		p.step()
	}
	if p.at(v).arity != fixed+3 {
		refuse("the definition is not by well-founded recursion")
	}
	fn, pair := p.prefix(v, fixed), p.prefix(p.argument(v, fixed+1), 2)
	if p.at(fn).rank|p.at(pair).rank != 0 {
		refuse("the loop depends on where it starts")
	}
	loop := func(fuel, a, b val) val { return p.call(fn, fuel, p.call(pair, a, b), none) }
	fuel := p.next(p.n)
	p.holds(whole, loop(fuel, p.n, p.k), p.suppose(opBeq, fuel, fuel, p.truth(true)))
	return loop
}

func (p *prover) proveBitwise() {
	table := map[operation][2][2]int{opAnd: {{0, 0}, {0, 1}}, opOr: {{0, 1}, {1, 1}}, opXor: {{0, 1}, {1, 0}}}[p.subject.operation]
	loop := p.fuelledLoop()
	fuel, n, k := p.next(p.fuel), p.next(p.n), p.next(p.k)
	p.holds(loop(fuel, p.zero, p.k), [2]val{p.zero, p.k}[table[0][1]])
	p.holds(loop(fuel, n, p.zero), [2]val{p.zero, n}[table[1][0]])
	half := loop(p.fuel, p.op(opDiv, n, p.two), p.op(opDiv, k, p.two))
	twice := p.op(opAdd, half, half)
	for i, row := range table {
		for j, bit := range row {
			p.holds(loop(fuel, n, k), [2]val{twice, p.next(twice)}[bit],
				p.suppose(opMod, n, p.two, p.smallNat(uint64(i))), p.suppose(opMod, k, p.two, p.smallNat(uint64(j))))
		}
	}
}
