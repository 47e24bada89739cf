package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/blake3"

	"github.com/mathclaim/mcl/lean/kernel"
	"github.com/mathclaim/mcl/lean/kernel/internal/olean"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object"
)

// Libraries are the built modules on which stored code rests. With no roots, the code must declare all that it uses.
type Libraries struct {
	// Roots start with the toolchain's.
	Roots []kernel.Root
	// Identity must change whenever Lean does, or a trusted library, or which are trusted.
	Identity string
}

func (l Libraries) open(modules []string) (*olean.Closure, error) {
	// Some names have a meaning to a kernel, so no one else may declare them.
	paths := append([]string{"Init"}, each(modules, pathOf)...)
	return olean.Import(each(l.Roots, func(r kernel.Root) olean.Root { return olean.Root(r) }), paths)
}

// A world is the library modules that are loaded together. Most projects have one for all their
// modules, since Lean takes seconds to load each. It reads a declaration only when that is asked for.
type world struct {
	code    *Code
	imports []string
	// closure is nil if there are no libraries, or err says why they cannot be read.
	closure *olean.Closure
	err     error
	library *olean.Library
	*outliner
	found map[string]*Declaration
}

func (c *Code) worldOf(imports []string) *world {
	key := strings.Join(imports, "\n")
	w := c.worlds[key]
	if w != nil {
		return w
	}
	w = &world{code: c, imports: imports, outliner: newOutliner(term.NewStore()), found: map[string]*Declaration{}}
	if c.worlds[key] = w; len(c.libraries.Roots) > 0 {
		if w.closure, w.err = c.libraries.open(imports); w.err == nil {
			w.library = w.closure.Library(w.store)
		}
	}
	return w
}

// trustedImports are what Lean's checker must load for this world.
func (w *world) trustedImports() []string {
	return each(w.closure.TrustedFrontier(each(w.imports, pathOf)), moduleAt)
}

// find returns the library's declaration of a name, or nil. A trusted one is not read.
func (w *world) find(name string) *Declaration {
	d, known := w.found[name]
	if known || w.closure == nil {
		return d
	}
	at, ok, err := w.library.Locate(w.store.NameOf(parse(name)))
	if w.code.fail(err); !ok {
		w.found[name] = nil
		return nil
	}
	path, built := w.closure.Owner(at)
	m := w.code.builtModules[path]
	if m == nil {
		m = &module{name: moduleAt(path), built: built, world: w, declared: map[string]*Declaration{}}
		w.code.builtModules[path] = m
	}
	if d = m.declared[name]; d == nil {
		d = newDeclaration(&outline{constants: []string{name}}, m)
		if d.trusted, d.world, d.place = w.closure.Trusted(at), w, at; !d.trusted {
			d.read()
			d.name = d.constants[0]
		}
		for _, constant := range d.constants {
			m.declared[constant] = d
		}
	}
	w.found[name] = d
	return d
}

// discard is where a library's declarations are stored unless a release needs them.
type discard struct{}

func (discard) Put(object.Block) error { return nil }

// read fills in the outline of a library's declaration.
func (d *Declaration) read() {
	if d.Kind != 0 {
		return
	}
	whole, err := d.world.library.Whole(d.place)
	var read *outline
	if err == nil {
		read, err = d.world.encode(discard{}, whole)
	}
	if d.world.code.fail(err); err == nil {
		d.outline = read
	}
}

// repeats reports whether two declarations of one name are the same theorem. Lean proves
// equation lemmas on demand, so two modules may both hold one.
func repeats(a, b *Declaration) bool {
	a.read()
	b.read()
	return a.Kind == term.Theorem && a.Shape == b.Shape
}

// axiomsBehind returns what a trusted constant rests on. Finding that reads all its proofs, so it is remembered.
func (w *world) axiomsBehind(ctx context.Context, d *Declaration) (axioms []*Declaration) {
	c := w.code
	key := blake3.Sum256(fmt.Appendf(nil, "axioms %q %q %q", c.libraries.Identity, d.module.name, d.Name()))
	names, known := c.store.Recall(key[:])
	if !known {
		places, err := w.closure.Axioms(ctx, []olean.Place{d.place})
		for i := 0; i < len(places) && err == nil; i++ {
			var name term.Name
			name, err = w.library.Name(places[i])
			names = append(names, w.spell(name)+"\n"...)
		}
		if c.fail(err); err == nil {
			c.store.Remember(key[:], names)
		}
	}
	for name := range strings.Lines(string(names)) {
		if axiom := w.find(strings.TrimSuffix(name, "\n")); axiom != nil {
			axioms = append(axioms, axiom)
		} else {
			c.fail(fmt.Errorf("the libraries have lost the axiom %s", name))
		}
	}
	slices.SortFunc(axioms, byName)
	return axioms
}
