package leantext

import (
	"regexp"
	"strings"
)

// A Declared is what one command says: a theorem without its proof, and anything else whole.
type Declared struct {
	Name string
	// Text is as written, and Words is that without the name, comments or layout.
	Text, Words string
	// First and Last are its lines, proof and all, counting from 1.
	First, Last int
}

// Declarations reads some lines of a file. What it cannot take apart is one declaration with no name.
func Declarations(lines string) (all []Declared) {
	words := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	f, err := Parse(lines)
	if err != nil {
		return []Declared{{Text: strings.TrimSpace(lines), Words: words(lines)}}
	}
	line, at := 1, 0
	for _, c := range f.Commands() {
		line, at = line+strings.Count(f.Text[at:c.KeywordAt], "\n"), c.KeywordAt
		end := c.End
		if c.IsTheorem() {
			_, end = f.Signature(c)
		}
		all = append(all, Declared{c.Name, f.Text[c.KeywordAt:end], words(f.Code[c.NameEnd:end]), line, line + strings.Count(f.Text[at:c.End], "\n")})
	}
	if len(all) == 0 && words(f.Code) != "" {
		return []Declared{{Text: strings.TrimSpace(lines), Words: words(f.Code)}}
	}
	return all
}

var printedName = regexp.MustCompile(`^\S+ ((?:«[^»]*»|[^\s«])+?)(?:\._defined)?(?:\.\{|\s|$)`)

// Printed takes apart a statement as mcl prints it, and returns the text of each declaration by its name.
func Printed(rendering string) map[string]string {
	texts := map[string]string{}
	for text := range strings.SplitSeq(rendering, "\n\n") {
		if name := printedName.FindStringSubmatch(text); name != nil && texts[name[1]] == "" {
			texts[name[1]] = text
		}
	}
	return texts
}
