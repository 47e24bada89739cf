package claims

import (
	"cmp"
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "source propose", Aliases: []string{"source add"}, Needs: writes, MCP: "source.propose",
		Summary: "Record a paper, a book, a page or a remark that claims come from",
		Example: `mcl source propose elements "Euclid's Elements" --type textbook --author Euclid --license CC0-1.0`,
	}, func(_ context.Context, s *porcelain.Session, in sourceInput) (porcelain.Written, error) {
		return putSource(s, in, false)
	})
	porcelain.Register(porcelain.Action{
		Name: "source version", Needs: writes, MCP: "source.version", Summary: "Correct a source that exists",
		Example: "mcl source version elements --locator https://example.org/elements",
	}, func(_ context.Context, s *porcelain.Session, in sourceInput) (porcelain.Written, error) {
		return putSource(s, in, true)
	})
	porcelain.Register(porcelain.Action{
		Name: "source cite", Needs: writes, MCP: "source.cite", Summary: "Record that something cites a source",
		Help:    "This adds an edge and changes no claim, so reviews stand. To show a reviewer the source's words, use `mcl add --source`.",
		Example: `mcl source cite odd-sum elements --place "Book IX"`,
	}, cite)
	porcelain.Register(porcelain.Action{
		Name: "concept propose", Aliases: []string{"concept add"}, Needs: writes, MCP: "claim.define",
		Summary: "Record a mathematical idea, or correct one",
		Example: `mcl concept propose prime "A natural number with exactly two divisors." --domain "number theory"`,
	}, putConcept)
}

type sourceInput struct {
	Ref      string            `json:"ref" arg:"NAME" help:"the source's name"`
	Title    string            `json:"title" arg:"[TITLE]" help:"its title (default: its name)"`
	Type     object.SourceType `json:"type" help:"the sort of source (default user_statement)"`
	Authors  []string          `json:"authors" flag:"author" help:"an author"`
	Locator  string            `json:"locator" help:"its URL or DOI"`
	Text     string            `json:"text" help:"the passage that claims are taken from"`
	Content  porcelain.File    `json:"content" flag:"file" help:"its whole content"`
	Citation []string          `json:"citation" flag:"field" help:"a citation field, as year=1995"`
	Notes    string            `json:"notes" help:"how it was obtained"`
	Marks
}

func putSource(s *porcelain.Session, in sourceInput, mustExist bool) (written porcelain.Written, err error) {
	err = s.Write(func(w *porcelain.Writer) error {
		head, source, err := start[object.Source](w.View, in.Ref, mustExist)
		if err != nil {
			return err
		}
		if err := w.Expect(present(head)...); err != nil {
			return err
		}
		draft, err := in.draft(s, in.Ref, head)
		if err != nil {
			return err
		}
		if err := in.fill(s, w, source); err != nil {
			return err
		}
		draft.Body = source
		written, err = w.Put(draft)
		return err
	})
	return written, err
}

func (in sourceInput) fill(s *porcelain.Session, w *porcelain.Writer, source *object.Source) (err error) {
	source.Title, source.Type = cmp.Or(cleanText(in.Title), source.Title, in.Ref), cmp.Or(in.Type, source.Type, object.SourceUser)
	source.Authors, source.Locator = replaced(source.Authors, in.Authors), cmp.Or(in.Locator, source.Locator)
	source.Text, source.Notes = cmp.Or(cleanText(in.Text), source.Text), cmp.Or(in.Notes, source.Notes)
	var citation []object.Property
	for _, field := range in.Citation {
		name, value, found := strings.Cut(field, "=")
		if !found {
			return s.Usagef("the citation field %q is not of the form name=value", field)
		}
		citation = append(citation, object.Property{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value)})
	}
	source.Citation = replaced(source.Citation, citation)
	if in.Content.Given() {
		source.Content, err = object.SaveFile(w.Tx, in.Content.Data)
	}
	return err
}

type citeInput struct {
	Ref    string `json:"ref" arg:"NAME" help:"what cites the source"`
	Source string `json:"source" arg:"SOURCE" help:"the source"`
	Place  string `json:"place" help:"where in the source: a page or a theorem number"`
}

func cite(ctx context.Context, s *porcelain.Session, in citeInput) (related, error) {
	source, err := s.View.ResolveEntity(in.Source, object.KindSource)
	if err != nil {
		return related{}, err
	}
	return relate(ctx, s, relateInput{Ref: in.Ref, Relation: object.EdgeCites, To: source.String(), Notes: in.Place})
}

type conceptInput struct {
	Ref          string   `json:"ref" arg:"NAME" help:"the concept's name"`
	Text         string   `json:"text" arg:"[TEXT]" help:"what it is"`
	Title        string   `json:"title" help:"what it is called (default: its name)"`
	Aliases      []string `json:"aliases" flag:"alias" help:"something else that it is called"`
	Domains      []string `json:"domains" flag:"domain" help:"a subject that it belongs to"`
	Declarations []string `json:"declarations" flag:"decl" help:"a Lean declaration that defines it"`
	Cites
	Marks
}

func putConcept(_ context.Context, s *porcelain.Session, in conceptInput) (written porcelain.Written, err error) {
	err = s.Write(func(w *porcelain.Writer) error {
		head, concept, err := start[object.Concept](w.View, in.Ref, false)
		if err != nil {
			return err
		}
		if err := w.Expect(present(head)...); err != nil {
			return err
		}
		draft, err := in.draft(s, in.Ref, head)
		if err != nil {
			return err
		}
		concept.Title, concept.Description = cmp.Or(in.Title, concept.Title, in.Ref), cmp.Or(cleanText(in.Text), concept.Description)
		concept.Aliases, concept.Domains = replaced(concept.Aliases, in.Aliases), replaced(concept.Domains, in.Domains)
		concept.Declarations = replaced(concept.Declarations, in.Declarations)
		if concept.Citations, err = in.addTo(s, w.View, concept.Citations); err != nil {
			return err
		}
		draft.Body = concept
		written, err = w.Put(draft)
		return err
	})
	return written, err
}
