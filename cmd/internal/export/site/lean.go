package site

import (
	"fmt"
	"html"
	"html/template"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var leanToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)/-.*?-/|--[^\n]*|"(?:[^"\\]|\\.)*"|[\pL_][\pL\pN_.'!?]*`)
})

var (
	theoremStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:theorem|lemma)\s+(?:_root_\.)?([^\s:({\[]+)`) })
	hole         = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s*:=(?:\s|--[^\n]*\n|by\b)*sorry\b`) })
)

// withoutHole drops the sorry that stands for the theorem's proof, which a reader would take for a gap. Any other stays.
func withoutHole(statement, theorem string) string {
	for _, m := range slices.Backward(theoremStart().FindAllStringSubmatchIndex(statement, -1)) {
		name := strings.TrimSuffix(statement[m[2]:m[3]], ".")
		if theorem != "" && !strings.HasSuffix("."+theorem, "."+name) {
			continue
		}
		if at := hole().FindStringIndex(statement[m[1]:]); at != nil {
			return statement[:m[1]+at[0]] + strings.TrimRight(statement[m[1]+at[1]:], "\r\n")
		}
	}
	return statement
}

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
		fmt.Fprintf(&out, `%s<i class="%s">%s</i>`, html.EscapeString(source[done:span[0]]), class, html.EscapeString(source[span[0]:span[1]]))
		done = span[1]
	}
	return template.HTML(out.String() + html.EscapeString(source[done:])) // every piece is escaped above
}
