package refs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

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
}

const (
	stageLimit  = 160 << 20
	stageBuffer = 4 << 20
	// From this size on, writing a sorted table beats going through the log.
	ingestFrom   = 2 << 20
	stagedPrefix = "staged-"
)

// Stage starts a bulk write.
func (s *Store) Stage() *Stage { return &Stage{store: s} }

// Put stores a block. It may not be readable before [Stage.Flush].
func (st *Stage) Put(block object.Block) error {
	if err := block.Check(); err != nil {
		return err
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
	if st.size += n + 2*object.CIDSize; st.size < stageLimit {
		return nil
	}
	return st.Flush()
}

// Flush makes every block so far readable and durable.
func (st *Stage) Flush() error {
	s, blocks, size := st.store, st.blocks, st.size
	*st = Stage{store: s}
	slices.SortFunc(blocks, func(a, b object.Block) int { return a.CID.Compare(b.CID) })
	blocks = slices.CompactFunc(blocks, func(a, b object.Block) bool { return a.CID == b.CID })
	s.writing.Lock()
	defer s.writing.Unlock()
	if len(s.withheld) > 0 {
		blocks = slices.DeleteFunc(blocks, func(b object.Block) bool { return s.withheld[b.CID] })
	}
	if size >= ingestFrom && len(blocks) > 0 {
		if err := s.checkSpace(size); err != nil {
			return err
		}
		return s.health.await(func() error { return s.ingest(blocks) })
	}
	batch := s.db.NewBatch()
	for _, block := range blocks {
		if err := batch.Set(cidKey(spaceObject, block.CID), block.Data, nil); err != nil {
			return err
		}
	}
	return s.commit(batch, pebble.Sync)
}

// ingest writes sorted blocks as two tables at once, and hands them to Pebble.
func (s *Store) ingest(blocks []object.Block) error {
	const tables = 2
	var paths []string
	written := make(chan error, tables)
	for part := range slices.Chunk(blocks, len(blocks)/tables+1) {
		path := s.options.fs.PathJoin(s.dir, fmt.Sprint(stagedPrefix, len(paths)))
		paths = append(paths, path)
		go func() { written <- s.writeTable(path, part) }()
	}
	var err error
	for range paths {
		err = cmp.Or(<-written, err)
	}
	if err == nil {
		err = s.db.Ingest(s.health.ctx, paths)
	}
	s.removeStaged()
	return err
}

func (s *Store) writeTable(path string, blocks []object.Block) error {
	file, err := s.options.fs.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	table := sstable.NewWriter(objstorageprovider.NewFileWritable(file), s.pebbleOptions().MakeWriterOptions(0, s.db.TableFormat()))
	key := make([]byte, 0, 1+object.CIDSize)
	for _, block := range blocks {
		if err := table.Set(block.CID.Append(append(key, spaceObject)), block.Data); err != nil {
			return cmp.Or(err, table.Close())
		}
	}
	return table.Close()
}

// removeStaged also clears what a crash left, which may be a second link to a live table.
func (s *Store) removeStaged() {
	names, _ := s.options.fs.List(s.dir)
	for _, name := range names {
		if strings.HasPrefix(name, stagedPrefix) {
			_ = s.options.fs.Remove(s.options.fs.PathJoin(s.dir, name))
		}
	}
}
