package packs

import (
	"cmp"
	"context"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// Collected is what was removed as garbage.
type Collected struct {
	Removed int   `json:"removed"`
	Bytes   int64 `json:"bytes"`
	// Snapshots counts those that are kept no more.
	Snapshots int `json:"snapshots,omitempty"`
	// CIDs lists the first of them.
	CIDs []object.CID `json:"cids"`
}

const maxCollectedListed = 1000

// Collect removes the blocks that nothing reaches, from a store that passes fsck.
// With oldSnapshots it first lets go of every snapshot but the current one; a release keeps its own.
func Collect(ctx context.Context, s *work.Store, oldSnapshots bool) (Collected, error) {
	store := s.Workspace.Store
	found, err := CheckStore(ctx, store.Reader, nil)
	if err != nil {
		return Collected{}, err
	}
	if err := cmp.Or(found.Err(), s.Workspace.CheckJournal()); err != nil {
		return Collected{}, err
	}
	var garbage refs.Garbage
	dropped := 0
	err = store.Update(refs.UpdateOptions{DryRun: s.DryRun}, func(tx *refs.Tx) (err error) {
		if oldSnapshots {
			dropped, err = dropSnapshots(tx)
		}
		if err == nil {
			garbage, err = tx.FindGarbage(ctx)
		}
		if err == nil && len(garbage.Blocks) > 0 {
			err = forgetModules(tx)
		}
		return err
	})
	if err == nil && !s.DryRun {
		err = store.Collect(garbage)
	}
	return Collected{len(garbage.Blocks), garbage.Bytes, dropped, append([]object.CID{}, garbage.Blocks[:min(len(garbage.Blocks), maxCollectedListed)]...)}, err
}

func dropSnapshots(tx *refs.Tx) (dropped int, err error) {
	current, err := object.CheckoutOf(index.View{Reader: tx.Reader})
	if err != nil {
		return 0, err
	}
	for ref, err := range tx.Refs(refs.SnapshotPrefix) {
		if err == nil && (current == nil || ref.Targets[0] != current.At.Snapshot.CID) {
			dropped, err = dropped+1, tx.KeepSnapshot(ref.Targets[0], false)
		}
		if err != nil {
			return 0, err
		}
	}
	return dropped, nil
}

// forgetModules goes before any block is removed, so that no module is taken to be here whole when it is not.
func forgetModules(tx *refs.Tx) error {
	return tx.WriteLocal(work.DerivedTable).Clear([]byte(snapshot.AboutModules))
}
