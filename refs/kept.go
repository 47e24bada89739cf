package refs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"

	"github.com/mathclaim/mcl/object"
)

// What a reader has derived can be kept for the next one. It is stored with the journals' heads as they
// were, so the next is told of every version that came since. Erasing any block drops all of it.

var erasuresKey = []byte{spaceErasures}

// A keeping is one name's rows: first the state that they were derived in, then the parts.
type keeping struct {
	erasures []byte
	rows     [][]byte
}

// stamp sums up what no journal tells. It counts the withheld blocks, since a release of format 1 counts no erasures.
func (r *Reader) stamp(question []byte) (stamp, erasures []byte, err error) {
	withheld := 0
	for _, err := range r.Withheld() {
		if withheld++; err != nil {
			return nil, nil, err
		}
	}
	erasures, _, err = r.value(erasuresKey)
	return slices.Concat(strconv.AppendInt(nil, int64(withheld), 10), []byte{0}, erasures, []byte{0}, question), erasures, err
}

func (r *Reader) journalHeads() (heads []object.CID, err error) {
	for row, err := range r.rows(nameKey(spaceRef, JournalPrefix), nil) {
		if err != nil {
			return nil, err
		}
		heads = append(heads, unpackCIDs(row.Value)...)
	}
	return heads, nil
}

// Keep stores what was derived from a reader that [Store.View] gave, as the answer to a question,
// in place of all that had that name. Any other reader keeps nothing, and nor does a store that cannot be written.
func (r *Reader) Keep(name string, question []byte, parts [][]byte) {
	if r.of == nil {
		return
	}
	stamp, erasures, stampErr := r.stamp(question)
	journals, journalsErr := r.journalHeads()
	head, headErr := r.Ref(Head)
	if errors.Join(stampErr, journalsErr, headErr) != nil {
		return
	}
	s, kept := r.of, keeping{erasures, append([][]byte{stamp, packCIDs(journals), packCIDs(head)}, parts...)}
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.options.ReadOnly {
		s.toKeep[name] = kept
	} else {
		s.keep(name, kept)
	}
}

func (s *Store) keep(name string, kept keeping) {
	// It can be derived again, and a disk fault stops the store by itself.
	_ = s.update(UpdateOptions{}, func(tx *Tx) error {
		if erasures, _, err := tx.value(erasuresKey); err != nil || !bytes.Equal(erasures, kept.erasures) {
			return err
		}
		table := TableWriter{Table{tx.Reader, tablePrefix(spaceKept, name)}, tx.batch}
		err := table.Clear(nil)
		for i, row := range kept.rows {
			err = errors.Join(err, table.Set(binary.BigEndian.AppendUint32(nil, uint32(i)), row))
		}
		return err
	})
}

// keepLast reopens for writing a store that was only read, once it is closed.
func (s *Store) keepLast() {
	if len(s.toKeep) == 0 || !s.isWritable() || s.anchor != nil && !s.anchor.isInPlace() {
		return
	}
	options := s.options
	options.ReadOnly, options.fs = false, nil
	if again, err := Open(s.dir, options); err == nil {
		for name, kept := range s.toKeep {
			again.keep(name, kept)
		}
		_ = again.Close()
	}
}

// Kept returns what [Reader.Keep] stored for that question, or nothing. It calls added with each version
// that has come since, and with one of [object.CurrentCheckout] if that has moved.
func (r *Reader) Kept(name string, question []byte, added func(object.Record) error) (parts [][]byte, err error) {
	for row, err := range r.rows(tablePrefix(spaceKept, name), nil) {
		if err != nil {
			return nil, err
		}
		parts = append(parts, slices.Clone(row.Value))
	}
	stamp, _, err := r.stamp(question)
	if err != nil || r.hide != nil || len(parts) < 3 || !bytes.Equal(parts[0], stamp) {
		return nil, err
	}
	head, err := r.Ref(Head)
	if err == nil && !bytes.Equal(packCIDs(head), parts[2]) {
		err = added(object.Record{Version: &object.Version{Entity: object.CurrentCheckout}})
	}
	if err != nil {
		return nil, err
	}
	if follows, err := r.since(unpackCIDs(parts[1]), added); !follows || err != nil {
		return nil, err
	}
	return parts[3:], nil
}

// since walks the journals back to those entries, and reports whether it met them all.
func (r *Reader) since(entries []object.CID, added func(object.Record) error) (bool, error) {
	heads, err := r.journalHeads()
	met := map[object.CID]bool{}
	for _, at := range heads {
		for !at.IsZero() && !slices.Contains(entries, at) {
			entry, err := object.Load[*object.JournalEntry](r, at)
			if err != nil {
				return false, err
			}
			for _, c := range entry.Versions {
				version, err := object.LoadRecord(r, c)
				if err == nil {
					err = added(version)
				}
				if err != nil {
					return false, err
				}
			}
			at = entry.Previous
		}
		met[at] = true
	}
	return !slices.ContainsFunc(entries, func(entry object.CID) bool { return !met[entry] }), err
}

// dropKept runs with an update's first erasure, since what was kept may quote the block.
func (tx *Tx) dropKept() error {
	if tx.erased {
		return nil
	}
	tx.erased = true
	count, _, err := tx.value(erasuresKey)
	n, _ := strconv.Atoi(string(count)) // none yet is 0
	return errors.Join(err, tx.batch.Set(erasuresKey, strconv.AppendInt(nil, int64(n+1), 10), nil),
		tx.batch.DeleteRange([]byte{spaceKept}, []byte{spaceKept + 1}, nil))
}
