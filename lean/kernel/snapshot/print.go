package snapshot

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel/internal/codec"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A printer writes terms for people, with no Lean. Where it knows a constant's type it leaves out
// implicit arguments, so two terms may look alike: a reviewer's sheet is printed by Lean instead.
type printer struct {
	*speller
	// typeOf may be nil, or return none.
	typeOf func(term.Name) term.Expr
	bound  []string
	out    strings.Builder
}

// maxPrinted bounds the text of one declaration, whose shared terms can unfold to any size.
const maxPrinted = 32 << 10

// Precedences, as in Lean.
const (
	lowest    = 0
	arrow     = 25
	negation  = 40
	applying  = 1023
	argument  = 1024
	leftward  = 1
	rightward = 2
)

// An infix is written between the last two of so many arguments.
var infixes = map[string]struct {
	symbol                          string
	arguments, precedence, grouping int
}{
	"Iff": {"↔", 2, 20, 0}, "Or": {"∨", 2, 30, rightward}, "And": {"∧", 2, 35, rightward}, "Prod": {"×", 2, 35, rightward},
	"Eq": {"=", 3, 50, 0}, "Ne": {"≠", 3, 50, 0}, "BEq.beq": {"==", 4, 50, 0}, "LT.lt": {"<", 4, 50, 0}, "LE.le": {"≤", 4, 50, 0},
	"GT.gt": {">", 4, 50, 0}, "GE.ge": {"≥", 4, 50, 0}, "Dvd.dvd": {"∣", 4, 50, 0}, "HasSubset.Subset": {"⊆", 4, 50, 0},
	"Membership.mem": {"∈", 5, 50, 0}, "HAdd.hAdd": {"+", 6, 65, leftward}, "HSub.hSub": {"-", 6, 65, leftward},
	"HAppend.hAppend": {"++", 6, 65, leftward}, "List.cons": {"::", 3, 67, rightward}, "HMul.hMul": {"*", 6, 70, leftward},
	"HDiv.hDiv": {"/", 6, 70, leftward}, "HMod.hMod": {"%", 6, 70, leftward}, "HPow.hPow": {"^", 6, 75, rightward},
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.out.WriteString(text)
	}
}

// within writes a term of one precedence where another is needed.
func (p *printer) within(needed, has int, write func()) {
	if has < needed {
		p.write("(")
		defer p.write(")")
	}
	write()
}

func (p *printer) term(e term.Expr, needed int) {
	if p.out.Len() > maxPrinted || len(p.bound) > 1<<10 {
		p.write("…")
		return
	}
	switch n := p.store.Node(e); n.Kind() {
	case term.BVar:
		if at := len(p.bound) - 1 - int(n.Index()); at >= 0 {
			p.write(p.bound[at])
		} else {
			p.write("#", strconv.Itoa(int(n.Index())))
		}
	case term.Sort:
		p.sort(n.Level(), needed)
	case term.NatLit:
		p.write(p.store.NatValue(n).String())
	case term.StrLit:
		p.write(strconv.Quote(p.store.StrValue(n)))
	case term.Proj:
		p.write("(")
		p.term(n.Struct(), lowest)
		p.write(").", strconv.Itoa(int(n.Index())+1))
	case term.Let:
		p.within(needed, lowest, func() {
			name := p.fresh(p.store.LetName(n))
			p.write("let ", name, " := ")
			p.term(p.store.LetValue(n), lowest+1)
			p.write("; ")
			p.under(name, func() { p.term(n.Body(), lowest) })
		})
	case term.Lam:
		p.within(needed, lowest, func() { p.binders("fun", n, " => ") })
	case term.Pi:
		if p.isArrow(n) {
			p.within(needed, arrow, func() {
				p.term(n.Type(), arrow+1)
				p.write(" → ")
				p.under("_", func() { p.term(n.Body(), lowest) })
			})
		} else {
			p.within(needed, lowest, func() { p.binders("∀", n, ", ") })
		}
	default:
		p.application(e, needed)
	}
}

func (p *printer) isArrow(n *term.Node) bool {
	body := p.store.Node(n.Body())
	return n.Kind() == term.Pi && n.Info() == term.Default && body.Uses()&1 == 0 && body.Loose() <= 64
}

func (p *printer) under(name string, write func()) {
	p.bound = append(p.bound, name)
	write()
	p.bound = p.bound[:len(p.bound)-1]
}

// fresh names a variable as its author did, without Lean's marks, and unlike any around it.
func (p *printer) fresh(binder term.Name) string {
	name := "x"
	if parts := p.store.NameParts(binder); len(parts) > 0 {
		name = spell(parts[:1])
	}
	for i, written := 1, name; slices.Contains(p.bound, name); i++ {
		name = written + "_" + strconv.Itoa(i)
	}
	return name
}

func (p *printer) binders(opening string, n *term.Node, closing string) {
	name, brackets := p.fresh(n.Name()), [...][2]string{{"(", ")"}, {"{", "}"}, {"⦃", "⦄"}, {"[", "]"}}[n.Info()]
	p.write(opening, " ", brackets[0], name, " : ")
	p.term(n.Type(), lowest)
	p.write(brackets[1])
	p.under(name, func() {
		if next := p.store.Node(n.Body()); next.Kind() == n.Kind() && !p.isArrow(next) && opening != "∃" && p.out.Len() < maxPrinted {
			p.binders("", next, closing)
		} else {
			p.write(closing)
			p.term(n.Body(), lowest)
		}
	})
}

func (p *printer) sort(l term.Level, needed int) {
	word := "Sort"
	if n := p.store.Level(l); l == term.Zero {
		word = "Prop"
	} else if n.Kind == term.LevelSucc {
		word, l = "Type", n.A
	}
	if l == term.Zero {
		p.write(word)
		return
	}
	p.within(needed, applying, func() {
		p.write(word, " ")
		p.level(l)
	})
}

func (p *printer) level(l term.Level) {
	switch n := p.store.Level(l); {
	case p.out.Len() > maxPrinted:
	case n.Kind == term.LevelZero:
		p.write("0")
	case n.Kind == term.LevelParam:
		p.write(p.spell(n.Param))
	case n.Kind == term.LevelSucc:
		p.write("(")
		p.level(n.A)
		p.write(" + 1)")
	default:
		p.write(map[term.LevelKind]string{term.LevelMax: "(max ", term.LevelIMax: "(imax "}[n.Kind])
		p.level(n.A)
		p.write(" ")
		p.level(n.B)
		p.write(")")
	}
}

func (p *printer) application(head term.Expr, needed int) {
	var args []term.Expr
	for n := p.store.Node(head); n.Kind() == term.App; n = p.store.Node(head) {
		head, args = n.Fn(), append(args, n.Arg())
	}
	slices.Reverse(args)
	name := ""
	if n := p.store.Node(head); n.Kind() == term.Const {
		if name = Written(p.spell(n.Name())); p.notation(name, args, needed) {
			return
		}
		args = p.explicit(n.Name(), args)
	}
	if len(args) == 0 {
		needed = lowest
	}
	p.within(needed, applying, func() {
		if p.write(name); name == "" {
			p.term(head, argument)
		}
		for _, arg := range args {
			p.write(" ")
			p.term(arg, argument)
		}
	})
}

func (p *printer) explicit(function term.Name, args []term.Expr) (shown []term.Expr) {
	typ := term.None
	if p.typeOf != nil {
		typ = p.typeOf(function)
	}
	for _, arg := range args {
		n := p.store.Node(typ)
		if n.Kind() != term.Pi || n.Info() == term.Default {
			shown = append(shown, arg)
		}
		if typ = term.None; n.Kind() == term.Pi {
			typ = n.Body()
		}
	}
	return shown
}

func (p *printer) notation(name string, args []term.Expr, needed int) bool {
	switch infix, isInfix := infixes[name]; {
	case isInfix && len(args) == infix.arguments:
		if args = args[len(args)-2:]; name == "Membership.mem" {
			slices.Reverse(args)
		}
		p.within(needed, infix.precedence, func() {
			p.term(args[0], infix.precedence+1-infix.grouping&leftward)
			p.write(" ", infix.symbol, " ")
			p.term(args[1], infix.precedence+1-infix.grouping&rightward/rightward)
		})
	case name == "OfNat.ofNat" && len(args) == 3 && p.store.Node(args[1]).Kind() == term.NatLit:
		p.term(args[1], needed)
	case name == "Not" && len(args) == 1:
		p.within(needed, negation, func() {
			p.write("¬")
			p.term(args[0], negation)
		})
	case name == "Exists" && len(args) == 2 && p.store.Node(args[1]).Kind() == term.Lam:
		p.within(needed, lowest, func() { p.binders("∃", p.store.Node(args[1]), ", ") })
	default:
		return false
	}
	return true
}

func (p *printer) declaration(d *term.Declaration, keyword string) string {
	p.out.Reset()
	for i, c := range d.Constants {
		switch {
		case c.Kind == term.Recursor:
			continue
		case c.Kind == term.Constructor:
			p.write("\n  | ")
		case i > 0:
			p.write("\n", keyword, " ")
		default:
			p.write([...]string{term.Unsafe: "unsafe ", term.Partial: "partial "}[c.Safety], keyword, " ")
		}
		if p.write(Written(p.spell(c.Name))); len(c.LevelParams) > 0 && c.Kind != term.Constructor {
			p.write(".{", strings.Join(each(c.LevelParams, p.spell), ", "), "}")
		}
		p.write(" : ")
		if p.term(c.Type, lowest); c.Value != term.None {
			p.write(" :=\n  ")
			p.term(c.Value, lowest)
		}
	}
	return p.out.String()
}

// Print writes an encoded declaration with no other at hand. It is false if data encodes none.
func Print(data []byte) (string, bool) {
	s := term.NewStore()
	d, err := codec.NewDecoder(s).Decode(data)
	if err != nil {
		return "", false
	}
	return (&printer{speller: newSpeller(s)}).declaration(d, keywords[d.Constants[0].Kind]), true
}

// Print writes a declaration without the implicit arguments of the constants that are at hand.
func (c *Code) Print(ctx context.Context, d *Declaration, withProof bool) (string, error) {
	if err := c.Link(ctx, d); err != nil {
		return "", err
	}
	d.read()
	uses := d.uses[:d.public]
	if withProof {
		uses = d.uses
	}
	v, err := c.read(d.module.world, uses...)
	if err != nil {
		return "", err
	}
	decoded, err := v.decode(d, withProof)
	if err != nil {
		return "", err
	}
	keyword := d.Keyword()
	if d.isDerived {
		keyword = "theorem"
	}
	p := &printer{speller: v.speller, typeOf: func(name term.Name) term.Expr {
		if constant, err := v.constant(name); err == nil {
			return constant.Type
		}
		return term.None
	}}
	return p.declaration(decoded, keyword), nil
}

// maxShown bounds the definitions in a rendering.
const maxShown = 50

// Render writes a statement after the definitions that its project wrote for it.
func (c *Code) Render(ctx context.Context, a Assertion) (string, error) {
	shown := slices.DeleteFunc(a.shown(), func(d *Declaration) bool { return !c.isWritten(d, d.name) })
	var texts []string
	for _, d := range append(shown[max(len(shown)-maxShown, 0):], a.Statement) {
		text, err := c.Print(ctx, d, false)
		if err != nil {
			return "", err
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "\n\n"), nil
}
