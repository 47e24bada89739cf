package codec

import (
	"encoding/binary"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// An Encoder encodes the declarations of one store. It is for one goroutine,
// only reads the store, and keeps its memory from one call to the next.
type Encoder struct {
	// Anonymous leaves out the names and kinds of binders, which no kernel reads.
	Anonymous bool

	store                *term.Store
	out                  []byte
	terms                table
	names, levels, exprs numbering
	literals             literals
}

// NewEncoder returns an encoder of the declarations in s.
func NewEncoder(s *term.Store) *Encoder { return &Encoder{store: s, literals: literals{}} }

// Append adds the encoding of d to out.
func (e *Encoder) Append(out []byte, d *term.Declaration) (_ []byte, err error) {
	defer recoverInto(&err)
	e.terms.reset()
	e.names.reset()
	e.levels.reset()
	e.exprs.reset()
	clear(e.literals)
	e.names.add(uint32(term.Anonymous))

	constants := d.Constants
	if i := slices.IndexFunc(constants, func(c term.Constant) bool { return c.Kind == term.Recursor }); i >= 0 {
		constants = slices.Clone(constants)
		slices.SortFunc(constants[i:], func(a, b term.Constant) int { return compareNames(e.store, a.Name, b.Name) })
	}
	checkShape(e.store, constants)
	e.out = append(out, version)
	e.number(uint64(len(constants)))
	for i := range constants {
		e.constant(&constants[i])
	}
	out, e.out = e.out, nil
	return out, nil
}

func (e *Encoder) constant(c *term.Constant) {
	e.numbers(uint32(c.Kind), uint32(c.Safety))
	e.name(c.Name)
	e.nameList(c.LevelParams)
	e.term(c.Type, 0)
	switch c.Kind {
	case term.Definition, term.Theorem, term.Opaque:
		if c.Kind == term.Definition {
			if c.Hint < term.HintOpaque || c.Hint > term.HintAbbrev {
				fail("a hint is out of range")
			}
			e.number(uint64(c.Hint+1) % uint64(term.HintAbbrev+1)) // so that an abbreviation is 0
		}
		e.nameList(c.All)
		e.term(c.Value, 0)
	case term.Quotient:
		if c.Quot > term.QuotInd {
			fail("a quotient primitive is of no known kind")
		}
		e.numbers(uint32(c.Quot))
	case term.Inductive:
		e.numbers(c.NumParams, c.NumIndices, c.NumNested, bit(c.IsRec), bit(c.IsReflexive))
		e.nameList(c.All)
		e.nameList(c.Ctors)
	case term.Constructor:
		e.numbers(c.NumParams, c.NumFields, c.Index)
		e.name(c.Induct)
	case term.Recursor:
		e.numbers(c.NumParams, c.NumIndices, c.NumMotives, c.NumMinors, bit(c.K))
		e.nameList(c.All)
		e.number(uint64(len(c.Rules)))
		for _, rule := range c.Rules {
			e.name(rule.Ctor)
			e.numbers(rule.NumFields)
			e.term(rule.RHS, 0)
		}
	}
}

func bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

func (e *Encoder) number(n uint64) { e.out = binary.AppendUvarint(e.out, n) }

func (e *Encoder) numbers(ns ...uint32) {
	for _, n := range ns {
		e.number(uint64(n))
	}
}

func (e *Encoder) nameList(names []term.Name) {
	e.number(uint64(len(names)))
	for _, n := range names {
		e.name(n)
	}
}

// name writes the longest prefix that has been written, and then the components that follow it.
func (e *Encoder) name(n term.Name) {
	fresh := make([]term.Name, 0, 8)
	known, ok := e.names.get(uint32(n))
	for ; !ok; known, ok = e.names.get(uint32(n)) {
		fresh, n = append(fresh, n), e.store.NamePart(n).Prefix
	}
	e.number(uint64(known)<<1 | uint64(bit(len(fresh) > 0)))
	for i, n := range slices.Backward(fresh) {
		e.names.add(uint32(n))
		more := uint64(bit(i > 0))
		if part := e.store.NamePart(n); part.IsNum {
			e.number(more)
			e.number(part.Num)
		} else {
			e.number(uint64(len(part.Str)+1)<<1 | more)
			e.out = append(e.out, part.Str...)
		}
	}
}

func (e *Encoder) level(l term.Level, depth int) {
	if known, ok := e.levels.get(uint32(l)); ok {
		e.number(levelKinds + uint64(known))
		return
	}
	n := e.store.Level(l)
	e.number(uint64(n.Kind))
	switch n.Kind {
	case term.LevelSucc:
		e.level(n.A, deeper(depth))
	case term.LevelMax, term.LevelIMax:
		e.level(n.A, deeper(depth))
		e.level(n.B, deeper(depth))
	case term.LevelParam:
		e.name(n.Param)
	}
	e.levels.add(uint32(l))
}

// term writes x and returns its number. A store may hold one term twice, which
// shows only once the second is written. All its parts were then citations, so
// it is enough to take its bytes back.
func (e *Encoder) term(x term.Expr, depth int) uint32 {
	n := e.store.Node(x)
	remember := n.Shared() || depth == 0
	if remember {
		if known, ok := e.exprs.get(uint32(x)); ok {
			e.number(termKinds + uint64(known))
			return known
		}
	}
	start := len(e.out)
	number, fresh := e.terms.add(e.parts(n, deeper(depth)))
	if !fresh {
		e.out = e.out[:start]
		e.number(termKinds + uint64(number))
	}
	if remember {
		e.exprs.set(uint32(x), number)
	}
	return number
}

func (e *Encoder) parts(n *term.Node, depth int) (k key) {
	begin := func(op uint32) { k.op, e.out = op, append(e.out, byte(op)) }
	name := func(n term.Name) { k.c = uint32(n); e.name(n) }
	binder := func(op, info uint32, called term.Name) {
		if e.Anonymous {
			info, called = 0, term.Anonymous
		}
		begin(op + info)
		name(called)
	}
	switch n.Kind() {
	case term.App:
		begin(opApp)
		k.a, k.b = e.term(n.Fn(), depth), e.term(n.Arg(), depth)
	case term.Lam, term.Pi:
		binder(opLam+4*bit(n.Kind() == term.Pi), uint32(n.Info()), n.Name())
		k.a, k.b = e.term(n.Type(), depth), e.term(n.Body(), depth)
	case term.Let:
		binder(opLet, bit(n.NonDep()), e.store.LetName(n))
		k.a, k.d, k.b = e.term(n.Type(), depth), e.term(e.store.LetValue(n), depth), e.term(n.Body(), depth)
	case term.Const:
		begin(opConst)
		name(n.Name())
		levels := e.store.Levels(n.Levels())
		k.a = uint32(n.Levels())
		e.number(uint64(len(levels)))
		for _, l := range levels {
			e.level(l, 0)
		}
	case term.BVar:
		begin(opBVar)
		k.a = n.Index()
		e.numbers(k.a)
	case term.Sort:
		begin(opSort)
		k.a = uint32(n.Level())
		e.level(n.Level(), 0)
	case term.Proj:
		begin(opProj)
		name(n.Name())
		e.numbers(n.Index())
		k.a, k.b = e.term(n.Struct(), depth), n.Index()
	case term.NatLit:
		begin(opNat)
		k.a = e.literal(string(e.store.NatValue(n).Bytes()))
	case term.StrLit:
		begin(opStr)
		k.a = e.literal(e.store.StrValue(n))
	default:
		fail("a term is missing")
	}
	return k
}

func (e *Encoder) literal(text string) uint32 {
	e.number(uint64(len(text)))
	e.out = append(e.out, text...)
	return e.literals.number(text)
}
