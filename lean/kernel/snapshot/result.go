package snapshot

import (
	"context"
	"fmt"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel"
	"github.com/mathclaim/mcl/lean/kernel/internal/check"
	"github.com/mathclaim/mcl/lean/kernel/internal/digest"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object"
)

// A Result is a theorem among some terms.
type Result struct {
	Constant
	// Root is what must hold: the theorem, or else the one by which the terms say that it refutes one universe instance of a statement.
	Root *Declaration
	// general is the definition that then holds that statement.
	general *Declaration
}

// Result finds and links a theorem in one of Contents.Terms.
func (c *Code) Result(ctx context.Context, terms object.CID, theorem string) (Result, *Fault) {
	m, theorem := c.terms[terms], Canonical(theorem)
	if m.fault != nil {
		return Result{}, m.fault
	}
	var r Result
	for _, name := range []string{theorem + definedSuffix, theorem, submittedPrefix + theorem} {
		if r.Declaration == nil {
			r.Constant = Constant{name, m.declared[name]}
		}
	}
	if r.Declaration == nil {
		r.Constant = Constant{theorem, c.resolve(m, theorem)}
	}
	if r.Declaration == nil && m.lacking {
		return r, unavailable("part of what %s needs is not here", theorem)
	} else if r.Declaration == nil {
		return r, &Fault{Outcome: object.Rejected, Reason: object.ReasonMissingTheorem, Detail: "there is no declaration named " + theorem}
	}
	r.Root = r.Declaration
	if refutation, general := m.declared["_mcl.refutation"], m.declared["_mcl.statement"]; refutation != nil && general != nil && c.refutesInstance(refutation, general, r.Name) {
		r.Root, r.general = refutation, general
	}
	c.link(ctx, r.Root)
	return r, nil
}

// Result returns the result that proves an assertion.
func (a Assertion) Result() Result {
	if a.Proof.isDerived {
		return Result{Constant: Constant{a.Proof.name, a.Proof}, Root: a.Proof}
	}
	return Result{Constant: a.of, Root: a.Proof}
}

func (c *Code) refutesInstance(refutation, general *Declaration, theorem string) bool {
	v := c.newView(refutation.module.world, false).open()
	d, err := v.decode(refutation, true)
	return err == nil && refutation.Kind == term.Theorem && general.Kind == term.Definition &&
		v.isConstant(d.Constants[0].Value, theorem) && v.isConstant(v.negated(d.Constants[0].Type), general.name)
}

func (v *view) isConstant(e term.Expr, name string) bool {
	n := v.store.Node(e)
	return n.Kind() == term.Const && v.spell(n.Name()) == name
}

// negated returns p for `¬ p` and `p → False`, and otherwise none.
func (v *view) negated(e term.Expr) term.Expr {
	switch n := v.store.Node(e); {
	case n.Kind() == term.App && v.isConstant(n.Fn(), "Not"):
		return n.Arg()
	case n.Kind() == term.Pi && v.isConstant(n.Body(), "False"):
		return n.Type()
	}
	return term.None
}

// Hashes returns those of what a checked result states, or of what it refutes. They are empty if it refutes nothing.
func (c *Code) Hashes(ctx context.Context, r Result, refuted bool) (hashes kernel.Hashes, err error) {
	of := r.Constant
	if refuted && r.general != nil {
		// Its negation rests on the root's constants too.
		if _, err := c.HashType(Constant{r.Root.name, r.Root}); err != nil {
			return hashes, err
		}
		of = Constant{r.general.name, r.general}
	}
	v, constant, err := c.readConstant(of)
	if err != nil {
		return hashes, err
	}
	statement := constant.Type
	if refuted && r.general != nil {
		statement = constant.Value
	} else if refuted {
		if statement = v.negated(statement); statement == term.None {
			return hashes, nil
		}
	}
	if hashes.Statement, err = v.hash(statement); err != nil {
		return hashes, err
	}
	// A proof counts without a meaning hash, though for its own statement alone.
	if eraser, err := v.imports.NewEraser(ctx, nil, check.Limits{}); err == nil {
		if meaning, err := digest.Meaning(v.store, v.lookUp, eraser.Erase, statement); err == nil {
			hashes.Meaning = meaning
		}
	}
	return hashes, ctx.Err()
}

// HashType returns the statement hash of a linked constant's type.
func (c *Code) HashType(of Constant) (string, error) {
	v, constant, err := c.readConstant(of)
	if err != nil {
		return "", err
	}
	return v.hash(constant.Type)
}

// Axiom returns the name of a linked axiom, with the hash of what it states.
func (c *Code) Axiom(d *Declaration) (axiom object.Axiom, err error) {
	if fault := c.lookAlike(d); fault != nil {
		return axiom, fmt.Errorf("the axiom %s: %s", d.name, fault.Detail)
	}
	if d.axiomHash == "" {
		v, err := c.read(d.module.world, d)
		if err == nil {
			err = v.checkFoundations()
		}
		if err == nil {
			d.axiomHash, err = c.HashType(Constant{d.name, d})
		}
		if err != nil {
			return axiom, err
		}
	}
	return object.Axiom{Name: strings.TrimPrefix(d.name, submittedPrefix), Hash: d.axiomHash}, nil
}

// foundations are the constants that count for their names alone: the standard axioms, negation,
// and what a string literal means. Lean's own Init vouches for them. Code that
// stands on no library could declare anything under these names, so it must give them these hashes.
var foundations = map[string]string{
	"propext":          "7809075a2addbc6d897d2ef7b02e166a412825a14c82925b40329e4247383c6b",
	"Quot.sound":       "439f60358b2c5da16cf8c2c015c75067386d0fc65817b22674a40676961299a3",
	"Classical.choice": "20cb419efdc0cc99f279b24014576772f58a7db96dc1556b13262efc020585a7",
	"False":            "6f9bcbb4fb601b0aaae406c4d56430f4adf865501d51ba28641d4d54a33097d6",
	"Not":              "6fba2de72c7123a88b166cbfd205cf34301efaec4ec4d53ac8f1d215c87d3331",
	"Char.ofNat":       "2399fbac75657faf83bd896c0bfec7aaa7ab7754e64f54b334b2f0184cd2a77a",
	"String.ofList":    "ee1d275484eeba4c9674c52f1a94d071b49e212c960b3bf79a4fc305bea32624",
}

func (v *view) hash(statement term.Expr) (string, error) {
	if err := v.checkFoundations(); err != nil {
		return "", err
	}
	return v.hasher.Statement(statement)
}

func (v *view) checkFoundations() error {
	// The statement hash takes each of these, with its two arguments, for the first.
	for _, name := range []string{"optParam", "autoParam"} {
		if v.named[name] != nil && !v.isFirstOfTwo(name) {
			return fmt.Errorf("its %s is not Lean's", name)
		}
	}
	for name, known := range foundations {
		if v.named[name] == nil {
			continue
		}
		if hash, err := v.hashConstant(name); err != nil {
			return err
		} else if hash != known {
			return fmt.Errorf("its %s is not the one that this mcl knows Lean to have", name)
		}
	}
	return nil
}

func (v *view) isFirstOfTwo(name string) bool {
	constant, err := v.constant(v.nameOf(name))
	if err != nil || constant.Kind != term.Definition {
		return false
	}
	n := v.store.Node(constant.Value)
	for range 2 {
		if n.Kind() != term.Lam {
			return false
		}
		n = v.store.Node(n.Body())
	}
	return n.Kind() == term.BVar && n.Index() == 1
}

func (v *view) hashConstant(name string) (string, error) {
	constant, err := v.constant(v.nameOf(name))
	if err != nil {
		return "", err
	}
	return v.hasher.Statement(v.store.Const(constant.Name, each(constant.LevelParams, v.store.Param)...))
}
