package olean

import "github.com/mathclaim/mcl/lean/kernel/internal/term"

// maxDepth bounds the nesting of names, levels and terms, and so the stack.
const maxDepth = 1 << 20

// A Reader builds a module's terms in a store, each once. It is for one
// goroutine, which holds the store's lock if need be.
type Reader struct {
	cursor
	store *term.Store
	// built has an entry for each word of each part, in pages that are made as they are needed.
	built [len(partSuffixes)][]*[pageSize]entry
}

const pageSize = 1 << 8

// An entry is what an object was read as: its sort in the top bits, and then its index in the store.
type entry uint32

const (
	asName entry = (iota + 1) << 28
	asLevel
	asExpr
	indexMask = 1<<28 - 1
)

// Reader returns a reader that adds to s.
func (m *Module) Reader(s *term.Store) *Reader {
	r := &Reader{cursor: m.cursor(), store: s}
	for i, p := range m.parts {
		r.built[i] = make([]*[pageSize]entry, len(p.data)/8/pageSize+1)
	}
	return r
}

func (r *Reader) entry(p pointer, depth int) *entry {
	if depth > maxDepth {
		fail("a term is nested too deeply")
	}
	for i := range r.parts {
		if offset := uint64(p) - r.parts[i].base; offset < uint64(len(r.parts[i].data)) && p%8 == 0 {
			page := &r.built[i][offset/8/pageSize]
			if *page == nil {
				*page = new([pageSize]entry)
			}
			return &(*page)[offset/8%pageSize]
		}
	}
	fail("a pointer leads out of the file")
	return nil
}

func (r *Reader) name(p pointer) term.Name { return r.nameAt(p, 0) }

func (r *Reader) nameAt(p pointer, depth int) term.Name {
	if p == boxedZero {
		return term.Anonymous
	}
	known := r.entry(p, depth)
	if *known&^indexMask != asName {
		prefix, str, num := r.namePart(p)
		if n := r.nameAt(prefix, depth+1); str == nil {
			*known = asName | entry(r.store.Num(n, num))
		} else {
			*known = asName | entry(r.store.Str(n, r.string(r.object(p).field(1))))
		}
	}
	return term.Name(*known & indexMask)
}

func (r *Reader) level(p pointer, depth int) term.Level {
	if p == boxedZero {
		return term.Zero
	}
	known := r.entry(p, depth)
	if *known&^indexMask == asLevel {
		return term.Level(*known & indexMask)
	}
	o, l := r.object(p), term.Zero
	switch o.data[6] { // its number of fields
	case 0:
		o.expect(0, 0)
	case 1:
		if o.tag() == 4 {
			l = r.store.Param(r.name(o.field(0)))
		} else {
			o.expect(1, 1)
			l = r.store.Succ(r.level(o.field(0), depth+1))
		}
	default:
		join := r.store.Max
		if o.tag() != 2 {
			o.expect(3, 2)
			join = r.store.IMax
		}
		l = join(r.level(o.field(0), depth+1), r.level(o.field(1), depth+1))
	}
	*known = asLevel | entry(l)
	return l
}

// The constructors of Lean.Expr.
const (
	exprBVar = iota
	exprFVar
	exprMVar
	exprSort
	exprConst
	exprApp
	exprLam
	exprPi
	exprLet
	exprLit
	exprMData
	exprProj
)

var exprFields = [...]int{1, 1, 1, 1, 2, 2, 3, 3, 4, 1, 2, 3}

// afterData is the offset of a term's own scalar. Lean's cached facts come first, and are not believed.
const afterData = 8

func (r *Reader) expr(p pointer, depth int) term.Expr {
	known := r.entry(p, depth)
	if *known&^indexMask == asExpr {
		return term.Expr(*known & indexMask)
	}
	o, s := r.object(p), r.store
	tag := min(o.tag(), exprProj)
	o.expect(tag, exprFields[tag])
	depth++
	var e term.Expr
	switch tag {
	case exprApp:
		e = s.App(r.expr(o.field(0), depth), r.expr(o.field(1), depth))
	case exprLam:
		e = s.Lam(r.name(o.field(0)), r.expr(o.field(1), depth), r.expr(o.field(2), depth), term.BinderInfo(o.scalar(afterData, 3)))
	case exprPi:
		e = s.Pi(r.name(o.field(0)), r.expr(o.field(1), depth), r.expr(o.field(2), depth), term.BinderInfo(o.scalar(afterData, 3)))
	case exprLet:
		e = s.Let(r.name(o.field(0)), r.expr(o.field(1), depth), r.expr(o.field(2), depth), r.expr(o.field(3), depth), o.flag(afterData))
	case exprConst:
		e = r.constExpr(o)
	case exprBVar:
		e = s.BVar(count(o.field(0)))
	case exprSort:
		e = s.Sort(r.level(o.field(0), 0))
	case exprProj:
		e = s.Proj(r.name(o.field(0)), count(o.field(1)), r.expr(o.field(2), depth))
	case exprMData:
		e = r.expr(o.field(1), depth)
	case exprLit:
		e = r.literal(r.object(o.field(0)))
	case exprFVar, exprMVar:
		fail("a declaration has a free variable or a metavariable")
	}
	*known = asExpr | entry(e)
	return e
}

func (r *Reader) constExpr(o object) term.Expr {
	levels := list(&r.cursor, o.field(1), make([]term.Level, 0, 8), func(p pointer) term.Level { return r.level(p, 0) })
	return r.store.Const(r.name(o.field(0)), levels...)
}

func (r *Reader) literal(o object) term.Expr {
	if o.tag() == 0 {
		o.expect(0, 1)
		return r.store.NatLit(r.natural(o.field(0)))
	}
	o.expect(1, 1)
	return r.store.StrLit(r.string(o.field(0)))
}
