package refs

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"github.com/mathclaim/mcl/object"
)

// A Reader reads a store, a snapshot of it, or an update in progress.
type Reader struct {
	kv pebble.Reader
	// hide and whole are set by [Reader.Hiding].
	hide  func(object.Block) error
	whole *Reader
	// of is set for a snapshot that hides nothing.
	of *Store
	// held is nil for the store itself, from which a block may go at any time.
	held *heldBlocks
}

// Hiding returns a reader that hides what r does, and any other block for which hide returns an error.
// [Reader.Get] returns that error, and [Reader.Blocks] yields it.
func (r *Reader) Hiding(hide func(object.Block) error) *Reader {
	return &Reader{kv: r.kv, held: r.held, whole: r.Whole(), hide: func(block object.Block) error {
		if r.hide != nil {
			if err := r.hide(block); err != nil {
				return err
			}
		}
		return hide(block)
	}}
}

// Whole returns the reader that r hides blocks of, or r itself if it hides none.
func (r *Reader) Whole() *Reader { return cmp.Or(r.whole, r) }

// value returns a copy of what a key holds.
func (r *Reader) value(key []byte) (value []byte, found bool, err error) {
	stored, closer, err := r.kv.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, diskError(err)
	}
	return append(make([]byte, 0, len(stored)), stored...), true, closer.Close()
}

func (r *Reader) has(key []byte) (bool, error) {
	_, closer, err := r.kv.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, diskError(err)
	}
	return true, closer.Close()
}

// A Row is a key and its value. Both are valid only until the next row.
type Row struct{ Key, Value []byte }

// rows yields the keys that start with prefix, less that prefix, from start on.
func (r *Reader) rows(prefix, start []byte) iter.Seq2[Row, error] {
	return r.between(slices.Concat(prefix, start), prefixEnd(prefix), len(prefix))
}

func (r *Reader) between(low, high []byte, strip int) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if bytes.Compare(low, high) >= 0 {
			return
		}
		cursor, err := r.kv.NewIter(&pebble.IterOptions{LowerBound: low, UpperBound: high})
		if err != nil {
			yield(Row{}, diskError(err))
			return
		}
		defer func() { _ = cursor.Close() }()
		for cursor.First(); cursor.Valid(); cursor.Next() {
			value, err := cursor.ValueAndErr()
			if !yield(Row{cursor.Key()[strip:], value}, diskError(err)) || err != nil {
				return
			}
		}
		if err := cursor.Error(); err != nil {
			yield(Row{}, diskError(err))
		}
	}
}

func (r *Reader) block(c object.CID) (data []byte, found bool, err error) {
	if data, found := r.held.get(c); found {
		return bytes.Clone(data), true, nil
	}
	return r.value(cidKey(spaceObject, c))
}

// Get returns a block's bytes.
func (r *Reader) Get(c object.CID) ([]byte, error) {
	data, found, err := r.block(c)
	if err == nil && !found {
		return nil, object.Missing(c)
	}
	if err == nil && r.hide != nil {
		if err := r.hide(object.Block{CID: c, Data: data}); err != nil {
			return nil, err
		}
	}
	return data, err
}

// Has reports whether a block is here.
func (r *Reader) Has(c object.CID) (bool, error) {
	if _, found := r.held.get(c); found {
		return true, nil
	}
	return r.has(cidKey(spaceObject, c))
}

// Blocks yields every block in order of CID. Data is valid only until the next.
func (r *Reader) Blocks() iter.Seq2[object.Block, error] {
	return func(yield func(object.Block, error) bool) {
		for row, err := range r.rows([]byte{spaceObject}, nil) {
			block := object.Block{CID: cidOf(row.Key), Data: row.Value}
			if err == nil && r.hide != nil {
				if err = r.hide(block); err != nil {
					block.Data = nil
				}
			}
			if !yield(block, err) {
				return
			}
		}
	}
}

// CIDsWithPrefix returns up to limit stored CIDs whose text starts with prefix.
func (r *Reader) CIDsWithPrefix(prefix string, limit int) ([]object.CID, error) {
	low, high, ok := object.CIDPrefixRange(prefix)
	if !ok {
		return nil, nil
	}
	space := []byte{spaceObject}
	var found []object.CID
	for row, err := range r.between(slices.Concat(space, low), slices.Concat(space, high, []byte{0}), 1) {
		if err != nil || len(found) == limit {
			return found, err
		}
		if c := cidOf(row.Key); strings.HasPrefix(c.String(), prefix) {
			found = append(found, c)
		}
	}
	return found, nil
}

// HeadCIDs returns the CIDs of an entity's childless versions, in order.
func (r *Reader) HeadCIDs(id object.EntityID) ([]object.CID, error) {
	packed, _, err := r.value(entityKey(spaceHeads, id))
	return unpackCIDs(packed), err
}

// Heads implements [object.Graph].
func (r *Reader) Heads(id object.EntityID) ([]object.Record, error) {
	cids, err := r.HeadCIDs(id)
	if id == object.CurrentCheckout {
		cids, err = r.Ref(Head)
	}
	if err != nil {
		return nil, err
	}
	return r.records(cids)
}

func (r *Reader) records(cids []object.CID) (records []object.Record, err error) {
	records = make([]object.Record, len(cids))
	for i, c := range cids {
		if records[i], err = object.LoadRecord(r, c); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// Versions implements [object.Graph].
func (r *Reader) Versions(id object.EntityID) ([]object.Record, error) {
	var versions []object.Record
	for row, err := range r.rows(entityKey(spaceVersion, id), nil) {
		if err != nil {
			return nil, err
		}
		version, err := object.LoadRecord(r, cidOf(row.Key))
		if err != nil {
			return nil, err
		}
		versions = append(versions, version)
	}
	return versions, nil
}

// HasVersion reports whether a version is part of its entity's history here.
// A version that was only stored as a block is not.
func (r *Reader) HasVersion(version object.Record) (bool, error) {
	return r.has(version.CID.Append(entityKey(spaceVersion, version.Entity)))
}

// Entities implements [object.Graph].
func (r *Reader) Entities(kind object.Kind) iter.Seq2[object.EntityID, error] {
	return r.entities(tablePrefix(spaceKind, string(kind)), nil)
}

// EntitiesFrom yields the entities of every kind in order of ID, from start on.
func (r *Reader) EntitiesFrom(start object.EntityID) iter.Seq2[object.EntityID, error] {
	return r.entities([]byte{spaceHeads}, start[:])
}

func (r *Reader) entities(prefix, start []byte) iter.Seq2[object.EntityID, error] {
	return func(yield func(object.EntityID, error) bool) {
		for row, err := range r.rows(prefix, start) {
			var id object.EntityID
			copy(id[:], row.Key)
			if !yield(id, err) {
				return
			}
		}
	}
}

// IsWithheld reports whether a block was removed and may not come back.
func (r *Reader) IsWithheld(c object.CID) (bool, error) { return r.has(cidKey(spaceWithheld, c)) }

// Withheld yields those blocks.
func (r *Reader) Withheld() iter.Seq2[object.CID, error] {
	return func(yield func(object.CID, error) bool) {
		for row, err := range r.rows([]byte{spaceWithheld}, nil) {
			if !yield(cidOf(row.Key), err) {
				return
			}
		}
	}
}
