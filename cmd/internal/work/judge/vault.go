package judge

import (
	"cmp"
	"sync"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// A vault is a [snapshot.Store] over the caller's store. It gathers writes, since each of the store's is synced.
type vault struct {
	store *work.Store
	// whole hides nothing. Declarations are the project's, whichever claims are restricted.
	whole *refs.Reader
	// keeps is false if nothing is ever to be written.
	keeps bool
	// forgets makes it recall nothing from the store.
	forgets bool

	lock   sync.RWMutex
	blocks object.Blocks
	rows   map[string][]byte
	size   int
	saved  time.Time
	err    error
}

// These bound memory, and what an interruption loses.
const (
	maxUnsaved = 64 << 20
	saveEvery  = 20 * time.Second
)

func newVault(s *work.Store, keeps bool) *vault {
	return &vault{store: s, whole: s.View.Reader.Whole(), keeps: keeps && !s.DryRun, blocks: object.Blocks{}, rows: map[string][]byte{}, saved: time.Now()}
}

func (v *vault) Get(c object.CID) ([]byte, error) {
	v.lock.RLock()
	data, found := v.blocks[c]
	v.lock.RUnlock()
	if found {
		return data, nil
	}
	return v.whole.Get(c)
}

func (v *vault) Put(block object.Block) error {
	if here, err := v.whole.Has(block.CID); here || err != nil {
		return err
	}
	return v.change(len(block.Data), func() { v.blocks[block.CID] = block.Data })
}

func (v *vault) Recall(key []byte) ([]byte, bool) {
	v.lock.RLock()
	value, found := v.rows[string(key)]
	v.lock.RUnlock()
	if !found && !v.forgets {
		value, found, _ = v.whole.Local(work.DerivedTable).Get(key) // What cannot be read is derived again.
	}
	return value, found
}

func (v *vault) Remember(key, value []byte) {
	_ = v.change(len(key)+len(value), func() { v.rows[string(key)] = value }) // save reports it
}

func (v *vault) change(size int, apply func()) error {
	v.lock.Lock()
	defer v.lock.Unlock()
	apply()
	if v.size += size; v.size > maxUnsaved || time.Since(v.saved) > saveEvery {
		v.flush()
	}
	return v.err
}

func (v *vault) save() error {
	v.lock.Lock()
	defer v.lock.Unlock()
	v.flush()
	return v.err
}

// flush writes the blocks before the rows that speak of them.
func (v *vault) flush() {
	if !v.keeps || v.err != nil || v.size == 0 {
		return
	}
	store := v.store.Workspace.Store
	stage := store.Stage()
	for c, data := range v.blocks {
		v.err = cmp.Or(v.err, stage.PutChecked(object.Block{CID: c, Data: data}))
	}
	if v.err = cmp.Or(v.err, stage.Flush()); v.err != nil {
		return
	}
	v.err = store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) (err error) {
		for key, value := range v.rows {
			err = cmp.Or(err, tx.WriteLocal(work.DerivedTable).Set([]byte(key), value))
		}
		return err
	})
	v.blocks, v.rows, v.size, v.saved = object.Blocks{}, map[string][]byte{}, 0, time.Now()
}
