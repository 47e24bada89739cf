package index

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/index/internal/fulltext"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// declarationTable holds a document for each catalogued declaration. A
// module's documents are consecutive: its key holds the first, their count,
// and a digest of what they were made from.
const declarationTable = "declarations"

func moduleKey(catalogue object.EntityID) []byte { return append([]byte{'M'}, catalogue[:]...) }

func init() {
	indexers = append(indexers, refs.Indexer{Name: declarationTable, Version: 1, Kind: object.KindCatalogue, Index: indexDeclarations})
}

func indexDeclarations(tx *refs.Tx, changes []refs.Change) error {
	isCatalogue := func(change refs.Change) bool { return change.Kind == object.KindCatalogue }
	if !slices.ContainsFunc(changes, isCatalogue) {
		return nil
	}
	writer, err := fulltext.NewWriter(tx.WriteIndex(declarationTable))
	if err != nil {
		return err
	}
	for _, change := range changes {
		if isCatalogue(change) {
			if err := indexModule(tx, writer, change); err != nil {
				return err
			}
		}
	}
	return writer.Close()
}

func indexModule(tx *refs.Tx, writer *fulltext.Writer, change refs.Change) error {
	pages, marks, err := currentPages(tx, change)
	if err != nil {
		return err
	}
	content := []byte{byte(marks)}
	for _, page := range pages {
		content = page.Append(content)
	}
	digest := sha256.Sum256(content)

	table := tx.WriteIndex(declarationTable)
	was, found, err := table.Get(moduleKey(change.Entity))
	switch {
	case err != nil:
		return err
	case found && len(was) != 8+len(digest):
		return fulltext.Damaged()
	case found && bytes.Equal(was[8:], digest[:]):
		return nil // as after a bump that left this module alone
	case found:
		if err := writer.Remove(binary.BigEndian.Uint32(was), binary.BigEndian.Uint32(was[4:])); err != nil {
			return err
		}
	}
	first := writer.Next()
	for _, page := range pages {
		if err := indexPage(tx, writer, change.Entity, page, marks); err != nil {
			return err
		}
	}
	span := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, first), writer.Next()-first)
	return table.Set(moduleKey(change.Entity), append(span, digest[:]...))
}

func currentPages(tx *refs.Tx, change refs.Change) (pages []object.CID, marks fulltext.Marks, err error) {
	head, _ := object.Current(change.After)
	if len(change.After) == 0 || head.Retracted {
		return nil, 0, nil
	}
	if head.Restricted {
		marks = markRestricted
	}
	body, _, err := readable(tx, head.Body)
	if catalogue, ok := body.(*object.Catalogue); ok {
		pages = catalogue.Pages
	}
	return pages, marks, err
}

func indexPage(tx *refs.Tx, writer *fulltext.Writer, catalogue object.EntityID, link object.CID, marks fulltext.Marks) error {
	body, _, err := readable(tx, link)
	page, ok := body.(*object.CataloguePage)
	if err != nil || !ok {
		return err
	}
	// Each constant's two facets are made once per page, since most are used many times.
	typeUses, valueUses := make([]string, len(page.Constants)), make([]string, len(page.Constants))
	for i, name := range page.Constants {
		typeUses[i], valueUses[i] = fulltext.Facet(facetTypeUse, name), fulltext.Facet(facetValueUse, name)
	}
	for i, entry := range page.Entries {
		d := fulltext.Document{
			Title: userName(entry.Name), Text: entry.Doc + "\n" + entry.Type, Marks: marks, Identity: []byte(entry.Name),
			Facets: make([]string, 0, 3+len(entry.TypeUses)+len(entry.ValueUses)),
			Record: append(binary.AppendVarint(link.Append(catalogue[:]), int64(i)), entry.Name...),
		}
		if entry.Generated || d.Title != entry.Name {
			d.Marks |= markGenerated
		}
		addFacets(&d, facetName, entry.Name)
		addFacets(&d, facetKind, entry.Kind)
		addFacets(&d, facetHash, entry.StatementHash)
		for _, use := range entry.TypeUses {
			d.Facets = append(d.Facets, typeUses[use])
		}
		for _, use := range entry.ValueUses {
			d.Facets = append(d.Facets, valueUses[use])
		}
		if err := writer.Add(d); err != nil {
			return err
		}
	}
	return nil
}

// userName drops the module that Lean writes into a private name.
func userName(name string) string {
	if _, rest, found := strings.Cut(name, ".0."); found && strings.HasPrefix(name, "_private.") {
		return rest
	}
	return name
}

// A Listing says where a declaration is catalogued: as entry number Entry of an [object.CataloguePage].
type Listing struct {
	Name      string
	Catalogue object.EntityID
	Page      object.CID
	Entry     int
}

func decodeListing(record []byte) (l Listing, ok bool) {
	const entryAt = len(l.Catalogue) + object.CIDSize
	if len(record) <= entryAt {
		return l, false
	}
	page, err := object.CIDFromBytes(record[len(l.Catalogue):entryAt])
	entry, size := binary.Varint(record[entryAt:])
	if err != nil || size <= 0 || entry < 0 {
		return l, false
	}
	return Listing{string(record[entryAt+size:]), object.EntityID(record), page, int(entry)}, true
}

// A DeclarationQuery looks for catalogued declarations. A match meets every field that is set.
type DeclarationQuery struct {
	// Words are looked for in names, docstrings and printed types.
	Words
	Name, NamePrefix string
	// Hash is the start of a statement hash.
	Hash string
	// Kind is Lean's word, such as theorem.
	Kind string
	// TypeUses are constants that all appear in the type.
	TypeUses []string
	// Uses is a constant that appears in the type or the value.
	Uses string
	// All makes a query with nothing else set match every declaration, and not none.
	All bool
}

// reranked is how many of the best matches are reordered by how much they are used.
const reranked = 200

// SearchDeclarations ranks the declarations that match. Among similar
// matches, one that many others use comes first, and generated ones last.
func (v View) SearchDeclarations(q DeclarationQuery) (Results[Listing], error) {
	results, err := search(v, declarationTable, q.Words, decodeListing, func(query *fulltext.Query) {
		require(query, facetName, q.Name)
		requirePrefix(query, facetName, q.NamePrefix)
		requirePrefix(query, facetHash, q.Hash)
		require(query, facetKind, q.Kind)
		for _, name := range q.TypeUses {
			require(query, facetTypeUse, name)
		}
		if q.All && query.Empty() {
			query.RequirePrefix(fulltext.Facet(facetKind, ""))
		}
		if q.Uses != "" {
			query.Require(fulltext.Facet(facetTypeUse, q.Uses), fulltext.Facet(facetValueUse, q.Uses))
		}
	})
	if err != nil || results.Len() < 2 || q.Uses != "" {
		return results, err
	}
	best := results.ranking.Top(reranked)
	for i, match := range best {
		listing, err := results.read(match.Doc)
		if err != nil {
			return results, err
		}
		users, err := results.corpus.Count(fulltext.Facet(facetValueUse, listing.Name))
		if err != nil {
			return results, err
		}
		best[i].Score *= 1 + float32(math.Log1p(float64(users))/10)
	}
	slices.SortFunc(best, fulltext.Match.Compare)
	return results, nil
}

// DeclarationCount returns how many declarations are catalogued.
func (v View) DeclarationCount() (int, error) {
	corpus, err := fulltext.Open(v.Index(declarationTable))
	if err != nil {
		return 0, err
	}
	return corpus.Size(), nil
}
