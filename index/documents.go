package index

import (
	"encoding/binary"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/index/internal/fulltext"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// documentKey holds the number of an entity's document.
func documentKey(id object.EntityID) []byte { return append([]byte{'E'}, id[:]...) }

func documentOf(table refs.Table, id object.EntityID) (doc uint32, found bool, err error) {
	value, found, err := table.Get(documentKey(id))
	if err != nil || !found {
		return 0, false, err
	}
	if len(value) != 4 {
		return 0, false, fulltext.Damaged()
	}
	return binary.BigEndian.Uint32(value), true, nil
}

// A describer gives the document of an entity that is not retracted, or nil if it has none.
type describer func(*sharedTx, refs.Change) (*fulltext.Document, error)

// A sharedTx lets several describers read one update.
type sharedTx struct {
	turn sync.Mutex
	tx   *refs.Tx
}

func (s *sharedTx) Get(c object.CID) ([]byte, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	return s.tx.Get(c)
}

func (s *sharedTx) Versions(id object.EntityID) ([]object.Record, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	return s.tx.Versions(id)
}

// describeAll gives each change its document, or nil, on every processor.
func describeAll(tx *refs.Tx, changes []refs.Change, describe describer) ([]*fulltext.Document, error) {
	documents, shared := make([]*fulltext.Document, len(changes)), &sharedTx{tx: tx}
	var group errgroup.Group
	for from, size := 0, len(changes)/runtime.GOMAXPROCS(0)+1; from < len(changes); from += size {
		group.Go(func() (err error) {
			for i := from; i < min(from+size, len(changes)) && err == nil; i++ {
				if current, _ := object.Current(changes[i].After); len(changes[i].After) > 0 && !current.Retracted {
					documents[i], err = describe(shared, changes[i])
				}
			}
			return err
		})
	}
	return documents, group.Wait()
}

// indexEntities keeps a table at one document per entity.
func indexEntities(tx *refs.Tx, name string, changes []refs.Change, describe describer) error {
	if len(changes) == 0 {
		return nil
	}
	table := tx.WriteIndex(name)
	writer, err := fulltext.NewWriter(table)
	if err != nil {
		return err
	}
	const describedAtOnce = 64 // A text may have megabytes.
	for some := range slices.Chunk(changes, describedAtOnce) {
		documents, err := describeAll(tx, some, describe)
		for i := 0; i < len(some) && err == nil; i++ {
			err = replaceDocument(table, writer, some[i], documents[i])
		}
		if err != nil {
			return err
		}
	}
	return writer.Close()
}

func replaceDocument(table refs.TableWriter, writer *fulltext.Writer, change refs.Change, document *fulltext.Document) error {
	if len(change.Before) > 0 {
		if err := removeDocument(table, writer, change.Entity); err != nil {
			return err
		}
	}
	if document == nil {
		return nil
	}
	if current, _ := object.Current(change.After); current.Restricted {
		document.Marks |= markRestricted
	}
	document.Identity = change.Entity[:]
	document.Record = slices.Concat(change.Entity[:], document.Record)
	if err := table.Set(documentKey(change.Entity), binary.BigEndian.AppendUint32(nil, writer.Next())); err != nil {
		return err
	}
	return writer.Add(*document)
}

func removeDocument(table refs.TableWriter, writer *fulltext.Writer, id object.EntityID) error {
	doc, found, err := documentOf(table.Table, id)
	if err != nil || !found {
		return err
	}
	if err := writer.Remove(doc, 1); err != nil {
		return err
	}
	return table.Delete(documentKey(id))
}
