package fulltext

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

const (
	snippetSize = 160
	snippetLead = 30
)

// Snippet returns, on one line, the stretch of text that holds the most of the query's words.
func (q Query) Snippet(text string) string {
	from := 0
	if len(text) > snippetSize {
		from = q.bestStart(text)
	}
	to := min(len(text), from+snippetSize)
	if space := strings.LastIndexAny(text[from:to], " \n"); to < len(text) && space > snippetSize/2 {
		to = from + space
	}
	for to < len(text) && !utf8.RuneStart(text[to]) {
		to++
	}
	snippet := strings.Join(strings.Fields(text[from:to]), " ")
	if from > 0 {
		snippet = "…" + snippet
	}
	if to < len(text) {
		snippet += "…"
	}
	return snippet
}

type sighting struct {
	start, end int
	words      uint64
}

func (q Query) bestStart(text string) int {
	if len(q.clauses) == 0 {
		return 0
	}
	var sightings []sighting
	t := tokenizer{yield: func(found token) {
		if words := q.wordsOf(found.term); words != 0 {
			sightings = append(sightings, sighting{found.start, found.end, words})
		}
	}}
	t.scan(text)
	start, most := 0, 0
	for i, first := range sightings {
		var words uint64
		for _, next := range sightings[i:] {
			if next.end > first.start+snippetSize-snippetLead {
				break
			}
			words |= next.words
		}
		if count := bits.OnesCount64(words); count > most {
			start, most = first.start, count
		}
	}
	if start <= snippetLead {
		return 0
	}
	lead := text[start-snippetLead : start]
	if space := strings.IndexAny(lead, " \n"); space >= 0 {
		return start - snippetLead + space + 1
	}
	return start
}

// wordsOf returns a bit for each word of the query that the term matches.
func (q Query) wordsOf(term []byte) (words uint64) {
	first := 0
	for _, c := range q.clauses {
		for _, p := range c {
			for i, want := range p.terms {
				open := p.prefix && i == len(p.terms)-1 && len(term) > len(want)
				if string(term) == want || open && string(term[:len(want)]) == want {
					words |= 1 << ((first + i) % 64)
				}
			}
		}
		first += len(c[0].terms)
	}
	return words
}
