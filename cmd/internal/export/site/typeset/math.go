package typeset

import (
	"cmp"
	"html"
	"html/template"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// displays gives the environment in which KaTeX sets each one's rows. It numbers nothing itself.
	displays = table("equation=gathered displaymath=gathered multline=gathered gather=gather* align=align* flalign=align* eqnarray=align* alignat=alignat*")
	// alike gives KaTeX's own command for one of a package that it lacks.
	alike = table(`\mbox=\text \hbox=\text \textsc=\text \textsl=\textit \emph=\textit \mathbbm=\mathbb \mathds=\mathbb \mathbold=\boldsymbol \nicefrac=\frac \sfrac=\frac` +
		` \intertext=\text \shortintertext=\text \widebar=\overline \coloneq=\coloneqq \sp=^ \sb=_`)
	unseenInMath = table(`\qedhere=0 \ensuremath=0 \allowdisplaybreaks=0 \displaybreak=0 \xspace=0 \hfill=0 \centering=0 \noindent=0 \par=0 \leanok=0 \vspace=1 \index=1 \lean=1 \uses=1`)
	innerAlike   = table("split=aligned multlined=gathered")
)

// columnSpacing matches what an array puts between its columns, for which KaTeX has no syntax.
var columnSpacing = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@\{[\s~]*(?:\\(?:[,;:! ]|q?quad)\s*)*\}`) })

// A row is one line of a display.
type row struct {
	tokens     []token
	labels     []string
	tag        string
	unnumbered bool
}

func (l *latex) formula(opener token) {
	closer := map[token]token{"$": "$", `\(`: `\)`, `\[`: `\]`}[opener]
	twice := opener == "$" && l.take("$")
	rows := l.rows(func(t token) bool {
		if t == paragraph {
			l.problem("a formula is not closed")
		} else if t == closer && twice {
			l.take(closer)
		}
		return t == closer || t == paragraph
	})
	if twice || opener == `\[` {
		l.equation("displaymath", rows)
	} else {
		l.phrase(l.math(joined(rows), false))
	}
}

func (l *latex) math(source string, display bool) string {
	if flaw := flawOf(source); flaw != "" {
		l.problem(flaw)
	}
	return formula{tex: source, display: display}.html()
}

func (l *latex) mathOf(tokens []token) (source string) {
	l.reading(tokens, func() { source = joined(l.rows(func(token) bool { return false })) })
	return source
}

func joined(rows []*row) string {
	var lines []string
	for _, r := range rows {
		lines = append(lines, spell(r.tokens))
	}
	return strings.TrimSpace(strings.Join(lines, `\\ `))
}

// rows reads a formula up to its closer, with macros replaced, and takes out what numbers it.
func (l *latex) rows(closes func(token) bool) []*row {
	rows := []*row{{}}
	for depth := 0; ; {
		t, r := l.next(), rows[len(rows)-1]
		if l.expand(t) {
			continue
		}
		switch t = t.own(); {
		case t == end, depth <= 0 && closes(t):
			return rows
		case t == `\\` && depth <= 0:
			if l.take("*"); l.peek() == "[" {
				l.option()
			}
			rows = append(rows, &row{})
		case t == `\label`:
			r.labels = append(r.labels, l.word())
		case t == `\nonumber`, t == `\notag`:
			r.unnumbered = true
		case t == `\tag`:
			l.take("*")
			r.tag = l.word()
		case t == `\begin`, t == `\end`:
			name := l.word()
			if name = cmp.Or(innerAlike[name], name); t == `\end` {
				depth--
			} else if depth++; name != "tikzcd" && !l.host.Knows(name) {
				l.problem("KaTeX lacks the environment " + name)
			}
			r.tokens = append(r.tokens, tokenize(string(t)+"{"+name+"}")...)
			if t == `\begin` && name == "array" {
				l.option()
				r.tokens = append(r.tokens, tokenize("{"+columnSpacing().ReplaceAllString(l.word(), "")+"}")...)
			}
		case t.isCommand():
			r.tokens = append(r.tokens, l.mathCommand(t)...)
		case t == "{":
			r.tokens, depth = append(r.tokens, t), depth+1
		case t == "}":
			r.tokens, depth = append(r.tokens, t), depth-1
		default:
			r.tokens = append(r.tokens, t)
		}
	}
}

func (l *latex) mathCommand(t token) []token {
	switch name := string(t); {
	case unseenInMath[name] == "1":
		l.argument()
		return nil
	case unseenInMath[name] != "":
		return nil
	case slices.Contains(references, name[1:]):
		return tokenize(`\text{` + inText(l.find(l.word()).spoken(name[1:])) + "}")
	case slices.Contains(citations, name[1:]):
		return tokenize(`\text{` + inText(Words(template.HTML(l.citation()))) + "}")
	case name == "\\\n", name == "\\\t":
		return []token{`\ `}
	case alike[name] != "":
		return []token{token(alike[name])}
	case isLetter(name[1]) && name != `\ar` && name != `\arrow` && !l.host.Knows(name):
		l.problem("KaTeX lacks the command " + name)
	}
	return []token{t}
}

var inText = strings.NewReplacer("_", `\_`, "#", `\#`, "%", `\%`, "&", `\&`, "^", " ", `\`, "", "{", "", "}", "", "$", "", "\u00a0", " ").Replace

func (l *latex) display(name string) {
	l.equation(name, l.rows(func(t token) bool {
		if t != `\end` {
			return false
		}
		// An environment of the source's own may end this one.
		if m := l.environments[l.word()]; m != nil {
			l.push(m.after...)
			l.until(`\end`)
			l.word()
		}
		return true
	}))
}

func (l *latex) equation(name string, rows []*row) {
	bare, starred := strings.CutSuffix(name, "*")
	numbered := !starred && name != "displaymath"
	if last := rows[len(rows)-1]; len(rows) > 1 && strings.TrimSpace(spell(last.tokens)) == "" && last.labels == nil {
		rows = rows[:len(rows)-1]
	}
	source := joined(rows)
	if displays[bare] == "gathered" {
		if body, isDiagram := strings.CutPrefix(source, `\begin{tikzcd}`); isDiagram {
			l.diagram(tokenize(strings.TrimSuffix(body, `\end{tikzcd}`)))
			return
		}
		whole := &row{unnumbered: bare != "multline" && slices.ContainsFunc(rows, func(r *row) bool { return r.unnumbered })}
		for _, r := range rows {
			whole.labels, whole.tag = append(whole.labels, r.labels...), cmp.Or(r.tag, whole.tag)
		}
		if len(rows) > 1 {
			source = `\begin{gathered}` + source + `\end{gathered}`
		}
		l.setDisplay(source, whole, numbered)
		return
	}
	for _, r := range rows {
		// The third column of an eqnarray goes on from the second.
		if first := slices.Index(r.tokens, "&"); bare == "eqnarray" && first >= 0 {
			if second := slices.Index(r.tokens[first+1:], "&"); second >= 0 {
				r.tokens = slices.Delete(r.tokens, first+1+second, first+2+second)
			}
		}
	}
	l.setRows(displays[bare], rows, numbered)
}

// number gives a row its tag, and returns the anchor that its labels lead to.
func (l *latex) number(r *row, numbered bool) string {
	if r.tag == "" && numbered && !r.unnumbered {
		if l.subequation != nil {
			r.tag = l.subequation()
		} else {
			r.tag = l.step("equation")
		}
	}
	if len(r.labels) == 0 {
		return ""
	} else if l.isLoose {
		r.tag = cmp.Or(r.tag, inText(r.labels[0]))
		return ""
	}
	outer := l.current
	kind, number := "Equation", Words(l.line(tokenize(r.tag)))
	if r.tag == "" { // LaTeX prints the number of whatever is around it
		kind, number = outer.kind, outer.number
	}
	anchor := l.mark(kind, number, r.labels[0])
	for _, label := range r.labels {
		l.label(label)
	}
	l.current = outer
	return `<span id="` + html.EscapeString(anchor) + `"></span>`
}

func (l *latex) setDisplay(source string, whole *row, numbered bool) {
	l.phrase(`<span class="equation">`, l.number(whole, numbered), l.math(source, true))
	if whole.tag != "" {
		l.tag(`<span class="number">(`, string(l.line(tokenize(whole.tag))), ")</span>")
	}
	l.tag("</span>")
}

func (l *latex) setRows(environment string, rows []*row, numbered bool) {
	l.phrase(`<span class="equation">`)
	for _, r := range rows {
		if l.tag(l.number(r, numbered)); r.tag != "" {
			r.tokens = append(r.tokens, tokenize(`\tag{`+r.tag+"}")...)
		}
	}
	l.tag(l.math(`\begin{`+environment+"}"+joined(rows)+`\end{`+environment+"}", true), "</span>")
}
