// Package arxiv reads arXiv's metadata: Atom feeds of its API, and OAI-PMH responses.
package arxiv

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
)

// Format reads each paper as one source, however many records describe it.
var Format = ingest.Format{Name: ingest.ArXiv, Holds: "arXiv records", Units: []string{"papers", "records"}, OwnLicense: true, Read: read}

// dialects are in order of preference: a field comes from the first that has it.
var dialects = []string{"atom", "arXiv", "arXivRaw", "arXivOld", "dc"}

type paper struct {
	id      string
	at      ingest.Place
	files   []string
	records int
	said    map[string][]object.Property
}

type reader struct {
	in     *ingest.Input
	papers []*paper
	byID   map[string]*paper
}

func read(in *ingest.Input) error {
	r := &reader{in: in, byID: map[string]*paper{}}
	err := in.Each([]string{".xml", ".atom"}, func(file string) error {
		if in.File == "" && (!in.Holds(file, "arxiv") || !in.Holds(file, atomSpace) && !in.Holds(file, oaiSpace)) {
			return nil
		}
		return in.Stream(file, func(text io.Reader) error { return r.readFile(file, text) })
	})
	for _, p := range r.papers {
		if err != nil {
			break
		}
		err = r.add(p)
	}
	return err
}

func (r *reader) readFile(file string, text io.Reader) error {
	decoder := xml.NewDecoder(text)
	// The text is UTF-8 by now, whatever its declaration says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	known, found := false, false
	for r.in.Err() == nil {
		token, err := decoder.Token()
		line, _ := decoder.InputPos()
		if start, ok := token.(xml.StartElement); ok {
			var isRecord bool
			known = known || start.Name.Space == atomSpace || start.Name.Space == oaiSpace
			isRecord, err = r.readElement(ingest.Place{File: file, Line: line}, decoder, &start)
			found = found || isRecord
		}
		if errors.Is(err, io.EOF) {
			break
		} else if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return ingest.AtLine(syntax.Line, errors.New("not valid XML: "+syntax.Msg))
		} else if err != nil {
			return ingest.AtLine(line, err)
		}
	}
	if known && !found {
		r.in.Empty(file, "the response holds no paper")
	}
	return nil
}

func (r *reader) readElement(at ingest.Place, decoder *xml.Decoder, start *xml.StartElement) (isRecord bool, err error) {
	switch start.Name {
	case xml.Name{Space: atomSpace, Local: "entry"}:
		var entry atomEntry
		if err := decoder.DecodeElement(&entry, start); err != nil {
			return true, err
		}
		if strings.Contains(entry.ID, "/api/errors") {
			r.refused(at, entry.Summary)
		} else {
			r.collect(at, entry.describe)
		}
	case xml.Name{Space: oaiSpace, Local: "record"}:
		var record oaiRecord
		if err := decoder.DecodeElement(&record, start); err != nil {
			return true, err
		}
		if record.Header.Status == "deleted" {
			r.in.Empty(at.File, "arXiv has deleted "+ingest.OneLine(record.Header.Identifier))
		} else {
			r.collect(at, record.describe)
		}
	case xml.Name{Space: oaiSpace, Local: "error"}:
		var cause string
		if err := decoder.DecodeElement(&cause, start); err != nil {
			return true, err
		}
		r.refused(at, cause)
	default:
		return false, nil
	}
	return true, nil
}

// refused notes an error that arXiv sent in place of records. It is a warning,
// so that one failed request spoils no harvest; alone, it leaves nothing to import.
func (r *reader) refused(at ingest.Place, cause string) {
	r.in.Warn(at, "arXiv answered with an error, not a paper: %s", ingest.OneLine(cause))
	r.in.Count("error_responses", 1)
}

func (r *reader) collect(at ingest.Place, describe func() (*description, error)) {
	d, err := describe()
	if err == nil && (ingest.Value(d.fields, "title") == "" || !slices.Contains(dialects, d.dialect)) {
		err = fmt.Errorf("the record of %s has no title in a known metadata format", d.id)
	}
	if err != nil {
		r.in.Fail(at, err)
		return
	}
	p := r.byID[d.id]
	if p == nil {
		p = &paper{id: d.id, at: at, said: map[string][]object.Property{}}
		r.byID[d.id], r.papers = p, append(r.papers, p)
	}
	p.records++
	p.files = append(p.files, at.File)
	if !isOlder(d.fields, p.said[d.dialect]) {
		p.said[d.dialect] = d.fields
	}
}

func isOlder(fields, than []object.Property) bool {
	a, b := ingest.Value(fields, "version"), ingest.Value(than, "version")
	return len(a) < len(b) || len(a) == len(b) && a < b
}

func dialectID(paper, dialect string) object.EntityID {
	return object.DeriveEntityID(object.KindArtifact, ingest.ArXiv, paper, dialect)
}

// recall adds what earlier imports said, so that the order of imports does not matter.
func (r *reader) recall(p *paper) error {
	for _, dialect := range dialects {
		heads, err := r.in.Store.Heads(dialectID(p.id, dialect))
		if err != nil {
			return err
		} else if len(heads) == 0 {
			continue
		}
		stored, err := object.Load[*object.Artifact](r.in.Store, heads[0].Body)
		if object.HasCode(err, object.CodeMissingObject) {
			continue
		} else if err != nil {
			return err
		}
		if p.said[dialect] == nil || isOlder(p.said[dialect], stored.Properties) {
			p.said[dialect] = stored.Properties
		}
	}
	return nil
}

func (r *reader) add(p *paper) error {
	if err := r.recall(p); err != nil {
		return err
	}
	var merged []object.Property
	for _, dialect := range dialects {
		earlier := merged
		for _, field := range p.said[dialect] {
			if ingest.Value(earlier, field.Name) == "" {
				merged = append(merged, field)
			}
		}
	}
	record := ingest.NewRecord(ingest.ArXiv, p.id, p.at)
	record.OtherFiles, record.Partial = p.files, true
	record.License, record.Origin.Time = licenseAt(ingest.Value(merged, "license")), ingest.Value(merged, "published")
	source := &object.Source{
		Type: object.SourcePaper, Title: ingest.Value(merged, "title"), Authors: ingest.Values(merged, "author"),
		Locator: "https://arxiv.org/abs/" + p.id, Text: ingest.Value(merged, "abstract"),
		Citation: slices.DeleteFunc(slices.Clone(merged), func(field object.Property) bool {
			return field.Name == "title" || field.Name == "author" || field.Name == "abstract"
		}),
	}
	record.Origin.Mentions = ingest.MentionsIn(source.Title + "\n" + source.Text + "\n" + ingest.Value(merged, "comment"))
	main := record.Main("arXiv:"+p.id, source)
	main.Aliases = []string{p.id, p.id + ingest.Value(merged, "version"), ingest.Mention(ingest.ArXiv, p.id), ingest.Value(merged, "doi")}
	main.Tags = ingest.Values(merged, "category")
	for _, dialect := range dialects {
		if fields := p.said[dialect]; fields != nil {
			artifact := record.Artifact(ingest.Value(fields, "title")+"\n", "text/plain", "arXiv metadata in the format "+dialect)
			artifact.Properties = fields
			record.Part(dialect, artifact)
		}
	}
	record.Counts["papers"], record.Counts["records"] = 1, p.records
	r.in.Add(record)
	return r.in.Err()
}

var creativeCommons = regexp.MustCompile(`creativecommons\.org/licenses/(by[a-z-]*)/(\d\.\d)`)

func licenseAt(url string) string {
	switch m := creativeCommons.FindStringSubmatch(url); {
	case m != nil:
		return "CC-" + strings.ToUpper(m[1]) + "-" + m[2]
	case strings.Contains(url, "publicdomain/zero/1.0"):
		return "CC0-1.0"
	case strings.Contains(url, "nonexclusive-distrib"):
		return "LicenseRef-arXiv-nonexclusive-distrib"
	}
	return url
}
