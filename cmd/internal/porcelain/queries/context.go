package queries

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work/queries"
	"github.com/mathclaim/mcl/query"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "context",
		Summary: "Gather what is needed to work on a claim, within a budget",
		Help: `Gives the claim, its statement, open obligations, direct dependencies, earlier
failures, related results, likely library lemmas, concepts, source excerpts and
recent proofs. Each item carries its entity and version. The same store and
budget give the same bytes. A context is made to be handed on, so it holds
nothing restricted.`,
		Example: "mcl context odd-sum --budget 8000 --json",
		Needs:   porcelain.Reading,
		MCP:     "query.context",
	}, func(_ context.Context, s *porcelain.Session, in contextInput) (query.Context, error) {
		return queries.Context(s.Store, in.Ref, in.Budget, in.Restricted)
	}, printContext)
}

type contextInput struct {
	Ref        string `json:"ref" arg:"NAME" help:"a claim, or one of its formalizations"`
	Budget     int    `json:"max_bytes,omitempty" flag:"budget" help:"the most bytes of JSON (default 12000)"`
	Restricted bool   `json:"restricted,omitempty" only:"cli" help:"include restricted content"`
}

func printContext(p *porcelain.Printer, c query.Context) {
	for _, item := range c.Items {
		p.Linef("%s %s  %s", item.Section, p.Bold(item.Name), p.Dim(strings.TrimPrefix(item.Note+", "+item.CID.Short(), ", ")))
		p.Block("    ", item.Text)
	}
	if c.Omitted > 0 {
		p.Linef("%s did not fit the budget", text.Count(c.Omitted, "item"))
	}
	p.Linef("%s", p.Dim(c.Trust))
}
