package snapshot

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode"

	"github.com/mathclaim/mcl/lean/kernel/internal/digest"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// spell writes a name as Lean's source would. No two names are spelt alike, so a
// component that Lean cannot quote, or that a terminal would not show, is written in hex.
func spell(parts []term.NamePart) string {
	var text strings.Builder
	for i, part := range parts {
		if i > 0 {
			text.WriteByte('.')
		}
		switch {
		case part.IsNum:
			text.WriteString(strconv.FormatUint(part.Num, 10))
		case isIdentifier(part.Str):
			text.WriteString(part.Str)
		case strings.ContainsFunc(part.Str, func(r rune) bool { return r == '»' || !unicode.IsGraphic(r) }):
			text.WriteString("‹" + hex.EncodeToString([]byte(part.Str)) + "›")
		default:
			text.WriteString("«" + part.Str + "»")
		}
	}
	return text.String()
}

// parse undoes spell, and takes any other text for the name that it most nearly spells.
func parse(name string) []term.NamePart {
	if name == "" {
		return nil
	}
	parts := term.ParseName(name)
	if !strings.Contains(name, "‹") {
		return parts
	}
	for i, part := range parts {
		digits := strings.TrimSuffix(strings.TrimPrefix(part.Str, "‹"), "›")
		isQuoted := strings.HasPrefix(name[min(len(spell(parts[:i]))+min(i, 1), len(name)):], "«")
		if text, err := hex.DecodeString(digits); err == nil && len(digits) == len(part.Str)-len("‹›") && !isQuoted {
			parts[i].Str = string(text)
		}
	}
	return parts
}

// letters and subscripts are what Lean allows in an identifier beyond ASCII.
var (
	letters = &unicode.RangeTable{
		R16: []unicode.Range16{
			{0xc0, 0xd6, 1}, {0xd8, 0xf6, 1}, {0xf8, 0x17f, 1}, {0x391, 0x39f, 1}, {0x3a1, 0x3a2, 1}, {0x3a4, 0x3a9, 1},
			{0x3b1, 0x3ba, 1}, {0x3bc, 0x3fb, 1}, {0x1f00, 0x1ffe, 1}, {0x2100, 0x214f, 1},
		},
		R32: []unicode.Range32{{0x1d49c, 0x1d59f, 1}},
	}
	subscripts = &unicode.RangeTable{R16: []unicode.Range16{{0x1d62, 0x1d6a, 1}, {0x2080, 0x2089, 1}, {0x2090, 0x209c, 1}, {0x2c7c, 0x2c7c, 1}}}
)

func isIdentifier(word string) bool {
	for i, r := range word {
		starts := r == '_' || r|0x20 >= 'a' && r|0x20 <= 'z' || r > unicode.MaxASCII && unicode.Is(letters, r)
		if !starts && (i == 0 || !strings.ContainsRune("0123456789'!?", r) && !unicode.Is(subscripts, r)) {
			return false
		}
	}
	return word != ""
}

// Written returns a name without the prefix that `private` gives it.
func Written(name string) string {
	if !strings.HasPrefix(name, "_private.") {
		return name
	}
	return spell(term.WithoutPrivate(parse(name)))
}

// Spoken returns a name as its author knows it, without what a submitted file or [Code.Assert] adds.
func Spoken(name string) string {
	return strings.TrimSuffix(strings.TrimPrefix(name, submittedPrefix), definedSuffix)
}

// IsAuxiliary reports whether a name is one that Lean gives to what it makes by itself.
func IsAuxiliary(name string) bool { return digest.IsAuxiliary(parse(name)) }

// Canonical spells the name of a constant or a module as this package does.
func Canonical(name string) string { return spell(parse(name)) }

// submittedPrefix is what `private` puts before a name in a submitted file. The statement hash drops it.
const submittedPrefix = "_private." + term.Submission + ".0."

// pathOf turns a module's name into the path of its file.
func pathOf(module string) string {
	var path []string
	for _, part := range parse(module) {
		path = append(path, strings.ReplaceAll(part.Str, "/", ":")) // which no path may hold
	}
	return strings.Join(path, "/")
}

func moduleAt(path string) string {
	var parts []term.NamePart
	for word := range strings.SplitSeq(path, "/") {
		parts = append(parts, term.NamePart{Str: word})
	}
	return spell(parts)
}

func each[A, B any](items []A, f func(A) B) []B {
	if len(items) == 0 {
		return nil
	}
	results := make([]B, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// A speller spells the names of one store, each once.
type speller struct {
	store *term.Store
	known map[term.Name]string
}

func newSpeller(s *term.Store) *speller { return &speller{s, map[term.Name]string{}} }

func (s *speller) spell(name term.Name) string {
	text, ok := s.known[name]
	if !ok {
		text = spell(s.store.NameParts(name))
		s.known[name] = text
	}
	return text
}
