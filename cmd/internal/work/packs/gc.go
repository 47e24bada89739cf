package packs

import (
	"cmp"
	"context"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// Collected is what was removed as garbage.
type Collected struct {
	Removed int   `json:"removed"`
	Bytes   int64 `json:"bytes"`
	// CIDs lists the first of them.
	CIDs []object.CID `json:"cids"`
}

const maxCollectedListed = 1000

// Collect removes the blocks that nothing reaches, from a store that passes fsck.
func Collect(ctx context.Context, s *work.Store) (Collected, error) {
	store := s.Workspace.Store
	found, err := CheckStore(ctx, store.Reader, nil)
	if err != nil {
		return Collected{}, err
	}
	if err := cmp.Or(found.Err(), s.Workspace.CheckJournal()); err != nil {
		return Collected{}, err
	}
	garbage, err := store.FindGarbage(ctx)
	if err == nil && !s.DryRun {
		err = store.Collect(garbage)
	}
	return Collected{len(garbage.Blocks), garbage.Bytes, append([]object.CID{}, garbage.Blocks[:min(len(garbage.Blocks), maxCollectedListed)]...)}, err
}
