package fulltext

import (
	"encoding/binary"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// Marks are a few bits that the owner keeps with each document.
type Marks uint8

const (
	spaceTotals   = 's'
	spacePostings = 'p'
	spaceRows     = 'c'
	spaceRemoved  = 'x'
	spaceRecords  = 'r'

	rowSize         = 8
	rowsPerChunk    = 256
	removedPerChunk = 4096
)

func numberKey(space byte, number uint32) []byte {
	return binary.BigEndian.AppendUint32([]byte{space}, number)
}

func termPrefix(term string) []byte { return append([]byte{spacePostings}, term...) }

// Facet returns a term that no text yields, for exact look-up by one field.
// Fields are numbered from 1 to 31.
func Facet(field byte, value string) string {
	return string(rune(field)) + strings.ReplaceAll(value, "\x00", "\uFFFD")
}

// Damaged returns the error for a table that is not as it was written.
func Damaged() error {
	return object.Errorf(object.No, object.CodeCorrupt, "the search index is damaged").WithRemedy("rebuild it with `mcl reindex`")
}

type totals struct{ Next, Live, Length uint64 }

func readTotals(table refs.Table) (totals, error) {
	value, found, err := table.Get([]byte{spaceTotals})
	if err != nil || !found {
		return totals{}, err
	}
	if len(value) != 24 {
		return totals{}, Damaged()
	}
	return totals{binary.BigEndian.Uint64(value), binary.BigEndian.Uint64(value[8:]), binary.BigEndian.Uint64(value[16:])}, nil
}

func (t totals) encode() (value []byte) {
	for _, n := range []uint64{t.Next, t.Live, t.Length} {
		value = binary.BigEndian.AppendUint64(value, n)
	}
	return value
}

// A row is what ranking needs to know of a document.
type row struct {
	length      uint16
	titleLength uint8
	marks       Marks
	tie         uint32
}

func (r row) append(chunk []byte) []byte {
	chunk = append(binary.BigEndian.AppendUint16(chunk, r.length), r.titleLength, byte(r.marks))
	return binary.BigEndian.AppendUint32(chunk, r.tie)
}

// seekGap is how many chunks are cheaper to step over than to seek past.
const seekGap = 16

// visitRows reads the rows of documents, which must be in order.
func visitRows(table refs.Table, documents []posting, visit func(doc uint32, r row)) error {
	for len(documents) > 0 {
		left := len(documents)
		for chunk, err := range table.ScanFrom([]byte{spaceRows}, numberKey(spaceRows, documents[0].doc/rowsPerChunk)) {
			if err != nil {
				return err
			}
			number := binary.BigEndian.Uint32(chunk.Key[1:])
			for ; len(documents) > 0 && documents[0].doc/rowsPerChunk == number; documents = documents[1:] {
				at := int(documents[0].doc%rowsPerChunk) * rowSize
				if at+rowSize > len(chunk.Value) {
					return Damaged()
				}
				b := chunk.Value[at:]
				visit(documents[0].doc, row{binary.BigEndian.Uint16(b), b[2], Marks(b[3]), binary.BigEndian.Uint32(b[4:])})
			}
			if len(documents) == 0 || documents[0].doc/rowsPerChunk > number+seekGap {
				break
			}
		}
		if len(documents) == left {
			return Damaged()
		}
	}
	return nil
}

// A bitmap is a set of documents.
type bitmap []byte

func (b bitmap) has(doc uint32) bool { return int(doc/8) < len(b) && b[doc/8]&(1<<(doc%8)) != 0 }

func (b bitmap) set(doc uint32) { b[doc/8] |= 1 << (doc % 8) }

// A Corpus reads an index.
type Corpus struct {
	table   refs.Table
	totals  totals
	removed bitmap
}

// Open reads the little that every query needs.
func Open(table refs.Table) (*Corpus, error) {
	sums, err := readTotals(table)
	if err != nil {
		return nil, err
	}
	c := &Corpus{table: table, totals: sums}
	if sums.Live == sums.Next {
		return c, nil
	}
	c.removed = make(bitmap, sums.Next/8+1)
	for chunk, err := range table.Scan([]byte{spaceRemoved}) {
		if err != nil {
			return nil, err
		}
		at := int(binary.BigEndian.Uint32(chunk.Key[1:])) * removedPerChunk / 8
		copy(c.removed[min(at, len(c.removed)):], chunk.Value)
	}
	return c, nil
}

// Size returns the number of live documents.
func (c *Corpus) Size() int { return int(c.totals.Live) }

// Record returns what the owner stored with a document.
func (c *Corpus) Record(doc uint32) ([]byte, error) {
	record, found, err := c.table.Get(numberKey(spaceRecords, doc))
	if err == nil && !found {
		return nil, Damaged()
	}
	return record, err
}

// Count returns how many documents have a facet or term.
func (c *Corpus) Count(term string) (count int, err error) {
	err = c.blocks(term, false, func(b block) bool {
		if c.removed == nil {
			count += b.count
		} else {
			count += len(b.postings(nil, c.removed))
		}
		return true
	})
	return count, err
}
