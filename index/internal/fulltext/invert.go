package fulltext

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
	"strings"
)

// blockSize bounds what a reader must decode to see the start of a long list.
const blockSize = 8 << 10

// A mention's place is its position, with a bit for the title, or else noPlace for a facet.
const (
	titleBit = 1 << 31
	noPlace  = titleBit - 1
)

// A mention is first keyed by its term, and once sorted by its document.
type mention struct{ key, place uint32 }

// An inversion turns a run of documents into rows and blocks. It touches no
// table, so several can work at once.
type inversion struct {
	numbers  map[string]uint32
	terms    []string
	counts   []int
	mentions []mention
	// ends holds where each document's mentions end.
	ends []int

	rows []row
	// data holds each block's key and then its value, and cuts where each of them ends.
	data []byte
	cuts []int
}

func invert(documents []Document, first uint32) *inversion {
	size := 0
	for _, d := range documents {
		size += min(len(d.Title)+len(d.Text), MaxText)/4 + len(d.Facets)
	}
	v := &inversion{numbers: make(map[string]uint32, 4*len(documents)), mentions: make([]mention, 0, size)}
	var bit uint32
	words := tokenizer{yield: func(found token) {
		number, known := v.numbers[string(found.term)]
		if !known {
			number = v.learn(string(found.term))
		}
		v.note(number, found.position|bit)
	}}
	for _, d := range documents {
		words.position, bit = 0, titleBit
		words.scan(d.Title[:min(len(d.Title), MaxText)])
		titleLength := words.position
		words.position++ // no phrase runs from the title into the text
		bit = 0
		words.scan(d.Text[:min(len(d.Text), MaxText)])
		for _, facet := range d.Facets {
			number, known := v.numbers[facet]
			if !known {
				number = v.learn(facet)
			}
			v.note(number, noPlace)
		}
		v.ends = append(v.ends, len(v.mentions))
		length := uint16(min(words.position, math.MaxUint16))
		v.rows = append(v.rows, row{length, uint8(min(titleLength, math.MaxUint8)), d.Marks, crc32.ChecksumIEEE(d.Identity)})
	}
	v.encode(first)
	return v
}

func (v *inversion) learn(term string) uint32 {
	number := uint32(len(v.terms))
	v.numbers[term], v.terms, v.counts = number, append(v.terms, term), append(v.counts, 0)
	return number
}

func (v *inversion) note(term, place uint32) {
	v.counts[term]++
	v.mentions = append(v.mentions, mention{term, place})
}

// encode sorts the mentions by counting, which keeps each term's in order of document and place.
func (v *inversion) encode(first uint32) {
	next := make([]int, len(v.terms))
	for term := 1; term < len(next); term++ {
		next[term] = next[term-1] + v.counts[term-1]
	}
	sorted := make([]mention, len(v.mentions))
	from := 0
	for i, end := range v.ends {
		for _, m := range v.mentions[from:end] {
			sorted[next[m.key]] = mention{first + uint32(i), m.place}
			next[m.key]++
		}
		from = end
	}
	// The table takes keys fastest in order.
	order := make([]uint32, len(v.terms))
	for i := range order {
		order[i] = uint32(i)
	}
	slices.SortFunc(order, func(a, b uint32) int { return strings.Compare(v.terms[a], v.terms[b]) })
	v.data = make([]byte, 0, 3*len(sorted)+32*len(order))
	var scratch block
	for _, term := range order {
		for rest := sorted[next[term]-v.counts[term] : next[term]]; len(rest) > 0; {
			rest = scratch.fill(rest)
			v.data = binary.BigEndian.AppendUint32(append(append(append(v.data, spacePostings), v.terms[term]...), 0), scratch.first)
			v.cuts = append(v.cuts, len(v.data))
			v.data = binary.AppendUvarint(binary.AppendUvarint(v.data, uint64(scratch.count)), uint64(len(scratch.entries)))
			v.data = append(append(v.data, scratch.entries...), scratch.positions...)
			v.cuts = append(v.cuts, len(v.data))
		}
	}
}

// fill makes b a block of the first mentions, and returns those that did not fit.
func (b *block) fill(mentions []mention) []mention {
	*b = block{first: mentions[0].key, entries: b.entries[:0], positions: b.positions[:0]}
	for last := b.first; len(mentions) > 0 && len(b.entries)+len(b.positions) < blockSize; b.count++ {
		doc := mentions[0].key
		var weight, position uint32
		for ; len(mentions) > 0 && mentions[0].key == doc; mentions = mentions[1:] {
			if place := mentions[0].place; place != noPlace {
				b.positions = binary.AppendUvarint(b.positions, uint64(place&^titleBit-position))
				position, weight = place&^titleBit, (weight+2)|place/titleBit
			}
		}
		b.entries = binary.AppendUvarint(binary.AppendUvarint(b.entries, uint64(doc-last)), uint64(weight))
		last = doc
	}
	return mentions
}
