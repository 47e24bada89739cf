package site

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mathclaim/mcl/cmd/internal/export/site/typeset"
	"github.com/mathclaim/mcl/cmd/internal/ingest"
)

// A wordIndex lists the rows that have each word, as twice the row's number, and one more if the word is in its heading.
// A whole name, and the number that ends it, are words that start with "=". assets/search.js reads it.
type wordIndex map[string][]int32

func fold(text string) string {
	return strings.ToLower(strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return r
	}, norm.NFKD.String(text)))
}

// wordsOf splits as a query is split: Chinese, which has no spaces, into its characters.
func wordsOf(text string) (all []string) {
	for word := range strings.FieldsFuncSeq(fold(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
		start := 0
		for at, r := range word {
			if unicode.Is(unicode.Han, r) {
				all, start = append(all, word[start:at], string(r)), at+len(string(r))
			}
		}
		all = append(all, word[start:])
	}
	return slices.DeleteFunc(all, func(word string) bool { return word == "" || len(word) > maxWord })
}

const maxWord = 80

// withHumps adds the parts of each name such as addComm.
func withHumps(names string) string {
	var parts strings.Builder
	last := ' '
	for _, r := range names {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			parts.WriteByte(' ')
		}
		parts.WriteRune(r)
		last = r
	}
	return names + " " + parts.String()
}

func (index wordIndex) add(n *node, text string) {
	note := func(word string, inHeading int) {
		if rows := index[word]; len(rows) == 0 || int(rows[len(rows)-1])/2 != n.row {
			index[strings.Clone(word)] = append(rows, int32(2*n.row+inHeading))
		}
	}
	names := []string{n.Name, n.Name[len(strings.TrimRight(n.Name, "0123456789")):]}
	if n.Part != nil {
		names = append(names, n.Part.Number, n.Label())
	}
	for _, name := range ingest.Distinct(names) {
		note("="+cmp.Or(strings.Join(wordsOf(name), " "), fold(name)), 1)
	}
	for _, word := range wordsOf(withHumps(n.Name) + " " + n.Label() + " " + typeset.Words(n.Title)) {
		note(word, 1)
	}
	for _, word := range wordsOf(text + " " + withHumps(strings.Join(n.keywords, " ")) + " " + strings.Join(n.Tags, " ") + " " + n.Look.Word) {
		note(word, 0)
	}
}

// shardOf keeps together the words that start alike, so that one file completes a word of two letters or more.
func shardOf(word string, shards int) int {
	hash, letters := 0, 0
	for _, r := range word {
		if letters++; letters > 2 && word[0] != '=' {
			break
		}
		hash = (hash*31 + int(r)) % 1_000_003
	}
	return hash % shards
}

// gaps turns ascending numbers into their differences, which are shorter.
func gaps(numbers []int32) []int32 {
	for i := len(numbers) - 1; i > 0; i-- {
		numbers[i] -= numbers[i-1]
	}
	return numbers
}

// A facet is one way to narrow a search.
type facet struct {
	Key    string        `json:"key"`
	Title  string        `json:"title"`
	Values []*facetValue `json:"values"`
}

type facetValue struct {
	Name string  `json:"name"`
	Rows []int32 `json:"rows"`
}

// Top are the values that the front page shows.
func (f *facet) Top() []*facetValue { return f.Values[:min(len(f.Values), 16)] }

func filterURL(key, value string) string { return "search.html?" + url.Values{key: {value}}.Encode() }

// collections names the imports that are one source, though their claims cite none or many.
var collections = map[string]string{ingest.Erdos: "Erdős problems", "formal-conjectures": "formal-conjectures", "mathcorpus": "MathCorpus", "proof-search": "Proof Search"}

func facetOf(key, title string, nodes []*node, valuesOf func(*node) []string) *facet {
	f, byName := &facet{Key: key, Title: title, Values: []*facetValue{}}, map[string]*facetValue{}
	for _, n := range nodes {
		for _, name := range ingest.Distinct(valuesOf(n)) {
			if byName[name] == nil {
				byName[name] = &facetValue{Name: name}
				f.Values = append(f.Values, byName[name])
			}
			byName[name].Rows = append(byName[name].Rows, int32(n.row))
		}
	}
	for _, value := range f.Values {
		gaps(value.Rows)
	}
	if key != "chapter" {
		slices.SortStableFunc(f.Values, func(a, b *facetValue) int { return cmp.Compare(len(b.Rows), len(a.Rows)) })
	}
	return f
}

const (
	// rowsPerFile and entriesPerShard keep each file that a search loads near 20 kB.
	rowsPerFile     = 32
	entriesPerShard = 6000
)

func (s *site) writeSearch() error {
	all := slices.Concat(s.listed, s.units)
	s.facets = []*facet{
		facetOf("status", "Status", all, func(n *node) []string { return []string{n.Look.Word} }),
		facetOf("tag", "Tag", all, func(n *node) []string { return n.Tags }),
		facetOf("prize", "Prize", all, func(n *node) []string { return []string{n.Prize} }),
		facetOf("source", "Source", all, func(n *node) []string {
			if collections[n.format] == "" && n.source != nil {
				return []string{n.source.Title}
			}
			return []string{collections[n.format]}
		}),
		facetOf("chapter", "Chapter", all, func(n *node) []string {
			if n.Chapter == nil {
				return nil
			}
			return []string{n.Chapter.Label()}
		}),
	}
	shards, err := s.writeWords()
	if err != nil {
		return err
	}
	for some := range slices.Chunk(all, rowsPerFile) {
		rows := make([]template.HTML, len(some))
		for i, n := range some {
			if rows[i], err = s.render("row", n); err != nil {
				return err
			}
		}
		if err := s.writeData(fmt.Sprint("rows-", some[0].row/rowsPerFile), rows); err != nil {
			return err
		}
	}
	return cmp.Or(s.writeData("search", struct {
		Rows   int      `json:"rows"`
		Shards int      `json:"shards"`
		Facets []*facet `json:"facets"`
	}{len(all), shards, s.facets}), s.writePage("search.html", "search", "Search", "search", nil))
}

func (s *site) writeWords() (count int, err error) {
	entries := 0
	for _, rows := range s.words {
		entries += len(rows) + 3
	}
	// They are pairs, since an object would take the word "constructor" for its own.
	shards := make([][][2]any, entries/entriesPerShard+1)
	for _, word := range slices.Sorted(maps.Keys(s.words)) {
		at := shardOf(word, len(shards))
		shards[at] = append(shards[at], [2]any{word, gaps(s.words[word])})
	}
	for i, shard := range shards {
		if err := s.writeData(fmt.Sprint("words-", i), append([][2]any{}, shard...)); err != nil {
			return 0, err
		}
	}
	return len(shards), nil
}
