package claims

import (
	"cmp"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// A Source is what is to be recorded of one.
type Source struct {
	Ref      string
	Title    string
	Type     object.SourceType
	Authors  []string
	Locator  string
	Text     string
	Content  work.File
	Citation []string
	Notes    string
}

// PutSource records a source, or its next version.
func PutSource(s *work.Store, in Source, marks Marks, mustExist bool) (work.Written, error) {
	return put(s, in.Ref, marks, mustExist, in.fill)
}

func (in Source) fill(w *work.Writer, source *object.Source) (err error) {
	source.Title, source.Type = cmp.Or(cleanText(in.Title), source.Title, in.Ref), cmp.Or(in.Type, source.Type, object.SourceUser)
	source.Authors, source.Locator = replaced(source.Authors, in.Authors), cmp.Or(in.Locator, source.Locator)
	source.Text, source.Notes = cmp.Or(cleanText(in.Text), source.Text), cmp.Or(in.Notes, source.Notes)
	var citation []object.Property
	for _, field := range in.Citation {
		name, value, found := strings.Cut(field, "=")
		if !found {
			return work.Usagef("the citation field %q is not of the form name=value", field)
		}
		citation = append(citation, object.Property{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value)})
	}
	source.Citation = replaced(source.Citation, citation)
	if in.Content.Given() {
		source.Content, err = object.SaveFile(w.Tx, in.Content.Data)
	}
	return err
}

// Cite records that something cites a source, and changes neither.
func Cite(s *work.Store, ref, source, place string) (Related, error) {
	id, err := s.View.ResolveEntity(source, object.KindSource)
	if err != nil {
		return Related{}, err
	}
	return Relate(s, Relation{Ref: ref, Relation: object.EdgeCites, To: id.String(), Notes: place})
}

// A Concept is what is to be recorded of one.
type Concept struct {
	Ref          string
	Text         string
	Title        string
	Aliases      []string
	Domains      []string
	Declarations []string
}

// PutConcept records a concept, or its next version.
func PutConcept(s *work.Store, in Concept, cites Cites, marks Marks) (work.Written, error) {
	return put(s, in.Ref, marks, false, func(w *work.Writer, concept *object.Concept) (err error) {
		concept.Title, concept.Description = cmp.Or(in.Title, concept.Title, in.Ref), cmp.Or(cleanText(in.Text), concept.Description)
		concept.Aliases, concept.Domains = replaced(concept.Aliases, in.Aliases), replaced(concept.Domains, in.Domains)
		concept.Declarations = replaced(concept.Declarations, in.Declarations)
		concept.Citations, err = cites.addTo(w.View, concept.Citations)
		return err
	})
}

// put writes the next version of an entity, whose body fill changes.
func put[T any, B interface {
	*T
	object.Body
}](s *work.Store, ref string, marks Marks, mustExist bool, fill func(*work.Writer, B) error) (written work.Written, err error) {
	err = s.Write(func(w *work.Writer) error {
		head, body, err := start[T, B](w.View, ref, mustExist)
		if err != nil {
			return err
		}
		if err := w.Expect(present(head)...); err != nil {
			return err
		}
		draft, err := marks.draft(s, ref, head)
		if err != nil {
			return err
		}
		if err := fill(w, body); err != nil {
			return err
		}
		draft.Body = body
		written, err = w.Put(draft)
		return err
	})
	return written, err
}
