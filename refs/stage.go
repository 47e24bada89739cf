package refs

import (
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/mathclaim/mcl/object"
)

// A Stage stores many blocks outside any update, in bounded memory. Nothing
// reaches them until an update links them, so an interrupted stage leaves only
// garbage. Use it from one goroutine, and never within an update.
type Stage struct {
	store  *Store
	blocks []object.Block
	// spare is the unused end of the buffer that blocks are copied into.
	spare []byte
	size  int
	spill *spill
	kinds map[object.CID]object.Kind
}

const (
	defaultStageLimit = 192 << 20
	stageBuffer       = 4 << 20
	// maxStagedKinds bounds how many bodies' kinds a stage notes for the update that links them.
	maxStagedKinds = 1 << 18
)

// Stage starts a bulk write.
func (s *Store) Stage() *Stage { return &Stage{store: s, kinds: map[object.CID]object.Kind{}} }

// Put stores a block. It is not in the store before [Stage.Flush].
func (st *Stage) Put(block object.Block) error {
	if err := block.Check(); err != nil {
		return err
	}
	if kind := object.KindOf(block); kind != "" && kind != object.KindVersion && len(st.kinds) < maxStagedKinds {
		st.kinds[block.CID] = kind
	}
	return st.PutChecked(block)
}

// PutChecked is [Stage.Put] for a block that has passed [object.Block.Check].
func (st *Stage) PutChecked(block object.Block) error {
	if len(st.spare) < len(block.Data) {
		st.spare = make([]byte, max(len(block.Data), min(st.size, stageBuffer)))
	}
	n := copy(st.spare, block.Data)
	st.blocks, st.spare = append(st.blocks, object.Block{CID: block.CID, Data: st.spare[:n]}), st.spare[n:]
	if st.size += n + 2*object.CIDSize; st.size < st.store.options.stageLimit {
		return nil
	}
	return st.spillAll()
}

func sorted(blocks []object.Block) []object.Block {
	slices.SortFunc(blocks, func(a, b object.Block) int { return a.CID.Compare(b.CID) })
	return slices.CompactFunc(blocks, func(a, b object.Block) bool { return a.CID == b.CID })
}

func (st *Stage) spillAll() error {
	if st.spill == nil {
		spill, err := st.store.newSpill()
		if err != nil {
			return err
		}
		st.spill = spill
	}
	err := st.spill.write(sorted(st.blocks), st.size)
	st.blocks, st.size = nil, 0
	return err
}

// Discard drops the blocks that were not flushed.
func (st *Stage) Discard() {
	if st.spill != nil {
		st.spill.discard()
	}
	*st = *st.store.Stage()
}

// Flush makes every block so far readable and durable.
func (st *Stage) Flush() error {
	s := st.store
	defer st.Discard()
	s.writing.Lock()
	s.stagedKinds = st.kinds
	s.writing.Unlock()
	if st.spill == nil {
		return s.storeBlocks(st.blocks, st.size)
	}
	if err := st.spillAll(); err != nil {
		return err
	}
	return st.spill.drain(s.storeBlocks)
}

func (s *Store) storeBlocks(blocks []object.Block, size int) error {
	blocks = sorted(blocks)
	s.writing.Lock()
	defer s.writing.Unlock()
	if len(s.withheld) > 0 {
		blocks = slices.DeleteFunc(blocks, func(b object.Block) bool { return s.withheld[b.CID] })
	}
	if size >= ingestFrom && len(blocks) > 0 {
		if err := s.checkRoom(size); err != nil {
			return err
		}
		return s.health.await(func() error { return s.ingest(runsOf(blocks)) })
	}
	batch := s.db.NewBatch()
	for _, block := range blocks {
		if err := batch.Set(cidKey(spaceObject, block.CID), block.Data, nil); err != nil {
			return err
		}
	}
	return s.commit(batch, pebble.Sync)
}

// runsOf halves sorted blocks, so that two tables are written at once.
func runsOf(blocks []object.Block) (runs []sortedRun) {
	for part := range slices.Chunk(blocks, len(blocks)/2+1) {
		runs = append(runs, func(set func(key, value []byte) error) (err error) {
			key := make([]byte, 0, 1+object.CIDSize)
			for i := 0; i < len(part) && err == nil; i++ {
				err = set(part[i].CID.Append(append(key, spaceObject)), part[i].Data)
			}
			return err
		})
	}
	return runs
}
