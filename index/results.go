package index

import (
	"github.com/mathclaim/mcl/index/internal/fulltext"
	"github.com/mathclaim/mcl/object"
)

// The marks of a document.
const (
	markRestricted fulltext.Marks = 1 << iota
	markGenerated
	markNoClaim
)

// The fields that are looked up exactly.
const (
	facetKind byte = iota + 1
	facetName
	facetHash
	facetWording
	facetAbout
	facetReason
	facetTypeUse
	facetValueUse
)

// Words is the text part of a query. Quotes make a phrase and a final * a
// prefix; so does writing without spaces, as in Nat.add_comm. Case and accents
// do not matter, a symbol equals its LaTeX command and its name in Lean, and a
// lone word finds its plural and Lean's short form.
type Words struct {
	Text string
	// Any ranks whatever shares some words with Text, and ignores quotes and stars.
	Any bool
	// Restricted lets restricted content match.
	Restricted bool
}

// MaxWords is how many words and phrases a query may have. [Words.Any] drops the rest.
const MaxWords = 64

func (w Words) parse() fulltext.Query {
	if w.Any {
		return fulltext.Loosely(w.Text, MaxWords)
	}
	return fulltext.Parse(w.Text)
}

// Snippets returns a function that gives, on one line, the stretch of a text that holds the most of the words.
func (w Words) Snippets() func(text string) string { return w.parse().Snippet }

// Stems returns the words of a text that search tells apart, in order.
func Stems(text string) []string { return fulltext.Stems(text) }

// Results are the matches of a query, best first. The order depends only on
// the store's current versions.
type Results[T any] struct {
	corpus  *fulltext.Corpus
	ranking *fulltext.Ranking
	decode  func(record []byte) (T, bool)
}

// Len returns the number of matches.
func (r Results[T]) Len() int { return r.ranking.Len() }

// At returns match number i, which must be less than Len.
func (r Results[T]) At(i int) (T, error) { return r.read(r.ranking.Top(i + 1)[i].Doc) }

// Top returns the best n matches, or all if there are fewer.
func (r Results[T]) Top(n int) ([]T, error) {
	matches := r.ranking.Top(n)
	best := make([]T, len(matches))
	for i, match := range matches {
		var err error
		if best[i], err = r.read(match.Doc); err != nil {
			return nil, err
		}
	}
	return best, nil
}

func (r Results[T]) read(doc uint32) (found T, err error) {
	record, err := r.corpus.Record(doc)
	if err != nil {
		return found, err
	}
	found, ok := r.decode(record)
	if !ok {
		return found, fulltext.Damaged()
	}
	return found, nil
}

// search runs a query on one table. Narrow adds its facets.
func search[T any](v View, table string, words Words, decode func([]byte) (T, bool), narrow func(*fulltext.Query)) (Results[T], error) {
	q := words.parse()
	if q.Terms() > 4*MaxWords && !words.Any || q.Words() > MaxWords {
		return Results[T]{}, object.Errorf(object.BadInput, object.CodeLimit, "the query has more than %d words", MaxWords).
			WithRemedy("keep the telling words, or match loosely with --any")
	}
	corpus, err := fulltext.Open(v.Index(table))
	results := Results[T]{corpus, &fulltext.Ranking{}, decode}
	if err != nil || words.Text != "" && q.Words() == 0 {
		return results, err
	}
	q.Demote = markGenerated
	q.Without = hidden(words.Restricted)
	narrow(&q)
	results.ranking, err = corpus.Search(q)
	return results, err
}

func hidden(showRestricted bool) fulltext.Marks {
	if showRestricted {
		return 0
	}
	return markRestricted
}

// require narrows a query by a field, unless the value is empty.
func require(q *fulltext.Query, field byte, value string) {
	if value != "" {
		q.Require(fulltext.Facet(field, value))
	}
}

func requirePrefix(q *fulltext.Query, field byte, prefix string) {
	if prefix != "" {
		q.RequirePrefix(fulltext.Facet(field, prefix))
	}
}

// addFacets gives a document the values that are not empty.
func addFacets(d *fulltext.Document, field byte, values ...string) {
	for _, value := range values {
		if value != "" {
			d.Facets = append(d.Facets, fulltext.Facet(field, value))
		}
	}
}

// readable loads a body for indexing, or gives nil. One that is withheld or
// malformed must not fail the write that brought its version: fsck judges those.
func readable(from object.Getter, c object.CID) (body object.Body, salted bool, err error) {
	data, err := from.Get(c)
	if object.HasCode(err, object.CodeMissingObject) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	body, _ = object.Decode(data)
	return body, object.IsSalted(data), nil
}
