package check

import (
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A block is analysed as values, in which lets and applied lambdas are gone.
// Lean reads some things off the terms as they are written, and so does this
// file.

// A spelling says what a term holds as it is written.
type spelling uint8

const (
	hasType spelling = 1 << iota // a type of the block
	hasMark                      // optParam or the like
	hasLambda
	hasRedex // a let, or an applied lambda
)

func (b *block) spelling(e term.Expr) spelling {
	s, known := b.spellings[e]
	if known {
		return s
	}
	b.extra += 32
	b.enter()
	switch n := b.store.Node(e); n.Kind() {
	case term.Const:
		if slices.Contains(b.typeNames, n.Name()) {
			s = hasType
		} else if b.names.annotations[n.Name()] > 0 {
			s = hasMark
		}
	case term.App:
		if s = b.spelling(n.Fn()) | b.spelling(n.Arg()); b.store.Node(n.Fn()).Kind() == term.Lam {
			s |= hasRedex
		}
	case term.Let:
		s = hasRedex | b.spelling(b.store.LetValue(n))
		fallthrough
	case term.Lam, term.Pi:
		if s |= b.spelling(n.Type()) | b.spelling(n.Body()); n.Kind() == term.Lam {
			s |= hasLambda
		}
	case term.Proj:
		s = b.spelling(n.Struct())
	}
	b.leave()
	b.spellings[e] = s
	return s
}

// binders takes a function type apart.
func (b *block) binders(e term.Expr) (domains []term.Expr, result term.Expr) {
	for n := b.store.Node(e); n.Kind() == term.Pi; n = b.store.Node(e) {
		domains, e = append(domains, n.Type()), n.Body()
		b.step()
	}
	return domains, e
}

func (b *block) head(e term.Expr) *term.Node {
	n := b.store.Node(e)
	for ; n.Kind() == term.App; n = b.store.Node(n.Fn()) {
		b.step()
	}
	return n
}

// checkSpelling derives the flags for recursion. It gives up where a redex may
// make Lean derive other recursors than the values do.
func (b *block) checkSpelling() {
	for _, c := range slices.Concat(b.types, b.ctors) {
		domains, _ := b.binders(c.Type)
		for _, domain := range domains {
			s, head := b.spelling(domain), b.head(domain).Kind()
			if s&hasMark != 0 && (head == term.Let || head == term.Lam) {
				giveUp("%s has a mark such as optParam inside a let or an applied lambda", b.store.NameString(c.Name))
			}
			if s&hasType == 0 {
				continue
			}
			if s&hasRedex != 0 && len(b.families) > len(b.types) {
				giveUp("the type is nested, and %s has it beside a let or an applied lambda", b.store.NameString(c.Name))
			}
			// Lean keeps List ((fun _ => T) 0) apart from List T.
			if s&hasLambda != 0 && int(b.types[0].NumNested) > len(b.families)-len(b.types) {
				giveUp("%s has the type beside a lambda, and more nested types are claimed than the kernel derives", b.store.NameString(c.Name))
			}
			b.isRec, b.isReflexive = true, b.isReflexive || b.store.Node(domain).Kind() == term.Pi
		}
	}
}

// staysPi reports whether a domain is a function type with no reduction, once
// its variables are replaced, given that its value is one.
func (b *block) staysPi(domains []term.Expr, i int) bool {
	return i < len(domains) && slices.Contains([]term.Kind{term.Pi, term.BVar}, b.store.Node(domains[i]).Kind())
}

// isIndex reports whether a field is itself an argument of its constructor's result.
func (b *block) isIndex(c *term.Constant, field int) bool {
	_, result := b.binders(c.Type)
	for n := b.store.Node(result); n.Kind() == term.App; n = b.store.Node(n.Fn()) {
		if arg := b.store.Node(n.Arg()); arg.Kind() == term.BVar && arg.Index() == c.NumFields-1-uint32(field) {
			return true
		}
	}
	return false
}

func (b *block) checkOccurrences() {
	for i := range b.ctors {
		b.checkUniform(b.ctors[i].Type, 0, map[uint64]bool{})
	}
}

// checkUniform checks that each type of the block occurs in e only at the
// block's own universes and parameters, even where reduction would erase it.
func (b *block) checkUniform(e term.Expr, binders uint32, seen map[uint64]bool) {
	key := uint64(e)<<32 | uint64(binders)
	if seen[key] {
		return
	}
	seen[key] = true
	b.extra += 32
	b.enter()
	var args []term.Expr
	n := b.store.Node(e)
	for ; n.Kind() == term.App; n = b.store.Node(e) {
		b.checkUniform(n.Arg(), binders, seen)
		args, e = append(args, n.Arg()), n.Fn()
		b.step()
	}
	switch n.Kind() {
	case term.Const:
		if slices.Contains(b.typeNames, n.Name()) && (!slices.EqualFunc(b.store.Levels(n.Levels()), b.types[0].LevelParams, b.isParam) || !b.startsWithParams(args, binders)) {
			refuse("%s occurs at other parameters than its own", b.store.NameString(n.Name()))
		}
	case term.Let:
		b.checkUniform(b.store.LetValue(n), binders, seen)
		fallthrough
	case term.Lam, term.Pi:
		b.checkUniform(n.Type(), binders, seen)
		b.checkUniform(n.Body(), binders+1, seen)
	case term.Proj:
		b.checkUniform(n.Struct(), binders, seen)
	}
	b.leave()
}

func (b *block) isParam(l term.Level, name term.Name) bool {
	return b.store.Level(l) == term.LevelNode{Kind: term.LevelParam, HasParam: true, Param: name}
}

// startsWithParams is given arguments from last to first, under some binders of
// a constructor's type, of which the outermost are the parameters.
func (b *block) startsWithParams(args []term.Expr, binders uint32) bool {
	for i := range b.parameters {
		if i >= len(args) {
			return false
		}
		if n := b.store.Node(args[len(args)-1-i]); n.Kind() != term.BVar || n.Index()+uint32(i)+1 != binders {
			return false
		}
	}
	return true
}

// checkWrittenOut checks that no reduction is needed to see the binders and the
// result of a constructor, as Lean demands.
func (b *block) checkWrittenOut(c *term.Constant) {
	if _, result := b.binders(c.Type); b.head(result).Kind() != term.Const {
		refuse("the type of %s does not end in its own type as it is written", b.what)
	}
}
