package check

import (
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// wellFormed makes the checks on a declaration that need no other, and returns
// the names of the others that it uses. Machines rely on these: its terms are
// closed, and their universe parameters are declared.
func (im *Imports) wellFormed(d *term.Declaration, walker *term.Walker) (cites []term.Name) {
	first := &d.Constants[0]
	// stage orders a block: types see no part of it, constructors its types, and so on.
	stage := map[term.Name]term.ConstantKind{}
	if first.Kind == term.Inductive {
		splitBlock(d)
		for i := range d.Constants {
			stage[d.Constants[i].Name] = d.Constants[i].Kind
		}
	} else if len(d.Constants) > 1 || first.Kind < term.Axiom || first.Kind > term.Quotient {
		refuse("it is neither one constant nor an inductive block")
	}
	for i := range d.Constants {
		c := &d.Constants[i]
		im.checkHeader(c)
		mention := func(sees term.ConstantKind, roots ...term.Expr) {
			for _, name := range im.mentions(c, walker, roots) {
				kind, own := stage[name]
				if own && kind > sees || !own && name == c.Name {
					refuse("%s uses %s, which is not declared before it", im.store.NameString(c.Name), im.store.NameString(name))
				}
				if first.Kind == term.Inductive && im.isReserved(name) {
					refuse("it uses %s, a name that Lean keeps for nested types", im.store.NameString(name))
				}
				if !own {
					cites = append(cites, name)
				}
			}
		}
		switch c.Kind {
		case term.Definition, term.Opaque, term.Theorem:
			mention(0, c.Type, c.Value)
		default:
			mention(c.Kind-1, c.Type)
		}
		for _, rule := range c.Rules {
			mention(term.Recursor, rule.RHS)
		}
	}
	return cites
}

func (im *Imports) checkHeader(c *term.Constant) {
	name := func() string { return im.store.NameString(c.Name) }
	if c.Safety != term.Safe {
		refuse("%s is unsafe or partial", name())
	}
	// An axiom such as Quot.sound is allowed by its name, so these must be the real ones.
	if quot := slices.Index(im.names.quot[:], c.Name); (quot >= 0) != (c.Kind == term.Quotient) || quot >= 0 && int(c.Quot) != quot {
		refuse("%s is not the quotient primitive that its name or its kind says", name())
	}
	if len(c.LevelParams) > 1<<10 {
		giveUp("%s has too many universes", name())
	}
	for i, p := range c.LevelParams {
		if slices.Contains(c.LevelParams[:i], p) {
			refuse("%s has the universe %s twice", name(), im.store.NameString(p))
		}
	}
}

// mentions returns the constants that some terms of c need, until the walker's next use.
func (im *Imports) mentions(c *term.Constant, walker *term.Walker, roots []term.Expr) []term.Name {
	for _, e := range roots {
		loose := im.store.Node(e).Loose()
		if loose == term.MaxLoose {
			giveUp("a variable has an index above %d", term.MaxLoose-2)
		}
		if loose > 0 {
			refuse("%s has a variable that nothing binds", im.store.NameString(c.Name))
		}
	}
	found := walker.Exprs(roots...)
	for _, p := range found.Params {
		if !slices.Contains(c.LevelParams, p) {
			refuse("%s uses the universe %s, and does not declare it", im.store.NameString(c.Name), im.store.NameString(p))
		}
	}
	names := found.Constants
	if found.NatLit || found.StrLit {
		names = append(names, im.names.nat)
	}
	if n := &im.names; found.StrLit {
		names = append(names, n.string, n.ofList, n.char, n.ofNat, n.nil, n.cons)
	}
	return names
}

func (im *Imports) isReserved(name term.Name) bool {
	for name != term.Anonymous && name != im.names.nested {
		name = im.store.NamePart(name).Prefix
	}
	return name != term.Anonymous
}
