package site

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func testSite() *site {
	return &site{markdown: newMarkdown(), named: map[string]*node{"lemma": {Stem: "claims/lemma"}}}
}

func TestTypeset(t *testing.T) {
	for text, want := range map[string]string{
		`<b>$a<b$</b>`:                  `&lt;b&gt;<span class="math">a&lt;b</span>&lt;/b&gt;`,
		`from $5 to $10`:                `from $5 to $10`,
		`\[x \text{ if $y$}\]`:          `<span class="math display">x \text{ if $y$}</span>`,
		`\begin{align*}a\end{align*}`:   `<span class="math display">\begin{aligned}a\end{aligned}</span>`,
		`by~\Cref{lemma}, \ref{<gone>}`: `by&nbsp;<a href="claims/lemma.html">lemma</a>, [&lt;gone&gt;]`,
		`\emph{<i>} \$ \unknown $`:      `<em>&lt;i&gt;</em> $ \unknown $`,
	} {
		if got := string(testSite().typeset(text)); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"<script>x</script>":                     "<p>&lt;script&gt;x&lt;/script&gt;</p>",
		"$a_1 *b* _c$ `$x$`":                     `<p><span class="math">a_1 *b* _c</span> <code>$x$</code></p>`,
		"$$a\n= b$$ c":                           "<p><span class=\"math display\">a\n= b</span> c</p>",
		"[a](javascript:x) [b](lemma.md) [c](d)": `<p>a <a href="claims/lemma.html">b</a> c</p>`,
		"![a](https://example.org/a.png)":        `<p><a href="https://example.org/a.png">a</a></p>`,
		"|a|b|\n|-|-|\n|$|x|$|<i>|":              `<table><tr><th>a</th><th>b</th></tr><tr><td><span class="math">|x|</span></td><td>&lt;i&gt;</td></tr></table>`,
	} {
		if got, err := testSite().renderMarkdown(text); err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("%s\n got %s %v\nwant %s", text, got, err, want)
		}
	}
}

func TestNoMixOfMarkupMakesATag(t *testing.T) {
	pieces := []string{
		"<x", "$", "$$", `\`, `\[`, `\]`, "{", "}", `\emph{`, `\item[`, "]", "[", "](", ")", "!", "|", "\n|-|\n", "\n", "\n\n",
		"`", "- ", "> ", "\t", "é", `\begin{align}`, `\end{align}`, "--", "/-", "-/", `"`, " ", "*",
	}
	random, s := rand.New(rand.NewPCG(1, 2)), testSite()
	for range 20000 {
		var text string
		for range random.IntN(14) {
			text += pieces[random.IntN(len(pieces))]
		}
		lesson, err := s.renderMarkdown(text)
		if all := string(lesson + s.typeset(text) + s.typeset(summarize(text, 5)) + highlightLean(text)); err != nil || strings.Contains(all, "<x") {
			t.Fatalf("%q gave %s, %v", text, all, err)
		}
	}
}

func TestLayoutKeepsOrderAndSeparatesNodes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		count := 2 + random.IntN(120)
		var edges []layoutEdge
		for later := 1; later < count; later++ {
			for range 1 + random.IntN(3) {
				edges = append(edges, layoutEdge{later, random.IntN(later), false})
			}
		}
		places := layOut(count, withoutImplied(count, append([]layoutEdge{}, edges...)), rowSize)
		for _, e := range edges {
			if places[e.earlier].row >= places[e.later].row {
				t.Fatalf("%v is drawn upwards", e)
			}
		}
		for i, a := range places {
			for _, b := range places[:i] {
				if a.column < 0 || a.column > rowSize-0.999 || a.row == b.row && max(a.column-b.column, b.column-a.column) < 0.999 {
					t.Fatalf("%v overlaps %v or leaves the page", a, b)
				}
			}
		}
	}
}
