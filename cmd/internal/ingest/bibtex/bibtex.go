// Package bibtex reads BibTeX and BibLaTeX files.
package bibtex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/tex"
	"github.com/mathclaim/mcl/object"
)

// Format reads each entry as a source named by its key.
var Format = ingest.Format{Name: name, Holds: "BibTeX entries", Units: []string{"entries"}, OwnLicense: true, Read: read}

const name = "bibtex"

var sourceTypes = map[string]object.SourceType{
	"book": object.SourceTextbook, "inbook": object.SourceTextbook, "booklet": object.SourceTextbook,
	"online": object.SourceWebpage, "www": object.SourceWebpage, "electronic": object.SourceWebpage,
	"software": object.SourceRepository, "dataset": object.SourceDataset,
}

func read(in *ingest.Input) error {
	macros, seen := map[string]string{}, map[string][]object.Property{}
	return in.Each([]string{".bib", ".bibtex"}, func(file string) error {
		text, err := in.Text(file)
		if err != nil {
			return err
		}
		entries := joined(parse(text, macros, func(line int, err error) { in.Fail(ingest.Place{File: file, Line: line}, err) }))
		for _, e := range entries {
			at := ingest.Place{File: file, Line: e.line}
			for _, warning := range e.warnings {
				in.Warn(at, "%s", warning)
			}
			if earlier, repeated := seen[e.key]; repeated && slices.Equal(earlier, e.fields) {
				in.Count("repeated_entries", 1)
				continue
			}
			seen[e.key] = e.fields
			in.Add(e.record(at))
		}
		return nil
	})
}

// Entries reads a file for another format, by key. A broken entry draws a warning.
func Entries(in *ingest.Input, file string) (map[string]*object.Source, error) {
	text, err := in.Text(file)
	sources := map[string]*object.Source{}
	for _, e := range joined(parse(text, map[string]string{}, func(line int, err error) { in.Warn(ingest.Place{File: file, Line: line}, "left out: %v", err) })) {
		sources[e.key] = cmp.Or(sources[e.key], e.source())
	}
	return sources, err
}

// joined puts each value on one line, and finds the entry that each refers to.
func joined(entries []*entry) []*entry {
	byKey := map[string]*entry{}
	for _, e := range entries {
		byKey[strings.ToLower(e.key)] = e
		for i := range e.fields {
			e.fields[i].Value = ingest.OneLine(e.fields[i].Value)
		}
	}
	for _, e := range entries {
		e.parent = byKey[strings.ToLower(ingest.Value(e.fields, "crossref"))]
	}
	return entries
}

func (e *entry) source() *object.Source {
	fields := append(ingest.Properties("entry_type", e.kind), e.fields...)
	if e.parent != nil {
		for _, field := range e.parent.fields {
			if ingest.Value(fields, field.Name) == "" {
				fields = append(fields, field)
			}
		}
	}
	get := func(field string) string { return ingest.Value(fields, field) }
	source := &object.Source{
		Type:    cmp.Or(sourceTypes[e.kind], object.SourcePaper),
		Title:   cmp.Or(tex.Plain(get("title")), tex.Plain(get("booktitle")), e.key),
		Authors: people(cmp.Or(get("author"), get("editor"))),
		Locator: get("url"), Text: get("abstract"), Citation: fields,
	}
	if doi := get("doi"); strings.HasPrefix(doi, "10.") {
		source.Locator = "https://doi.org/" + doi
	}
	return source
}

func (e *entry) record(at ingest.Place) *ingest.Record {
	source := e.source()
	get := func(field string) string { return ingest.Value(source.Citation, field) }
	r := ingest.NewRecord(name, e.key, at)
	r.Origin.Time = cmp.Or(get("date"), get("year"))
	r.Origin.Mentions = ingest.MentionsIn(e.text)
	if eprint := get("eprint"); eprint != "" && strings.EqualFold(cmp.Or(get("archiveprefix"), get("eprinttype"), "arxiv"), "arxiv") {
		r.Origin.Mentions = append(r.Origin.Mentions, ingest.MentionsIn("arXiv:"+eprint)...)
	}
	source.Original = r.Keep(e.text)
	r.Main(e.key, source).Aliases = []string{get("doi")}
	r.Counts["entries"]++
	return r
}

// people splits names at "and", though not within braces, and puts given names first.
func people(list string) []string {
	var names []string
	for _, person := range splitOutsideBraces(strings.ReplaceAll(list, " AND ", " and "), " and ") {
		parts := splitOutsideBraces(person, ",")
		last := len(parts) - 1
		if name := tex.Plain(parts[last] + " " + strings.Join(parts[:last], " ")); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func splitOutsideBraces(text, separator string) []string {
	var parts []string
	start, depth := 0, 0
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '{':
			depth++
		case text[i] == '}':
			depth--
		case depth == 0 && i >= start && strings.HasPrefix(text[i:], separator):
			parts, start = append(parts, text[start:i]), i+len(separator)
		}
	}
	return append(parts, text[start:])
}
