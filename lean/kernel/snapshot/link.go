package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/blake3"

	"github.com/mathclaim/mcl/lean/kernel/internal/olean"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object"
)

// A Declaration is one constant, or one block of inductive types, in its module.
type Declaration struct {
	*outline
	name   string
	module *module
	// world and place are set for a library's. A trusted one is taken as built, with all that it cites.
	world   *world
	place   olean.Place
	trusted bool
	// isDerived marks one that mcl wrote, to state or to stand for a constant.
	isDerived bool
	axiomHash string

	state linkState
	// uses are what it cites. The first few are those that a user of it can read too.
	uses   []*Declaration
	public int
	// assumes are the axioms and unsafe declarations that it is or reaches, by name.
	assumes []*Declaration
	// face digests all that a kernel can read of it without unfolding a theorem, and whole all that it reaches.
	face, whole sum
	// fault is its own. standing is set by a check.
	fault    *Fault
	standing *standing
}

type linkState uint8

const (
	linking linkState = iota + 1
	linked
)

// A Fault is why a declaration, or a result, does not hold.
type Fault struct {
	// Outcome is rejected or undecided.
	Outcome object.Outcome
	Reason  object.Reason
	Detail  string
	// Kernels are their answers, if any was asked.
	Kernels []object.KernelAnswer
}

func refusal(format string, args ...any) *Fault {
	return &Fault{Outcome: object.Rejected, Reason: object.ReasonKernelRejected, Detail: fmt.Sprintf(format, args...)}
}

func unavailable(format string, args ...any) *Fault {
	return &Fault{Outcome: object.Undecided, Reason: object.ReasonUnavailable, Detail: fmt.Sprintf(format, args...)}
}

func newDeclaration(o *outline, m *module) *Declaration {
	return &Declaration{outline: o, name: o.constants[0], module: m}
}

// Name is that of its first constant. A trusted block is known by each of its constants apart.
func (d *Declaration) Name() string { return d.name }

// Constants returns the names that it declares.
func (d *Declaration) Constants() []string { return d.constants }

// Module returns the name of its module.
func (d *Declaration) Module() string { return d.module.name }

// Imports digests the library modules that its terms would import.
func (d *Declaration) Imports() string {
	return fmt.Sprintf("%x", blake3.Sum256([]byte(d.module.name+"\n"+strings.Join(d.module.frontier, "\n"))))
}

// Source returns the path of its module's source, if that is known.
func (d *Declaration) Source() string { return d.module.File }

// IsStored is false for a declaration of the libraries.
func (d *Declaration) IsStored() bool { return d.world == nil }

// IsBrought reports whether it is a library's, and came with a release.
func (d *Declaration) IsBrought() bool { return d.module.isBrought }

// File returns the object that holds a stored declaration.
func (d *Declaration) File() object.CID { return d.file }

// IsUnsafe reports whether it is unsafe or partial, and so outside the logic.
func (d *Declaration) IsUnsafe() bool { return d.Unsafe }

// IsWanted reports whether it is what `proof_wanted` leaves in place of a theorem.
func (d *Declaration) IsWanted() bool { return d.Wanted }

// IsProposition reports whether it defines a proposition or a predicate, which is not to prove one.
func (d *Declaration) IsProposition() bool {
	d.read()
	return d.Proposes
}

var keywords = [...]string{
	term.Axiom: "axiom", term.Definition: "def", term.Theorem: "theorem", term.Opaque: "opaque",
	term.Quotient: "quot", term.Inductive: "inductive", term.Constructor: "constructor", term.Recursor: "recursor",
}

// Keyword is Lean's word for its kind.
func (d *Declaration) Keyword() string {
	d.read()
	return keywords[d.Kind]
}

// States reports whether two declarations say the same, whatever their proofs and the definitions behind them.
func (d *Declaration) States(other *Declaration) bool { return d.Shape == other.Shape }

// Means reports whether two linked declarations say the same, with the same definitions behind them.
func (d *Declaration) Means(other *Declaration) bool { return d.face == other.face }

// Uses returns what a linked declaration cites. A trusted one cites nothing.
func (d *Declaration) Uses() []*Declaration { return d.uses }

// Cites returns the names in a stored declaration, even those that are not at hand.
func (d *Declaration) Cites() []string { return slices.Concat(d.stated, d.proof) }

// Next returns the steps from a linked declaration toward what it assumes: its uses, or for a trusted one the axioms behind it.
func (d *Declaration) Next() []*Declaration {
	if d.trusted {
		return slices.DeleteFunc(slices.Clone(d.assumes), func(a *Declaration) bool { return a == d })
	}
	return d.uses
}

// Assumes returns the axioms and the unsafe declarations that a linked declaration is or rests on.
func (d *Declaration) Assumes() []*Declaration { return d.assumes }

// Fingerprint changes when a linked declaration does, or anything that it reaches but for trusted libraries.
func (d *Declaration) Fingerprint() string { return fmt.Sprintf("%x", d.whole) }

func byName(a, b *Declaration) int {
	return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.module.name, b.module.name), a.file.Compare(b.file))
}

// Link resolves the names in some declarations and in all that they reach, and finds what each rests on.
func (c *Code) Link(ctx context.Context, declarations ...*Declaration) error {
	for _, d := range declarations {
		c.link(ctx, d)
	}
	return cmp.Or(ctx.Err(), c.err)
}

func (c *Code) link(ctx context.Context, d *Declaration) {
	if d.state != 0 {
		return
	}
	d.state = linking
	defer func() { d.state = linked }()
	if d.trusted {
		d.assumes = d.world.axiomsBehind(ctx, d)
		d.face = blake3.Sum256([]byte(d.module.name + "\n" + d.Name()))
		d.whole = d.face
		return
	}
	if d.fault = cmp.Or(d.module.fault, c.lookAlike(d)); d.Kind == term.Axiom || d.Unsafe {
		d.assumes = []*Declaration{d}
	}
	if !d.Unsafe { // which may well cite itself
		c.cite(ctx, d, d.stated, true)
		c.cite(ctx, d, d.implied, false)
		d.public = len(d.uses)
		c.cite(ctx, d, d.proof, true)
		c.cite(ctx, d, d.impliedInProof, false)
	}
	d.face = digestOf(d.Shape[:], d.uses[:d.public], func(used *Declaration) *sum { return &used.face })
	d.whole = digestOf(d.file.Bytes(), d.uses, func(used *Declaration) *sum { return &used.whole })
}

func digestOf(own []byte, uses []*Declaration, part func(*Declaration) *sum) sum {
	data := append(make([]byte, 0, len(own)+len(uses)*len(sum{})), own...)
	for _, used := range uses {
		data = append(data, part(used)[:]...)
	}
	return blake3.Sum256(data)
}

func (c *Code) cite(ctx context.Context, d *Declaration, names []string, required bool) {
	for _, name := range names {
		used := c.resolve(d.module, name)
		if used != nil {
			c.link(ctx, used)
		}
		switch {
		case used == nil && d.module.lacking && required:
			d.fault = cmp.Or(d.fault, unavailable("it uses %s, which is not here", name))
		case used == nil && required:
			d.fault = cmp.Or(d.fault, refusal("it uses %s, which is not declared", name))
		case used == nil:
		case used.state == linking:
			d.fault = cmp.Or(d.fault, refusal("it depends on itself, through %s", name))
		default:
			if d.uses, d.assumes = append(d.uses, used), union(d.assumes, used.assumes); used.Unsafe {
				d.fault = cmp.Or(d.fault, &Fault{Outcome: object.Rejected, Reason: object.ReasonUnsafeDeclaration, Detail: "it uses the unsafe or partial declaration " + name})
			}
		}
	}
}

// lookAlike refuses a name that the statement hash, which drops a submitted file's private prefix, would take for another.
func (c *Code) lookAlike(d *Declaration) *Fault {
	for _, name := range d.constants {
		written, isSubmitted := strings.CutPrefix(name, submittedPrefix)
		switch {
		case !isSubmitted:
		case !d.module.isTerms:
			return refusal("its name is reserved for submitted files")
		// With no library, the public one may just have been left out.
		case d.Kind != term.Theorem && d.Kind != term.Definition && (foundations[written] != "" || c.resolve(d.module, written) != nil):
			return refusal("%s is declared both privately and publicly", written)
		}
	}
	return nil
}

// union shares one of the two lists where it can, since most declarations assume the same few axioms.
func union(a, b []*Declaration) []*Declaration {
	if len(a) < len(b) {
		a, b = b, a
	}
	for _, d := range b {
		if !slices.Contains(a, d) {
			at, _ := slices.BinarySearchFunc(a, d, byName)
			a = slices.Insert(slices.Clip(a), at, d)
		}
	}
	return a
}

// Sorry is the axiom that sorry stands for.
const Sorry = "sorryAx"

// IsNative reports whether an axiom stands for trust in compiled code.
func IsNative(axiom string) bool {
	return slices.Contains([]string{"Lean.ofReduceBool", "Lean.ofReduceNat", "Lean.trustCompiler"}, axiom) || strings.Contains(axiom, "._native.")
}

// Paths returns, shortest first, a chain of uses from a linked declaration to each place where
// an assumption enters that hinders it. It stops at about limit.
func (d *Declaration) Paths(hinders func(assumption *Declaration) bool, limit int) (paths [][]*Declaration) {
	if slices.Contains(d.assumes, d) && hinders(d) {
		return [][]*Declaration{{d}}
	}
	seen := map[*Declaration]bool{d: true}
	for queue := [][]*Declaration{{d}}; len(queue) > 0 && len(paths) < limit; queue = queue[1:] {
		last := queue[0][len(queue[0])-1]
		for _, used := range last.Next() {
			switch path := append(slices.Clip(queue[0]), used); {
			case (last.trusted || slices.Contains(used.assumes, used)) && hinders(used):
				paths = append(paths, path)
			case !seen[used] && slices.ContainsFunc(used.assumes, hinders):
				seen[used], queue = true, append(queue, path)
			}
		}
	}
	return paths
}

// Reached returns linked declarations with all that they reach, each after what it uses.
func Reached(roots ...*Declaration) []*Declaration {
	return reached(roots, func(*Declaration) bool { return false })
}

func reached(roots []*Declaration, stopsAt func(*Declaration) bool) (all []*Declaration) {
	seen := map[*Declaration]bool{}
	var visit func([]*Declaration)
	visit = func(declarations []*Declaration) {
		for _, d := range declarations {
			if !seen[d] && !stopsAt(d) {
				seen[d] = true
				visit(d.uses)
				all = append(all, d)
			}
		}
	}
	visit(roots)
	return all
}
