package ndjson

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// A document is one line of JSON, as tokens in reading order. It is parsed by
// hand because encoding/json is ten times slower, and mends what we refuse:
// repeated keys, invalid UTF-8 and lone surrogates.
type document struct {
	text   []byte
	pos    int
	tokens []token
}

type token struct {
	key, text []byte
	shape     shape
	len       int // members of an array or object
	end       int // the index after the last token inside this one
}

type shape uint8

const (
	object shape = iota
	array
	text
	scalar // a number, true, false or null
)

const (
	maxNesting = 64
	maxTokens  = 1 << 22
)

// parse reads a line, which ends in its only newline.
func (d *document) parse(line []byte) item {
	d.text, d.pos, d.tokens = line, 0, d.tokens[:0]
	d.value(nil, 0)
	if d.peek() != '\n' {
		fail("text follows the JSON value")
	}
	return item{d, 0}
}

// peek skips spaces. Nothing consumes the newline, so pos stays in range.
func (d *document) peek() byte {
	for {
		if c := d.text[d.pos]; c != ' ' && c != '\t' && c != '\r' {
			return c
		}
		d.pos++
	}
}

func (d *document) expect(c byte) {
	if d.peek() != c {
		fail("invalid JSON: expected %q at byte %d", c, d.pos+1)
	}
	d.pos++
}

func (d *document) value(key []byte, depth int) {
	self := len(d.tokens)
	if depth > maxNesting || self > maxTokens {
		panic(tooLarge("the JSON is too deep or too long"))
	}
	d.tokens = append(d.tokens, token{key: key})
	t := token{key: key}
	switch d.peek() {
	case '{':
		t.shape, t.len = object, d.members('}', depth)
	case '[':
		t.shape, t.len = array, d.members(']', depth)
	case '"':
		t.shape, t.text = text, d.string()
	default:
		t.shape, t.text = scalar, d.scalar()
	}
	t.end = len(d.tokens)
	d.tokens[self] = t
}

func (d *document) members(closer byte, depth int) (n int) {
	for d.pos++; d.peek() != closer; n++ {
		if n > 0 {
			d.expect(',')
		}
		var key []byte
		if closer == '}' {
			key = d.string()
			d.expect(':')
		}
		d.value(key, depth+1)
	}
	d.pos++
	return n
}

func (d *document) scalar() []byte {
	start, digits := d.pos, true
	for c := d.text[d.pos]; c > ' ' && c != ',' && c != '}' && c != ']'; c = d.text[d.pos] {
		digits = digits && c-'0' <= 9
		d.pos++
	}
	s := d.text[start:d.pos]
	if natural := digits && (len(s) == 1 || len(s) > 1 && s[0] != '0'); !natural && !json.Valid(s) {
		fail("invalid JSON at byte %d", start+1)
	}
	return s
}

func (d *document) string() []byte {
	d.expect('"')
	start, plain := d.pos, true
	for c := d.text[d.pos]; c != '"'; c = d.text[d.pos] {
		if c < ' ' {
			fail("invalid JSON: a string is not closed, or holds a control character")
		}
		plain = plain && c != '\\' && c < utf8.RuneSelf
		if c == '\\' && d.text[d.pos+1] != '\n' {
			d.pos++
		}
		d.pos++
	}
	s := d.text[start:d.pos]
	d.pos++
	if plain {
		return s
	}
	if !utf8.Valid(s) {
		fail("a string is not UTF-8")
	}
	return unescape(s)
}

func unescape(s []byte) []byte {
	var out []byte
	for {
		before, after, found := bytes.Cut(s, []byte{'\\'})
		out = append(out, before...)
		if !found {
			return out
		}
		if i := bytes.IndexByte([]byte(`"\/bfnrt`), after[0]); i >= 0 {
			out, s = append(out, "\"\\/\b\f\n\r\t"[i]), after[1:]
			continue
		}
		var c rune
		if c, s = codeUnit(s[len(before):]); utf16.IsSurrogate(c) {
			var low rune
			low, s = codeUnit(s)
			if c = utf16.DecodeRune(c, low); c == utf8.RuneError {
				fail("a string holds half of a surrogate pair")
			}
		}
		out = utf8.AppendRune(out, c)
	}
}

func codeUnit(s []byte) (rune, []byte) {
	if len(s) >= 6 && s[0] == '\\' && s[1] == 'u' {
		if c, err := strconv.ParseUint(string(s[2:6]), 16, 16); err == nil {
			return rune(c), s[6:]
		}
	}
	panic(malformed("a string holds an invalid escape"))
}

// An item is a value in a document.
type item struct {
	doc   *document
	index int
}

func (j item) token() *token { return &j.doc.tokens[j.index] }
func (j item) key() []byte   { return j.token().key }
func (j item) len() int      { return j.token().len }
func (j item) is(s shape) bool {
	return j.token().shape == s
}
func (j item) first() item { return item{j.doc, j.index + 1} }
func (j item) next() item  { return item{j.doc, j.token().end} }

func (j item) want(s shape) item {
	if !j.is(s) {
		fail("expected %s for %q", [...]string{"an object", "an array", "a string", "a number or a flag"}[s], j.key())
	}
	return j
}

func (j item) find(key string) (found item, ok bool) {
	member := j.want(object).first()
	for range j.len() {
		if string(member.key()) == key {
			if ok {
				fail("%q is given twice", key)
			}
			found, ok = member, true
		}
		member = member.next()
	}
	return found, ok
}

func (j item) get(key string) item {
	member, ok := j.find(key)
	if !ok {
		fail("%q is missing", key)
	}
	return member
}

func each[T any](j item, read func(item) T) []T {
	if j.want(array).len() == 0 {
		return nil
	}
	out := make([]T, j.len())
	member := j.first()
	for i := range out {
		out[i], member = read(member), member.next()
	}
	return out
}

func (j item) string() string { return string(j.want(text).token().text) }

// oneOf returns the place of a string among words.
func (j item) oneOf(words ...string) int {
	for i, w := range words {
		if string(j.want(text).token().text) == w {
			return i
		}
	}
	fail("%q cannot be %.40q", j.key(), j.token().text)
	return 0
}

func (j item) bool() bool {
	s := string(j.want(scalar).token().text)
	if s != "true" && s != "false" {
		fail("expected true or false for %q", j.key())
	}
	return s == "true"
}

func (j item) uint64() (n uint64) {
	for _, c := range j.want(scalar).token().text {
		digit := uint64(c - '0')
		if digit > 9 {
			fail("expected a natural number for %q", j.key())
		}
		if n > (math.MaxUint64-digit)/10 {
			panic(tooLarge("a number has more than 64 bits"))
		}
		n = n*10 + digit
	}
	return n
}

func (j item) uint32() uint32 {
	n := j.uint64()
	if n > math.MaxUint32 {
		panic(tooLarge("a count has more than 32 bits"))
	}
	return uint32(n)
}
