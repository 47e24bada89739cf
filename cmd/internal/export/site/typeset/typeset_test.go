package typeset

import (
	"html/template"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func resolve(name string) string { return map[string]string{"lemma": "claims/lemma.html"}[name] }

// host has one node, and a KaTeX that lacks one command.
type host struct{}

func (host) Resolve(name string) string { return resolve(name) }
func (host) Knows(name string) bool     { return name != `\xymatrix` }
func (host) Address(slug string) string { return slug + ".html" }
func (host) Node(id string) (title, text, proofs string, ok bool) {
	return "Main", `See \eqref{sum}. \mclnode{lemma}{n}{}`, "First.\n\nSecond.", id == "n"
}

func (host) Frame(p Part) template.HTML {
	return template.HTML("["+p.Kind+" "+p.Number+"|") + p.Title + "|" + p.Body + "]"
}

// brief writes a formula between dollar signs, and leaves out paragraphs.
func brief(markup template.HTML) string {
	text := regexp.MustCompile(`<span class="math[^"]*">([^<]*)</span>`).ReplaceAllString(string(markup), "$$${1}$$")
	return strings.TrimSpace(strings.NewReplacer("<p>", "", "</p>", "", "\n", "", "\u00a0", " ").Replace(text))
}

func TestLaTeXReadsAsWritten(t *testing.T) {
	book := Read(`\newcommand{\K}{\mathbb{R}}\newcommand{\norm}[2][2]{\|#2\|_{#1}}\newcommand{\PFR}{polynomial Freiman-Ruzsa}
		\def\pair#1#2{(#1,#2)}\DeclareMathOperator*{\esssup}{ess\,sup}\let\oldphi\phi\renewcommand{\phi}{\oldphi'}
		\newcommand{\keep}[2]{\expandafter\gdef\csname law#1\endcsname{\ensuremath{#2}}}\newcommand{\law}[1]{\csname law#1\endcsname}\keep{1}{x=y}
		\newenvironment{hint}[1]{\emph{#1:} }{.}\newenvironment{eq}{\begin{equation*}}{\end{equation*}}
		\newenvironment{square}{\begin{tikzcd}}{\end{tikzcd}}`, host{})
	for text, want := range map[string]string{
		`$\K$ has $\norm{x}$ and $\norm[3]{y}$, by \PFR.`:     `$\mathbb{R}$ has $\|x\|_{2}$ and $\|y\|_{3}$, by polynomial Freiman-Ruzsa.`,
		`Calder\'on--Zygmund, Erd\H{o}s, na\"\i ve, 100\%`:    `Calderón–Zygmund, Erdős, naïve, 100%`,
		"``a'' {\\bf b} \\texttt{--c} \\verb|\\d{| <e>":       `“a” <strong>b</strong> <code>--c</code> <code>\d{</code> &lt;e&gt;`,
		`$\pair a{b}\esssup\phi$ \law{1} $\law1$`:             `$(a,b)\operatorname*{ess\,sup}\phi&#39;$ $x=y$ ${x=y}$`,
		`\begin{hint}{Try}this\end{hint}`:                     `<em>Try:</em> this.`,
		`\begin{square}A\end{square} b`:                       `$\begin{CD}{A}\end{CD}$ b`,
		`$\begin{array}[t]{@{}c@{\,}l}a\end{array}\cite{k}$`:  `$\begin{array}{cl}a\end{array}\text{[k]}$`,
		`\ifplastex a\else b\iftrue c\fi d\fi e`:              `ae`,
		`\begin{eq}a\end{eq}b`:                                `<span class="equation">$a$</span>b`,
		`\href{javascript:x}{a} \url{https://x.org/a\_b~c}`:   `a <a href="https://x.org/a_b~c">https://x.org/a_b~c</a>`,
		`\begin{itemize}\item[a] b\item c\end{itemize}`:       `<ul><li class="named"><b>a</b> b<li>c</ul>`,
		`\begin{tabular}{cc}a&$b$\\\hline\end{tabular}`:       `<div class="wide"><table><tr><td>a<td>$b$</table></div>`,
		`by~\Cref{lemma}, $\text{ if $y$}$`:                   `by <a href="claims/lemma.html">lemma</a>, $\text{ if $y$}$`,
		`\begin{tikzcd}A\ar[r,"f"]&B\\C\arrow{u}\end{tikzcd}`: `$\begin{CD}{A} @&gt;{f}&gt;&gt; {B}\\  @A{}AA  @. \\ {C} @. {}\end{CD}$`,
	} {
		if got := brief(book.Text(text, "here")); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestADocumentIsNumberedAndItsFaultsAreListed(t *testing.T) {
	book := Read(`\newtheorem{theorem}{Theorem}[chapter]\newtheorem{lemma}[theorem]{Lemma}\usepackage{x}\odd\title{T}\begin{document}
		\chapter{One}\Cref{main,far}, \cite[p.~2]{knuth}, \ref{lost}\mclnode{lemma}{hidden}{}\mclnode{lemma}{n}{main}\mclproof{n}{8}{15}{}{}
		\chapter{Two}\section{Far}\label{far}\begin{align}a\nonumber\\b\label{sum}\end{align}\strange $\xymatrix$\begin{enumerate}[(i)]\item\item\label{ii}\ref{ii}\end{enumerate}
		\appendix\chapter{Three}\begin{equation}c\end{equation}\begin{thebibliography}{9}\bibitem{Knuth} A book.\end{thebibliography}`, host{})
	var all string
	for _, chapter := range book.Chapters {
		all += "\n" + chapter.Number + " " + chapter.URL + ": " + brief(chapter.Body)
	}
	for _, want := range []string{
		`1 one.html: <a href="one.html#main">Lemma 1.2</a> and <a href="two.html#far">Section 2.1</a>, [<a href="references.html#knuth">1</a>, p. 2]`,
		`Lemma 1.1 is not in this release`, `[Lemma 1.2|Main|See <a href="two.html#sum">(2.1)</a>.`, `[Proof ||Second.]`,
		`<span id="sum"></span>$\begin{align*}a\\ b\tag{2.1}\end{align*}$`, `">(ii)</a>`, `A three.html: <span class="equation">$c$<span class="number">(A.1)`,
	} {
		if !strings.Contains(all, want) {
			t.Errorf("no %s in %s", want, all)
		}
	}
	var faults []string
	for _, problem := range book.Problems {
		faults = append(faults, problem.What)
	}
	const want = `the label lost is not defined; the command \mclnode is not known; the command \strange is not known; KaTeX lacks the command \xymatrix`
	if got := strings.Join(faults, "; "); got != want {
		t.Errorf("got %s", got)
	}
}

func TestAMacroThatDoesNotEndIsStopped(t *testing.T) {
	for _, source := range []string{`\def\a{\a\a}\a`, `\def\a{{\a}}\a`, `\def\a#1{\a{#1#1}}$\a x$`, `\def\a{\emph{\a}}\a`, `\def\a{\csname\a\endcsname}\a`, `\def\a{\expandafter x\a}\a`} {
		if problems := Read(source, host{}).Problems; len(problems) == 0 || !strings.Contains(problems[len(problems)-1].What, "does not end") {
			t.Errorf("%s: %v", source, problems)
		}
	}
}

func TestPlainTextStaysAsItIs(t *testing.T) {
	for text, want := range map[string]string{
		`A prize of $500 awaits $f(n) > n$ for large $n$.`: `A prize of $500 awaits <m>f(n) &gt; n</m> for large <m>n</m>.`,
		`A pen costs 5$ and a book costs 10$.`:             ``,
		`from $5 to $10`:                                   ``,
		`In Lean, f $ g $ x equals f (g x).`:               ``,
		`It is kept in C:\item\new.`:                       ``,
		`2*3*4 and x**y**z, a_1 and b_1 -- c`:              ``,
		"A **bold** claim about `Nat.succ`.":               `A <strong>bold</strong> claim about <code>Nat.succ</code>.`,
		`$ x = 1 $ <b> at https://x.org/1.`:                `<m> x = 1 </m> &lt;b&gt; at <a href="https://x.org/1">https://x.org/1</a>.`,
	} {
		if want == "" {
			want = text
		}
		if got := strings.NewReplacer(`<span class="math">`, "<m>", "</span>", "</m>").Replace(string(Plain(text, resolve))); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"<script>x</script>":                     "<p>&lt;script&gt;x&lt;/script&gt;</p>",
		"$a_1 *b* _c$ `$x$` \\(y\\)":             `<p><span class="math">a_1 *b* _c</span> <code>$x$</code> <span class="math">y</span></p>`,
		"$$a\n= b$$ c":                           "<p><span class=\"math display\">a\n= b</span> c</p>",
		"[a](javascript:x) [b](lemma.md) [c](d)": `<p>a <a href="claims/lemma.html">b</a> c</p>`,
		"![a](https://example.org/a.png)":        `<p><a href="https://example.org/a.png">a</a></p>`,
		"|a|b|\n|-|-|\n|$|x|$|<i>|":              `<table><tr><th>a</th><th>b</th></tr><tr><td><span class="math">|x|</span></td><td>&lt;i&gt;</td></tr></table>`,
	} {
		if got := Markdown(text, resolve); string(got) != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestASummaryCutsNoFormulaAndClosesItsTags(t *testing.T) {
	if got := brief(Summary(Markdown("[One](lemma) *two $a + b$ three four* five", resolve), 14)); got != "One <em>two $a + b$ three…</em>" {
		t.Error(got)
	}
}

func TestNoMixOfMarkupMakesATag(t *testing.T) {
	pieces := append(strings.Fields(`<x "onx=" $ $$ \ \[ \] { } { } \emph \item [ ] ]( ) ! | - é \begin{align} \end{align} ** * & # \\ \label \ref \cite \href \url https://
		\def \a \let \csname \endcsname \expandafter \newtheorem \newcommand \newenvironment \begin \end {a} \begin{enumerate} \begin{tabular} \begin{tikzcd} \verb \' \bf
		\chapter \section \tag \bibitem \begin{thebibliography} \begin{lemma} \begin{verbatim} \mclnode \mclproof {n} {1} \caption \includegraphics \numberwithin \setcounter`),
		"\n|-|\n", "\n", "\n\n", "`", "> ", "\t", " ", "\x00", "\x01", "\xff")
	random := rand.New(rand.NewPCG(1, 2))
	for range 6000 {
		var text string
		for range random.IntN(14) {
			text += pieces[random.IntN(len(pieces))]
		}
		all, book := Plain(text, resolve)+Markdown(text, resolve), Read(text, host{})
		for _, chapter := range book.Chapters {
			all += chapter.Title + chapter.Body
		}
		_, _ = Flaws(all, host{}.Knows), Caption(all) // neither may panic
		if all += Summary(all, 5) + book.Text(text, ""); strings.Contains(string(all), "<x") || strings.Contains(string(all), `"onx=`) {
			t.Fatalf("%q gave %s", text, all)
		}
	}
}

func TestSubequationsShareANumber(t *testing.T) {
	book := Read(`\begin{subequations}\label{all}\begin{gather}a\\b\label{b}\end{gather}\end{subequations}\begin{equation}\label{c}c\end{equation}\eqref{all}\eqref{b}\eqref{c}`, host{})
	if got := Words(book.Chapters[0].Body); !strings.HasSuffix(got, "(1)(1b)(2)") || !strings.Contains(got, `a\tag{1a}`) {
		t.Error(got)
	}
}

func TestACaptionHasNoCommand(t *testing.T) {
	book := Read(`\def\R{\mathbb{R}}`, host{})
	for text, want := range map[string]string{
		`Improved $\tau$-decrement`:                             "Improved τ-decrement",
		`H\"older on $L^{p}(\R)$, $a<b$`:                        "Hölder on L^p(ℝ), a<b",
		`$\operatorname{GL}_2(\mathbb{A})\,\log\left(x\right)$`: "GL_2(A) log (x)",
	} {
		if got := Caption(book.Line(text, "")); got != want {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

func TestASlipInAFormulaIsListed(t *testing.T) {
	for source, want := range map[string]string{
		`x^{2}^3`: "a double ^", `x_1 _2`: "a double _", `\left(x`: `a \left that is not closed`, `{x\right)}`: `a \right that closes nothing`, `a & b`: "a stray &", `a # b`: "a stray #",
		`\frac{1}`: `a \frac that lacks an argument`, `{x^}`: "a ^ that lacks an argument", `\text{a_b}`: `a _ or a ^ in \text`, `\url{a}`: `\url, which a page does not obey`,
		`x_{a_1}^{2}\frac12\left\{\begin{matrix}a&b\end{matrix}\right.\text{if \(a_1\)}\#\&`: "",
	} {
		book := Read("", host{})
		book.Text("$"+source+"$", "")
		flaws := Flaws(Plain("$"+source+"$", resolve), host{}.Knows)
		for _, problem := range book.Problems {
			flaws = append(flaws, problem.What)
		}
		if want == "" && len(flaws) > 0 || want != "" && (len(flaws) != 2 || flaws[0] != flaws[1] || !strings.HasSuffix(flaws[0], " has "+want)) {
			t.Errorf("%s: %q", source, flaws)
		}
	}
}
