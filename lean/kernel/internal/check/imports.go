package check

import (
	"slices"
	"sync/atomic"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// An entry is a declaration that the kernel has been given or has loaded.
type entry struct {
	decl              *term.Declaration
	constants         []constant
	imported, trusted bool
	// outcome is the decided result of an imported declaration.
	outcome atomic.Pointer[Result]
	// cites are the names that an imported declaration uses, once it is known to
	// be well formed.
	cites atomic.Pointer[[]term.Name]
}

type constant struct {
	*term.Constant
	entry     *entry
	role      role
	operation operation     // what a definition of this name should compute
	law       atomic.Uint32 // whether it does
	proof     term.Expr     // of a trusted theorem, once loaded; under the store's lock
}

// onlyConstructor returns the constructor of an inductive type that has just one.
func (c *constant) onlyConstructor() (term.Name, bool) {
	if c.Kind != term.Inductive || len(c.Ctors) != 1 {
		return term.Anonymous, false
	}
	return c.Ctors[0], true
}

// A role marks Nat and its constructors, if they are declared as usual.
type role uint8

const (
	roleNat role = iota + 1
	roleZero
	roleSucc
)

// Imports are what checks have loaded from a library, and found of it. Any
// number of checks may use them at once, and none adds its own declarations.
type Imports struct {
	store     *term.Store
	library   term.Library
	names     knownNames
	constants directory // written under the store's lock
}

// NewImports returns imports that have loaded nothing yet. The library may be
// nil, for checks that are given every declaration.
func NewImports(store *term.Store, library term.Library) *Imports {
	store.Lock()
	defer store.Unlock()
	return &Imports{store: store, library: library, names: internNames(store)}
}

func (im *Imports) newEntry(d *term.Declaration) *entry {
	e := &entry{decl: d, constants: make([]constant, len(d.Constants))}
	for i := range e.constants {
		c := &e.constants[i]
		c.Constant, c.entry = &d.Constants[i], e
		if c.Kind == term.Definition && len(c.LevelParams) == 0 {
			c.operation = operation(slices.Index(im.names.operations[opAdd:], c.Name) + 1)
		}
	}
	if isNaturals(im.store, &im.names, d) {
		e.constants[0].role, e.constants[1].role, e.constants[2].role = roleNat, roleZero, roleSucc
	}
	return e
}

// find returns the library's constant of this name, or nil.
func (im *Imports) find(name term.Name) *constant {
	if c := im.constants.get(name); c != nil || im.library == nil {
		return c
	}
	im.store.Lock()
	defer im.store.Unlock()
	if c := im.constants.get(name); c != nil {
		return c
	}
	d, trusted, err := im.library.Find(name)
	if err != nil {
		giveUp("%s could not be loaded: %v", im.store.NameString(name), err)
	}
	if d == nil {
		return nil
	}
	declared := map[term.Name]bool{}
	for i := range d.Constants {
		other := d.Constants[i].Name
		if declared[other] || im.constants.get(other) != nil {
			refuse("the library declares %s twice", im.store.NameString(other))
		}
		declared[other] = true
	}
	if !declared[name] {
		giveUp("the library gave another declaration for %s", im.store.NameString(name))
	}
	e := im.newEntry(d)
	e.imported, e.trusted = true, trusted
	for i := range e.constants {
		im.constants.set(&e.constants[i])
	}
	return im.constants.get(name)
}

// proof returns the value of a theorem, which a library may have left out.
func (im *Imports) proof(c *constant) term.Expr {
	if c.Value != term.None || !c.entry.trusted {
		return c.Value
	}
	im.store.Lock()
	defer im.store.Unlock()
	if c.proof == term.None {
		proof, err := im.library.Proof(c.Name)
		if err != nil {
			giveUp("the proof of %s could not be loaded: %v", im.store.NameString(c.Name), err)
		}
		c.proof = proof
	}
	return c.proof
}

// A scope is the declarations of one check, on top of the imports. A name is
// given its meaning once, and never another.
type scope struct {
	imports *Imports
	own     directory
}

func (s *scope) find(name term.Name) *constant {
	if c := s.own.get(name); c != nil {
		return c
	}
	return s.imports.find(name)
}

func (s *scope) get(name term.Name) *constant {
	c := s.find(name)
	if c == nil {
		refuse("it uses %s, which is not declared before it", s.imports.store.NameString(name))
	}
	return c
}

func (s *scope) declare(e *entry) {
	for i := range e.constants {
		c := &e.constants[i]
		if s.find(c.Name) != nil {
			refuse("%s is already declared", s.imports.store.NameString(c.Name))
		}
		s.own.set(c)
	}
}

// whole returns a declaration with the proof that a library may have left out.
func (im *Imports) whole(e *entry) *term.Declaration {
	if c := &e.constants[0]; c.Kind == term.Theorem && c.Value == term.None && e.trusted {
		filled := *c.Constant
		filled.Value = im.proof(c)
		return &term.Declaration{Constants: []term.Constant{filled}}
	}
	return e.decl
}
