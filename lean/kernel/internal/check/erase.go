package check

import (
	"context"
	"errors"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// maxErased bounds the terms that one eraser visits, and so what it adds to the store.
const maxErased = 1 << 23

// An Eraser finds the proofs inside terms, for the meaning hash. It checks
// nothing: all that it is given must have been accepted by a kernel.
type Eraser struct {
	m       *machine
	erased  map[int]term.Expr // by site, since one term may be a proof under some binders and data under others
	visited int
}

// NewEraser returns an eraser for terms that use these declarations and the imports.
func (im *Imports) NewEraser(ctx context.Context, own []*term.Declaration, limits Limits) (*Eraser, error) {
	s := &scope{imports: im}
	for _, d := range own {
		if failure := attempt(func() { s.declare(im.newEntry(d)) }); failure != nil {
			return nil, errors.New(failure.Reason)
		}
	}
	return &Eraser{m: newMachine(ctx, s, limits.orDefault()), erased: map[int]term.Expr{}}, nil
}

// Erase returns a closed term with [term.None] in the place of each term whose
// type is a proposition. After an error the eraser is of no further use.
func (x *Eraser) Erase(e term.Expr) (erased term.Expr, err error) {
	if failure := attempt(func() { erased = x.erase(e, emptyEnv) }); failure != nil {
		return term.None, errors.New(failure.Reason)
	}
	return erased, nil
}

func (x *Eraser) erase(e term.Expr, in env) term.Expr {
	m := x.m
	n := m.store.Node(e)
	site := m.site(e, n, in)
	if known, ok := x.erased[site]; ok {
		return known
	}
	if x.visited++; x.visited > maxErased {
		giveUp("the statement is too large")
	}
	m.enter()
	erased := x.eraseNode(e, n, m.sites[site].env)
	m.leave()
	if n.Shared() {
		x.erased[site] = erased
	}
	return erased
}

// eraseNode asks for types only at the heads of terms. A function type is a
// proposition exactly if its codomain is, so an application is a proof if its
// function is, and a lambda if its body is.
func (x *Eraser) eraseNode(e term.Expr, n *term.Node, in env) term.Expr {
	m, s := x.m, x.m.store
	var a, b, value term.Expr
	switch n.Kind() {
	case term.App:
		if a = x.erase(n.Fn(), in); a == term.None {
			return term.None
		}
		if b = x.erase(n.Arg(), in); a == n.Fn() && b == n.Arg() {
			return e
		}
	case term.Lam, term.Pi:
		domain := m.eval(n.Type(), in)
		if b = x.erase(n.Body(), m.bind(in, m.variable(domain, m.rank(in)))); b == term.None {
			return term.None
		}
		if a = x.erase(n.Type(), in); a == n.Type() && b == n.Body() {
			return e
		}
	case term.Let:
		if b = x.erase(n.Body(), m.bindLet(e, n, in, typeOnly)); b == term.None {
			return term.None
		}
		a, value = x.erase(n.Type(), in), x.erase(s.LetValue(n), in)
	case term.BVar, term.Const, term.Proj:
		if typ, _ := m.infer(e, in, typeOnly); m.isProposition(typ) {
			return term.None
		}
		if n.Kind() != term.Proj {
			return e
		}
		a = x.erase(n.Struct(), in)
	default:
		return e
	}

	s.Lock()
	defer s.Unlock()
	switch n.Kind() {
	case term.App:
		return s.App(a, b)
	case term.Lam:
		return s.Lam(n.Name(), a, b, n.Info())
	case term.Pi:
		return s.Pi(n.Name(), a, b, n.Info())
	case term.Let:
		return s.Let(s.LetName(n), a, value, b, n.NonDep())
	default:
		return s.Proj(n.Name(), n.Index(), a)
	}
}

// Visited bounds the number of terms that the eraser has added to the store.
func (x *Eraser) Visited() int { return x.visited }
