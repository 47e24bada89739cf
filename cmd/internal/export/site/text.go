package site

import (
	"fmt"
	"html"
	"html/template"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// words turns a status such as kernel_verified into plain words.
func words(value any) string { return strings.ReplaceAll(fmt.Sprint(value), "_", " ") }

// A formula is a stretch of TeX.
type formula struct {
	tex     string
	display bool
	length  int // with its delimiters
}

func (f formula) html() string {
	if f.display {
		return `<span class="math display">` + html.EscapeString(f.tex) + `</span>`
	}
	return `<span class="math">` + html.EscapeString(f.tex) + `</span>`
}

// maxFormula bounds the search for a closing delimiter, which keeps a text full of openers linear.
const maxFormula = 4096

// displayed maps each LaTeX environment to the one that KaTeX sets without numbers.
var displayed = map[string]string{
	"equation": "gathered", "gather": "gathered", "multline": "gathered", "displaymath": "gathered",
	"align": "aligned", "eqnarray": "aligned", "flalign": "aligned",
}

// formulaAt reads the formula that text starts with, if it does.
func formulaAt(text string) (formula, bool) {
	text = text[:min(len(text), maxFormula)]
	if rest, ok := strings.CutPrefix(text, `\begin{`); ok {
		name, rest, _ := strings.Cut(rest, "}")
		tex, after, closed := strings.Cut(rest, `\end{`+name+`}`)
		as := displayed[strings.TrimSuffix(name, "*")]
		return formula{`\begin{` + as + `}` + tex + `\end{` + as + `}`, true, len(text) - len(after)}, closed && as != ""
	}
	for _, pair := range [][2]string{{"$$", "$$"}, {`\[`, `\]`}, {`\(`, `\)`}, {"$", "$"}} {
		rest, ok := strings.CutPrefix(text, pair[0])
		if !ok {
			continue
		}
		end := closing(rest, pair[1])
		if end <= 0 {
			return formula{}, false
		}
		// In "$5 and $10" the second sign opens a price and closes nothing.
		after := rest[end+len(pair[1]):]
		isPrice := pair[0] == "$" && after != "" && after[0] >= '0' && after[0] <= '9'
		return formula{rest[:end], pair[0] == "$$" || pair[0] == `\[`, len(text) - len(after)}, !isPrice
	}
	return formula{}, false
}

// closing finds a delimiter outside braces, where \text{…} may hold formulas of its own.
func closing(tex, delimiter string) int {
	depth := 0
	for i := 0; i < len(tex); i++ {
		switch {
		case depth <= 0 && strings.HasPrefix(tex[i:], delimiter):
			return i
		case tex[i] == '\\':
			i++
		case tex[i] == '{':
			depth++
		case tex[i] == '}':
			depth--
		}
	}
	return -1
}

// summarize cuts text at the first space past limit that is outside any formula.
func summarize(text string, limit int) string {
	for at := 0; at < len(text); at++ {
		if f, ok := formulaAt(text[at:]); ok {
			at += f.length - 1
		} else if at >= limit && (text[at] == ' ' || text[at] == '\n') || at >= 2*limit && utf8.RuneStart(text[at]) {
			return text[:at] + "…"
		}
	}
	return text
}

// markup matches the little LaTeX that statements use outside formulas.
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\\(emph|textit|textbf|texttt|[cC]ref|autoref|eqref|ref|label|cite)\{([^{}]{0,400})\}` +
		`|\\(?:begin|end)\{(?:itemize|enumerate)\}|\\(item)\b(?:\[([^\]]{0,40})\])?|\\([$%&#_]))`)
})

// typeset escapes a claim's text and marks its formulas for KaTeX.
func (s *site) typeset(text string) template.HTML {
	var out strings.Builder
	s.writeText(&out, strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")))
	return template.HTML(out.String()) // writeText escapes all that is not its own markup
}

// heading typesets a title. A name is never TeX.
func (s *site) heading(title, name string) template.HTML {
	if title == "" {
		return template.HTML(html.EscapeString(name))
	}
	return s.typeset(title)
}

func (s *site) writeText(out *strings.Builder, text string) {
	for text != "" {
		plain := strings.IndexAny(text, "$\\\n~")
		if plain < 0 {
			plain = len(text)
		}
		out.WriteString(html.EscapeString(text[:plain]))
		if text = text[plain:]; text != "" {
			text = text[s.writeSpecial(out, text):]
		}
	}
}

// writeSpecial writes what text starts with, and returns its length.
func (s *site) writeSpecial(out *strings.Builder, text string) int {
	if f, ok := formulaAt(text); ok {
		out.WriteString(f.html())
		return f.length
	}
	if rest := strings.TrimLeft(text, " \t\n"); strings.Count(text[:len(text)-len(rest)], "\n") > 1 {
		out.WriteString(`<span class="gap"></span>`)
		return len(text) - len(rest)
	}
	if strings.HasPrefix(text, `~\`) {
		out.WriteString("&nbsp;")
		return 1
	}
	match := markup().FindStringSubmatch(text)
	if match == nil {
		out.WriteByte(text[0])
		return 1
	}
	switch command, argument := match[1], match[2]; command {
	case "emph", "textit", "textbf", "texttt":
		tag := map[string]string{"emph": "em", "textit": "em", "textbf": "strong", "texttt": "code"}[command]
		out.WriteString("<" + tag + ">")
		s.writeText(out, argument)
		out.WriteString("</" + tag + ">")
	case "label":
	case "":
		if match[3] != "" {
			out.WriteString(`<span class="gap"></span>`)
			if match[4] == "" {
				out.WriteString("•")
			}
		}
		s.writeText(out, match[4])
		out.WriteString(html.EscapeString(match[5]))
	default:
		if target := s.named[argument]; target != nil {
			fmt.Fprintf(out, `<a href="%s">%s</a>`, target.URL(), html.EscapeString(argument))
		} else {
			out.WriteString("[" + html.EscapeString(argument) + "]")
		}
	}
	return len(match[0])
}

var leanToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)/-.*?-/|--[^\n]*|"(?:[^"\\]|\\.)*"|[\pL_][\pL\pN_.'!?]*`)
})

var finalHole = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s*:=\s*(?:by\s+)?sorry\s*$`) })

// withoutHole drops the sorry that ends a statement file, which a reader would take for a gap in the proof.
func withoutHole(statement string) string { return finalHole().ReplaceAllString(statement, "") }

const leanKeywords = " abbrev axiom by calc class def deriving do else end example from fun have if import in inductive" +
	" instance lemma let match namespace noncomputable open private section show structure then theorem variable where with "

// highlightLean escapes Lean source and marks its keywords, comments and holes.
func highlightLean(source string) template.HTML {
	var out strings.Builder
	source = strings.TrimRight(source, "\r\n")
	done := 0
	for _, span := range leanToken().FindAllStringIndex(source, -1) {
		var class string
		switch token := source[span[0]:span[1]]; {
		case token[0] == '/' || token[0] == '-':
			class = "comment"
		case token == "sorry":
			class = "hole"
		case strings.Contains(leanKeywords, " "+token+" "):
			class = "keyword"
		default:
			continue
		}
		fmt.Fprintf(&out, `%s<span class="%s">%s</span>`, html.EscapeString(source[done:span[0]]), class, html.EscapeString(source[span[0]:span[1]]))
		done = span[1]
	}
	return template.HTML(out.String() + html.EscapeString(source[done:])) // every piece is escaped above
}
