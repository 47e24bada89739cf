package typeset

import (
	"html"
	"html/template"
	"slices"
	"strings"
)

// Flaws lists what KaTeX would refuse in the formulas of a typeset text. Knows is as for a [Host].
func Flaws(markup template.HTML, knows func(string) bool) (flaws []string) {
	// The page's script defines these, and a formula may define more.
	defined := []token{`\label`, `\eqref`, `\mbox`}
	for piece := range pieces(string(markup)) {
		if !strings.HasPrefix(piece, formulaStart) {
			continue
		}
		var last token
		source := html.UnescapeString(sourceOf(piece))
		for _, t := range tokenize(source) {
			if !t.isCommand() || !isLetter(t[1]) {
				continue
			} else if last == `\def` || last == `\newcommand` {
				defined = append(defined, t)
			} else if !slices.Contains(defined, t) && !knows(string(t)) {
				flaws = append(flaws, "KaTeX lacks the command "+string(t))
			}
			last = t
		}
		if flaw := flawOf(source); flaw != "" {
			flaws = append(flaws, flaw)
		}
	}
	return flaws
}

var (
	// untrusted are the commands that the page's script does not let KaTeX obey.
	untrusted = []token{`\href`, `\url`, `\includegraphics`, `\htmlClass`, `\htmlId`, `\htmlStyle`, `\htmlData`}
	openerOf  = map[token]token{"}": "{", `\right`: `\left`, `\end`: `\begin`}
	arity     = map[token]int{"^": 1, "_": 1, `\sqrt`: 1, `\frac`: 2, `\dfrac`: 2, `\tfrac`: 2, `\binom`: 2}
)

// flawOf finds the usual slips of syntax, since KaTeX itself runs only in the reader's browser.
func flawOf(source string) string {
	tokens := slices.DeleteFunc(tokenize(source), func(t token) bool { return t == space })
	if slices.Contains(tokens, `\def`) || slices.Contains(tokens, `\newcommand`) {
		return ""
	}
	if why := slipIn(tokens); why != "" {
		return "the formula " + cut(strings.Join(strings.Fields(source), " "), 40) + " has " + why
	}
	return ""
}

func slipIn(tokens []token) string {
	var open []token
	// after gives the place that follows the argument which starts at each place.
	after, starts := make([]int, len(tokens)), []int{}
	for i, t := range tokens {
		after[i] = i + 1
		switch last := len(open) - 1; {
		case t == "{", t == `\left`, t == `\begin`:
			open, starts = append(open, t), append(starts, i)
		case openerOf[t] != "":
			if last < 0 || open[last] != openerOf[t] {
				return "a " + string(t) + " that closes nothing"
			} else if t == "}" {
				after[starts[last]] = i + 1
			}
			open, starts = open[:last], starts[:last]
		case t == "#", t == "&" && (last < 0 || open[last] != `\begin`):
			return "a stray " + string(t)
		case slices.Contains(untrusted, t):
			return string(t) + ", which a page does not obey"
		}
	}
	if len(open) > 0 {
		return "a " + string(open[len(open)-1]) + " that is not closed"
	}
	for i, t := range tokens {
		next := i + 1
		for range arity[t] {
			if next == len(tokens) || tokens[next] == "}" {
				return "a " + string(t) + " that lacks an argument"
			}
			next = after[next]
		}
		if (t == "^" || t == "_") && next < len(tokens) && tokens[next] == t {
			return "a double " + string(t)
		}
		if t == `\text` && next < len(tokens) {
			if text := tokens[next:after[next]]; !slices.Contains(text, "$") && !slices.Contains(text, `\(`) && (slices.Contains(text, "_") || slices.Contains(text, "^")) {
				return `a _ or a ^ in \text`
			}
		}
	}
	return ""
}
