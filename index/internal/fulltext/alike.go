package fulltext

import "slices"

const (
	alikeWords = 48
	// Alike reads the rarest few words of a text, which a near copy shares.
	rareWords  = 6
	firstLimit = 64
	// A word in more documents than this is read only while fewer than two are rarer.
	lastLimit = 1024
)

// Alike ranks the documents that share a text's rarest words. It stops
// reading a word once it proves common, so that its cost follows the
// frequency of those rarest words and not the size of the corpus.
func (c *Corpus) Alike(text string, without Marks) (*Ranking, error) {
	common := Loosely(text, alikeWords).clauses
	var rare [][]posting
	for limit := firstLimit; len(common) > 0 && len(rare) < rareWords && (limit <= lastLimit || len(rare) < 2); limit *= 4 {
		var left []clause
		for _, word := range common {
			list, err := c.upTo(word, limit)
			switch {
			case err != nil:
				return nil, err
			case len(list) > limit:
				left = append(left, word)
			case len(list) > 0:
				rare = append(rare, c.union(list))
			}
		}
		common = left
	}
	slices.SortStableFunc(rare, func(a, b []posting) int { return len(a) - len(b) })
	rare = rare[:min(len(rare), 2*rareWords)]
	return c.rank(c.union(slices.Concat(rare...)), rare, Query{Without: without})
}

// upTo reads a word's postings until there are more than limit.
func (c *Corpus) upTo(word clause, limit int) (list []posting, err error) {
	for _, variant := range word {
		if len(list) > limit || err != nil {
			break
		}
		err = c.blocks(variant.terms[0], false, func(b block) bool {
			list = b.postings(list, c.removed)
			return len(list) <= limit
		})
	}
	return list, err
}
