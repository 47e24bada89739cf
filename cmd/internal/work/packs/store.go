package packs

import (
	"bytes"
	"cmp"
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// CheckStore runs fsck on all that a store's refs reach. Visit may be nil.
func CheckStore(ctx context.Context, store *refs.Reader, visit func(object.Block, object.Body) error) (*verify.Integrity, error) {
	var roots []object.CID
	for ref, err := range store.Refs("") {
		if err != nil {
			return nil, err
		}
		roots = append(roots, ref.Targets...)
	}
	return verify.Fsck(ctx, storeScanner{store}, verify.FsckOptions{
		Roots: roots, Lenient: store, Visit: visit,
		Excused: func(body object.CID) (verify.Withheld, bool, error) { return Excuse(store, body) },
	})
}

type storeScanner struct{ store *refs.Reader }

func (s storeScanner) Scan(ctx context.Context, visit func([]object.Block) error) error {
	const batchSize = 256 << 10
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var batch []object.Block
	size := 0
	dispatch := func() {
		full := batch
		batch, size = nil, 0
		group.Go(func() error { return visit(full) })
	}
	for block, err := range s.store.Blocks() {
		if err != nil || running.Err() != nil {
			return cmp.Or(group.Wait(), err, ctx.Err())
		}
		batch = append(batch, object.Block{CID: block.CID, Data: bytes.Clone(block.Data)})
		if size += object.CIDSize + len(block.Data); size >= batchSize {
			dispatch()
		}
	}
	dispatch()
	return group.Wait()
}
