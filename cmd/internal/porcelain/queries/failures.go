package queries

import (
	"context"
	"fmt"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "failures",
		Summary: "Find failed attempts by claim, statement or error",
		Help: `Attempts that failed alike on one statement are shown once, with their count
and what repaired them. The query is a statement hash, or words of an error or
of a statement. If no attempt has all the words, the nearest are shown.`,
		Example: `mcl failures --claim odd-sum
mcl failures omega could not prove the goal`,
		Needs: porcelain.Reading,
		MCP:   "query.failure_search",
	}, searchFailures, printFailures)
}

type failuresInput struct {
	Words
	Ref   string `json:"ref,omitempty" flag:"claim" help:"only attempts on this claim, or on the same statement"`
	Class string `json:"class,omitempty" help:"only this class of failure, such as sorry or elaboration_failed"`
	Paging
}

func searchFailures(_ context.Context, s *porcelain.Session, in failuresInput) (query.Failures, error) {
	return work.Ask(s.Store, func(e query.Engine) (out query.Failures, err error) {
		q := query.FailureSearch{Text: in.text(), Class: in.Class}
		if q.Claim, err = optionalEntity(e, in.Ref, object.KindClaim); err != nil {
			return out, err
		}
		// A claim's name, given as the whole query, means that claim.
		if named, err := e.View.Named(q.Text, object.KindClaim); err == nil && len(named) == 1 && in.Ref == "" {
			q.Text, q.Claim = "", named[0].Entity
		}
		return e.Failures(q, in.page(s))
	})
}

func printFailures(p *porcelain.Printer, f query.Failures) {
	switch {
	case len(f.Results) == 0:
		p.Linef("no failed attempt matches")
	case f.Loose:
		p.Linef("no failed attempt has all of those words; these have some")
	}
	for _, failure := range f.Results {
		about := fmt.Sprintf("%s, %s", text.Count(failure.Count, "time"), failure.CID.Short())
		if failure.ReportedBy != "" {
			about += ", reported by " + failure.ReportedBy
		}
		if !failure.RepairedBy.IsZero() {
			about += ", repaired by " + failure.RepairedBy.Short()
		}
		p.Linef("%s  %s  %s", p.Bold(failure.Name), p.Bad(failure.Class), p.Dim(about))
		p.Block("    ", failure.Error)
	}
	printMore(p, f.Next)
}
