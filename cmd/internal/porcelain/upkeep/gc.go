package upkeep

import (
	"cmp"
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/packs"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		// It runs outside the daemon so as to have the store to itself.
		Name: "gc", Group: porcelain.Maintain, Needs: porcelain.Needs{Store: porcelain.Writes, Terminal: true},
		Summary: "Remove the objects that nothing reaches",
		Help: `These are what interrupted commands left, and blocks stored by plumbing that no ref points at.
History is never removed. It refuses to run on a store that fails fsck.`,
		Example: "mcl gc --dry-run\nmcl gc",
	}, gc)
}

type collected struct {
	Removed int   `json:"removed"`
	Bytes   int64 `json:"bytes"`
	// CIDs lists the first of them.
	CIDs []object.CID `json:"cids"`
}

const maxListed = 1000

func (c collected) Text(p *porcelain.Printer) {
	p.Linef("removed %s (%s)", text.Count(c.Removed, "unreachable object"), text.Count(c.Bytes, "byte"))
}

func gc(ctx context.Context, s *porcelain.Session, _ struct{}) (collected, error) {
	store := s.Workspace.Store
	found, err := packs.CheckStore(ctx, store.Reader, nil)
	if err != nil {
		return collected{}, err
	}
	if err := cmp.Or(found.Err(), s.Workspace.CheckJournal()); err != nil {
		return collected{}, err
	}
	garbage, err := store.FindGarbage(ctx)
	if err == nil && !s.DryRun {
		err = store.Collect(garbage)
	}
	return collected{len(garbage.Blocks), garbage.Bytes, append([]object.CID{}, garbage.Blocks[:min(len(garbage.Blocks), maxListed)]...)}, err
}
