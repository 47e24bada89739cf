package fulltext

import (
	"slices"
	"strings"
	"unicode"
)

// A phrase is terms that must stand side by side. With prefix, the last need only start a term.
type phrase struct {
	terms  []string
	prefix bool
}

// A clause is matched by any one of its phrases.
type clause []phrase

// A Query is what to look for.
type Query struct {
	clauses, filters []clause
	// Any asks for documents that match some of the words, where the default is all.
	Any bool
	// Without leaves out documents that have any of these marks.
	Without Marks
	// Demote ranks documents that have any of these marks after the others.
	Demote Marks
}

// Words returns how many words and phrases the query holds.
func (q Query) Words() int { return len(q.clauses) }

// Empty reports whether the query has neither words nor facets.
func (q *Query) Empty() bool { return len(q.clauses)+len(q.filters) == 0 }

// Require keeps the documents that have at least one of these facets.
func (q *Query) Require(facets ...string) {
	var filter clause
	for _, facet := range facets {
		filter = append(filter, phrase{terms: []string{facet}})
	}
	q.filters = append(q.filters, filter)
}

// RequirePrefix keeps the documents that have a facet that starts like this one.
func (q *Query) RequirePrefix(facet string) {
	q.filters = append(q.filters, clause{{[]string{facet}, true}})
}

// Parse reads a query. Quotes make a phrase and a final * a prefix. Anything
// written without spaces, such as Nat.add_comm or x^2, is a phrase too. A lone
// word also finds its plural and Lean's short form. No text is an error.
func Parse(text string) Query {
	var clauses, stopWords []clause
	for _, piece := range pieces(text) {
		body, prefix := strings.CutSuffix(piece.text, "*")
		if body == "" {
			body, prefix = piece.text, false
		}
		terms := Terms(body)
		switch {
		case len(terms) == 0:
		case len(terms) > 1:
			clauses = append(clauses, withCompound(phrase{terms, prefix}, body))
		case prefix || piece.quoted:
			clauses = append(clauses, clause{{terms, prefix}})
		case isStopWord(terms[0]):
			stopWords = append(stopWords, clause{{terms: terms}})
		default:
			clauses = append(clauses, wordClause(terms[0]))
		}
	}
	if len(clauses) == 0 {
		clauses = stopWords
	}
	return Query{clauses: clauses}
}

// Loosely returns a query for documents that share words with a text, which
// may be an error message or a statement: its quotes and stars mean nothing.
// It keeps the first limit distinct words.
func Loosely(text string, limit int) Query {
	q := Query{Any: true}
	var seen []string
	for _, term := range Terms(text) {
		if base := singular(term); len(seen) < limit && !isStopWord(term) && !slices.Contains(seen, base) {
			seen, q.clauses = append(seen, base), append(q.clauses, wordClause(term))
		}
	}
	return q
}

func wordClause(word string) clause {
	var c clause
	for _, term := range variants(word) {
		c = append(c, phrase{terms: []string{term}})
	}
	return c
}

// withCompound lets McKay find Mckay as well as Mc Kay.
func withCompound(parts phrase, text string) clause {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		return clause{parts}
	}
	whole := strings.Join(parts.terms, "")
	return clause{parts, {[]string{whole[:min(len(whole), maxTerm)]}, parts.prefix}}
}

type piece struct {
	text   string
	quoted bool
}

// pieces splits a query at spaces outside quotes. The quote in \"o is an accent.
func pieces(text string) []piece {
	var (
		found   []piece
		current strings.Builder
		quoted  bool
		before  rune
	)
	end := func() {
		if current.Len() > 0 {
			found = append(found, piece{current.String(), quoted})
			current.Reset()
		}
	}
	for _, r := range text {
		switch {
		case r == '"' && before != '\\', r == '“', r == '”':
			end()
			quoted = !quoted
		case r == '*' && before == '"' && !quoted && len(found) > 0:
			found[len(found)-1].text += "*"
		case unicode.IsSpace(r) && !quoted:
			end()
		default:
			current.WriteRune(r)
		}
		before = r
	}
	end()
	return found
}

// Terms returns how many terms the query's phrases hold together.
func (q Query) Terms() (count int) {
	for _, c := range q.clauses {
		count += len(c[0].terms)
	}
	return count
}
