package codec

import (
	"encoding/binary"
	"math"
	"math/big"
	"unicode/utf8"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A Decoder builds declarations in one store. It is for one goroutine, which
// holds the store's lock if need be, and keeps its memory from one call to the next.
type Decoder struct {
	store         *term.Store
	in            []byte
	at            int
	terms         table
	exprs         []term.Expr // by number
	names, levels numbering
	literals      literals
}

// NewDecoder returns a decoder that adds to s.
func NewDecoder(s *term.Store) *Decoder { return &Decoder{store: s, literals: literals{}} }

// Decode reads one declaration, which must be all of data. It takes time and memory in proportion to data.
func (d *Decoder) Decode(data []byte) (_ *term.Declaration, err error) {
	defer recoverInto(&err)
	d.in, d.at, d.exprs = data, 0, d.exprs[:0]
	d.terms.reset()
	d.names.reset()
	d.levels.reset()
	clear(d.literals)
	d.names.add(uint32(term.Anonymous))

	if d.number() != version {
		fail("its version is not known")
	}
	constants := list(d, d.constant)
	checkShape(d.store, constants)
	if d.at != len(data) {
		fail("bytes follow its end")
	}
	return &term.Declaration{Constants: constants}, nil
}

// list believes no length: it grows as items arrive, each of which takes a byte or more.
func list[T any](d *Decoder, item func() T) (items []T) {
	for range d.number() {
		items = append(items, item())
	}
	return items
}

func (d *Decoder) constant() term.Constant {
	c := term.Constant{
		Kind: term.ConstantKind(d.upTo(uint64(term.Recursor))), Safety: term.Safety(d.upTo(uint64(term.Partial))),
		Name: d.name(), LevelParams: list(d, d.name), Type: d.term(0),
	}
	switch c.Kind {
	case term.Definition, term.Theorem, term.Opaque:
		if c.Kind == term.Definition {
			if c.Hint = term.Hint(d.upTo(uint64(term.HintAbbrev))) - 1; c.Hint < 0 {
				c.Hint = term.HintAbbrev
			}
		}
		c.All, c.Value = list(d, d.name), d.term(0)
	case term.Quotient:
		c.Quot = term.QuotKind(d.upTo(uint64(term.QuotInd)))
	case term.Inductive:
		c.NumParams, c.NumIndices, c.NumNested, c.IsRec, c.IsReflexive = d.count(), d.count(), d.count(), d.flag(), d.flag()
		c.All, c.Ctors = list(d, d.name), list(d, d.name)
	case term.Constructor:
		c.NumParams, c.NumFields, c.Index, c.Induct = d.count(), d.count(), d.count(), d.name()
	case term.Recursor:
		c.NumParams, c.NumIndices, c.NumMotives, c.NumMinors, c.K = d.count(), d.count(), d.count(), d.count(), d.flag()
		c.All = list(d, d.name)
		c.Rules = list(d, func() term.Rule { return term.Rule{Ctor: d.name(), NumFields: d.count(), RHS: d.term(0)} })
	}
	return c
}

func (d *Decoder) number() uint64 {
	if d.at < len(d.in) && d.in[d.at] < 0x80 {
		d.at++
		return uint64(d.in[d.at-1])
	}
	n, size := binary.Uvarint(d.in[d.at:])
	if size <= 0 || d.in[d.at+size-1] == 0 {
		fail("a number is cut off, too large or padded")
	}
	d.at += size
	return n
}

func (d *Decoder) upTo(most uint64) uint64 {
	n := d.number()
	if n > most {
		fail("a number is out of range")
	}
	return n
}

func (d *Decoder) count() uint32 { return uint32(d.upTo(math.MaxUint32)) }

func (d *Decoder) flag() bool { return d.upTo(1) == 1 }

func (d *Decoder) bytes(size uint64) []byte {
	if size > uint64(len(d.in)-d.at) {
		fail("it is cut off")
	}
	d.at += int(size)
	return d.in[d.at-int(size) : d.at]
}

func (d *Decoder) text(size uint64) string {
	text := d.bytes(size)
	if !utf8.Valid(text) {
		fail("a text is not UTF-8")
	}
	return string(text)
}

func earlier[T any](items []T, number uint64) T {
	if number >= uint64(len(items)) {
		fail("it cites what it has not yet written")
	}
	return items[number]
}

func (d *Decoder) name() term.Name {
	head := d.number()
	n := term.Name(earlier(d.names.used, head>>1))
	for head&1 != 0 {
		if head = d.number(); head>>1 == 0 {
			n = d.store.Num(n, d.number())
		} else {
			n = d.store.Str(n, d.text(head>>1-1))
		}
		if !d.names.add(uint32(n)) {
			fail("a name is written twice")
		}
	}
	return n
}

func (d *Decoder) level(depth int) term.Level {
	op, l := d.number(), term.Zero
	if op >= levelKinds {
		return term.Level(earlier(d.levels.used, op-levelKinds))
	}
	switch term.LevelKind(op) {
	case term.LevelSucc:
		l = d.store.Succ(d.level(deeper(depth)))
	case term.LevelMax:
		l = d.store.Max(d.level(deeper(depth)), d.level(deeper(depth)))
	case term.LevelIMax:
		l = d.store.IMax(d.level(deeper(depth)), d.level(deeper(depth)))
	case term.LevelParam:
		l = d.store.Param(d.name())
	}
	if !d.levels.add(uint32(l)) {
		fail("a level is written twice")
	}
	return l
}

func (d *Decoder) term(depth int) term.Expr {
	op := d.number()
	if op >= termKinds {
		return earlier(d.exprs, op-termKinds)
	}
	depth = deeper(depth)
	s, k := d.store, key{op: uint32(op)}
	var e term.Expr
	switch op {
	case opApp:
		k.a, k.b = uint32(d.term(depth)), uint32(d.term(depth))
		e = s.App(term.Expr(k.a), term.Expr(k.b))
	case opConst:
		name, levels := d.name(), make([]term.Level, 0, 8)
		for range d.number() {
			levels = append(levels, d.level(0))
		}
		e = s.Const(name, levels...)
		k.a, k.c = uint32(s.Node(e).Levels()), uint32(name)
	case opBVar:
		k.a = d.count()
		e = s.BVar(k.a)
	case opSort:
		k.a = uint32(d.level(0))
		e = s.Sort(term.Level(k.a))
	case opProj:
		k.c, k.b, k.a = uint32(d.name()), d.count(), uint32(d.term(depth))
		e = s.Proj(term.Name(k.c), k.b, term.Expr(k.a))
	case opNat:
		digits := d.bytes(d.number())
		if len(digits) > 0 && digits[0] == 0 {
			fail("a literal is padded")
		}
		k.a, e = d.literals.number(string(digits)), s.NatLit(new(big.Int).SetBytes(digits))
	case opStr:
		text := d.text(d.number())
		k.a, e = d.literals.number(text), s.StrLit(text)
	case opLet, opLet + 1:
		k.c, k.a, k.d, k.b = uint32(d.name()), uint32(d.term(depth)), uint32(d.term(depth)), uint32(d.term(depth))
		e = s.Let(term.Name(k.c), term.Expr(k.a), term.Expr(k.d), term.Expr(k.b), op != opLet)
	default:
		k.c, k.a, k.b = uint32(d.name()), uint32(d.term(depth)), uint32(d.term(depth))
		if op < opPi {
			e = s.Lam(term.Name(k.c), term.Expr(k.a), term.Expr(k.b), term.BinderInfo(op-opLam))
		} else {
			e = s.Pi(term.Name(k.c), term.Expr(k.a), term.Expr(k.b), term.BinderInfo(op-opPi))
		}
	}
	if _, fresh := d.terms.add(k); !fresh {
		fail("a term is written twice")
	}
	d.exprs = append(d.exprs, e)
	return e
}
