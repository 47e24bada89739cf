package index

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/mathclaim/mcl/index/internal/fulltext"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// textTable holds a document for each entity that has a name or prose.
const textTable = "text"

func init() {
	indexers = append(indexers, refs.Indexer{Name: textTable, Version: 3, Index: func(tx *refs.Tx, changes []refs.Change) error {
		return indexEntities(tx, textTable, changes, textDocument)
	}})
}

// EnsureAllButText is [refs.Store.EnsureIndexes] for a caller that searches no text, whose index costs the most.
func EnsureAllButText(store *refs.Store) error { return store.EnsureIndexesExcept(textTable) }

// textDocument covers every head of a conflict. Failed attempts have a table of their own.
func textDocument(tx *sharedTx, change refs.Change) (*fulltext.Document, error) {
	var d fulltext.Document
	var titles, texts []string
	for _, head := range change.After {
		body, _, err := readable(tx, head.Body)
		if evidence, ok := body.(*object.Evidence); err != nil || ok && evidence.Failed() {
			return nil, err
		}
		titles, texts = append(titles, head.Name), append(texts, head.Tags...)
		texts = append(texts, head.Aliases...)
		title, text, err := Prose(tx, body)
		if err != nil {
			return nil, err
		}
		titles, texts = append(titles, title), append(texts, text)
		addLookups(&d, body)
	}
	d.Title, d.Text = strings.Join(titles, "\n"), strings.Join(texts, "\n")
	if len(d.Facets) == 0 && strings.TrimSpace(d.Title) == "" && strings.TrimSpace(d.Text) == "" {
		return nil, nil
	}
	addFacets(&d, facetKind, string(change.Kind))
	if change.Kind != object.KindClaim {
		d.Marks = markNoClaim
	}
	return &d, nil
}

// Prose returns the text that a body is found by. A statement that Lean has
// not read is found by its file, unless that is too large for one block.
func Prose(from object.Getter, body object.Body) (title, text string, err error) {
	if searchable, ok := body.(object.Searchable); ok {
		title, text = searchable.Prose()
	}
	f, ok := body.(*object.Formalization)
	if !ok || f.Rendering != "" || f.Source.Codec() != object.Raw {
		return title, text, nil
	}
	source, err := from.Get(f.Source)
	if object.HasCode(err, object.CodeMissingObject) {
		return title, text, nil
	}
	return title, strings.ToValidUTF8(string(source), " ") + "\n" + text, err
}

func addLookups(d *fulltext.Document, body object.Body) {
	switch b := body.(type) {
	case *object.Claim:
		addFacets(d, facetWording, wording(b.Text))
		for _, concept := range b.Concepts {
			addFacets(d, facetAbout, concept.String())
		}
	case *object.Formalization:
		addFacets(d, facetHash, b.StatementHash)
		addFacets(d, facetName, b.Theorem)
	case *object.Concept:
		addFacets(d, facetName, b.Declarations...)
	case *object.Artifact:
		addFacets(d, facetHash, b.SHA256, b.Content.String())
	case *object.Source:
		addFacets(d, facetHash, b.Content.String())
	}
}

// wording is the same for texts that differ only in case, spacing and a final full stop.
func wording(text string) string {
	plain := make([]byte, 0, len(text))
	for _, r := range norm.NFC.String(strings.TrimSuffix(strings.TrimSpace(text), ".")) {
		switch {
		case 'a' <= r && r <= 'z':
			plain = append(plain, byte(r))
		case !unicode.IsSpace(r):
			plain = utf8.AppendRune(plain, unicode.ToLower(r))
		case len(plain) > 0 && plain[len(plain)-1] != ' ':
			plain = append(plain, ' ')
		}
	}
	sum := sha256.Sum256(plain)
	return hex.EncodeToString(sum[:10])
}

// A TextQuery looks for entities. A match meets every field that is set.
type TextQuery struct {
	Words
	Kinds []object.Kind
	// Hash is the start of a statement hash, or of a file's SHA-256 or CID.
	Hash string
	// Declaration is the Lean name of a formalization's theorem or of a concept's definition.
	Declaration string
	// Concept is one that a claim lists.
	Concept object.EntityID
	// Wording is a claim's text, up to case, spacing and a final full stop.
	Wording string
}

// Entities are the results of a [TextQuery].
type Entities struct {
	Results[object.EntityID]
	table refs.Table
}

// Has reports whether an entity is among the results.
func (e Entities) Has(id object.EntityID) (bool, error) {
	doc, found, err := documentOf(e.table, id)
	return found && e.ranking.Has(doc), err
}

func decodeEntity(record []byte) (id object.EntityID, ok bool) {
	ok = copy(id[:], record) == len(id)
	return id, ok
}

// SearchText ranks the entities that match. It leaves out retracted ones and failed attempts.
func (v View) SearchText(q TextQuery) (Entities, error) {
	results, err := search(v, textTable, q.Words, decodeEntity, func(query *fulltext.Query) {
		if len(q.Kinds) > 0 {
			kinds := make([]string, len(q.Kinds))
			for i, kind := range q.Kinds {
				kinds[i] = fulltext.Facet(facetKind, string(kind))
			}
			query.Require(kinds...)
		}
		requirePrefix(query, facetHash, q.Hash)
		require(query, facetName, q.Declaration)
		if !q.Concept.IsZero() {
			require(query, facetAbout, q.Concept.String())
		}
		if q.Wording != "" {
			require(query, facetWording, wording(q.Wording))
		}
	})
	return Entities{results, v.Index(textTable)}, err
}

// AlikeClaims ranks the claims that share a text's rarest words. Its cost does
// not grow with the number of texts that share only its common ones.
func (v View) AlikeClaims(text string, restricted bool) (Results[object.EntityID], error) {
	corpus, err := fulltext.Open(v.Index(textTable))
	if err != nil {
		return Results[object.EntityID]{}, err
	}
	ranking, err := corpus.Alike(text, hidden(restricted)|markNoClaim)
	return Results[object.EntityID]{corpus, ranking, decodeEntity}, err
}
