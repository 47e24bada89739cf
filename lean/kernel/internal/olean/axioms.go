package olean

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// axiomSearch finds the axioms behind constants. It must read proofs that no
// check needs, so it reads them into a store of its own, which it soon drops.
type axiomSearch struct {
	mu      sync.Mutex
	known   map[Place][]Place
	active  map[Place]bool
	library *Library
	walker  *term.Walker
}

// scratchTerms is the size at which the search's store is replaced.
const scratchTerms = 1 << 20

// Axioms returns the axioms that these constants are or rest on, trusted or not.
// It reads each declaration once in the closure's life.
func (c *Closure) Axioms(ctx context.Context, constants []Place) (axioms []Place, err error) {
	s := &c.axioms
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() { s.library, s.walker = nil, nil }()
	if s.known == nil {
		s.known = map[Place][]Place{}
	}
	s.active = map[Place]bool{}
	return c.axiomsBehind(ctx, constants)
}

func (c *Closure) axiomsBehind(ctx context.Context, constants []Place) (axioms []Place, err error) {
	s := &c.axioms
	for _, at := range constants {
		found, ok := s.known[at]
		if !ok {
			if found, err = c.axiomsOf(ctx, at); err != nil {
				return nil, err
			}
			s.known[at] = found
		}
		for _, axiom := range found {
			if !slices.Contains(axioms, axiom) {
				axioms = append(axioms, axiom)
			}
		}
	}
	return axioms, nil
}

func (c *Closure) axiomsOf(ctx context.Context, at Place) ([]Place, error) {
	s := &c.axioms
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if s.active[at] || len(s.active) > maxDepth/4 {
		return nil, &Error{c.members[at.module].path, "its declarations form a cycle, or too long a chain"}
	}
	s.active[at] = true
	defer delete(s.active, at)
	if s.library == nil || s.library.store.Len() > scratchTerms {
		s.library = c.Library(term.NewStore())
		s.walker = term.NewWalker(s.library.store)
	}
	d, err := s.library.Whole(at)
	if err != nil {
		return nil, err
	}
	var cited []Place
	for _, name := range s.walker.Declaration(d).Constants {
		if slices.ContainsFunc(d.Constants, func(own term.Constant) bool { return own.Name == name }) {
			continue
		}
		place, ok, err := s.library.Locate(name)
		if err != nil {
			return nil, err
		}
		if !ok {
			return nil, &Error{c.members[at.module].path, fmt.Sprintf("it uses %s, which no module declares", s.library.store.NameString(name))}
		}
		cited = append(cited, place)
	}
	isAxiom := d.Constants[0].Kind == term.Axiom
	axioms, err := c.axiomsBehind(ctx, cited)
	if isAxiom {
		axioms = append(axioms, at)
	}
	return axioms, err
}
