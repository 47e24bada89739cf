package fulltext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxTerm is the length in bytes at which a term is cut.
const maxTerm = 64

// A token is a term and where it stands. Its term is valid only during the call that yields it.
type token struct {
	term       []byte
	position   uint32
	start, end int
	// compound marks a camelCase word as a whole, which is given beside its parts.
	compound bool
}

// A tokenizer turns prose, Lean and LaTeX into the same terms: lower case,
// without accents, split at dots, underscores and capitals, and with symbols
// spelled as Lean's names spell them.
type tokenizer struct {
	yield    func(token)
	position uint32

	word   []byte
	cuts   []int
	start  int
	before letterClass
	symbol []byte
}

type letterClass uint8

const (
	noLetter letterClass = iota
	lower
	upper
	digit
)

func (t *tokenizer) scan(text string) {
	for i := 0; i < len(text); {
		c := text[i]
		switch {
		case 'a' <= c && c <= 'z':
			t.letter(rune(c), lower, i)
			for i++; i < len(text) && 'a' <= text[i] && text[i] <= 'z'; i++ {
				t.word = append(t.word, text[i])
			}
		case c == ' ':
			t.endWord(i)
			i++
		case 'A' <= c && c <= 'Z':
			if t.before == upper && startsWord(text[i+1:]) {
				t.before = lower // the A of HAdd starts a part
			}
			t.letter(rune(c|0x20), upper, i)
			i++
		case '0' <= c && c <= '9':
			t.letter(rune(c), digit, i)
			i++
		case c == '\\' || c == '{':
			i = t.latex(text, i)
		case c < utf8.RuneSelf:
			t.endWord(i)
			name, size := operator(text[i:])
			t.spell(name, i, i+size)
			i += size
		default:
			i = t.wide(text, i)
		}
	}
	t.endWord(len(text))
}

// startsWord tells HAdd from a plural such as GCDs.
func startsWord(rest string) bool {
	isLower := func(i int) bool { return i < len(rest) && 'a' <= rest[i] && rest[i] <= 'z' }
	return isLower(0) && (rest[0] != 's' || isLower(1))
}

func (t *tokenizer) letter(r rune, class letterClass, at int) {
	switch {
	case t.before == noLetter:
		t.start = at
	case t.before == lower && class == upper, t.before == digit && class != digit:
		t.cuts = append(t.cuts, len(t.word))
	}
	t.word, t.before = utf8.AppendRune(t.word, r), class
}

func (t *tokenizer) endWord(end int) {
	if t.before == noLetter {
		return
	}
	emit := func(term []byte, compound bool) {
		t.yield(token{term[:min(len(term), maxTerm)], t.position, t.start, end, compound})
	}
	// The whole stands at both of its ends, so that it joins a phrase on either side.
	from := 0
	for _, cut := range t.cuts {
		if from == 0 {
			emit(t.word, true)
		}
		emit(t.word[from:cut], false)
		from = cut
		t.position++
	}
	emit(t.word[from:], false)
	if from > 0 {
		emit(t.word, true)
	}
	t.position++
	t.word, t.cuts, t.before = t.word[:0], t.cuts[:0], noLetter
}

// spell yields a symbol's name, unless it has none.
func (t *tokenizer) spell(name string, start, end int) {
	if name != "" {
		t.symbol = append(t.symbol[:0], name...)
		t.yield(token{t.symbol, t.position, start, end, false})
		t.position++
	}
}

const superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ"

// wide reads one character outside ASCII and returns where the next starts.
func (t *tokenizer) wide(text string, at int) int {
	r, size := utf8.DecodeRuneInString(text[at:])
	end := at + size
	switch name, named := symbolNames[r]; {
	case named:
		t.endWord(at)
		t.spell(name, at, end)
	case strings.ContainsRune(superscripts, r):
		if previous, _ := utf8.DecodeLastRuneInString(text[:at]); !strings.ContainsRune(superscripts, previous) {
			t.endWord(at)
			t.spell("pow", at, at)
		}
		t.fold(text[at:end], at)
	case unicode.In(r, unicode.Mn, unicode.Cf):
		// Accents, soft hyphens and byte order marks do not break a word.
	case r != utf8.RuneError && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Sm, unicode.So):
		t.endWord(at)
		t.spell(text[at:end], at, end)
	case unicode.In(r, unicode.L, unicode.N, unicode.Mc):
		t.fold(text[at:end], at)
	default:
		t.endWord(at)
	}
	return end
}

// fold adds letters to the word, without their accents.
func (t *tokenizer) fold(letters string, at int) {
	for _, r := range norm.NFKD.String(letters) {
		class := lower
		switch {
		case unicode.IsUpper(r):
			class = upper
		case unicode.IsDigit(r):
			class = digit
		case !unicode.In(r, unicode.L, unicode.Mc):
			continue
		}
		r = unicode.ToLower(r)
		if name, named := symbolNames[r]; named {
			t.endWord(at)
			t.spell(name, at, at+len(letters))
		} else if plain, found := plainLetters[r]; found {
			t.letter(rune(plain[0]), class, at)
			t.word = append(t.word, plain[1:]...)
		} else {
			t.letter(r, class, at)
		}
	}
}

// Terms returns the terms of a text in order, with camelCase words in their parts.
func Terms(text string) []string {
	var terms []string
	t := tokenizer{yield: func(found token) {
		if !found.compound {
			terms = append(terms, string(found.term))
		}
	}}
	t.scan(text)
	return terms
}
