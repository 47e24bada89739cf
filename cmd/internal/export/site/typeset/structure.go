package typeset

import (
	"cmp"
	"html"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest/tex"
)

var headings = []string{"chapter", "section", "subsection", "subsubsection"}

func (l *latex) structure(name string) bool {
	switch name {
	case "chapter", "section", "subsection", "subsubsection":
		l.heading(name)
	case "part", "paragraph", "subparagraph":
		l.take("*")
		l.option()
		l.endParagraph()
		l.styled("strong", append(l.argument(), space))
	case "appendix":
		l.inAppendix, l.counters[l.top] = true, 0
	case "begin":
		l.begin(l.word())
	case "item", "bibitem":
		if item := l.innermost().item; item != nil {
			item()
		}
	case "caption":
		l.option()
		l.current.number = l.step(strings.ToLower(l.current.kind))
		l.block("<figcaption><b>", html.EscapeString(strings.TrimSpace(l.current.kind+" "+l.current.number)), "</b> ", string(l.line(l.argument())), "</figcaption>")
	case "mclnode", "mclproof":
		if l.inNode {
			return false
		}
		outer, where := l.current, l.where
		if l.inNode = true; name == "mclnode" {
			l.node()
		} else {
			l.proof()
		}
		l.inNode, l.current, l.where = false, outer, where
	default:
		return false
	}
	return true
}

func (l *latex) heading(name string) {
	var number string
	if !l.take("*") {
		number = l.step(name)
	}
	l.option()
	title := l.argument()
	level := slices.Index(headings, name) - slices.Index(headings, l.top)
	if level == 0 && l.captures == 0 {
		l.turnPage(capital(name), number, title)
		return
	}
	h := Heading{Number: number, Anchor: l.mark("Section", number, spell(title))}
	if h.Title = l.line(title); level == 1 && l.captures == 0 {
		l.chapter.Sections = append(l.chapter.Sections, Heading{number, h.Anchor, template.HTML(withoutLinks(string(h.Title)))})
	}
	element := "h" + strconv.Itoa(max(level, 1)+1)
	l.block("<", element, ` id="`, h.Anchor, `"><span class="number">`, number, "</span> ", string(h.Title), "</", element, ">\n")
}

func (l *latex) turnPage(kind, number string, title []token) {
	l.endChapter()
	l.startChapter(Heading{Number: number}, tex.Slug(Caption(l.line(title)), 6))
	if l.inAppendix {
		kind = "Appendix"
	}
	l.current, l.where = target{kind, number, l.chapter.URL}, l.chapter.URL
	l.chapter.Title = template.HTML(withoutLinks(string(l.line(title))))
}

var usualTheorems = strings.Fields("theorem lemma proposition corollary definition conjecture claim remark example question problem exercise note notation")

func (l *latex) theorem(name string) (theorem, bool) {
	if th, ok := l.theorems[name]; ok {
		return th, true
	}
	bare, starred := strings.CutSuffix(name, "*")
	if starred {
		return theorem{title: capital(bare)}, slices.Contains(usualTheorems, bare)
	}
	return theorem{capital(name), "theorem"}, slices.Contains(usualTheorems, name)
}

func (l *latex) node() {
	environment, id, labels := l.word(), l.word(), tex.List(l.word())
	th, _ := l.theorem(environment)
	part := Part{ID: id, Kind: th.title, Number: l.step(th.counter), Chapter: l.chapter}
	name := strings.Join(labels[:min(len(labels), 1)], "")
	part.Anchor, l.where = l.mark(part.Kind, part.Number, name), cmp.Or(name, l.where)
	for _, label := range labels {
		l.label(label)
	}
	title, text, _, ok := l.host.Node(id)
	if !ok || l.placed[id] {
		l.block(`<p class="absent" id="`, part.Anchor, `">`, html.EscapeString(part.Kind+" "+part.Number), " is not in this release.</p>\n")
		return
	}
	l.placed[id], l.budget = true, l.budget+budgetFor(title+text)
	part.Title, part.Body = l.line(tokenize(title)), l.blocks(tokenize(text))
	l.frame(part)
}

func (l *latex) proof() {
	id := l.word()
	from, _ := strconv.Atoi(l.word())
	to, _ := strconv.Atoi(l.word())
	titleLength, _ := strconv.Atoi(l.word())
	for _, label := range tex.List(l.word()) {
		l.label(label)
	}
	key := id + " " + strconv.Itoa(from)
	if _, _, proofs, ok := l.host.Node(id); ok && !l.placed[key] && 0 <= from && from < to && to <= len(proofs) && 0 <= titleLength && titleLength <= to-from {
		l.placed[key], l.budget = true, l.budget+budgetFor(proofs[from:to])
		title, text := proofs[from:from+titleLength], proofs[from+titleLength:to]
		l.frame(Part{ID: id, IsProof: true, Kind: "Proof", Title: l.line(tokenize(title)), Body: l.blocks(tokenize(text)), Chapter: l.chapter})
	}
}

func (l *latex) frame(part Part) {
	if l.earlier != nil {
		l.block(string(l.host.Frame(part)))
	}
}

// wrappers are environments that are one element, and unwrapped gives the number of arguments of those that change nothing here.
var (
	wrappers  = table("quote=blockquote quotation=blockquote verse=blockquote center=div flushleft=div flushright=div")
	unwrapped = table("minipage=1 multicols=1 adjustbox=1 appendices=0 small=0 footnotesize=0 sloppypar=0 samepage=0 landscape=0")
)

func (l *latex) begin(name string) {
	if m := l.environments[name]; m != nil {
		l.call(m)
		return
	}
	outer := l.current
	bare := strings.TrimSuffix(name, "*")
	switch th, isTheorem := l.theorem(name); {
	case name == "document":
		l.inParagraph, l.inPreamble = false, false
		l.out.Reset()
	case displays[bare] != "":
		l.display(name)
	case name == "subequations":
		l.subequations()
	case name == "proof":
		title, _ := l.option()
		l.block(`<details class="proof" open><summary>`, cmp.Or(string(l.line(title)), "Proof"), "</summary>")
		l.runIn(&scope{name: name})
		l.block("</details>\n")
	case isTheorem:
		number := l.step(th.counter)
		l.block(`<section class="aside" id="`, l.mark(th.title, number, ""), `"><header><b>`, html.EscapeString(strings.TrimSpace(th.title+" "+number)), "</b>")
		if title, ok := l.option(); ok {
			l.tag(" (", string(l.line(title)), ")")
		}
		l.tag("</header>")
		l.runIn(&scope{name: name})
		l.block("</section>\n")
	case name == "itemize", name == "enumerate", name == "description":
		l.list(name)
	case name == "thebibliography":
		l.bibliography()
	case bare == "tabular", name == "longtable", name == "tabularx":
		l.tabular(name)
	case bare == "figure", bare == "table":
		l.option()
		l.block(`<figure id="`, l.mark(capital(bare), "", ""), `">`)
		l.runIn(&scope{name: name})
		l.block("</figure>\n")
	case name == "abstract":
		l.book.Abstract = l.blocks(l.body(name))
	case wrappers[name] != "":
		l.block("<", wrappers[name], ` class="`, name, `">`)
		l.runIn(&scope{name: name})
		l.block("</", wrappers[name], ">\n")
	case unwrapped[name] != "":
		if l.option(); unwrapped[name] != "0" {
			l.argument()
		}
	case name == "tikzcd":
		l.diagram(l.body(name))
	case name == "tikzpicture", name == "picture", name == "algorithmic":
		l.undrawn(name, l.body(name))
	default:
		l.problem("the environment " + name + " is not known, so only its content is shown")
	}
	l.current = outer
}

func (l *latex) subequations() {
	number, count, outer := l.step("equation"), 0, l.subequation
	if number != "" {
		l.tag(`<span id="`, l.mark("Equation", number, ""), `"></span>`)
		l.subequation = func() string {
			count++
			return number + itemPattern("a")(count)
		}
	}
	l.runIn(&scope{name: "subequations"})
	l.subequation = outer
}

func (l *latex) undrawn(name string, body []token) {
	l.problem("a " + name + " is shown as its source")
	l.block(`<details class="absent"><summary>A `, name, " that cannot be drawn here</summary><pre>", html.EscapeString(spell(body)), "</pre></details>\n")
}

// body reads to the end of an environment, and expands nothing.
func (l *latex) body(name string) (tokens []token) {
	for t := l.next(); t != end; t = l.next() {
		if t != `\end` {
			tokens = append(tokens, t)
		} else if ended := l.word(); ended == name {
			break
		} else if m := l.environments[ended]; m != nil && strings.Contains(spell(m.after), `\end{`+name+"}") {
			l.push(m.after...) // an environment of the source's own began this one
		} else {
			tokens = append(tokens, tokenize(`\end{`+ended+"}")...)
		}
	}
	return tokens
}

// endEnvironment reads the name after \end, and reports whether the innermost scope ends there.
func (l *latex) endEnvironment() bool {
	name := l.word()
	if m := l.environments[name]; m != nil {
		l.push(m.after...)
		return false
	}
	isOpen := name != "" && slices.ContainsFunc(l.scopes, func(s *scope) bool { return s.name == name })
	if isOpen && l.innermost().name != name {
		l.push(tokenize(`\end{` + name + "}")...)
	}
	return isOpen
}

func (l *latex) list(name string) {
	options, _ := l.option()
	pattern, count := itemPattern(spell(options)), 0
	s := &scope{name: name}
	s.item = func() {
		l.endStyles(s)
		l.endParagraph()
		if own, ok := l.option(); ok {
			l.tag(`<li class="named">`)
			l.phrase("<b>", string(l.line(own)), "</b>")
			if l.peek() != space {
				l.tag(" ")
			}
		} else if count++; name == "enumerate" {
			shown := pattern(count)
			l.tag(`<li id="`, l.mark("Item", strings.TrimSuffix(shown, "."), ""), `" data-mark="`, html.EscapeString(shown), `">`)
		} else {
			l.tag("<li>")
		}
	}
	element := "ul"
	if name == "enumerate" {
		element = "ol"
	}
	l.block("<", element, ">")
	l.runIn(s)
	l.block("</", element, ">\n")
}

// itemPattern reads an option such as (a), (i) or label=(\roman*).
func itemPattern(option string) func(int) string {
	if _, label, ok := strings.Cut(option, "label="); ok {
		label, _, _ = strings.Cut(label, ",")
		option = strings.NewReplacer(`\alph*`, "a", `\Alph*`, "A", `\roman*`, "i", `\Roman*`, "I", `\arabic*`, "1", "{", "", "}", "").Replace(label)
	}
	at := strings.IndexAny(option, "1aAiI")
	if at < 0 || len(option) > 4 {
		option, at = "1.", 0
	}
	return func(n int) string {
		shown := strconv.Itoa(n)
		if kind := option[at] | 0x20; kind == 'a' && n <= 26 {
			shown = string(rune('a' + n - 1))
		} else if kind == 'i' && n < 40 {
			shown = strings.Repeat("x", n/10) + []string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}[n%10]
		}
		if option[at] < 'a' {
			shown = strings.ToUpper(shown)
		}
		return option[:at] + shown + option[at+1:]
	}
}

func (l *latex) bibliography() {
	if l.argument(); l.captures == 0 {
		l.turnPage("", "", tokenize("References"))
	}
	count := 0
	l.block("<ol>")
	l.runIn(&scope{name: "thebibliography", item: func() {
		count++
		own, _ := l.option()
		key, shown := l.word(), cmp.Or(Words(l.line(own)), strconv.Itoa(count))
		l.block(`<li id="`, l.mark("", shown, key), `" data-mark="[`, html.EscapeString(shown), `]">`)
		l.label(cited + strings.ToLower(key))
	}})
	l.block("</ol>\n")
}

func (l *latex) tabular(name string) {
	if l.option(); name == "tabularx" || name == "tabular*" {
		l.argument()
	}
	l.argument()
	var rows [][]token
	l.reading(l.body(name), func() {
		for l.peek() != end {
			rows = append(rows, l.until(`\\`))
			if l.peek() == "[" {
				l.option()
			}
		}
	})
	l.block(`<div class="wide"><table>`)
	for _, row := range rows {
		var cells []string
		l.reading(row, func() {
			for l.peek() != end {
				cells = append(cells, string(l.line(l.until("&"))))
			}
		})
		if strings.Join(cells, "") != "" {
			l.tag("<tr><td>", strings.Join(cells, "<td>"), "\n")
		}
	}
	l.tag("</table></div>\n")
}
