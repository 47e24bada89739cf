package snapshot

import (
	"cmp"
	"context"
	"errors"
	"math/big"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/lean/kernel/internal/codec"
	"github.com/mathclaim/mcl/lean/kernel/internal/olean"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object"
)

// Contents say what to open.
type Contents struct {
	// Modules may import one another, and the libraries.
	Modules []object.SnapshotModule
	// Brought are what a self-contained release holds of the libraries, which stand in for built ones.
	Brought []object.SnapshotModule
	// Terms are modules that hold a result. Each sees Modules, and none sees another.
	Terms []object.CID
	// Imports are further modules of the libraries, in which names may be looked up.
	Imports []string
}

// Code is stored modules in which each name has its one meaning. It is for one goroutine.
type Code struct {
	store     Store
	libraries Libraries
	modules   []*module
	terms     map[object.CID]*module
	// further stands for Contents.Imports.
	further []*module
	// declared holds the declarations of Contents.Modules under each of their constants.
	declared     map[string][]*Declaration
	private      map[string][]Constant
	worlds       map[string]*world
	builtModules map[string]*module
	outlines     sync.Map // by file
	reading      *view
	deriving     *outliner
	err          error
}

type module struct {
	object.SnapshotModule
	name         string
	imports      []string
	declarations []*Declaration
	// declared is set for terms and for a library's module, which Code.declared does not cover.
	declared map[string]*Declaration
	// offered are declarations that become its own if it cites them.
	offered            map[string]*outline
	isTerms, isBrought bool
	// visible has the bit of each module that it is or imports, and frontier the libraries' that those name.
	index    int
	visible  *big.Int
	frontier []string
	world    *world
	// lacking means that something which it might cite is withheld or was not brought along.
	lacking bool
	// incomplete means that some of its own declarations could not be read.
	incomplete bool
	fault      *Fault
	built      *olean.Module
	notes      []object.DeclarationNote
}

// Open reads the outlines of some modules. The caller must close the code.
func Open(ctx context.Context, store Store, libraries Libraries, contents Contents) (*Code, error) {
	c := &Code{
		store: store, libraries: libraries, terms: map[object.CID]*module{}, declared: map[string][]*Declaration{},
		worlds: map[string]*world{}, builtModules: map[string]*module{},
	}
	named := map[string]*module{}
	for i, stored := range slices.Concat(contents.Modules, contents.Brought) {
		m := &module{SnapshotModule: stored, name: stored.Name, index: i, isBrought: i >= len(contents.Modules)}
		if named[m.name] != nil {
			return nil, object.Errorf(object.No, object.CodeCorrupt, "a snapshot has two modules called %s", m.name).WithRemedy("take the snapshot again")
		}
		c.modules, named[m.name] = append(c.modules, m), m
	}
	all := slices.Clone(c.modules)
	for _, terms := range contents.Terms {
		if c.terms[terms] == nil {
			c.terms[terms] = &module{SnapshotModule: object.SnapshotModule{Module: terms}, name: term.Submission, isTerms: true}
			all = append(all, c.terms[terms])
		}
	}
	group, loading := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, m := range all {
		group.Go(func() error { return c.load(loading, m) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, imported := range sortedSet(each(contents.Imports, Canonical)) {
		c.further = append(c.further, &module{name: imported, imports: []string{imported}, isTerms: true})
	}
	all = append(all, c.further...)
	for _, m := range all {
		m.see(named, len(libraries.Roots) > 0)
		c.declare(m)
	}
	c.refuseClashes(all)
	c.chooseWorlds(all)
	if c.err != nil {
		c.Close()
		return nil, c.err
	}
	return c, nil
}

// Close releases the libraries' files.
func (c *Code) Close() {
	for _, w := range c.worlds {
		if w.closure != nil {
			w.closure.Close()
		}
	}
}

// fail keeps the first error of reading. Every answer after it is that error.
func (c *Code) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *Code) load(ctx context.Context, m *module) error {
	reader := sync.OnceValue(func() *outliner { return newOutliner(term.NewStore()) })
	for parts := []object.CID{m.Module}; len(parts) > 0; parts = parts[1:] {
		body, err := object.Load[*object.Module](c.store, parts[0])
		var outlines []*outline
		if err == nil {
			outlines, err = c.outlinesOf(ctx, parts[0], body, m.isTerms, reader)
		}
		switch m.incomplete = m.incomplete || err != nil; {
		case errors.Is(err, codec.ErrMalformed):
			m.fault = refusal("the module %s is malformed: %v", m.name, err)
		case object.HasCode(err, object.CodeMissingObject):
			m.lacking = true
		case err != nil:
			return err
		}
		for _, o := range outlines {
			m.declarations = append(m.declarations, newDeclaration(o, m))
		}
		if body != nil && parts[0] == m.Module {
			m.imports = each(body.Imports, Canonical)
			if m.isTerms {
				m.imports, parts = append(m.imports, "Init"), append(parts, body.Includes...)
			}
		}
	}
	return nil
}

// outlinesOf returns what it could read, even with an error.
func (c *Code) outlinesOf(ctx context.Context, cid object.CID, body *object.Module, isTerms bool, reader func() *outliner) (outlines []*outline, lack error) {
	if cached, found := c.store.Recall(outlinesKey(cid)); found {
		if outlines, found = unpackOutlines(cached, body.Declarations); found {
			return outlines, nil
		}
	}
	for _, file := range body.Declarations {
		if known, found := c.outlines.Load(file); found {
			outlines = append(outlines, known.(*outline))
			continue
		}
		data, err := object.LoadFile(c.store, file)
		if object.HasCode(err, object.CodeMissingObject) {
			lack = err
			continue
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		o, err := reader().decode(file, data)
		if err != nil {
			return outlines, err
		}
		c.outlines.Store(file, o)
		outlines = append(outlines, o)
	}
	if lack == nil && !isTerms {
		c.store.Remember(outlinesKey(cid), packOutlines(outlines))
	}
	return outlines, lack
}

// see works out what m imports, directly or not.
func (m *module) see(named map[string]*module, hasLibraries bool) {
	if m.visible != nil {
		return
	}
	m.visible = new(big.Int)
	visible := new(big.Int)
	for _, name := range m.imports {
		imported := named[name]
		if imported == nil {
			m.frontier, m.lacking = append(m.frontier, name), m.lacking || !hasLibraries
			continue
		}
		if imported.see(named, hasLibraries); imported.visible.Sign() == 0 {
			m.fault = refusal("the module %s imports itself, through %s", m.name, name)
		}
		visible.Or(visible, imported.visible)
		m.frontier, m.lacking, m.fault = append(m.frontier, imported.frontier...), m.lacking || imported.lacking, cmp.Or(m.fault, imported.fault)
	}
	if !m.isTerms {
		visible.SetBit(visible, m.index, 1)
	}
	m.visible, m.frontier = visible, sortedSet(m.frontier)
}

func (m *module) sees(other *module) bool { return m.visible.Bit(other.index) == 1 }

func (c *Code) declare(m *module) {
	if m.isTerms {
		m.declared = map[string]*Declaration{}
	}
	for _, d := range m.declarations {
		for _, name := range d.constants {
			others := c.declared[name]
			if m.declared[name] != nil || len(others) > 0 && others[len(others)-1].module == m {
				m.fault = refusal("%s is declared twice", name)
			}
			if !m.isTerms {
				c.declared[name] = append(others, d)
			} else if m.declared[name] = d; slices.ContainsFunc(others, func(other *Declaration) bool { return m.sees(other.module) && !repeats(d, other) }) {
				m.fault = refusal("%s is already declared by an import", name)
			}
		}
	}
}

// refuseClashes refuses each module that sees two different declarations under one name.
func (c *Code) refuseClashes(all []*module) {
	var contested []string
	for name, declarations := range c.declared {
		if slices.ContainsFunc(declarations, func(d *Declaration) bool { return d.Shape != declarations[0].Shape }) {
			contested = append(contested, name)
		}
	}
	for _, name := range sortedSet(contested) {
		for _, m := range all {
			var first *Declaration
			for _, d := range c.declared[name] {
				if !m.sees(d.module) {
					continue
				}
				if first = cmp.Or(first, d); first.Shape != d.Shape && m.fault == nil {
					m.fault = refusal("%s is declared by both %s and %s", name, first.module.name, d.module.name)
				}
			}
		}
	}
}

// chooseWorlds gives each module the libraries that any imports, or only its own if those would take a name of its.
func (c *Code) chooseWorlds(all []*module) {
	var union []string
	for _, m := range all {
		union = append(union, m.frontier...)
	}
	type pair struct {
		*world
		*module
	}
	taken := map[pair]string{}
	takes := func(w *world, m *module) string {
		name, known := taken[pair{w, m}]
		if !known {
			name = w.takesFrom(m)
			taken[pair{w, m}] = name
		}
		return name
	}
	clash := func(w *world, m *module) string {
		for _, other := range c.modules {
			if m.sees(other) && takes(w, other) != "" {
				return takes(w, other)
			}
		}
		return takes(w, m)
	}
	shared := c.worldOf(sortedSet(union))
	for _, m := range all {
		m.world = shared
		if m.world.err == nil && (m.world.closure == nil || !m.world.closure.Clashes() && clash(m.world, m) == "") {
			continue
		}
		if m.world = c.worldOf(m.frontier); m.world.err != nil {
			m.fault = cmp.Or(m.fault, unavailable("the imports of %s cannot be read: %v", m.name, m.world.err))
		} else if name := clash(m.world, m); name != "" {
			m.fault = refusal("%s is already declared by an import", name)
		}
	}
}

// takesFrom returns a name that both the module and the world declare, or "".
func (w *world) takesFrom(m *module) string {
	for _, d := range m.declarations {
		for _, name := range d.constants {
			if other := w.find(name); other != nil && !repeats(d, other) {
				return name
			}
		}
	}
	return ""
}

// resolve returns the declaration that a name means in a module, or nil.
func (c *Code) resolve(m *module, name string) *Declaration {
	if m.built != nil {
		return m.world.find(name)
	}
	found := m.declared[name]
	for _, d := range c.declared[name] {
		if d.module == m || found == nil && m.sees(d.module) {
			found = d
		}
	}
	if found == nil {
		found = m.world.find(name)
	}
	// Of a theorem that several of the libraries' modules prove, only one is brought along.
	for _, d := range c.declared[name] {
		if found == nil && d.module.isBrought && d.Kind == term.Theorem {
			found = d
		}
	}
	if o := m.offered[name]; found == nil && o != nil {
		found = newDeclaration(o, m)
		for _, constant := range o.constants {
			m.declared[constant] = found
		}
	}
	return found
}
