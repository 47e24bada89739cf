package queries

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "reindex",
		Summary: "Rebuild the search and look-up indexes from the objects",
		Help: `Every write keeps the indexes current, so this is needed only if one is damaged,
or to drop the words of old versions from it. Results and their order stay the same.`,
		Example: "mcl reindex",
		// With no daemon serving meanwhile, no reader meets a half-built index.
		Needs: porcelain.Needs{Store: porcelain.Writes, Terminal: true},
	}, func(_ context.Context, s *porcelain.Session, _ struct{}) (reindexed, error) {
		if s.DryRun {
			return reindexed{}, nil
		}
		return reindexed{true}, s.Workspace.Store.Reindex()
	}, printReindexed)
}

type reindexed struct {
	Rebuilt bool `json:"rebuilt"`
}

func printReindexed(p *porcelain.Printer, r reindexed) {
	if r.Rebuilt {
		p.Linef("rebuilt the indexes")
	}
}
