package check

import "math/big"

// An operation is a function on Nat that is computed on literals directly,
// once its definition has been found to satisfy its equations.
type operation uint8

const (
	opAdd operation = iota + 1
	opSub
	opMul
	opDiv
	opMod
	opGcd
	opPow
	opAnd
	opOr
	opXor
	opShiftLeft
	opShiftRight
	opBeq
	opBle
	operations
)

var operationNames = [operations]string{
	opAdd: "Nat.add", opSub: "Nat.sub", opMul: "Nat.mul", opDiv: "Nat.div", opMod: "Nat.mod", opGcd: "Nat.gcd",
	opPow: "Nat.pow", opAnd: "Nat.land", opOr: "Nat.lor", opXor: "Nat.xor",
	opShiftLeft: "Nat.shiftLeft", opShiftRight: "Nat.shiftRight", opBeq: "Nat.beq", opBle: "Nat.ble",
}

// arithmetic returns the result of v if it is an operation on numerals, or none.
func (m *machine) arithmetic(v val) val {
	n := m.at(v)
	if n.arity != 2 || n.flags&byDelta == 0 {
		return none
	}
	c := m.headConstant(v)
	if c.operation == 0 || !m.isLawful(c) {
		return none
	}
	a, b := m.at(n.a).b, n.b
	for _, s := range m.cases {
		if s.operation == c.operation && m.equal(a, s.a) && m.equal(b, s.b) {
			return s.result
		}
	}
	if a = m.numeral(a); a == none {
		return none
	}
	if b = m.numeral(b); b == none {
		return none
	}
	x, y := m.number(a, &m.x), m.number(b, &m.y)
	switch c.operation {
	case opBeq:
		return m.boolean(x.Cmp(y) == 0)
	case opBle:
		return m.boolean(x.Cmp(y) <= 0)
	}
	m.afford(c.operation, x, y)
	return m.nat(compute(c.operation, &m.z, x, y))
}

func (m *machine) boolean(is bool) val {
	if is {
		return m.constant(m.names.true, none)
	}
	return m.constant(m.names.false, none)
}

// afford gives up before a result that is too large, and counts its work.
func (m *machine) afford(op operation, x, y *big.Int) {
	left, right := float64(x.BitLen()), float64(y.BitLen())
	count := float64(1 << 62)
	if y.IsInt64() {
		count = float64(y.Int64())
	}
	size, products := max(left, right), 0.0
	switch op {
	case opMul:
		size, products = left+right, left*right
	case opDiv, opMod, opGcd:
		products = left * right
	case opPow:
		if left > 1 {
			size = (left - 1) * count
			products = size * size / 16
		}
	case opShiftLeft:
		if left > 0 {
			size = left + count
		}
	}
	if size > float64(m.limits.NumberBits) {
		giveUp("a number has more than %d bits", m.limits.NumberBits)
	}
	m.spend(int64(min(size/(1<<10)+products/(1<<18), 1<<60)))
}

// compute sets z to the result of an operation, as Lean defines it.
func compute(op operation, z, x, y *big.Int) *big.Int {
	switch op {
	case opAdd:
		z.Add(x, y)
	case opSub:
		if z.Sub(x, y).Sign() < 0 {
			z.SetInt64(0)
		}
	case opMul:
		z.Mul(x, y)
	case opDiv:
		if y.Sign() == 0 {
			return y
		}
		z.Quo(x, y)
	case opMod:
		if y.Sign() == 0 {
			return x
		}
		z.Rem(x, y)
	case opGcd:
		z.GCD(nil, nil, x, y)
	case opPow:
		z.Exp(x, y, nil)
	case opAnd:
		z.And(x, y)
	case opOr:
		z.Or(x, y)
	case opXor:
		z.Xor(x, y)
	case opShiftLeft:
		if x.Sign() == 0 {
			return x
		}
		z.Lsh(x, uint(y.Uint64()))
	case opShiftRight:
		if !y.IsInt64() || y.Int64() >= int64(x.BitLen()) {
			return z.SetInt64(0)
		}
		z.Rsh(x, uint(y.Uint64()))
	}
	return z
}
