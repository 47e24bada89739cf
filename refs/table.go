package refs

import (
	"iter"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// A Table is an ordered key-value space beside the objects.
type Table struct {
	reader *Reader
	prefix []byte
}

// Index returns the table of the [Indexer] of that name.
func (r *Reader) Index(name string) Table { return Table{r, tablePrefix(spaceIndex, name)} }

// Local returns a table of state that belongs to this store and never travels.
func (r *Reader) Local(name string) Table { return Table{r, tablePrefix(spaceLocal, name)} }

// Get returns a key's value.
func (t Table) Get(key []byte) (value []byte, found bool, err error) {
	return t.reader.value(slices.Concat(t.prefix, key))
}

// Scan yields the rows whose keys start with prefix, in order.
func (t Table) Scan(prefix []byte) iter.Seq2[Row, error] { return t.ScanFrom(prefix, prefix) }

// ScanFrom is [Table.Scan] from the key start on.
func (t Table) ScanFrom(prefix, start []byte) iter.Seq2[Row, error] {
	return t.reader.between(slices.Concat(t.prefix, start), prefixEnd(slices.Concat(t.prefix, prefix)), len(t.prefix))
}

// A TableWriter is a [Table] within an update.
type TableWriter struct {
	Table
	batch *pebble.Batch
}

// WriteIndex returns an index's table for writing. Only its [Indexer] may do so.
func (tx *Tx) WriteIndex(name string) TableWriter { return TableWriter{tx.Index(name), tx.batch} }

// WriteLocal returns a table of [Reader.Local] for writing.
func (tx *Tx) WriteLocal(name string) TableWriter { return TableWriter{tx.Local(name), tx.batch} }

// Set stores a value.
func (t TableWriter) Set(key, value []byte) error {
	return t.batch.Set(slices.Concat(t.prefix, key), value, nil)
}

// Delete removes a key.
func (t TableWriter) Delete(key []byte) error {
	return t.batch.Delete(slices.Concat(t.prefix, key), nil)
}

// Clear removes every key that starts with prefix.
func (t TableWriter) Clear(prefix []byte) error {
	start := slices.Concat(t.prefix, prefix)
	return t.batch.DeleteRange(start, prefixEnd(start), nil)
}
