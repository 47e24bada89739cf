package refs

import (
	"github.com/cockroachdb/pebble/v2"

	"github.com/mathclaim/mcl/object"
)

// A Stage stores many blocks outside any update, in bounded memory. Nothing
// reaches them until an update links them, so an interrupted stage leaves only
// garbage. Use it from one goroutine, and never within an update.
type Stage struct {
	store *Store
	batch *pebble.Batch
}

// Stage starts a bulk write.
func (s *Store) Stage() *Stage { return &Stage{store: s, batch: s.db.NewBatch()} }

// Put stores a block. It may not be readable before [Stage.Flush].
func (st *Stage) Put(block object.Block) error {
	if err := block.Check(); err != nil {
		return err
	}
	return st.PutChecked(block)
}

// PutChecked is [Stage.Put] for a block that has passed [object.Block.Check].
func (st *Stage) PutChecked(block object.Block) error {
	if err := st.batch.Set(cidKey(spaceObject, block.CID), block.Data, nil); err != nil || st.batch.Len() < 4<<20 {
		return err
	}
	return st.Flush()
}

// Flush makes every block so far readable and durable.
func (st *Stage) Flush() error {
	s, batch := st.store, st.batch
	st.batch = s.db.NewBatch()
	s.writing.Lock()
	defer s.writing.Unlock()
	if len(s.withheld) == 0 {
		return s.commit(batch, pebble.Sync)
	}
	// Deleting a withheld block from the batch would still put its bytes in the log.
	allowed := s.db.NewBatch()
	for rows := batch.Reader(); ; {
		_, key, value, more, err := rows.Next()
		if err == nil && !more {
			return s.commit(allowed, pebble.Sync)
		}
		if err == nil && !s.withheld[cidOf(key[1:])] {
			err = allowed.Set(key, value, nil)
		}
		if err != nil {
			return err
		}
	}
}
