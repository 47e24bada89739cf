package check_test

import (
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A mutator makes small random changes to one real declaration. Some keep its meaning.
type mutator struct {
	*rand.Rand
	store    *term.Store
	original *term.Declaration
	subterms []term.Expr
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func clone(d *term.Declaration) *term.Declaration {
	constants := slices.Clone(d.Constants)
	for i := range constants {
		c := &constants[i]
		c.LevelParams, c.All, c.Ctors, c.Rules = slices.Clone(c.LevelParams), slices.Clone(c.All), slices.Clone(c.Ctors), slices.Clone(c.Rules)
	}
	return &term.Declaration{Constants: constants}
}

func roots(d *term.Declaration) (all []*term.Expr) {
	for i := range d.Constants {
		c := &d.Constants[i]
		if all = append(all, &c.Type); c.Value != term.None {
			all = append(all, &c.Value)
		}
		for j := range c.Rules {
			all = append(all, &c.Rules[j].RHS)
		}
	}
	return all
}

func operands(s *term.Store, e term.Expr) []term.Expr {
	switch n := s.Node(e); n.Kind() {
	case term.App:
		return []term.Expr{n.Fn(), n.Arg()}
	case term.Lam, term.Pi:
		return []term.Expr{n.Type(), n.Body()}
	case term.Let:
		return []term.Expr{n.Type(), n.Body(), s.LetValue(n)}
	case term.Proj:
		return []term.Expr{n.Struct()}
	}
	return nil
}

func withOperands(s *term.Store, e term.Expr, parts []term.Expr) term.Expr {
	switch n := s.Node(e); {
	case slices.Equal(parts, operands(s, e)):
		return e
	case n.Kind() == term.App:
		return s.App(parts[0], parts[1])
	case n.Kind() == term.Lam:
		return s.Lam(n.Name(), parts[0], parts[1], n.Info())
	case n.Kind() == term.Pi:
		return s.Pi(n.Name(), parts[0], parts[1], n.Info())
	case n.Kind() == term.Let:
		return s.Let(s.LetName(n), parts[0], parts[2], parts[1], false)
	default:
		return s.Proj(n.Name(), n.Index(), parts[0])
	}
}

// rewrite changes each distinct subterm of d that replace gives a term for.
func rewrite(s *term.Store, d *term.Declaration, replace func(term.Expr) term.Expr) {
	done := map[term.Expr]term.Expr{}
	var visit func(term.Expr) term.Expr
	visit = func(e term.Expr) term.Expr {
		if done[e] == term.None {
			if done[e] = replace(e); done[e] == term.None {
				parts := operands(s, e)
				for i, part := range parts {
					parts[i] = visit(part)
				}
				done[e] = withOperands(s, e, parts)
			}
		}
		return done[e]
	}
	for _, root := range roots(d) {
		*root = visit(*root)
	}
}

// newMutator puts the constants of d in a namespace, so that a library can hold the originals.
func newMutator(r *rand.Rand, s *term.Store, d *term.Declaration) *mutator {
	m := &mutator{Rand: r, store: s, original: clone(d)}
	rename := func(name *term.Name) {
		if slices.ContainsFunc(d.Constants, func(c term.Constant) bool { return c.Name == *name }) {
			*name = s.NameOf(append([]term.NamePart{{Str: "Mutant"}}, s.NameParts(*name)...))
		}
	}
	for i := range m.original.Constants {
		c := &m.original.Constants[i]
		rename(&c.Name)
		rename(&c.Induct)
		for _, list := range [][]term.Name{c.All, c.Ctors} {
			for j := range list {
				rename(&list[j])
			}
		}
		for j := range c.Rules {
			rename(&c.Rules[j].Ctor)
		}
	}
	rewrite(s, m.original, func(e term.Expr) term.Expr {
		if n := s.Node(e); n.Kind() == term.Const {
			name := n.Name()
			rename(&name)
			return s.Const(name, s.Levels(n.Levels())...)
		}
		return term.None
	})
	rewrite(s, m.original, func(e term.Expr) term.Expr {
		m.subterms = append(m.subterms, e)
		return term.None
	})
	return m
}

// mutant returns a copy that is usually changed, and the kind of change.
func (m *mutator) mutant() (d *term.Declaration, kind string) {
	d = clone(m.original)
	c := &d.Constants[m.IntN(len(d.Constants))]
	switch roll := m.IntN(10); {
	case roll < 2 && c.Kind >= term.Inductive:
		m.changeData(d, c)
		return d, "block data"
	case roll < 1:
		m.changeHeader(c)
		return d, "header"
	case roll < 4:
		m.changeOne(d, func(e term.Expr) bool { return m.levelsOf(e) != nil }, m.changeLevels)
		return d, "levels"
	}
	m.changeOne(d, func(term.Expr) bool { return true }, m.changeTerm)
	return d, "terms"
}

// changeOne changes a suitable subterm everywhere, or in one type, value or rule, or in one place.
func (m *mutator) changeOne(d *term.Declaration, suits func(term.Expr) bool, change func(term.Expr) term.Expr) {
	target := pick(m.Rand, m.subterms)
	for try := 0; try < 20 && !suits(target); try++ {
		target = pick(m.Rand, m.subterms)
	}
	if !suits(target) {
		return
	}
	changed, everywhere := change(target), clone(d)
	rewrite(m.store, everywhere, func(e term.Expr) term.Expr {
		return map[term.Expr]term.Expr{target: changed}[e]
	})
	var places [][2]*term.Expr
	for i, root := range roots(d) {
		if other := roots(everywhere)[i]; *other != *root {
			places = append(places, [2]*term.Expr{root, other})
		}
	}
	if m.IntN(3) == 0 || len(places) == 0 {
		*d = *everywhere
		return
	}
	// The two terms differ just on the ways to the target, and this follows one.
	var onePlace func(old, all term.Expr) term.Expr
	onePlace = func(old, all term.Expr) term.Expr {
		if old == target {
			return changed
		}
		parts, others := operands(m.store, old), operands(m.store, all)
		for {
			if i := m.IntN(len(parts)); parts[i] != others[i] {
				parts[i] = onePlace(parts[i], others[i])
				return withOperands(m.store, old, parts)
			}
		}
	}
	if place := pick(m.Rand, places); m.IntN(2) == 0 {
		*place[0] = *place[1]
	} else {
		*place[0] = onePlace(*place[0], *place[1])
	}
}

func (m *mutator) changeTerm(e term.Expr) term.Expr {
	s, n, other := m.store, m.store.Node(e), pick(m.Rand, m.subterms)
	switch m.IntN(8) {
	case 0:
		return other
	case 1, 2:
		// A term with the same head often has the same type.
		for try := 0; try < 200 && (other == e || m.head(other) != m.head(e)); try++ {
			other = pick(m.Rand, m.subterms)
		}
		return other
	case 3:
		level := pick(m.Rand, []term.Level{term.Zero, s.Succ(term.Zero)})
		if n.Loose() == 0 {
			return s.Let(term.Anonymous, s.Sort(level), pick(m.Rand, []term.Expr{other, s.Const(s.Name("True"))}), e, false)
		}
		return s.App(s.Lam(term.Anonymous, other, s.BVar(0), term.Default), e)
	}
	switch n.Kind() {
	case term.BVar:
		return s.BVar(uint32(max(0, int(n.Index())+m.IntN(5)-2)))
	case term.NatLit:
		return s.NatLit(new(big.Int).Xor(s.NatValue(n), big.NewInt(1<<m.IntN(3))))
	case term.StrLit:
		return s.StrLit(s.StrValue(n) + "é")
	case term.Proj:
		return pick(m.Rand, []term.Expr{s.Proj(n.Name(), n.Index()^1, n.Struct()), s.Proj(s.Name("Prod"), n.Index(), n.Struct())})
	case term.Lam, term.Pi:
		return pick(m.Rand, []term.Expr{
			s.Lam(n.Name(), n.Type(), n.Body(), n.Info()), s.Pi(n.Name(), n.Type(), n.Body(), n.Info()),
			withOperands(s, e, []term.Expr{other, n.Body()}), n.Body(),
		})
	case term.App:
		if fn := s.Node(n.Fn()); fn.Kind() == term.App && m.IntN(3) > 0 {
			return s.App(s.App(fn.Fn(), n.Arg()), fn.Arg())
		}
		return pick(m.Rand, []term.Expr{n.Fn(), n.Arg(), s.App(e, n.Arg())})
	}
	return s.Const(s.Name(pick(m.Rand, []string{"Nat", "True", "False", "Nat.zero", "Bool.true", "Bool.false", "True.intro", "Nat.add", "Nat.mul"})))
}

// head gives terms with one head and one number of arguments the same key.
func (m *mutator) head(e term.Expr) (key [3]uint32) {
	n := m.store.Node(e)
	for ; n.Kind() == term.App; n = m.store.Node(n.Fn()) {
		key[0]++
	}
	if key[1] = uint32(n.Kind()); n.Kind() == term.Const && key[0] > 0 {
		key[2] = uint32(n.Name())
	}
	return key
}

func (m *mutator) levelsOf(e term.Expr) []term.Level {
	switch n := m.store.Node(e); n.Kind() {
	case term.Sort:
		return []term.Level{n.Level()}
	case term.Const:
		return slices.Clone(m.store.Levels(n.Levels()))
	}
	return nil
}

func (m *mutator) changeLevels(e term.Expr) term.Expr {
	levels := m.levelsOf(e)
	i := m.IntN(len(levels))
	levels[i] = m.changeLevel(levels[i])
	if m.store.Node(e).Kind() == term.Sort {
		return m.store.Sort(levels[0])
	}
	if m.IntN(10) == 0 {
		levels = pick(m.Rand, [][]term.Level{levels[1:], append(levels, term.Zero)})
	}
	return m.store.Const(m.store.Node(e).Name(), levels...)
}

func (m *mutator) changeLevel(l term.Level) term.Level {
	s, n := m.store, m.store.Level(l)
	atoms := []term.Level{term.Zero, s.Succ(term.Zero), l, s.Param(s.Name("u"))}
	for _, p := range m.original.Constants[0].LevelParams {
		atoms = append(atoms, s.Param(p))
	}
	other := pick(m.Rand, atoms)
	changes := []term.Level{other, s.Succ(l), s.Max(l, other), s.IMax(l, other), s.IMax(other, l)}
	switch n.Kind {
	case term.LevelSucc:
		changes = append(changes, n.A, s.Succ(m.changeLevel(n.A)))
	case term.LevelMax, term.LevelIMax:
		changes = append(changes, n.A, n.B, s.Max(n.B, n.A), s.IMax(n.B, n.A), s.Max(n.A, n.B), s.IMax(n.A, n.B))
	}
	return pick(m.Rand, changes)
}

func changeList[T any](r *rand.Rand, list []T) []T {
	if len(list) == 0 {
		return list
	}
	i, j := r.IntN(len(list)), r.IntN(len(list))
	switch r.IntN(3) {
	case 0:
		return slices.Delete(list, i, i+1)
	case 1:
		return append(list, list[i])
	}
	list[i], list[j] = list[j], list[i]
	return list
}

func (m *mutator) changeHeader(c *term.Constant) {
	switch roll := m.IntN(3); {
	case roll == 0 || c.Value == term.None:
		c.LevelParams = changeList(m.Rand, c.LevelParams)
	case roll == 1:
		c.Kind, c.Hint = pick(m.Rand, []term.ConstantKind{term.Definition, term.Theorem, term.Opaque}), term.HintOpaque
	default:
		c.Type = pick(m.Rand, m.subterms)
	}
}

func (m *mutator) changeData(d *term.Declaration, c *term.Constant) {
	counts, flags := []*uint32{&c.NumParams, &c.NumIndices, &c.NumNested}, []*bool{&c.IsRec, &c.IsReflexive}
	switch c.Kind {
	case term.Constructor:
		counts, flags = []*uint32{&c.NumParams, &c.NumFields, &c.Index}, nil
	case term.Recursor:
		counts, flags = []*uint32{&c.NumParams, &c.NumIndices, &c.NumMotives, &c.NumMinors}, []*bool{&c.K}
		for i := range c.Rules {
			counts = append(counts, &c.Rules[i].NumFields)
		}
	}
	switch roll := m.IntN(8); {
	case roll < 3:
		*pick(m.Rand, counts) ^= 1 << m.IntN(2)
	case roll == 3 && flags != nil:
		flag := pick(m.Rand, flags)
		*flag = !*flag
	case roll == 4:
		c.Ctors, c.Rules = changeList(m.Rand, c.Ctors), changeList(m.Rand, c.Rules)
	case roll == 5 && len(c.Rules) > 0:
		c.Rules[m.IntN(len(c.Rules))].RHS = *pick(m.Rand, roots(d))
	case roll == 6 && c.Kind != term.Inductive:
		name := c.Name
		d.Constants = slices.DeleteFunc(d.Constants, func(other term.Constant) bool { return other.Name == name })
	default:
		c.LevelParams = changeList(m.Rand, c.LevelParams)
	}
}
