package fulltext

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"Nat.add_comm":                    "nat add comm",
		"HAdd.hAdd UInt8 GCDs A000045 2n": "h add h add u int8 gcds a000045 2 n",
		"Erdős Erdo\u030bs ERDŐS":         "erdos erdos erdos",
		`Erd\H{o}s Erd{\H o}s G\"odel`:    "erdos erdos godel",
		`Łoś \L{}o\'s Gauß na\"{\i}ve`:    "los los gauss naive",
		`∑ i ≤ n²`:                        "sum i le n pow 2",
		`$\sum i \leq n^2$`:               "sum i le n pow 2",
		"∀ ε : ℝ, h₁ → x⁻¹":               "forall epsilon real h1 imp x inv pow 1",
		`\forall \varepsilon \mathbb{R}`:  "forall epsilon real",
		`\left(\mathrm{rank} \cdot \beta`: "rank mul beta",
		"a <= b != c := d -> e":           "a le b ne c d imp e",
		"素数 ⊗ \ufeffx\xff\x00y":           "素 数 ⊗ x y",
		`\ { \H \" {\`:                    "h",
	} {
		if got := strings.Join(Terms(text), " "); got != want {
			t.Errorf("Terms(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestStemsJoinVariants(t *testing.T) {
	got := strings.Join(Stems("The commutativity of addition for two integers, identities and a series"), " ")
	if want := "comm add 2 int identity series"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSnippetShowsWhereMostWordsMeet(t *testing.T) {
	filler := strings.Repeat("αβγ lorem ipsum ", 30)
	got := Parse("odd squares").Snippet("An odd start. " + filler + "the sum of odd\nnumbers is a square " + filler)
	if !strings.Contains(got, "odd numbers is a square") || !strings.HasPrefix(got, "…") || !strings.HasSuffix(got, "…") || len(got) > snippetSize+8 {
		t.Errorf("snippet %q", got)
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{`\mathbb{`, `{\"`, `"a b"* c`, strings.Repeat("é", 200), `x\H{\i}`, "*\"*", "ﬁ㈱⁻²"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, term := range Terms(text) {
			if term == "" || term[0] < ' ' || strings.ContainsRune(term, 0) {
				t.Errorf("the term %q could pass for a facet", term)
			}
		}
		if snippet := Parse(text).Snippet(text); utf8.ValidString(text) && !utf8.ValidString(snippet) {
			t.Errorf("the snippet %q splits a character", snippet)
		}
	})
}
