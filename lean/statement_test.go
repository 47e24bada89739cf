package lean

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/object"
)

func elaborate(t *testing.T, source string) Statement {
	t.Helper()
	return must(shared.Elaborate(t.Context(), coreOnly, []byte(source), "", Limits{}))(t)
}

func hashOf(t *testing.T, source string) string {
	t.Helper()
	return must(shared.state(t.Context(), coreOnly, []byte(source+" := sorry"), "t", Limits{}, false))(t).Checked.Hash
}

func TestStatementHash(t *testing.T) {
	for _, test := range []struct {
		name, a, b string
		same       bool
	}{
		{"binder kinds", "theorem t {n : Nat} (m := 2) : n = m", "theorem t (a b : Nat) : a = b", true},
		{"universe order", "def f.{u, v} (a : Sort u) (b : Sort v) := a = a ∧ b = b\ntheorem t.{u, v} (a : Sort u) (b : Sort v) : f a b",
			"def f.{v, u} (a : Sort u) (b : Sort v) := a = a ∧ b = b\ntheorem t.{y, x} (a : Sort x) (b : Sort y) : f a b", true},
		{"proofs inside definitions", "def i : Fin 3 := ⟨1, by decide⟩\ntheorem t : i = i", "def i : Fin 3 := ⟨1, by omega⟩\ntheorem t : i = i", true},
		{"privacy", "private inductive A | a\ntheorem t : Nonempty A", "inductive A | a\ntheorem t : Nonempty A", true},
		{"merged universes", "theorem t.{u, v} (a : Sort u) (b : Sort v) : True", "theorem t.{u} (a b : Sort u) : True", false},
		{"an opaque's universe", "opaque c.{u} : Nat := (fun _ => 0) (Sort u)\ntheorem t : c.{0} = c.{1}", "opaque c.{u} : Nat := (fun _ => 0) (Sort u)\ntheorem t : c.{0} = c.{0}", false},
		{"inductives of one shape", "inductive A | a\ninductive B | a\ntheorem t : A = B", "inductive A | a\ninductive B | a\ntheorem t : A = A", false},
		{"constructor order", "inductive A | a | b\ntheorem t : Nonempty A", "inductive A | b | a\ntheorem t : Nonempty A", false},
		{"a mutual partner", "mutual\ninductive A | a (b : B)\ninductive B | b (a : A)\nend\ntheorem t : Nonempty A",
			"mutual\ninductive A | a (b : B)\ninductive B | b\nend\ntheorem t : Nonempty A", false},
		{"a deep definition", "def a := 1\ndef b := a\ntheorem t : b = 2", "def a := 2\ndef b := a\ntheorem t : b = 2", false},
		{"an auxiliary's body", "def f.match_1 := 1\ntheorem t : f.match_1 = 2", "def f.match_1 := 2\ntheorem t : f.match_1 = 2", false},
		{"a dotted name", "opaque «a.b» : Nat\ntheorem t : «a.b» = 0", "opaque a.b : Nat\ntheorem t : a.b = 0", false},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			if same := hashOf(t, test.a) == hashOf(t, test.b); same != test.same {
				t.Errorf("equal hashes: %v", same)
			}
		})
	}
}

// Reviews are bound to these bytes. The value is worked out here from the encoding, with Go's SHA-256.
func TestStatementHashEncoding(t *testing.T) {
	prop := merkle('S', merkle('0'))
	variable := func(i string) []byte { return merkle('v', merkle('#', []byte(i))) }
	want := merkle('1', merkle('P', prop, merkle('P', variable("0"), variable("1"))))
	if got := hashOf(t, "theorem t (p : Prop) : p → p"); got != hex.EncodeToString(want) {
		t.Errorf("got %s, want %x", got, want)
	}
}

func merkle(tag byte, parts ...[]byte) []byte {
	sum := sha256.Sum256(append([]byte{tag}, bytes.Join(parts, nil)...))
	return sum[:]
}

func TestRenderingShowsWhatIsMeant(t *testing.T) {
	const sum = "def sum : Nat → Nat\n  | 0 => 0\n  | n + 1 => sum n + n\n"
	for _, test := range []struct{ name, source, shows, hides string }{
		{"equations", sum + "def unused := 7\ntheorem t : sum 3 = 3 := sorry", "sum n.succ = sum n + n", "unused"},
		{"no compiled recursion", sum + "theorem t : sum 3 = 3 := sorry", "def sum : Nat → Nat", "brecOn"},
		{"notation", "def Easy (_ : Nat) := True\nnotation \"Prime\" => Easy\ntheorem t : Prime 4 := sorry", "theorem t : Easy 4", "Prime"},
		{"an inline instance", "theorem t (n : Nat) : @LT.lt Nat ⟨fun _ _ => True⟩ n n := sorry", "True", "n < n"},
		{"an own instance", "structure P where x : Nat\ninstance : Add P := ⟨fun a _ => a⟩\ntheorem t (a : P) : a + a = a := sorry", "a + a = a", "@"},
		{"the type of constants", "theorem t : (2 : Int) - 3 = 0 := sorry", "(2 : Int)", "Nat"},
		{"control characters", "def «a\u202eb» := 1\ntheorem t : «a\u202eb» = 1 := sorry", `\u{202e}`, "\u202e"},
		{"a module", "module\ndef f : Nat → Nat\n  | 0 => 1\n  | n + 1 => f n\ntheorem t : f 1 = 1 := sorry", "f n.succ = f n", "_private"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			s := elaborate(t, test.source)
			if !strings.Contains(s.Rendering, test.shows) || strings.Contains(s.Rendering, test.hides) {
				t.Errorf("want %q and no %q in\n%s", test.shows, test.hides, s.Rendering)
			}
			t.Log(s.Rendering)
		})
	}
}

func TestDescribeRepeatsElaborate(t *testing.T) {
	const source = "namespace N\ndef half (n : Nat) : Nat := if n < 2 then 0 else half (n - 2) + 1\ntheorem t (n) : half n ≤ n + cap := by sorry"
	s := elaborate(t, source)
	if s.Theorem != "N.t" || !slices.Equal(s.AutoBound, []string{"cap"}) || !slices.Equal(s.Imports, []string{"Init"}) || len(s.Diagnostics) != 0 {
		t.Errorf("got %s, auto-bound %q, imports %q, %v", s.Theorem, s.AutoBound, s.Imports, s.Diagnostics)
	}
	saved := "\uFEFF" + strings.ReplaceAll("-- moved down\n"+source, "\n", "\r\n")
	if again := must(shared.Elaborate(t.Context(), coreOnly, []byte(saved), "t", Limits{}))(t); !bytes.Equal(again.Terms, s.Terms) {
		t.Error("the same statement gave other terms")
	}
	d := must(shared.Describe(t.Context(), coreOnly, s.Terms, s.Theorem, Limits{}))(t)
	if d.Hash != s.Hash || d.Rendering != s.Rendering || strings.Contains(d.Rendering, "WellFounded") {
		t.Errorf("described as %s\n%s", d.Hash, d.Rendering)
	}
}

func TestUnusableStatements(t *testing.T) {
	for _, test := range []struct{ source, says string }{
		{"\ntheorem t : Nat.foo = 1 := sorry", "Statement.lean:2:12"},
		{"def a := 1\ndef b : Nat := sorry\ndef c := b\ntheorem t : c = a := sorry", "Statement.lean:2: b contains sorry"},
		{"theorem a : True := sorry\ntheorem b : True := sorry", "several theorems end in sorry: a, b"},
		{"theorem a : True := trivial", "no theorem ends in sorry"},
		{"import Nowhere\ntheorem a : True := sorry", "Nowhere is not part"},
		{"import «..».Init\ntheorem a : True := sorry", "is not part"},
		{"theorem a : \xff := sorry", "not UTF-8"},
	} {
		_, err := shared.Elaborate(t.Context(), coreOnly, []byte(test.source), "", Limits{})
		var e *object.Error
		if !errors.As(err, &e) || e.Code != CodeBadStatement || e.Class != object.BadInput || e.Remedy == "" || !strings.Contains(e.Message, test.says) {
			t.Errorf("%q: got %v", test.source, err)
		}
	}
}

func TestHeaderOf(t *testing.T) {
	for source, want := range map[string]string{
		"theorem import_ : True := sorry":                           "",
		"/- a /- b -/ import X -/ -- import Y\r\nimport A import B": "import A\nimport B\n",
		"module\npublic meta import A.«b c»\npublic theorem t":      "module\npublic meta import A.«b c»\n",
		"prelude import all A/- -/#check 1":                         "prelude\nimport all A\n",
		"/-! text -/\nimport A":                                     "",
	} {
		if got := headerOf([]byte(source)); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}
