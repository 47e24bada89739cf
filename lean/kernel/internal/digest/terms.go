package digest

import (
	"errors"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A scope is the state of hashing one declaration, or the statement.
type scope struct {
	*Hasher
	depth  int
	block  *term.Constant // the first type of the block being hashed, whose types are cited by name
	params []term.Name    // by first use
	terms  map[term.Expr]sum
	levels map[term.Level]sum
}

func (h *Hasher) newScope(depth int) *scope {
	return &scope{Hasher: h, depth: depth, terms: map[term.Expr]sum{}, levels: map[term.Level]sum{}}
}

func (s *scope) deeper() {
	if s.depth++; s.depth > maxDepth {
		check(errors.New("the statement is nested too deeply to hash"))
	}
}

func (s *scope) param(name term.Name) sum {
	i := slices.Index(s.params, name)
	if i < 0 {
		i, s.params = len(s.params), append(s.params, name)
	}
	return node('u', ofNumber(i))
}

func (s *scope) level(l term.Level) (hash sum) {
	if known, ok := s.levels[l]; ok {
		return known
	}
	s.deeper()
	switch n := s.store.Level(l); n.Kind {
	case term.LevelZero:
		hash = node('0')
	case term.LevelSucc:
		hash = node('+', s.level(n.A))
	case term.LevelMax:
		hash = node('m', s.level(n.A), s.level(n.B))
	case term.LevelIMax:
		hash = node('i', s.level(n.A), s.level(n.B))
	case term.LevelParam:
		hash = s.param(n.Param)
	}
	s.depth--
	s.levels[l] = hash
	return hash
}

// closed hashes a type or a value of a declaration.
func (s *scope) closed(e term.Expr) sum {
	if s.erase != nil {
		var err error
		e, err = s.erase(e)
		check(err)
	}
	return s.term(e)
}

func (s *scope) term(e term.Expr) (hash sum) {
	n := s.store.Node(e)
	if known, ok := s.terms[e]; ok {
		return known
	}
	s.deeper()
	switch n.Kind() {
	case term.App:
		if typ, ok := s.withoutDefault(n); ok {
			hash = s.term(typ)
		} else {
			hash = node('@', s.term(n.Fn()), s.term(n.Arg()))
		}
	case term.BVar:
		hash = node('v', ofNumber(n.Index()))
	case term.Sort:
		hash = node('S', s.level(n.Level()))
	case term.Const:
		hash = s.reference(n.Name(), s.store.Levels(n.Levels()))
	case term.Lam:
		hash = node('L', s.term(n.Type()), s.term(n.Body()))
	case term.Pi:
		hash = node('P', s.term(n.Type()), s.term(n.Body()))
	case term.Let:
		hash = node('=', s.term(n.Type()), s.term(s.store.LetValue(n)), s.term(n.Body()))
	case term.Proj:
		hash = node('p', s.identity(n.Name()), ofNumber(n.Index()), s.term(n.Struct()))
	case term.NatLit:
		hash = ofDigits(s.store.NatValue(n).String())
	case term.StrLit:
		hash = ofText(s.store.StrValue(n))
	case term.Invalid:
		// The place of a proof fixes its proposition, and all proofs of that are equal.
		hash = node('h')
	}
	s.depth--
	if n.Shared() {
		s.terms[e] = hash
	}
	return hash
}

// withoutDefault returns T for `optParam T default` and `autoParam T tactic`.
func (s *scope) withoutDefault(app *term.Node) (term.Expr, bool) {
	inner := s.store.Node(app.Fn())
	if inner.Kind() != term.App {
		return term.None, false
	}
	fn := s.store.Node(inner.Fn())
	if fn.Kind() != term.Const {
		return term.None, false
	}
	name := s.store.NamePart(fn.Name())
	return inner.Arg(), name.Prefix == term.Anonymous && (name.Str == "optParam" || name.Str == "autoParam")
}

func (s *scope) reference(name term.Name, levels []term.Level) sum {
	if s.block != nil && slices.Contains(s.block.All, name) {
		isParam := func(l term.Level, param term.Name) bool {
			n := s.store.Level(l)
			return n.Kind == term.LevelParam && n.Param == param
		}
		parts := []sum{s.identity(name)}
		if slices.EqualFunc(levels, s.block.LevelParams, isParam) {
			return node('r', parts...)
		}
		for _, param := range s.block.LevelParams {
			parts = append(parts, s.param(param))
		}
		for _, l := range levels {
			parts = append(parts, s.level(l))
		}
		return node('R', parts...)
	}
	d := s.digest(name, s.depth)
	parts := []sum{d.sum}
	for _, i := range d.universes {
		if i >= len(levels) {
			check(errors.New(s.store.NameString(name) + " is given too few universes"))
		}
		parts = append(parts, s.level(levels[i]))
	}
	return node('c', parts...)
}
