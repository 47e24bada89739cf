package bibtex

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
)

type entry struct {
	kind, key, text string
	line            int
	fields          []object.Property
	warnings        []string
	parent          *entry
}

type parser struct {
	text   string
	at     int
	macros map[string]string
	// budget bounds what @string macros can multiply the file into.
	budget   int
	warnings []string
}

var entryStart = regexp.MustCompile(`^@\s*([A-Za-z]+)\s*([{(])`)

// parse returns a file's entries. Text between entries is comment, as in BibTeX.
func parse(text string, macros map[string]string, fail func(line int, err error)) []*entry {
	p, lines := &parser{text: text, macros: macros, budget: 2 * ingest.MaxText}, ingest.Lines{Text: text}
	var entries []*entry
	for {
		next := strings.IndexAny(p.text[p.at:], "@%")
		if next < 0 {
			return entries
		}
		start := p.at + next
		if p.at = start; text[start] == '%' {
			p.skipSpace()
			continue
		}
		m := entryStart.FindStringSubmatch(text[start:min(start+80, len(text))])
		if m == nil {
			if p.at++; start == 0 || text[start-1] == '\n' {
				fail(lines.At(start), errors.New("expected an entry such as @article{key, …}"))
			}
			continue
		}
		p.at += len(m[0])
		e := &entry{kind: strings.ToLower(m[1]), line: lines.At(start)}
		if err := p.entry(e, map[string]byte{"{": '}', "(": ')'}[m[2]]); err != nil {
			fail(e.line, err)
			if p.at = len(text); strings.Contains(text[start:], "\n@") {
				p.at = start + strings.Index(text[start:], "\n@")
			}
		} else if e.key != "" {
			e.text = text[start:p.at]
			entries = append(entries, e)
		}
	}
}

func (p *parser) entry(e *entry, closer byte) (err error) {
	p.warnings = nil
	switch e.kind {
	case "comment", "preamble":
		_, err = p.until(closer, true)
		return err
	case "string":
		fields, err := p.fields(closer)
		for _, field := range fields {
			p.macros[field.Name] = field.Value
		}
		return err
	}
	if e.key = p.word(",{}=" + string(closer)); e.key == "" || p.peek() != ',' && p.peek() != closer {
		return errors.New("the entry has no key, or no comma after it")
	}
	if e.fields, err = p.fields(closer); err != nil {
		return fmt.Errorf("in %s: %w", e.key, err)
	}
	e.warnings = p.warnings
	return nil
}

func (p *parser) skipSpace() {
	for comment := false; p.at < len(p.text); p.at++ {
		b := p.text[p.at]
		if comment = b == '%' || comment && b != '\n'; !comment && b != ' ' && b != '\t' && b != '\n' {
			return
		}
	}
}

func (p *parser) peek() byte {
	if p.skipSpace(); p.at == len(p.text) {
		return 0
	}
	return p.text[p.at]
}

func (p *parser) word(enders string) string {
	p.skipSpace()
	start := p.at
	for p.at < len(p.text) && p.text[p.at] > ' ' && strings.IndexByte(enders, p.text[p.at]) < 0 {
		p.at++
	}
	return p.text[start:p.at]
}

const punctuation = `,{}()="#@`

func (p *parser) fields(closer byte) ([]object.Property, error) {
	var fields []object.Property
	for {
		for p.peek() == ',' {
			p.at++
		}
		if p.peek() == closer {
			p.at++
			return fields, nil
		}
		name := strings.ToLower(p.word(punctuation))
		if name == "" || p.peek() != '=' {
			return nil, errors.New("expected `field = value` or the entry's closing brace")
		}
		p.at++
		value, err := p.value()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if next := p.peek(); next != ',' && next != closer {
			return nil, fmt.Errorf("expected a comma or the closing brace after %s", name)
		}
		fields = append(fields, object.Property{Name: name, Value: value})
	}
}

var months = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")

func (p *parser) value() (string, error) {
	var value strings.Builder
	for {
		var part string
		var err error
		switch opener := p.peek(); opener {
		case '{', '"':
			p.at++
			part, err = p.until(map[byte]byte{'{': '}', '"': '"'}[opener], false)
		default:
			part, err = p.macro(p.word(punctuation))
		}
		if err != nil {
			return "", err
		}
		if p.budget -= len(part); p.budget < 0 || value.Len()+len(part) > ingest.MaxRecord {
			return "", ingest.TooLarge("the value", ingest.MaxRecord)
		}
		if value.WriteString(part); p.peek() != '#' {
			return value.String(), nil
		}
		p.at++
	}
}

func (p *parser) macro(word string) (string, error) {
	if word == "" {
		return "", errors.New("it has no value")
	}
	if text, ok := p.macros[strings.ToLower(word)]; ok {
		return text, nil
	}
	if strings.Trim(word, "0123456789-") != "" && !slices.Contains(months, strings.ToLower(word)) {
		p.warnings = append(p.warnings, "no @string defines "+word+"; it is kept as written")
	}
	return word, nil
}

var nextEntry = regexp.MustCompile(`^\n@[A-Za-z]+\s*[{(]`)

// until reads up to a closer outside braces. A new entry on the way means that a brace was left open.
func (p *parser) until(closer byte, mayHoldEntries bool) (string, error) {
	for start, depth := p.at, 0; p.at < len(p.text); p.at++ {
		switch b := p.text[p.at]; {
		case b == closer && depth == 0:
			p.at++
			return p.text[start : p.at-1], nil
		case b == '{':
			depth++
		case b == '}':
			depth--
		case b == '\\' && strings.HasPrefix(p.text[p.at:], `\"`):
			p.at++
		case b == '\n' && !mayHoldEntries && nextEntry.MatchString(p.text[p.at:min(p.at+40, len(p.text))]):
			return "", errUnclosed
		}
	}
	return "", errUnclosed
}

var errUnclosed = errors.New("a brace or quote is never closed")
