package fulltext

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"maps"
	"math"
	"slices"

	"github.com/mathclaim/mcl/refs"
)

// A Document is one thing to find.
type Document struct {
	Title, Text string
	// Facets come from [Facet].
	Facets []string
	Marks  Marks
	// Identity is the same in every store, and orders documents of equal score.
	Identity []byte
	Record   []byte
}

const (
	// MaxText is how many bytes of a document's text are indexed.
	MaxText = 1 << 20
	// blockSize bounds what a reader must decode to see the start of a long list.
	blockSize = 8 << 10
	// maxPendingTerms bounds a writer's memory.
	maxPendingTerms = 1 << 19
)

// pending is a term's unwritten block.
type pending struct {
	term               string
	first, last, count uint32
	entries, positions []byte
	// These describe the term in the document being added.
	open, inTitle       bool
	frequency, position uint32
}

// A Writer changes an index. Nothing is complete until [Writer.Close].
type Writer struct {
	table   refs.TableWriter
	totals  totals
	terms   map[string]*pending
	open    []*pending
	rows    []byte
	removed map[uint32]bitmap
	words   tokenizer
	inTitle bool
	scratch []byte
}

// NewWriter starts a change.
func NewWriter(table refs.TableWriter) (*Writer, error) {
	sums, err := readTotals(table.Table)
	if err != nil {
		return nil, err
	}
	w := &Writer{table: table, totals: sums, terms: map[string]*pending{}, removed: map[uint32]bitmap{}}
	w.words.yield = w.note
	w.rows, _, err = table.Get(numberKey(spaceRows, w.Next()/rowsPerChunk))
	return w, err
}

// Next returns the number that the next document gets.
func (w *Writer) Next() uint32 { return uint32(w.totals.Next) } //nolint:gosec // Add refuses to go beyond

func (w *Writer) start(term string) *pending {
	p := &pending{term: term}
	w.terms[term] = p
	return p
}

func (w *Writer) touch(p *pending) {
	if !p.open {
		p.open, p.inTitle, p.frequency, p.position = true, w.inTitle, 0, 0
		w.open = append(w.open, p)
	}
}

func (w *Writer) note(found token) {
	p := w.terms[string(found.term)]
	if p == nil {
		p = w.start(string(found.term))
	}
	w.touch(p)
	p.positions = binary.AppendUvarint(p.positions, uint64(found.position-p.position))
	p.position = found.position
	p.frequency++
}

// Add indexes a document under the number [Writer.Next].
func (w *Writer) Add(d Document) error {
	doc := w.Next()
	if doc == math.MaxUint32 {
		return Damaged() // a rebuild frees the numbers of removed documents
	}
	w.words.position, w.inTitle = 0, true
	w.words.scan(d.Title[:min(len(d.Title), MaxText)])
	titleLength := w.words.position
	w.words.position++ // no phrase runs from the title into the text
	w.inTitle = false
	w.words.scan(d.Text[:min(len(d.Text), MaxText)])
	for _, facet := range d.Facets {
		p := w.terms[facet]
		if p == nil {
			p = w.start(facet)
		}
		w.touch(p)
	}
	for _, p := range w.open {
		if err := w.post(p, doc); err != nil {
			return err
		}
	}
	w.open = w.open[:0]

	r := row{uint16(min(w.words.position, math.MaxUint16)), uint8(min(titleLength, math.MaxUint8)), d.Marks, crc32.ChecksumIEEE(d.Identity)} //nolint:gosec // clamped
	w.rows = r.append(w.rows)
	w.totals = totals{w.totals.Next + 1, w.totals.Live + 1, w.totals.Length + uint64(r.length)}
	err := w.table.Set(numberKey(spaceRecords, doc), d.Record)
	if len(w.rows) == rowsPerChunk*rowSize {
		err = errors.Join(err, w.table.Set(numberKey(spaceRows, doc/rowsPerChunk), w.rows))
		w.rows = w.rows[:0]
	}
	if len(w.terms) > maxPendingTerms {
		err = errors.Join(err, w.writeBlocks())
	}
	return err
}

func (w *Writer) post(p *pending, doc uint32) error {
	if p.count == 0 {
		p.first, p.last = doc, doc
	}
	weight := uint64(p.frequency) << 1
	if p.inTitle {
		weight |= 1
	}
	p.entries = binary.AppendUvarint(binary.AppendUvarint(p.entries, uint64(doc-p.last)), weight)
	p.last, p.open = doc, false
	p.count++
	if len(p.entries)+len(p.positions) < blockSize {
		return nil
	}
	return w.writeBlock(p)
}

func (w *Writer) writeBlock(p *pending) error {
	if p.count == 0 {
		return nil
	}
	b := binary.BigEndian.AppendUint32(append(append(append(w.scratch[:0], spacePostings), p.term...), 0), p.first)
	keySize := len(b)
	b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(p.count)), uint64(len(p.entries)))
	w.scratch = append(append(b, p.entries...), p.positions...)
	p.count, p.entries, p.positions = 0, p.entries[:0], p.positions[:0]
	return w.table.Set(w.scratch[:keySize], w.scratch[keySize:])
}

func (w *Writer) writeBlocks() error {
	for _, term := range slices.Sorted(maps.Keys(w.terms)) {
		if err := w.writeBlock(w.terms[term]); err != nil {
			return err
		}
	}
	clear(w.terms)
	return nil
}

// Remove masks count live documents that earlier writers added, from first on.
func (w *Writer) Remove(first, count uint32) error {
	rows := rowReader{table: w.table.Table}
	for doc := first; doc < first+count; doc++ {
		r, err := rows.row(doc)
		if err != nil {
			return err
		}
		mask := w.removed[doc/removedPerChunk]
		if mask == nil {
			stored, _, err := w.table.Get(numberKey(spaceRemoved, doc/removedPerChunk))
			if err != nil {
				return err
			}
			mask = make(bitmap, removedPerChunk/8)
			copy(mask, stored)
			w.removed[doc/removedPerChunk] = mask
		}
		mask.set(doc % removedPerChunk)
		w.totals.Live--
		w.totals.Length -= uint64(r.length)
		if err := w.table.Delete(numberKey(spaceRecords, doc)); err != nil {
			return err
		}
	}
	return nil
}

// Close writes what is pending.
func (w *Writer) Close() error {
	err := errors.Join(w.writeBlocks(), w.table.Set([]byte{spaceTotals}, w.totals.encode()))
	if len(w.rows) > 0 {
		err = errors.Join(err, w.table.Set(numberKey(spaceRows, w.Next()/rowsPerChunk), w.rows))
	}
	for number, mask := range w.removed {
		err = errors.Join(err, w.table.Set(numberKey(spaceRemoved, number), mask))
	}
	return err
}
