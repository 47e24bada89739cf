package refs

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/mathclaim/mcl/object"
)

// Salvaged is what [Store.Salvage] could read of another store.
type Salvaged struct {
	// Refs are its journals, tags and user refs, which the caller must link.
	Refs []Ref
	// Damage counts the places that could not be read, and the blocks that were wrong.
	Damage int
}

// Salvage copies into s every intact block and all local state of the store in
// dir, however damaged, and changes nothing there. No one may have it open.
func (s *Store) Salvage(dir string) (found Salvaged, err error) {
	old := &Store{dir: dir, options: Options{ReadOnly: true, fs: s.options.fs}, health: newHealth()}
	if old.lock, err = pebble.LockDirectory(dir, old.options.fs); err != nil {
		return found, lockError(err)
	}
	defer func() { err = errors.Join(err, old.lock.Close()) }()
	if old.open() != nil {
		// A damaged log stops Pebble from opening; the tables may still be whole.
		found.Damage++
		old.options.fs = withoutLogs{old.options.fs}
		if err := old.open(); err != nil {
			return found, err
		}
	}
	defer func() { _ = old.db.Close() }()

	for _, space := range []byte{spaceLocal, spaceWithheld, spaceRef} {
		err := s.Update(UpdateOptions{}, func(tx *Tx) error {
			return old.readAround(space, &found.Damage, func(row Row) error {
				switch space {
				case spaceRef:
					found.Refs = append(found.Refs, Ref{string(row.Key[1:]), unpackCIDs(row.Value)})
					return nil
				case spaceWithheld:
					return tx.Withhold(cidOf(row.Key[1:]))
				}
				return tx.batch.Set(row.Key, row.Value, nil)
			})
		})
		if err != nil {
			return found, err
		}
	}
	stage := s.Stage()
	err = old.readAround(spaceObject, &found.Damage, func(row Row) error {
		block := object.Block{CID: cidOf(row.Key[1:]), Data: row.Value}
		if intact := block.Check() == nil; intact {
			return stage.PutChecked(block)
		}
		found.Damage++
		return nil
	})
	return found, cmp.Or(err, stage.Flush())
}

// readAround visits a key space, and steps over what cannot be read.
func (r *Reader) readAround(space byte, damage *int, visit func(Row) error) error {
	end := []byte{space + 1}
	for start := []byte{space}; start != nil; {
		last, failed := start, false
		for row, err := range r.between(start, end, 0) {
			if failed = err != nil; failed {
				break
			}
			last = append(last[:0], row.Key...)
			if err := visit(row); err != nil {
				return err
			}
		}
		if !failed {
			return nil
		}
		*damage++
		start = r.nextReadable(last, end)
	}
	return nil
}

// nextReadable returns the first place past a key from which a row can be read. Places are eight
// bytes long: the space, a CID's header and three bytes of its hash. It bisects for the end of each
// damaged block, which the error names, because Pebble spends up to a second on every read of one.
func (r *Reader) nextReadable(after, end []byte) []byte {
	placeOf := func(key []byte) uint64 { return binary.BigEndian.Uint64(append(slices.Clone(key), make([]byte, 8)...)) }
	faultAt := func(place uint64) string {
		for _, err := range r.between(binary.BigEndian.AppendUint64(nil, place), end, 0) {
			if err != nil {
				return err.Error()
			}
			break
		}
		return ""
	}
	// The least advance grows, so that the search ends even if no two errors read alike.
	for place, advance := placeOf(after)+1, uint64(1); place < placeOf(end); advance += advance/4 + 1 {
		fault := faultAt(place)
		if fault == "" {
			return binary.BigEndian.AppendUint64(nil, place)
		}
		beyond := placeOf(end)
		for within := place; beyond-within > 1; {
			if middle := within + (beyond-within)/2; faultAt(middle) == fault {
				within = middle
			} else {
				beyond = middle
			}
		}
		place = max(beyond, place+advance)
	}
	return nil
}

// withoutLogs hides Pebble's write-ahead logs.
type withoutLogs struct{ vfs.FS }

func (fs withoutLogs) List(dir string) ([]string, error) {
	names, err := fs.FS.List(dir)
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, ".log") }), err
}
