package fulltext

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// A posting says that a document holds a term. Its weight is twice the
// frequency, plus one if the term is in the title.
type posting struct{ doc, weight uint32 }

func (p posting) frequency() uint32 { return p.weight >> 1 }

func (p posting) inTitle() uint32 { return p.weight & 1 }

func (p posting) plus(other posting) posting {
	return posting{other.doc, (p.weight&^1 + other.weight&^1) | p.inTitle() | other.inTitle()}
}

// A block holds a run of one term's postings.
type block struct {
	first              uint32
	count              int
	entries, positions []byte
}

// next reads one number. Damaged input ends early; it never panics.
func next(data []byte) (n uint32, rest []byte) {
	if len(data) > 0 && data[0] < 0x80 {
		return uint32(data[0]), data[1:]
	}
	long, size := binary.Uvarint(data)
	if size <= 0 {
		return 0, nil
	}
	return uint32(long), data[size:]
}

func (b block) postings(list []posting, removed bitmap) []posting {
	list = slices.Grow(list, b.count)
	for doc, data := b.first, b.entries; len(data) > 0; {
		var gap, weight uint32
		gap, data = next(data)
		weight, data = next(data)
		if doc += gap; !removed.has(doc) {
			list = append(list, posting{doc, weight})
		}
	}
	return list
}

// places appends document<<32 | position for each mention in the wanted documents.
func (b block) places(list []uint64, wanted bitmap) []uint64 {
	positions := b.positions
	for doc, data := b.first, b.entries; len(data) > 0; {
		var gap, weight, position uint32
		gap, data = next(data)
		weight, data = next(data)
		doc += gap
		keep := wanted.has(doc)
		for n := weight >> 1; n > 0 && len(positions) > 0; n-- {
			gap, positions = next(positions)
			if position += gap; keep {
				list = append(list, uint64(doc)<<32|uint64(position))
			}
		}
	}
	return list
}

// blocks visits the blocks of a term, or of all terms that start with it, until visit declines.
func (c *Corpus) blocks(term string, prefix bool, visit func(block) bool) error {
	key := termPrefix(term)
	if !prefix {
		key = append(key, 0)
	}
	for stored, err := range c.table.Scan(key) {
		if err != nil {
			return err
		}
		count, rest := next(stored.Value)
		size, rest := next(rest)
		if len(stored.Key) < 6 || int64(size) > int64(len(rest)) || count > size {
			return Damaged()
		}
		if !visit(block{binary.BigEndian.Uint32(stored.Key[len(stored.Key)-4:]), int(count), rest[:size], rest[size:]}) {
			break
		}
	}
	return nil
}

// term returns the live postings of a term. Those of a prefix are in no order.
func (c *Corpus) term(term string, prefix bool) (list []posting, err error) {
	err = c.blocks(term, prefix, func(b block) bool {
		if cap(list)-len(list) < b.count {
			list = slices.Grow(list, 2*len(list)+b.count) // append alone grows long lists too timidly
		}
		list = b.postings(list, c.removed)
		return true
	})
	return list, err
}

// union orders postings by document and joins those of one document.
func (c *Corpus) union(list []posting) []posting {
	ordered := true
	for i := 1; i < len(list) && ordered; i++ {
		ordered = list[i-1].doc < list[i].doc
	}
	if ordered {
		return list
	}
	joined := list[:0]
	if uint64(len(list))*64 > c.totals.Next {
		weights := make([]uint32, c.totals.Next)
		const present = 1 << 31 // a facet's weight is zero
		for _, p := range list {
			if int(p.doc) < len(weights) {
				weights[p.doc] = posting{weight: weights[p.doc]}.plus(p).weight | present
			}
		}
		for doc, weight := range weights {
			if weight != 0 {
				joined = append(joined, posting{uint32(doc), weight &^ present})
			}
		}
		return joined
	}
	slices.SortFunc(list, func(a, b posting) int { return cmp.Compare(a.doc, b.doc) })
	for _, p := range list {
		if last := len(joined) - 1; last >= 0 && joined[last].doc == p.doc {
			joined[last] = joined[last].plus(p)
		} else {
			joined = append(joined, p)
		}
	}
	return joined
}

// seek drops the postings before doc. It gallops, so a short list meets a long one cheaply.
func seek(list []posting, doc uint32) []posting {
	step := 1
	for len(list) > 0 && list[0].doc < doc {
		if step < len(list) && list[step].doc <= doc {
			list, step = list[step:], step*2
		} else {
			list, step = list[1:], 1
		}
	}
	return list
}

// intersect keeps, in place, the postings of kept whose documents are in other.
// One stays in the title only if both are.
func intersect(kept, other []posting) []posting {
	both := kept[:0]
	for _, p := range kept {
		if other = seek(other, p.doc); len(other) > 0 && other[0].doc == p.doc {
			both = append(both, posting{p.doc, p.weight & (^uint32(1) | other[0].inTitle())})
		}
	}
	return both
}

// phrase returns a posting for each document that holds the phrase.
func (c *Corpus) phrase(p phrase) (list []posting, err error) {
	last := len(p.terms) - 1
	if last == 0 {
		return c.term(p.terms[0], p.prefix)
	}
	var candidates []posting
	for i, term := range p.terms {
		found, err := c.term(term, p.prefix && i == last)
		if err != nil {
			return nil, err
		}
		if found = c.union(found); i > 0 {
			found = intersect(candidates, found)
		}
		if candidates = found; len(candidates) == 0 {
			return list, nil
		}
	}
	ends, err := c.phraseEnds(p, candidates)
	for _, candidate := range candidates {
		var frequency uint32
		for ; len(ends) > 0 && ends[0]>>32 == uint64(candidate.doc); ends = ends[1:] {
			frequency++
		}
		if frequency > 0 {
			list = append(list, posting{candidate.doc, frequency<<1 | candidate.inTitle()})
		}
	}
	return list, err
}

// phraseEnds returns the place of the last term of each mention.
func (c *Corpus) phraseEnds(p phrase, candidates []posting) ([]uint64, error) {
	wanted := make(bitmap, candidates[len(candidates)-1].doc/8+1)
	for _, candidate := range candidates {
		wanted.set(candidate.doc)
	}
	var ends []uint64
	for i, term := range p.terms {
		var places []uint64
		prefix := p.prefix && i == len(p.terms)-1
		if err := c.blocks(term, prefix, func(b block) bool { places = b.places(places, wanted); return true }); err != nil {
			return nil, err
		}
		if prefix {
			slices.Sort(places)
			places = slices.Compact(places)
		}
		if i > 0 {
			places = slices.DeleteFunc(places, func(place uint64) bool {
				for len(ends) > 0 && ends[0]+1 < place {
					ends = ends[1:]
				}
				return len(ends) == 0 || ends[0]+1 != place
			})
		}
		ends = places
	}
	return ends, nil
}

func (c *Corpus) clause(phrases clause) (list []posting, err error) {
	for _, p := range phrases {
		found, err := c.phrase(p)
		if err != nil {
			return nil, err
		}
		list = merge(list, c.union(found))
	}
	return list, nil
}

// merge is union for two lists that are each in order.
func merge(a, b []posting) []posting {
	if len(a) == 0 {
		return b
	} else if len(b) == 0 {
		return a
	}
	merged := make([]posting, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].doc < b[0].doc:
			merged, a = append(merged, a[0]), a[1:]
		case a[0].doc > b[0].doc:
			merged, b = append(merged, b[0]), b[1:]
		default:
			merged, a, b = append(merged, a[0].plus(b[0])), a[1:], b[1:]
		}
	}
	return append(append(merged, a...), b...)
}
