package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

const counting = `use prelude
def down (n : Nat) : Nat := Nat.rec.{1} (fun (n : Nat) => Nat) 0 (fun (n ih : Nat) => ih) n
def deep (n : Nat) : Bool := Nat.rec.{1} (fun (n : Nat) => Bool) Bool.true
  (fun (n : Nat) (ih : Bool) => Bool.rec.{1} (fun (b : Bool) => Bool) Bool.false Bool.true ih) n
`

func TestALimitLeavesACheckUndecided(t *testing.T) {
	const long = "example : Eq.{1} Nat (down 1000000000000) 0 := Eq.refl.{1} Nat 0\n"
	const after = "\nequal : Nat | down 5 == 0"
	for reason, c := range map[string]struct {
		script string
		limits Limits
	}{
		"steps":      {long, Limits{Steps: 1 << 16}},
		"memory":     {long, Limits{Memory: 8 << 20}},
		"calls deep": {"example : Eq.{1} Bool (deep 1000000000000) Bool.true := Eq.refl.{1} Bool Bool.true\n", Limits{Depth: 1 << 30}},
	} {
		parseScript(t, counting+c.script+"undecided "+reason+after).run(t, c.limits)
	}
}

// Each shape leads to another cycle of calls, none of which may overflow Go's stack.
func TestAVeryDeepTermIsUndecided(t *testing.T) {
	s := parseScript(t, "use prelude")
	store := s.store
	nat, succ, one := parseTerm(store, "Nat"), parseTerm(store, "Nat.succ"), parseTerm(store, "1")
	level := term.Zero
	for name, wrap := range map[string]func(term.Expr) term.Expr{
		"arguments": func(e term.Expr) term.Expr { return store.App(succ, e) },
		"lambdas":   func(e term.Expr) term.Expr { return store.App(store.Lam(0, nat, e, 0), one) },
		"lets":      func(e term.Expr) term.Expr { return store.Let(0, nat, e, one, false) },
		"levels":    func(term.Expr) term.Expr { level = store.Succ(level); return store.Sort(level) },
	} {
		e := one
		for range defaultLimits.Depth + 1 {
			e = wrap(e)
		}
		d := &term.Declaration{Constants: []term.Constant{{Name: store.Name(name), Kind: term.Definition, Type: nat, Value: e}}}
		s.steps = append(s.steps, &scriptStep{line: name, decl: d, want: &Failure{Undecided: true, Reason: "calls deep"}})
	}
	s.run(t, Limits{})
}

func TestSharingCostsNoMoreThanItsSize(t *testing.T) {
	s := parseScript(t, "use prelude\naxiom f : Nat -> Nat -> Nat\naxiom g : (Nat -> Nat) -> (Bool -> Nat) -> Nat")
	store := s.store
	parse := func(text string) term.Expr { return parseTerm(store, text) }
	nat, boolean := parse("Nat"), parse("Bool")
	const height = siteWidth - 1
	// Each has 2^height leaves. The second has them under different binders, and
	// the third shares only functions, never their arguments.
	flat, bound, partial := store.BVar(0), store.BVar(height), store.BVar(0)
	for range height {
		fn := store.App(parse("f"), partial)
		partial = store.App(fn, store.App(fn, parse("0")))
		flat = store.App(store.App(parse("f"), flat), flat)
		bound = store.App(store.App(parse("g"), store.Lam(0, nat, bound, 0)), store.Lam(0, boolean, bound, 0))
	}
	for i, body := range []term.Expr{flat, bound, partial} {
		fn := store.Lam(0, nat, body, 0)
		s.steps = append(s.steps, &scriptStep{line: fmt.Sprint("shared term ", i), decl: &term.Declaration{Constants: []term.Constant{{
			Name: store.Num(0, uint64(i)), Kind: term.Theorem,
			Type:  store.App(store.App(parse("Eq.{1} (Nat -> Nat)"), fn), fn),
			Value: store.App(parse("Eq.refl.{1} (Nat -> Nat)"), fn),
		}}}})
	}
	s.run(t, Limits{Steps: 1 << 20})
}

func TestVariablesBeyondTheWidthOfASite(t *testing.T) {
	for _, width := range []int{62, 63, 64, 65, 66, 130} {
		var padding strings.Builder
		for i := range width {
			fmt.Fprintf(&padding, "(x%d : Nat) ", i)
		}
		parseScript(t, strings.ReplaceAll(`use prelude
def first (a : Nat) PAD : Nat -> Nat := fun (y : Nat) => a
example (p : Prop) (q : Prop) (h : p) PAD : Nat -> p := id.{0} (Nat -> p) (fun (y : Nat) => h)
example (p : Prop) (q : Prop) (h : p) PAD : Nat -> q := id.{0} (Nat -> q) (fun (y : Nat) => h)
refused is expected
equal (a : Nat) : Nat | first a`+strings.Repeat(" 0", width)+` 1 == a
unequal (a : Nat) (b : Nat) : Nat -> Nat | first a`+strings.Repeat(" 0", width)+` == first b`+strings.Repeat(" 0", width),
			"PAD", strings.TrimSpace(padding.String()))).run(t, Limits{})
	}
}
