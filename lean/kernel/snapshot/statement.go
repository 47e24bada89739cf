package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel/internal/check"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object"
)

// definedSuffix names the theorem that stands for a definition: `c._defined : let _ := c; True`.
// Its statement hash covers the definition, and it holds if the definition does.
const definedSuffix = "._defined"

// StandsForDefinition reports whether a file holds such a theorem, which is no module's.
func StandsForDefinition(from object.Getter, file object.CID) bool {
	data, err := object.LoadFile(from, file)
	if err != nil {
		return false
	}
	o, err := newOutliner(term.NewStore()).decode(file, data)
	return err == nil && strings.HasSuffix(o.constants[0], definedSuffix) && slices.Equal(o.proof, []string{"True.intro"})
}

// An Assertion is what a claim that is bound to a constant says in Lean.
type Assertion struct {
	// Theorem is the name by which terms and evidence know it.
	Theorem string
	// Proof is the declaration that proves it. It is nil for what `proof_wanted` asks for.
	Proof *Declaration
	// Statement is an axiom that states it.
	Statement *Declaration
	of        Constant
}

// Assert returns what a constant asserts: a theorem its type, and a definition that it is well defined.
func (c *Code) Assert(ctx context.Context, of Constant) (Assertion, error) {
	a := Assertion{Theorem: of.Name, Proof: of.Declaration, of: of}
	if err := c.Link(ctx, of.Declaration); err != nil {
		return a, err
	}
	if of.read(); of.Unsafe {
		return a, fmt.Errorf("%s is unsafe or partial", of.Name)
	}
	v, constant, err := c.readConstant(of)
	if err != nil {
		return a, err
	}
	s, stated := v.store, *constant
	self := s.Const(stated.Name, each(stated.LevelParams, s.Param)...)
	switch {
	case of.Wanted:
		a.Theorem, a.Proof = Written(of.Name), nil
		stated.Name, stated.Type = v.nameOf(a.Theorem), unwrapWanted(s, stated.Type)
	case of.Kind == term.Theorem:
	case of.Kind >= term.Quotient || !c.isProof(ctx, of):
		stated = term.Constant{
			Kind: term.Theorem, Name: v.nameOf(of.Name + definedSuffix), LevelParams: stated.LevelParams, Value: s.Const(s.Name("True.intro")),
			Type: s.Let(s.Name("defined"), stated.Type, self, s.Const(s.Name("True")), false),
		}
		if a.Proof, err = c.derive(ctx, of, s, &term.Declaration{Constants: []term.Constant{stated}}); err != nil {
			return a, err
		}
	}
	a.Statement, err = c.derive(ctx, of, s, asAxiom(stated))
	return a, err
}

// IsDefinition reports whether it says only that a constant is well defined.
func (a Assertion) IsDefinition() bool { return a.Proof != nil && a.Proof.isDerived }

func (c *Code) isProof(ctx context.Context, of Constant) bool {
	v, err := c.read(of.module.world, of.Declaration)
	if err != nil {
		return false
	}
	constant, err := v.constant(v.nameOf(of.Name))
	if err != nil {
		return false
	}
	eraser, err := v.imports.NewEraser(ctx, nil, check.Limits{})
	if err != nil {
		return false
	}
	erased, err := eraser.Erase(v.store.Const(constant.Name, each(constant.LevelParams, v.store.Param)...))
	return err == nil && erased == term.None
}

func unwrapWanted(s *term.Store, typ term.Expr) term.Expr {
	if n := s.Node(typ); n.Kind() == term.Pi {
		return s.Pi(n.Name(), n.Type(), unwrapWanted(s, n.Body()), n.Info())
	}
	return wantedIn(s, typ)
}

// derive stores and links a declaration that is no module's, and sees what the constant's module does.
func (c *Code) derive(ctx context.Context, beside Constant, s *term.Store, made *term.Declaration) (*Declaration, error) {
	if c.deriving == nil || c.deriving.store != s {
		c.deriving = newOutliner(s)
	}
	o, err := c.deriving.encode(c.store, made)
	if err != nil {
		return nil, err
	}
	d := newDeclaration(o, beside.module)
	d.isDerived = true
	return d, c.Link(ctx, d)
}

// Hash returns the statement hash. It has a meaning only once the kernels have accepted the statement.
func (c *Code) Hash(a Assertion) (string, error) {
	return c.HashType(Constant{a.Statement.name, a.Statement})
}

func (a Assertion) shown() []*Declaration { return a.Statement.Behind() }

// Behind returns the definitions that give a linked declaration its meaning and that no trusted library has, each after those that it uses.
func (d *Declaration) Behind() (all []*Declaration) {
	seen := map[*Declaration]bool{}
	var visit func(*Declaration)
	visit = func(d *Declaration) {
		for _, used := range d.uses[:d.public] {
			if !seen[used] && !used.trusted && used.Kind != term.Theorem {
				seen[used] = true
				visit(used)
				all = append(all, used)
			}
		}
	}
	visit(d)
	return all
}

var compiledByLean = regexp.MustCompile(`^WellFounded\.|\.(match_[0-9_]+|brecOn|_unary|_mutual)$`)

// ByCases returns the stored definitions behind a statement that no one can read as Lean compiled them.
func (a Assertion) ByCases() []*Declaration {
	return slices.DeleteFunc(a.shown(), func(d *Declaration) bool {
		return !d.IsStored() || d.Kind != term.Definition || !slices.ContainsFunc(d.stated, compiledByLean.MatchString)
	})
}

// Equations are lemmas that show definitions by cases to a reader. Nothing here checks them.
type Equations map[string]*outline

// ReadEquations stores the declarations in some NDJSON.
func (c *Code) ReadEquations(into Equations, terms []byte) error {
	outlines, _, err := saveDeclarations(c.store, terms)
	for _, o := range outlines {
		for _, name := range o.constants {
			into[name] = o
		}
	}
	return err
}

// StatementTerms stores what a statement reaches, with any equations of its definitions, as one module.
func (c *Code) StatementTerms(ctx context.Context, a Assertion, equations Equations) (object.CID, error) {
	roots := []*Declaration{a.Statement}
	if a.Proof != nil && !a.Proof.IsStored() {
		roots = nil // The library has it.
	}
	if m := a.of.module; len(equations) > 0 && m.built == nil {
		beside := &module{name: term.Submission, isTerms: true, visible: m.visible, world: m.world, declared: map[string]*Declaration{}, offered: equations}
		for _, definition := range a.ByCases() {
			roots = append(roots, c.equationsOf(ctx, beside, definition.name)...)
		}
	}
	return c.prune(a.of.module, roots)
}

func (c *Code) equationsOf(ctx context.Context, m *module, definition string) (found []*Declaration) {
	for {
		name := fmt.Sprintf("%s.eq_%d", definition, len(found)+1)
		d := cmp.Or(c.resolve(m, name), c.resolve(m, submittedPrefix+name))
		if d == nil {
			return found
		}
		if c.link(ctx, d); slices.ContainsFunc(Reached(d), func(used *Declaration) bool { return used.fault != nil }) {
			return nil
		}
		found = append(found, d)
	}
}

// ProofTerms stores what a proof reaches as one module. It is the same object for as long as all that is.
func (c *Code) ProofTerms(a Assertion) (object.CID, error) {
	return c.prune(a.of.module, []*Declaration{a.Proof})
}

// prune keeps the roots in the module itself. It lists each module's part apart, so that results which reach the same of a module share that list.
func (c *Code) prune(in *module, roots []*Declaration) (object.CID, error) {
	terms := &object.Module{Name: term.Submission, Imports: in.frontier}
	if in.built != nil {
		terms.Imports = []string{in.name}
	}
	parts, taken := map[string][]*outline{}, map[string]bool{}
	var own []*outline
	for _, d := range Reached(roots...) {
		switch {
		case !d.IsStored() || taken[d.name]:
		case d.isDerived || d.module.isTerms || slices.Contains(roots, d):
			own, taken[d.name] = append(own, d.outline), true
		default:
			parts[d.module.name], taken[d.name] = append(parts[d.module.name], d.outline), true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		part, err := saveModule(c.store, name, nil, parts[name])
		if err != nil {
			return object.CID{}, err
		}
		terms.Includes = append(terms.Includes, part)
	}
	terms.Declarations = filesOf(own)
	return object.Save(c.store, terms)
}

// Imports returns library modules that hold all which a statement's terms import, and serve for many others too.
func (a Assertion) Imports() []string { return a.of.module.world.imports }

// Definitions lists a statement and what it reaches outside Lean's own library, dependencies
// first, each with a digest of its own text. Two such lists tell which definition changed a statement.
func (c *Code) Definitions(a Assertion, inToolchain func(module string) bool) []byte {
	var lines []byte
	seen := map[string]bool{}
	var visit func(*Declaration)
	visit = func(d *Declaration) {
		if d == nil || seen[d.name] || !d.IsStored() && inToolchain(d.module.name) {
			return
		}
		if d.read(); seen[d.constants[0]] {
			return
		}
		seen[d.name], seen[d.constants[0]] = true, true
		for _, name := range d.stated {
			visit(c.resolve(d.module, name))
		}
		lines = fmt.Appendf(lines, "%x %s\n", d.Shape[:16], strings.TrimSuffix(d.constants[0], definedSuffix))
	}
	visit(a.Statement)
	return lines
}
