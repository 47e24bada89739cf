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
	for c := range s.withheld {
		if err := batch.Delete(cidKey(spaceObject, c), nil); err != nil {
			return err
		}
	}
	return s.commit(batch, pebble.Sync)
}
