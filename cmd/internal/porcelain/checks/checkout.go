package checks

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work/snapshots"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "checkout", Needs: porcelain.Writing,
		Summary: "List the snapshots that were checked, or make one the current one",
		Help: `A claim that is bound to a declaration stands as of the store's current snapshot. mcl check moves
that, and no fetch does. This command moves it to one that was checked before, here or in a store
that you fetched from. It touches no file of the project, and needs no Lean.

REV is a commit, a branch, a snapshot's CID or a release's tag.`,
		Example: "mcl checkout\nmcl checkout main\nmcl checkout v1",
	}, func(_ context.Context, s *porcelain.Session, in checkoutInput) (snapshots.Listing, error) {
		if in.Revision == "" {
			return snapshots.List(s.Store)
		}
		return snapshots.Switch(s.Store, in.Revision)
	}, printSnapshots)
}

type checkoutInput struct {
	Revision string `json:"revision" arg:"[REV]" help:"the snapshot to stand as of"`
}

func printSnapshots(p *porcelain.Printer, o snapshots.Listing) {
	var rows [][]any
	for _, s := range o.Snapshots {
		mark, kept := " ", ""
		if s.Current {
			mark = "*"
		}
		if !s.Kept {
			kept = "its declarations are not here"
		}
		rows = append(rows, []any{mark, s.Time.UTC().Format("2006-01-02 15:04"), s.Moment, s.Branch, p.Dim(s.Snapshot.Short()), p.Dim(kept)})
	}
	if p.Table(rows); len(rows) == 0 {
		p.Linef("there is no snapshot yet; `mcl check --all` takes one in a built Lake project")
	}
}
