// Package tex finds the structure of LaTeX source without running it.
package tex

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
)

// A Scanner walks the commands of a text.
type Scanner struct {
	Text string
	At   int
	// unclosed remembers a closer that the rest of the text lacks, so that it is sought only once.
	unclosed [256]bool
}

func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' || b == '@' }

// Next moves past the next command and returns its name and where it starts. At the end, the name is "".
func (s *Scanner) Next() (name string, start int) {
	next := strings.IndexByte(s.Text[s.At:], '\\')
	if next < 0 || s.At+next+1 == len(s.Text) {
		s.At = len(s.Text)
		return "", s.At
	}
	start = s.At + next
	for s.At = start + 2; isLetter(s.Text[start+1]) && s.At < len(s.Text) && isLetter(s.Text[s.At]); {
		s.At++
	}
	return s.Text[start+1 : s.At], start
}

// Take moves past the next character, and any space before it, if it is b.
func (s *Scanner) Take(b byte) bool {
	rest := strings.TrimLeft(s.Text[s.At:], " \t\n")
	if rest == "" || rest[0] != b {
		return false
	}
	s.At = len(s.Text) - len(rest) + 1
	return true
}

// Group reads an argument in braces.
func (s *Scanner) Group() (string, bool) { return s.delimited('{', '}') }

// Option reads an argument in square brackets.
func (s *Scanner) Option() (string, bool) { return s.delimited('[', ']') }

func (s *Scanner) delimited(opener, closer byte) (string, bool) {
	before := s.At
	if s.unclosed[closer] || !s.Take(opener) {
		return "", false
	}
	for start, depth := s.At, 0; s.At < len(s.Text); s.At++ {
		switch b := s.Text[s.At]; {
		case b == closer && depth == 0:
			s.At++
			return s.Text[start : s.At-1], true
		case b == '\\':
			s.At++
		case b == '{':
			depth++
		case b == '}':
			depth--
		}
	}
	s.At, s.unclosed[closer] = before, len(s.Text)-before > 1<<20
	return "", false
}

// List splits an argument at its commas.
func List(argument string) []string {
	var items []string
	for item := range strings.SplitSeq(argument, ",") {
		if item = ingest.OneLine(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

var (
	accents = map[string]string{
		"`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", "=": "\u0304", "u": "\u0306", ".": "\u0307", `"`: "\u0308",
		"r": "\u030a", "H": "\u030b", "v": "\u030c", "d": "\u0323", "c": "\u0327", "k": "\u0328",
	}
	symbols = map[string]string{
		"ss": "ß", "o": "ø", "O": "Ø", "l": "ł", "L": "Ł", "aa": "å", "AA": "Å", "ae": "æ", "AE": "Æ", "oe": "œ", "i": "i", "j": "j",
		"&": "&", "#": "#", "%": "%", "_": "_", `\`: " ", " ": " ", ",": " ", "-": "", "/": "", "cprime": "′",
		"emph": "", "textit": "", "textbf": "", "textsc": "", "texttt": "", "textrm": "", "rm": "", "it": "", "bf": "", "em": "",
		"large": "", "Large": "", "small": "", "normalsize": "",
	}
)

// Plain turns a title or a name into ordinary text. Formulas stay as they are.
func Plain(source string) string {
	var out strings.Builder
	accent := ""
	write := func(text string) {
		if out.WriteString(text); text != "" {
			out.WriteString(accent)
			accent = ""
		}
	}
	for s := (Scanner{Text: source}); s.At < len(source); {
		rest := source[s.At:]
		switch {
		case rest[0] == '$' && strings.Contains(rest[1:], "$"):
			formula, _, _ := strings.Cut(rest[1:], "$")
			write("$" + formula + "$")
			s.At += len(formula) + 2
		case rest[0] == '\\':
			name, start := s.Next()
			symbol, isSymbol := symbols[name]
			switch {
			case accents[name] != "":
				accent = accents[name]
			case isSymbol:
				write(symbol)
			case name == "thanks", name == "footnote":
				s.Group()
			default:
				s.Group()
				write(source[start:s.At])
				continue
			}
			if isLetter(name[0]) {
				s.At = len(source) - len(strings.TrimLeft(source[s.At:], " "))
			}
		default:
			_, size := utf8.DecodeRuneInString(rest)
			if rest[0] == '~' {
				write(" ")
			} else if rest[0] != '{' && rest[0] != '}' {
				write(rest[:size])
			}
			s.At += size
		}
	}
	return norm.NFC.String(ingest.OneLine(strings.ToValidUTF8(out.String(), "")))
}
