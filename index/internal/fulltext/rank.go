package fulltext

import (
	"cmp"
	"math"
	"slices"
)

// The constants of BM25, and the weight of a word in a title of typical length.
const (
	saturation   = 1.2
	lengthEffect = 0.75
	titleWeight  = 1.0
	typicalTitle = 6
	demotion     = 0.1
)

// A Match is a document with its score.
type Match struct {
	Doc   uint32
	Score float32
	tie   uint32
}

// Compare puts the better match first.
func (m Match) Compare(other Match) int {
	switch {
	case m.Score > other.Score:
		return -1
	case m.Score < other.Score:
		return 1
	}
	return cmp.Compare(m.tie, other.tie)
}

// A Ranking holds every match, and sorts only as far as it is read.
type Ranking struct {
	matches []Match
	sorted  int
}

// Len returns the number of matches.
func (r *Ranking) Len() int { return len(r.matches) }

// Has reports whether a document is among the matches.
func (r *Ranking) Has(doc uint32) bool {
	return slices.ContainsFunc(r.matches, func(m Match) bool { return m.Doc == doc })
}

// Top returns the best n matches, or all if there are fewer. They may be reordered in place.
func (r *Ranking) Top(n int) []Match {
	n = min(n, len(r.matches))
	if n > r.sorted {
		rest := r.matches[r.sorted:]
		want := min(len(rest), max(n-r.sorted, 32, 3*r.sorted))
		selectBest(rest, want)
		slices.SortFunc(rest[:want], Match.Compare)
		r.sorted += want
	}
	return r.matches[:n]
}

// selectBest moves the best n matches to the front, in any order.
func selectBest(matches []Match, n int) {
	for n > 0 && n < len(matches) {
		pivot := matches[len(matches)/2]
		low, high := 0, len(matches)-1
		for low <= high {
			for matches[low].Compare(pivot) < 0 {
				low++
			}
			for matches[high].Compare(pivot) > 0 {
				high--
			}
			if low <= high {
				matches[low], matches[high] = matches[high], matches[low]
				low, high = low+1, high-1
			}
		}
		if n <= high {
			matches = matches[:high+1]
		} else {
			matches, n = matches[low:], n-low
		}
	}
}

// Search ranks the documents that match. A query of facets alone puts the
// shortest titles first, and one with neither words nor facets matches nothing.
func (c *Corpus) Search(q Query) (*Ranking, error) {
	if c.totals.Live == 0 {
		return &Ranking{}, nil
	}
	var words, required [][]posting
	for _, phrases := range q.clauses {
		list, err := c.clause(phrases)
		if err != nil || len(list) == 0 && !q.Any {
			return &Ranking{}, err
		}
		words = append(words, list)
	}
	if !q.Any {
		required = slices.Clone(words)
	} else if len(words) > 0 {
		required = append(required, c.union(slices.Concat(words...)))
	}
	for _, filter := range q.filters {
		list, err := c.clause(filter)
		if err != nil {
			return nil, err
		}
		required = append(required, list)
	}
	if len(required) == 0 {
		return &Ranking{}, nil
	}
	slices.SortFunc(required, func(a, b []posting) int { return len(a) - len(b) })
	candidates := required[0]
	if len(required) > 1 {
		candidates = slices.Clone(candidates)
	}
	for _, list := range required[1:] {
		candidates = intersect(candidates, list)
	}
	return c.rank(candidates, words, q)
}

func (c *Corpus) rarity(documents int) float32 {
	return float32(math.Log1p((float64(c.totals.Live) - float64(documents) + 0.5) / (float64(documents) + 0.5)))
}

// rank scores by BM25 with a bonus for titles. Each product is rounded by
// itself, so that processors that fuse multiplication and addition agree.
func (c *Corpus) rank(candidates []posting, words [][]posting, q Query) (*Ranking, error) {
	rarities := make([]float32, len(words))
	for i, list := range words {
		rarities[i] = c.rarity(len(list))
	}
	perTerm := saturation * lengthEffect * float32(c.totals.Live) / float32(c.totals.Length)
	matches := make([]Match, 0, len(candidates))
	err := visitRows(c.table, candidates, func(doc uint32, r row) {
		if r.marks&q.Without != 0 {
			return
		}
		damping := saturation*(1-lengthEffect) + float32(perTerm*float32(r.length))
		bonus := 2 * titleWeight * typicalTitle / (typicalTitle + float32(r.titleLength))
		var score, matched float32
		if len(words) == 0 {
			score = bonus
		}
		for i, list := range words {
			if list = seek(list, doc); len(list) > 0 && list[0].doc == doc {
				frequency := float32(list[0].frequency())
				score += float32(rarities[i] * (frequency/(frequency+damping) + float32(bonus*float32(list[0].inTitle()))))
				matched++
			}
			words[i] = list
		}
		if q.Any && matched > 0 {
			score *= matched // so that one word in a title does not outweigh several in a text
		}
		if r.marks&q.Demote != 0 {
			score *= demotion
		}
		matches = append(matches, Match{doc, score, r.tie})
	})
	return &Ranking{matches: matches}, err
}
