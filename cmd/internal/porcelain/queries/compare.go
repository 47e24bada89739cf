package queries

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work/queries"
	"github.com/mathclaim/mcl/query"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "formalization compare",
		Summary: "Show how two Lean statements differ",
		Help: `Name two claims, formalizations or versions of formalizations, or one claim
that has two statements. The statement hash decides whether they are the same:
it ignores the names of variables and covers every definition that they reach.
Statements that differ may still be equivalent.`,
		Example: "mcl formalization compare prime-odd prime-odd-repaired",
		Needs:   porcelain.Reading,
		MCP:     "formalization.compare",
	}, func(_ context.Context, s *porcelain.Session, in compareInput) (query.Comparison, error) {
		return queries.Compare(s.Store, in.Ref, in.Other)
	}, printComparison)
}

type compareInput struct {
	Ref   string `json:"ref" arg:"NAME" help:"a claim, a formalization or a version of one"`
	Other string `json:"other,omitempty" arg:"[OTHER]" help:"what to compare it with"`
}

func printComparison(p *porcelain.Printer, c query.Comparison) {
	switch c.Relation {
	case query.Same:
		p.Linef("%s: both have the statement hash %s", p.Good("the same statement"), c.Left.StatementHash)
	case query.Different:
		p.Linef("%s: their hashes differ, though they may still be equivalent", p.Warn("different statements"))
	case query.Unknown:
		p.Linef("%s: Lean has not read both, so only their files can be compared", p.Warn("unknown"))
	}
	for _, note := range c.Notes {
		p.Linef("  %s", note)
	}
	printDiff(p, "as Lean reads them", c.StatementDiff)
	printDiff(p, "as written", c.SourceDiff)
}

func printDiff(p *porcelain.Printer, heading, diff string) {
	if diff != "" {
		p.Linef("%s:", p.Bold(heading))
	}
	for line := range strings.Lines(diff) {
		switch line = strings.TrimSuffix(line, "\n"); {
		case strings.HasPrefix(line, "-"):
			p.Linef("  %s", p.Bad(line))
		case strings.HasPrefix(line, "+"):
			p.Linef("  %s", p.Good(line))
		default:
			p.Linef("  %s", line)
		}
	}
}
