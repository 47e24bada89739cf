package refs

import (
	"bytes"
	"cmp"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/object"
)

// heldLimit bounds, in bytes, what one reader keeps in memory of what it has written or read ahead.
const heldLimit = 48 << 20

// heldBlocks are blocks that need no look-up. A nil one holds none.
type heldBlocks struct {
	lock   sync.RWMutex
	blocks object.Blocks
	size   int
}

func (h *heldBlocks) get(c object.CID) (data []byte, found bool) {
	if h == nil {
		return nil, false
	}
	h.lock.RLock()
	defer h.lock.RUnlock()
	data, found = h.blocks[c]
	return data, found
}

func (h *heldBlocks) put(block object.Block) {
	h.lock.Lock()
	defer h.lock.Unlock()
	if h.size += len(block.Data); h.size > heldLimit {
		return
	}
	if h.blocks == nil {
		h.blocks = object.Blocks{}
	}
	h.blocks[block.CID] = bytes.Clone(block.Data)
}

func (h *heldBlocks) clear() {
	h.lock.Lock()
	defer h.lock.Unlock()
	clear(h.blocks)
	h.size = 0
}

// ReadAhead says that these versions, the heads of these entities, and all their bodies will be read next.
// A reader from [Store.View] then fetches them together, which is several times faster, and forgets the last lot.
func (r *Reader) ReadAhead(entities []object.EntityID, versions []object.CID) {
	const worthwhile = 100
	if r.Whole().of == nil || len(entities)+len(versions) < worthwhile {
		return
	}
	heads, _ := r.headCIDsOf(entities) // The reads themselves report any fault.
	r.held.clear()
	r.holdVersions(slices.Concat(versions, slices.Concat(heads...)))
}

func (r *Reader) headCIDsOf(entities []object.EntityID) ([][]object.CID, error) {
	keys, heads := make([][]byte, len(entities)), make([][]object.CID, len(entities))
	for i, id := range entities {
		keys[i] = entityKey(spaceHeads, id)
	}
	return heads, r.seekAll(keys, func(i int, value []byte) { heads[i] = unpackCIDs(value) })
}

func (r *Reader) holdVersions(versions []object.CID) {
	bodies := make([]object.CID, len(versions))
	r.hold(versions, func(i int, version object.Block) {
		if links, _ := object.Links(version); len(links) > 0 {
			bodies[i] = links[0]
		}
	})
	r.hold(slices.DeleteFunc(bodies, object.CID.IsZero), func(int, object.Block) {})
}

func (r *Reader) hold(blocks []object.CID, visit func(int, object.Block)) {
	keys := make([][]byte, len(blocks))
	for i, c := range blocks {
		keys[i] = cidKey(spaceObject, c)
	}
	_ = r.seekAll(keys, func(i int, data []byte) { // What is not held is looked up as usual.
		block := object.Block{CID: blocks[i], Data: data}
		r.held.put(block)
		visit(i, block)
	})
}

// seekAll visits the keys that exist, from several goroutines. A cursor that goes through them in order
// opens each table once. It goes backwards, since going forwards Pebble first tries the next rows, and loads blocks for nothing.
func (r *Reader) seekAll(keys [][]byte, visit func(at int, value []byte)) error {
	order := make([]int, len(keys))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return bytes.Compare(keys[b], keys[a]) })
	return inShares(len(order), func(from, to int) error {
		cursor, err := r.kv.NewIter(&pebble.IterOptions{UseL6Filters: true})
		if err != nil {
			return diskError(err)
		}
		for _, at := range order[from:to] {
			var value []byte
			if !cursor.SeekPrefixGE(keys[at]) {
				err = cursor.Error()
			} else if value, err = cursor.ValueAndErr(); err == nil {
				visit(at, value)
			}
			if err != nil {
				break
			}
		}
		return diskError(cmp.Or(err, cursor.Close()))
	})
}

// inShares gives each processor a run of the numbers below count.
func inShares(count int, work func(from, to int) error) error {
	var group errgroup.Group
	for from, size := 0, count/runtime.GOMAXPROCS(0)+1; from < count; from += size {
		group.Go(func() error { return work(from, min(from+size, count)) })
	}
	return group.Wait()
}

// EntitiesOf returns the entity of each version that is part of a history here. It reads
// the list of all versions and none of the versions, so it suits a large share of the store.
func (r *Reader) EntitiesOf(versions []object.CID) (map[object.CID]object.EntityID, error) {
	found := make(map[object.CID]object.EntityID, len(versions))
	for _, c := range versions {
		found[c] = object.EntityID{}
	}
	for row, err := range r.rows([]byte{spaceVersion}, nil) {
		if err != nil {
			return nil, err
		}
		at := len(row.Key) - object.CIDSize
		c := cidOf(row.Key[at:])
		if _, wanted := found[c]; wanted {
			found[c] = object.EntityID(row.Key[:at])
		}
	}
	maps.DeleteFunc(found, func(_ object.CID, id object.EntityID) bool { return id.IsZero() })
	return found, nil
}
