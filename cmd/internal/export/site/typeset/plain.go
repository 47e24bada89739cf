package typeset

import (
	"html"
	"html/template"
	"regexp"
	"strings"
	"sync"
)

// A formula is a stretch of TeX.
type formula struct {
	tex     string
	display bool
	length  int // with its delimiters
}

const formulaStart = `<span class="math`

func (f formula) html() string {
	if f.display {
		return formulaStart + ` display">` + html.EscapeString(f.tex) + `</span>`
	}
	return formulaStart + `">` + html.EscapeString(f.tex) + `</span>`
}

// HasFormula reports whether a page needs KaTeX.
func HasFormula(page string) bool { return strings.Contains(page, formulaStart) }

// maxFormula bounds the search for a closing delimiter, which keeps a text full of openers linear.
const maxFormula = 4096

// formulaAt reads the formula that a text which is not LaTeX starts with, if it does.
func formulaAt(text string) (formula, bool) {
	text = text[:min(len(text), maxFormula)]
	if rest, ok := strings.CutPrefix(text, `\begin{`); ok {
		name, rest, _ := strings.Cut(rest, "}")
		tex, after, closed := strings.Cut(rest, `\end{`+name+`}`)
		as := displays[strings.TrimSuffix(name, "*")]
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
		after := rest[end+len(pair[1]):]
		return formula{rest[:end], pair[0] == "$$" || pair[0] == `\[`, len(text) - len(after)}, pair[0] != "$" || isMathematics(rest[:end], after)
	}
	return formula{}, false
}

var prose = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\d,.]*\s+\pL{2,}\s+\pL`) })

// isMathematics tells a formula from what stands between two prices, or between two of Lean's dollar signs.
func isMathematics(between, after string) bool {
	if after != "" && after[0] >= '0' && after[0] <= '9' {
		return false
	}
	return strings.TrimSpace(between) == between || strings.ContainsAny(between, `\^_=<>+`) && !prose().MatchString(between)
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

// markup matches what no one writes in plain text without meaning it.
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\\(emph|textit|textbf|texttt|[cC]?ref)\{([^{}]{0,400})\}|\*\*(\pL(?:[^*\n]{0,400}[^*\s])?)\*\*\B` +
		"|`([^`\\n]{1,400})`" + `|(https?://[^\s<>"]*[^\s<>".,;:!?)\]'])|\\(\$))`)
})

// Plain typesets a text whose markup is not known. Formulas, **bold**, `code` and web addresses are found, and all else stays as it is.
func Plain(text string, resolve Resolver) template.HTML {
	var out strings.Builder
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	for at := 0; at < len(text); {
		length := 0
		if inWord := at > 0 && (isLetter(text[at-1]) || text[at-1] >= '0' && text[at-1] <= '9'); !inWord || text[at] != '*' && text[at] != 'h' {
			length = writeSpecial(&out, text[at:], resolve)
		}
		if length == 0 {
			out.WriteString(html.EscapeString(text[at : at+1]))
		}
		at += max(length, 1)
	}
	return template.HTML(out.String()) // all is escaped that is not our own markup
}

// writeSpecial writes the markup that text starts with, and returns its length.
func writeSpecial(out *strings.Builder, text string, resolve Resolver) int {
	if !strings.Contains("$\\\n*`", text[:1]) && !strings.HasPrefix(text, "http") {
		return 0
	}
	if f, ok := formulaAt(text); ok {
		out.WriteString(f.html())
		return f.length
	}
	if rest := strings.TrimLeft(text, " \t\n"); strings.Count(text[:len(text)-len(rest)], "\n") > 1 {
		out.WriteString(`<span class="gap"> </span>`)
		return len(text) - len(rest)
	}
	m := markup().FindStringSubmatch(text)
	switch {
	case m == nil:
		return 0
	case strings.HasSuffix(m[1], "ref"):
		out.WriteString(target{url: resolve(m[2])}.markup(m[2]))
	case m[1] != "":
		out.WriteString("<" + styles[m[1]] + ">" + string(Plain(m[2], resolve)) + "</" + styles[m[1]] + ">")
	case m[3] != "":
		out.WriteString("<strong>" + string(Plain(m[3], resolve)) + "</strong>")
	case m[4] != "":
		out.WriteString("<code>" + html.EscapeString(m[4]) + "</code>")
	case m[5] != "":
		out.WriteString(link(m[5], html.EscapeString(m[5])))
	default:
		out.WriteString(m[6])
	}
	return len(m[0])
}
