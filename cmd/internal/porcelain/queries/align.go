package queries

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/query"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "align",
		Summary: "Propose pairs of claims that may say the same",
		Help: `Pairs claims with the same statement hash, the same text or similar wording,
the likeliest first. It merges nothing: similar words can state different
things. Record a decision with ` + "`mcl claim relate`" + `; claims that an edge
relates are not proposed again. Two patterns compare one collection with another.`,
		Example: `mcl align
mcl align 'erdos-*' 'A*' --similarity 40`,
		Needs: porcelain.Reading,
	}, align, printPairs)
}

type alignInput struct {
	Left       string `json:"left,omitempty" arg:"[GLOB]" help:"a pattern for one claim of each pair"`
	Right      string `json:"right,omitempty" arg:"[OTHER]" help:"a pattern for the other"`
	Similarity int    `json:"similarity,omitempty" help:"the least share of wording in common, in percent (default 60)"`
	Paging
}

func align(ctx context.Context, s *porcelain.Session, in alignInput) (query.Pairs, error) {
	var progress *work.Progress
	count := func(done, total int) {
		if done == 1 {
			progress = s.Progress("comparing claims", int64(total))
		}
		if progress.Add(1); done == total {
			progress.Done()
		}
	}
	return work.Ask(s.Store, func(e query.Engine) (query.Pairs, error) {
		return e.Align(ctx, query.Alignment{Left: in.Left, Right: in.Right, Similarity: in.Similarity, Progress: count}, in.page(s))
	})
}

func printPairs(p *porcelain.Printer, found query.Pairs) {
	for _, pair := range found.Pairs {
		p.Linef("%s and %s share %s", p.Bold(pair.Name), p.Bold(pair.Other.Name), porcelain.Likeness(pair.Other))
		p.Block("    ", pair.Text)
		if pair.Other.Text != pair.Text {
			p.Block("    ", pair.Other.Text)
		}
	}
	p.Linef("%s proposed; nothing was merged", text.Count(found.Total, "pair"))
	printMore(p, found.Next)
}
