package typeset

import (
	"html"
	"html/template"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest/tex"
)

// A writer puts text into paragraphs.
type writer struct {
	out         *strings.Builder
	inParagraph bool
	// inline counts the elements around the text that can hold no paragraph, and code those in which no dashes are joined.
	inline, code int
	// scopes are the open groups and environments, the innermost last.
	scopes []*scope
	// captures counts the texts that are being written apart from the page.
	captures int
}

// A scope is a group, whose name is "", or an environment.
type scope struct {
	name string
	// styles are the elements that commands such as \bf have opened in it.
	styles []string
	// item starts an item of a list.
	item func()
}

func (w *writer) tag(markup ...string) {
	for _, piece := range markup {
		w.out.WriteString(piece)
	}
}

// phrase writes markup that belongs in a paragraph.
func (w *writer) phrase(markup ...string) {
	if !w.inParagraph && w.inline == 0 {
		w.inParagraph = true
		w.tag("<p>")
	}
	w.tag(markup...)
}

func (w *writer) text(text string) { w.phrase(html.EscapeString(text)) }

func (w *writer) endParagraph() {
	if w.inParagraph && w.inline == 0 {
		w.inParagraph = false
		w.tag("</p>\n")
	}
}

// block writes markup that stands between paragraphs.
func (w *writer) block(markup ...string) {
	w.endParagraph()
	w.tag(markup...)
}

const maxDepth = 100

// nest does what may call itself, unless that has gone too deep.
func (l *latex) nest(do func()) {
	if l.depth++; l.depth > maxDepth {
		l.budget, l.pending = -1, nil
	} else {
		do()
	}
	l.depth--
}

// reading does something with other tokens as the input.
func (l *latex) reading(tokens []token, do func()) {
	outer := l.pending
	l.pending = nil
	l.push(tokens...)
	l.nest(do)
	l.pending = outer
}

func (l *latex) capture(tokens []token, inline int) template.HTML {
	outer := l.writer
	l.writer = writer{out: &strings.Builder{}, inline: inline, code: outer.code, captures: outer.captures + 1}
	l.reading(tokens, func() { l.runIn(&scope{name: "\x00"}) })
	l.endParagraph()
	markup := l.out.String()
	l.writer = outer
	return template.HTML(strings.TrimSpace(markup)) // only a writer has written to it
}

func (l *latex) blocks(tokens []token) template.HTML { return l.capture(tokens, 0) }
func (l *latex) line(tokens []token) template.HTML   { return l.capture(tokens, 1) }

func (l *latex) runIn(s *scope) {
	l.scopes = append(l.scopes, s)
	l.nest(l.run)
	l.endStyles(s)
	l.scopes = l.scopes[:len(l.scopes)-1]
}

func (l *latex) endStyles(s *scope) {
	for _, style := range slices.Backward(s.styles) {
		l.tag("</", style, ">")
		l.inline--
	}
	s.styles = nil
}

func (l *latex) innermost() *scope {
	if len(l.scopes) == 0 {
		return &scope{name: "document"}
	}
	return l.scopes[len(l.scopes)-1]
}

var ligatures = map[token][]string{"-": {"-", "–", "—"}, "`": {"‘", "“"}, "'": {"’", "”"}}

// run typesets the input until the innermost scope ends.
func (l *latex) run() {
	for t := l.next(); t != end; t = l.next() {
		if l.expand(t) {
			continue
		}
		switch t = t.own(); {
		case t == "}" && l.innermost().name == "", t == `\end` && l.endEnvironment():
			return
		case t == "}", t == `\end`:
		case t == "{":
			l.runIn(&scope{})
		case t == space && (l.inParagraph || l.inline > 0), t == paragraph && l.inline > 0:
			l.tag(" ")
		case t == space:
		case t == paragraph:
			l.endParagraph()
		case t == "$", t == `\(`, t == `\[`:
			l.formula(t)
		case t == "~":
			l.text("\u00a0")
		case ligatures[t] != nil && l.code == 0:
			n := 0
			for n+1 < len(ligatures[t]) && l.take(t) {
				n++
			}
			l.text(ligatures[t][n])
		case t.isCommand():
			l.command(string(t[1:]))
		default:
			l.text(strings.TrimPrefix(string(t), verbatim))
		}
	}
}

func table(pairs string) map[string]string {
	made := map[string]string{}
	for _, pair := range strings.Fields(pairs) {
		name, value, _ := strings.Cut(pair[1:], "=")
		made[pair[:1]+name] = value
	}
	return made
}

var (
	// styles take an argument, and switches last to the end of their group.
	styles = table("emph=em textit=em textsl=em textbf=strong texttt=code underline=u uline=u sout=s textsuperscript=sup textsubscript=sub enquote=q" +
		" textsc=span textrm=span textsf=span textup=span textnormal=span textmd=span text=span mbox=span hbox=span fbox=span centerline=span")
	switches = table("em=em it=em itshape=em sl=em slshape=em bf=strong bfseries=strong tt=code ttfamily=code")
	symbols  = table("S=§ P=¶ dots=… ldots=… textellipsis=… dag=† ddag=‡ copyright=© pounds=£ textbackslash=\\ textasciitilde=~ textasciicircum=^ textunderscore=_" +
		" textendash=– textemdash=— textquotesingle=' textquoteleft=‘ textquoteright=’ textquotedblleft=“ textquotedblright=” textbar=| textless=< textgreater=>" +
		" textbullet=• textdegree=° LaTeX=LaTeX TeX=TeX slash=/ $=$ %=% &=& #=# _=_ {={ }=} ss=ß o=ø O=Ø l=ł L=Ł aa=å AA=Å ae=æ AE=Æ oe=œ OE=Œ i=ı j=ȷ cprime=′ checkmark=✓")
	// unseen gives the number of arguments of each command that changes nothing here.
	unseen = table("lean=1 uses=1 proves=1 discussion=1 leanok=0 mathlibok=0 notready=0 home=1 dochome=1 github=1 graphcolor=3 documentclass=1 usepackage=1 theoremstyle=1" +
		" author=1 date=1 address=1 email=1 thanks=1 keywords=1 subjclass=1 maketitle=0 tableofcontents=0 listoffigures=0 listoftables=0 frontmatter=0 mainmatter=0 backmatter=0" +
		" bibliography=1 bibliographystyle=1 addbibresource=1 printbibliography=0 nocite=1 index=1 addcontentsline=3 phantomsection=0 pagestyle=1 thispagestyle=1 markboth=2" +
		" vspace=1 setlength=2 color=1 phantom=1 vphantom=1 hphantom=1 newpage=0 clearpage=0 cleardoublepage=0 pagebreak=0 nopagebreak=0 allowbreak=0 allowdisplaybreaks=0 nobreak=0" +
		" noindent=0 indent=0 centering=0 raggedright=0 sloppy=0 smallskip=0 medskip=0 bigskip=0 vfill=0 hfill=0 qed=0 qedhere=0 ignorespaces=0 unskip=0 leavevmode=0 newblock=0" +
		" hline=0 cline=1 toprule=0 midrule=0 bottomrule=0 endhead=0 newcounter=1 todo=1 rm=0 sf=0 sc=0 rmfamily=0 sffamily=0 scshape=0 upshape=0 normalfont=0" +
		" tiny=0 scriptsize=0 footnotesize=0 small=0 normalsize=0 large=0 Large=0 LARGE=0 huge=0 Huge=0 negthinspace=0 -=0 /=0 @=0 !=0")
	spaces  = []string{" ", "\n", "\t", ",", ";", ":", "quad", "qquad", "enspace", "thinspace", "space", "linebreak"}
	accents = strings.Fields("` ' ^ ~ = u . \" r H v d c k")
)

func (l *latex) command(name string) {
	switch {
	case unseen[name] != "":
		if unseen[name] != "0" {
			l.take("*")
			l.option()
		}
		for range unseen[name][0] - '0' {
			l.argument()
		}
	case symbols[name] != "":
		l.text(symbols[name])
	case slices.Contains(spaces, name):
		l.push(space)
	case slices.Contains(accents, name):
		if letter := spell(l.expanded(l.argument())); letter == "" {
			l.text(name)
		} else {
			l.text(tex.Plain(`\` + name + "{" + letter + "}"))
		}
	case styles[name] != "":
		l.styled(styles[name], l.argument())
	case switches[name] != "" && len(l.scopes) > 0:
		l.phrase("<", switches[name], ">")
		l.innermost().styles, l.inline = append(l.innermost().styles, switches[name]), l.inline+1
	case switches[name] != "":
	case l.structure(name), l.reference(name), l.other(name):
	default:
		l.problem(`the command \` + name + " is not known")
		l.raw(`\` + name)
	}
}

func (l *latex) styled(element string, content []token) {
	if element == "code" {
		l.code++
		defer func() { l.code-- }()
	}
	l.phrase("<", element, ">", string(l.line(content)), "</", element, ">")
	if len(content) > 0 && content[len(content)-1] == space {
		l.tag(" ")
	}
}

func (l *latex) raw(source string) {
	l.phrase(`<code class="raw">`, html.EscapeString(source), "</code>")
}

func (l *latex) other(name string) bool {
	switch name {
	case `\`, "newline", "tabularnewline":
		l.take("*")
		if l.peek() == "[" {
			l.option()
		}
		if l.inParagraph || l.inline > 0 {
			l.tag("<br>")
		}
	case "xspace":
		if next := l.peek(); next != end && !strings.Contains(".,;:!?)'-}", string(next)) {
			l.push(space)
		}
	case "hspace":
		l.take("*")
		l.argument()
		l.push(space)
	case "textcolor", "multicolumn", "resizebox", "scalebox":
		l.option()
		if l.argument(); name == "multicolumn" || name == "resizebox" {
			l.argument()
		}
	case "ensuremath":
		l.phrase(l.math(l.mathOf(l.argument()), false))
	case "footnote":
		l.option()
		l.phrase(` <small class="note" role="note">`, string(l.line(l.argument())), "</small>")
	case "mclverbatim":
		l.block("<pre>", html.EscapeString(spell(l.argument())), "</pre>\n")
	case "includegraphics":
		l.take("*")
		l.option()
		file := l.word()
		l.problem("the picture " + file + " is no part of a release")
		l.phrase(`<span class="absent">The picture `, html.EscapeString(file), " is not included here.</span>")
	case "title":
		l.option()
		l.book.Title = l.line(l.argument())
	default:
		return false
	}
	return true
}
