package term

import (
	"math/big"
	"sync/atomic"
)

// An Expr is an expression, with de Bruijn indices for its variables.
type Expr uint32

// None is the absence of an expression.
const None Expr = 0

// A Kind is the form of an expression.
type Kind uint8

// The forms of an expression. Only [None] is Invalid.
const (
	Invalid Kind = iota
	BVar
	Sort
	Const
	App
	Lam
	Pi
	Let
	Proj
	NatLit
	StrLit
)

// BinderInfo says how an argument is written. It has no logical meaning.
type BinderInfo uint8

// The kinds of binder, numbered as in Lean.
const (
	Default BinderInfo = iota
	Implicit
	StrictImplicit
	InstImplicit
)

// MaxLoose is where [Node.Loose] stops counting. A term that reaches it keeps
// it under any number of binders.
const MaxLoose = 1<<16 - 1

// MaxSize is where [Node.Size] stops counting.
const MaxSize = 1<<7 - 1

// A Node is an expression taken apart. Each accessor names the kinds it is for.
type Node struct {
	a, b, c uint32
	// meta holds the kind, the flags below, Size and, from bit 16, Loose. Only the
	// flags that count parents change once the node is made.
	meta uint32
	uses uint64
}

const (
	kindMask  = 1<<4 - 1
	infoShift = 4 // two bits of BinderInfo, or whether a let is nondependent
	hasParam  = 1 << 6
	hasParent = 1 << 7
	shared    = 1 << 8
	sizeShift = 9 // seven bits
)

type letParts struct {
	name  Name
	value Expr
}

// Node takes an expression apart.
func (s *Store) Node(e Expr) *Node { return s.nodes.at(uint32(e)) }

func (n *Node) bits() uint32 { return atomic.LoadUint32(&n.meta) }

// Kind is the form of the expression.
func (n *Node) Kind() Kind { return Kind(n.bits() & kindMask) }

// Loose is one more than the largest loose variable, and 0 for a closed term.
func (n *Node) Loose() uint32 { return n.bits() >> 16 }

// Uses has bit i set if variable i may be loose here. It is exact unless some
// subterm has a loose variable above 63, of which it says nothing.
func (n *Node) Uses() uint64 { return n.uses }

// HasParam reports whether a universe parameter occurs in the expression.
func (n *Node) HasParam() bool { return n.bits()&hasParam != 0 }

// Shared reports whether the expression is an operand more than once in its
// store. A walk from one root needs to remember only the nodes that are.
func (n *Node) Shared() bool { return n.bits()&shared != 0 }

// Size is the number of operands at any depth, counting a shared one each time
// that it occurs, up to [MaxSize].
func (n *Node) Size() uint32 { return n.bits() >> sizeShift & MaxSize }

// Index is the index of a BVar, or the field that a Proj selects.
func (n *Node) Index() uint32 { return n.b }

// Level is the level of a Sort.
func (n *Node) Level() Level { return Level(n.a) }

// Name is the name of a Const, the structure of a Proj, or the binder's name
// of a Lam or Pi.
func (n *Node) Name() Name { return Name(n.c) }

// Levels are the universes of a Const.
func (n *Node) Levels() Levels { return Levels(n.a) }

// Fn is the function of an App.
func (n *Node) Fn() Expr { return Expr(n.a) }

// Arg is the argument of an App.
func (n *Node) Arg() Expr { return Expr(n.b) }

// Type is the type of the variable that a Lam, Pi or Let binds.
func (n *Node) Type() Expr { return Expr(n.a) }

// Body is the body of a Lam, Pi or Let.
func (n *Node) Body() Expr { return Expr(n.b) }

// Info is the kind of binder of a Lam or Pi.
func (n *Node) Info() BinderInfo { return BinderInfo(n.bits() >> infoShift & 3) }

// NonDep reports whether a Let was written as a `have`.
func (n *Node) NonDep() bool { return n.Info() != 0 }

// Struct is the operand of a Proj.
func (n *Node) Struct() Expr { return Expr(n.a) }

// LetName is the binder's name of a Let.
func (s *Store) LetName(n *Node) Name { return s.lets.at(n.c).name }

// LetValue is the value of a Let.
func (s *Store) LetValue(n *Node) Expr { return s.lets.at(n.c).value }

// NatValue is the number of a NatLit. The caller must not change it.
func (s *Store) NatValue(n *Node) *big.Int { return *s.nats.at(n.a) }

// StrValue is the text of a StrLit.
func (s *Store) StrValue(n *Node) string { return *s.strings.at(n.a) }

// BVar returns the variable that the index-th enclosing binder binds.
func (s *Store) BVar(index uint32) Expr {
	return s.add(Node{b: index, meta: uint32(BVar) | (min(index, MaxLoose-1)+1)<<16, uses: 1 << index})
}

// Sort returns Sort l.
func (s *Store) Sort(l Level) Expr {
	return s.add(Node{a: uint32(l), meta: uint32(Sort) | s.paramFlag(l)})
}

// Const returns a constant at these universes.
func (s *Store) Const(name Name, levels ...Level) Expr {
	return s.add(Node{a: uint32(s.List(levels...)), c: uint32(name), meta: uint32(Const) | s.paramFlag(levels...)})
}

// App returns fn applied to arg.
func (s *Store) App(fn, arg Expr) Expr {
	n := Node{a: uint32(fn), b: uint32(arg), meta: uint32(App)}
	s.adopt(&n, fn, 0)
	s.adopt(&n, arg, 0)
	return s.add(n)
}

// Lam returns fun name : typ => body.
func (s *Store) Lam(name Name, typ, body Expr, info BinderInfo) Expr {
	return s.add(s.binder(Lam, uint32(name), typ, body, info))
}

// Pi returns (name : typ) → body.
func (s *Store) Pi(name Name, typ, body Expr, info BinderInfo) Expr {
	return s.add(s.binder(Pi, uint32(name), typ, body, info))
}

// Let returns let name : typ := value; body.
func (s *Store) Let(name Name, typ, value, body Expr, nonDep bool) Expr {
	var info BinderInfo
	if nonDep {
		info = 1
	}
	n := s.binder(Let, s.lets.add(letParts{name, value}), typ, body, info)
	s.adopt(&n, value, 0)
	return s.add(n)
}

// Proj returns the index-th field of operand, whose type is the named structure.
func (s *Store) Proj(structure Name, index uint32, operand Expr) Expr {
	n := Node{a: uint32(operand), b: index, c: uint32(structure), meta: uint32(Proj)}
	s.adopt(&n, operand, 0)
	return s.add(n)
}

// NatLit returns a literal, and keeps value, which must not be negative.
func (s *Store) NatLit(value *big.Int) Expr {
	return s.add(Node{a: s.nats.add(value), meta: uint32(NatLit)})
}

// StrLit returns a literal. The text must be valid UTF-8.
func (s *Store) StrLit(text string) Expr {
	return s.add(Node{a: s.strings.add(text), meta: uint32(StrLit)})
}

func (s *Store) add(n Node) Expr { return Expr(s.nodes.add(n)) }

func (s *Store) paramFlag(levels ...Level) uint32 {
	for _, l := range levels {
		if s.Level(l).HasParam {
			return hasParam
		}
	}
	return 0
}

func (s *Store) binder(kind Kind, c uint32, typ, body Expr, info BinderInfo) Node {
	n := Node{a: uint32(typ), b: uint32(body), c: c, meta: uint32(kind) | uint32(info&3)<<infoShift}
	s.adopt(&n, typ, 0)
	s.adopt(&n, body, 1)
	return n
}

// adopt makes e an operand of parent, under no binder or one.
func (s *Store) adopt(parent *Node, e Expr, binders uint32) {
	child := s.Node(e)
	meta := child.bits()
	if meta&shared == 0 {
		atomic.StoreUint32(&child.meta, meta|hasParent|(meta&hasParent)<<1)
	}
	loose, uses := meta>>16, child.uses
	if binders != 0 && loose != 0 {
		uses >>= 1
		if loose > 64 {
			uses |= 1 << 63
		}
		if loose != MaxLoose {
			loose--
		}
	}
	parent.uses |= uses
	size := min(parent.meta>>sizeShift&MaxSize+meta>>sizeShift&MaxSize+1, MaxSize)
	parent.meta = max(parent.meta>>16, loose)<<16 | size<<sizeShift | parent.meta&(1<<sizeShift-1) | meta&hasParam
}
