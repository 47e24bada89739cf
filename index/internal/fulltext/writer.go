package fulltext

import (
	"errors"
	"math"
	"runtime"
	"sync"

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
	// maxPending bounds a writer's memory, in bytes of text and facets.
	maxPending = 32 << 20
	// minShare is the fewest documents that are worth a processor and blocks of their own.
	minShare = 2500
)

// A Writer changes an index. Nothing is complete until [Writer.Close].
type Writer struct {
	table   refs.TableWriter
	totals  totals
	pending []Document
	size    int
	// rows is the last chunk, while it is not full.
	rows    []byte
	removed map[uint32]bitmap
}

// NewWriter starts a change.
func NewWriter(table refs.TableWriter) (*Writer, error) {
	sums, err := readTotals(table.Table)
	if err != nil {
		return nil, err
	}
	w := &Writer{table: table, totals: sums, removed: map[uint32]bitmap{}}
	w.rows, _, err = table.Get(numberKey(spaceRows, w.Next()/rowsPerChunk))
	return w, err
}

// Next returns the number that the next document gets.
func (w *Writer) Next() uint32 { return uint32(w.totals.Next) + uint32(len(w.pending)) }

// Add indexes a document under the number [Writer.Next], and keeps its slices until [Writer.Close].
func (w *Writer) Add(d Document) error {
	if w.Next() == math.MaxUint32 {
		return Damaged() // a rebuild frees the numbers of removed documents
	}
	if err := w.table.Set(numberKey(spaceRecords, w.Next()), d.Record); err != nil {
		return err
	}
	w.pending = append(w.pending, d)
	if w.size += len(d.Title) + len(d.Text) + 32*len(d.Facets); w.size < maxPending {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	shares := make([]*inversion, max(1, min(runtime.GOMAXPROCS(0), len(w.pending)/minShare)))
	var working sync.WaitGroup
	for i := range shares {
		from, to := i*len(w.pending)/len(shares), (i+1)*len(w.pending)/len(shares)
		working.Go(func() { shares[i] = invert(w.pending[from:to], uint32(w.totals.Next)+uint32(from)) })
	}
	working.Wait()
	w.pending, w.size = w.pending[:0], 0
	for _, share := range shares {
		if err := w.write(share); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) write(share *inversion) error {
	for i, from := 0, 0; i < len(share.cuts); i, from = i+2, share.cuts[i+1] {
		if err := w.table.Set(share.data[from:share.cuts[i]], share.data[share.cuts[i]:share.cuts[i+1]]); err != nil {
			return err
		}
	}
	for _, r := range share.rows {
		if w.rows = r.append(w.rows); len(w.rows) == rowsPerChunk*rowSize {
			if err := w.table.Set(numberKey(spaceRows, w.Next()/rowsPerChunk), w.rows); err != nil {
				return err
			}
			w.rows = w.rows[:0]
		}
		w.totals = totals{w.totals.Next + 1, w.totals.Live + 1, w.totals.Length + uint64(r.length)}
	}
	return nil
}

// Remove masks count live documents that earlier writers added, from first on.
func (w *Writer) Remove(first, count uint32) error {
	var documents []posting
	for doc := first; doc < first+count; doc++ {
		documents = append(documents, posting{doc: doc})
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
		if err := w.table.Delete(numberKey(spaceRecords, doc)); err != nil {
			return err
		}
	}
	return visitRows(w.table.Table, documents, func(_ uint32, r row) {
		w.totals.Live--
		w.totals.Length -= uint64(r.length)
	})
}

// Close writes what is pending.
func (w *Writer) Close() error {
	if err := w.flush(); err != nil {
		return err
	}
	err := w.table.Set([]byte{spaceTotals}, w.totals.encode())
	if len(w.rows) > 0 {
		err = errors.Join(err, w.table.Set(numberKey(spaceRows, w.Next()/rowsPerChunk), w.rows))
	}
	for number, mask := range w.removed {
		err = errors.Join(err, w.table.Set(numberKey(spaceRemoved, number), mask))
	}
	return err
}
