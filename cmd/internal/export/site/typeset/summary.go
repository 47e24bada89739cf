package typeset

import (
	"html"
	"html/template"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// pieces splits this package's own markup into tags, whole formulas and stretches of text.
func pieces(markup string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for markup != "" {
			length := strings.IndexByte(markup, '<')
			if strings.HasPrefix(markup, formulaStart) {
				length = strings.Index(markup, "</span>") + len("</span>")
			} else if length == 0 {
				length = strings.IndexByte(markup, '>') + 1
			}
			if length <= 0 {
				length = len(markup)
			}
			if !yield(markup[:length]) {
				return
			}
			markup = markup[length:]
		}
	}
}

func withoutLinks(markup string) string {
	var out strings.Builder
	for piece := range pieces(markup) {
		if !strings.HasPrefix(piece, "<a ") && piece != "</a>" {
			out.WriteString(piece)
		}
	}
	return out.String()
}

// Unlinked returns typeset text that can stand within a link.
func Unlinked(markup template.HTML) template.HTML { return template.HTML(withoutLinks(string(markup))) }

func isBreak(tag string) bool {
	return slices.ContainsFunc([]string{"</p>", "<li", "<br", "<td", "<th", "</h", `<span class="number"`}, func(start string) bool { return strings.HasPrefix(tag, start) })
}

func sourceOf(formula string) string {
	return strings.TrimSuffix(formula[strings.IndexByte(formula, '>')+1:], "</span>")
}

// Words returns typeset text as plain text, with each formula as its source.
func Words(markup template.HTML) string {
	return flatten(markup, func(source string) string { return source })
}

func flatten(markup template.HTML, formula func(source string) string) string {
	var out strings.Builder
	for piece := range pieces(string(markup)) {
		switch {
		case strings.HasPrefix(piece, formulaStart):
			out.WriteString(formula(sourceOf(piece)))
		case piece[0] != '<':
			out.WriteString(piece)
		case isBreak(piece):
			out.WriteByte(' ')
		}
	}
	return strings.Join(strings.Fields(html.UnescapeString(out.String())), " ")
}

var keptInSummary = []string{"<em>", "<strong>", "<code>", "<sup>", "<sub>"}

// Summary returns the start of typeset text as one line of about that many characters, with no link. It cuts no formula.
func Summary(markup template.HTML, limit int) template.HTML {
	var out strings.Builder
	var open []string
	for piece := range pieces(string(markup)) {
		isText, isFormula := piece[0] != '<', strings.HasPrefix(piece, formulaStart)
		switch {
		case len(open) > 0 && piece == open[len(open)-1]:
			out.WriteString(piece)
			open = open[:len(open)-1]
		case slices.Contains(keptInSummary, piece):
			out.WriteString(piece)
			open = append(open, "</"+piece[1:])
		case isBreak(piece):
			out.WriteByte(' ')
		case isFormula && limit > 0 && !strings.HasPrefix(sourceOf(piece), `\begin{`):
			out.WriteString(formulaStart + `">` + sourceOf(piece) + "</span>")
			limit -= min(len(sourceOf(piece))/2+1, limit)
		case isText && (len(piece) <= limit || strings.TrimSpace(piece) == ""):
			out.WriteString(piece)
			limit -= min(len(piece), limit)
		case isText || isFormula:
			if isText {
				out.WriteString(html.EscapeString(cut(html.UnescapeString(piece), limit)))
			}
			slices.Reverse(open)
			return template.HTML(strings.TrimSpace(out.String()) + "…" + strings.Join(open, ""))
		}
	}
	return template.HTML(strings.TrimSpace(out.String()))
}

// cut ends a text at a space soon after limit, or else between two characters.
func cut(text string, limit int) string {
	for at := limit; at < len(text); at++ {
		if text[at] == ' ' || text[at] == '\n' || at > limit+30 && utf8.RuneStart(text[at]) {
			return text[:at]
		}
	}
	return text
}
