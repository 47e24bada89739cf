// Package oeis reads entries of the On-Line Encyclopedia of Integer Sequences in its internal format.
package oeis

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
)

// Format reads each entry as a source. Its formulas and comments may be
// conjectures with nothing to mark them so, and therefore become no claims.
var Format = ingest.Format{Name: ingest.OEIS, Holds: "OEIS entries", Units: []string{"sequences", "terms"}, Read: read}

const license = "CC-BY-SA-4.0"

var (
	taggedLine = regexp.MustCompile(`^%([A-Za-z])[ \t]+(A\d{6,7})(?:[ \t](.*))?$`)
	integer    = regexp.MustCompile(`^-?\d+$`)
	oldNumber  = regexp.MustCompile(`\b[MN]\d{4}\b`)
	revision   = regexp.MustCompile(`#\d+ (.+)$`)
	signature  = regexp.MustCompile(`_([^_]+)_`)
	tagNames   = map[string]string{
		"C": "comment", "D": "reference", "H": "link", "F": "formula", "e": "example", "E": "history",
		"Y": "cross_reference", "p": "maple", "t": "mathematica", "o": "program", "O": "offset", "K": "keywords", "A": "author",
	}
)

type entry struct {
	number string
	line   int
	text   strings.Builder
	lines  []object.Property
	broken error
}

func read(in *ingest.Input) error {
	return in.Each([]string{".seq", ".txt", ".internal", ""}, func(file string) error {
		if in.File == "" && ingest.Ending(file) != ".seq" && !in.Holds(file, "%N A", "%S A") {
			return nil
		}
		return in.Stream(file, func(r io.Reader) error { return readEntries(in, file, r) })
	})
}

func readEntries(in *ingest.Input, file string, r io.Reader) error {
	var current *entry
	finish := func() {
		if current == nil {
			return
		}
		at := ingest.Place{File: file, Line: current.line}
		if r, err := current.record(at); err != nil {
			in.Fail(at, err)
		} else {
			in.Add(r)
		}
	}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, ingest.MaxRecord)
	for n := 1; lines.Scan() && in.Err() == nil; n++ {
		line := strings.TrimSpace(lines.Text())
		m := taggedLine.FindStringSubmatch(line)
		switch {
		case m != nil:
			if current == nil || current.number != m[2] || m[1] == "I" {
				finish()
				current = &entry{number: m[2], line: n}
			}
			if current.text.WriteString(line + "\n"); current.text.Len() > ingest.MaxRecord {
				return ingest.AtLine(n, ingest.TooLarge("an entry", ingest.MaxRecord))
			}
			current.lines = append(current.lines, ingest.Properties(m[1], m[3])...)
			if strings.Contains("STUVWX", m[1]) && current.broken == nil {
				current.broken = checkTerms(n, m[3])
			}
		case line == "", line[0] == '#':
		case current == nil && line[0] != '%':
			in.Count("lines_above_header", 1)
		case current == nil:
			in.Fail(ingest.Place{File: file, Line: n}, errNotTagged)
		case current.broken == nil:
			current.broken = ingest.AtLine(n, errNotTagged)
		}
	}
	if current == nil && ingest.Ending(file) == ".seq" && lines.Err() == nil {
		return errors.New("the file holds no entry")
	}
	finish()
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return ingest.TooLarge("a line", ingest.MaxRecord)
	}
	return lines.Err()
}

var errNotTagged = errors.New("expected a line such as `%N A000045 text`")

func splitTerms(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

func checkTerms(line int, text string) error {
	for _, term := range splitTerms(text) {
		if !integer.MatchString(term) {
			return ingest.AtLine(line, fmt.Errorf("the term %q is not an integer", term))
		}
	}
	return nil
}

func (e *entry) joined(tags ...string) string {
	var parts []string
	for _, tag := range tags {
		parts = append(parts, ingest.Values(e.lines, tag)...)
	}
	return strings.Join(parts, " ")
}

func (e *entry) record(at ingest.Place) (*ingest.Record, error) {
	// Old entries give the signed terms under V, W and X. Terms stay text, as they can be of any size.
	terms := splitTerms(e.joined("V", "W", "X"))
	if len(terms) == 0 {
		terms = splitTerms(e.joined("S", "T", "U"))
	}
	name, keywords := e.joined("N"), splitTerms(e.joined("K"))
	if e.broken != nil {
		return nil, e.broken
	} else if name == "" {
		return nil, fmt.Errorf("%s has no %%N line", e.number)
	}

	r := ingest.NewRecord(ingest.OEIS, e.number, at)
	r.License, r.Origin.Author = license, e.joined("A")
	if m := revision.FindStringSubmatch(e.joined("I")); m != nil {
		r.Origin.Time = m[1]
	}
	r.Origin.Mentions = slices.DeleteFunc(ingest.MentionsIn(e.text.String()), func(m string) bool {
		return m == ingest.Mention(ingest.OEIS, e.number)
	})
	source := &object.Source{
		Type: object.SourceDataset, Title: name, Locator: "https://oeis.org/" + e.number,
		Text:     strings.Join(slices.Concat([]string{strings.Join(terms, ", ")}, ingest.Values(e.lines, "C"), ingest.Values(e.lines, "F")), "\n"),
		Citation: ingest.Properties("terms", strings.Join(terms, ","), "term_count", strconv.Itoa(len(terms))),
		Original: r.Keep(e.text.String()),
	}
	for _, line := range e.lines {
		if name, known := tagNames[line.Name]; known {
			source.Citation = append(source.Citation, object.Property{Name: name, Value: line.Value})
		}
	}
	for _, m := range signature.FindAllStringSubmatch(r.Origin.Author, -1) {
		source.Authors = append(source.Authors, m[1])
	}
	if author, _, _ := strings.Cut(r.Origin.Author, ","); source.Authors == nil && author != "" {
		source.Authors = []string{author}
	}
	if slices.Contains(keywords, "dead") {
		source.Notes = "The OEIS has withdrawn this entry."
	}
	main := r.Main(e.number, source)
	main.Tags = keywords
	main.Aliases = append([]string{ingest.Mention(ingest.OEIS, e.number)}, oldNumber.FindAllString(e.joined("I"), -1)...)
	r.Counts["sequences"], r.Counts["terms"] = 1, len(terms)
	return r, nil
}
