package refs

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/mathclaim/mcl/object"
)

// Salvaged is what [Store.Salvage] could read of another store.
type Salvaged struct {
	// Refs are its journals, tags and user refs, which the caller must link.
	Refs []Ref
	// Damage counts the places that could not be read, and the blocks that were wrong.
	Damage int
	// LostTables counts the files of which nothing could be read, so that no one can tell what they held.
	LostTables int
}

// Salvage copies into s every intact block and all local state of the store in
// dir, however damaged, and changes nothing there. No one may have it open.
func (s *Store) Salvage(dir string) (Salvaged, error) {
	return s.SalvageContext(context.Background(), dir)
}

// SalvageContext is [Store.Salvage] that stops when ctx ends.
func (s *Store) SalvageContext(ctx context.Context, dir string) (found Salvaged, err error) {
	mended := &mendedFS{FS: s.options.fs}
	old := &Store{Reader: &Reader{}, dir: dir, options: Options{ReadOnly: true, fs: mended, lenient: true}, health: newHealth()}
	if old.lock, err = pebble.LockDirectory(dir, old.options.fs); err != nil {
		return found, lockError(err)
	}
	defer func() { err = errors.Join(err, old.lock.Close()) }()
	// A damaged log stops Pebble from opening; the tables may still be whole.
	if mended.hidesLogs = old.open() != nil; mended.hidesLogs {
		found.Damage++
		if err := old.open(); err != nil {
			return found, err
		}
	}
	for more := true; more; {
		more, err = mended.blankOut(ctx, old)
		if err := errors.Join(err, old.db.Close()); err != nil {
			return found, err
		} else if err := old.open(); err != nil {
			return found, err
		}
	}
	defer func() { _ = old.db.Close() }()
	found.Damage, found.LostTables = found.Damage+len(mended.lost), len(mended.lost)

	for _, space := range []byte{spaceLocal, spaceWithheld, spaceRef} {
		err := s.Update(UpdateOptions{}, func(tx *Tx) error {
			return old.readAround(ctx, space, &found.Damage, func(row Row) error {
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
	defer stage.Discard()
	err = old.readAround(ctx, spaceObject, &found.Damage, func(row Row) error {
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
func (r *Reader) readAround(ctx context.Context, space byte, damage *int, visit func(Row) error) error {
	end := []byte{space + 1}
	for start := []byte{space}; start != nil; {
		last, failed := start, false
		for row, err := range r.between(start, end, 0) {
			if failed = err != nil; failed {
				break
			}
			last = append(last[:0], row.Key...)
			if err := cmp.Or(ctx.Err(), visit(row)); err != nil {
				return err
			}
		}
		if !failed {
			return nil
		}
		*damage++
		start = r.nextReadable(ctx, last, end)
	}
	return ctx.Err()
}

// nextReadable returns the first place past a key from which a row can be read. Places are eight
// bytes long: the space, a CID's header and three bytes of its hash. It bisects for the end of each
// damaged block, which the error names, because Pebble spends up to a second on every read of one.
func (r *Reader) nextReadable(ctx context.Context, after, end []byte) []byte {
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
	for place, advance := placeOf(after)+1, uint64(1); place < placeOf(end) && ctx.Err() == nil; advance += advance/4 + 1 {
		fault := faultAt(place)
		if fault == "" {
			return binary.BigEndian.AppendUint64(nil, place)
		}
		beyond := placeOf(end)
		for within := place; beyond-within > 1 && ctx.Err() == nil; {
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
