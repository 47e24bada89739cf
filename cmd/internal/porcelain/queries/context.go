package queries

import (
	"context"
	"errors"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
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
		Group:   porcelain.Explore,
		Needs:   porcelain.Needs{Store: porcelain.Reads},
		MCP:     "query.context",
	}, compileContext)
}

type contextInput struct {
	Ref        string `json:"ref" arg:"NAME" help:"a claim, or one of its formalizations"`
	Budget     int    `json:"max_bytes,omitempty" flag:"budget" help:"the most bytes of JSON (default 12000)"`
	Restricted bool   `json:"restricted,omitempty" only:"cli" help:"include restricted content"`
}

type compiled struct{ query.Context }

func compileContext(_ context.Context, s *porcelain.Session, in contextInput) (compiled, error) {
	return work.Ask(s.Store, func(e query.Engine) (out compiled, err error) {
		head, err := work.HeadIn(e.View, in.Ref, object.KindClaim, object.KindFormalization)
		if err != nil {
			return out, err
		}
		request := query.ContextRequest{Claim: head.Entity, Budget: in.Budget}
		if head.Of == object.KindFormalization && len(head.About) > 0 {
			request.Claim, request.Formalization = head.About[0], head.Entity
		}
		e.Restricted = e.Restricted && in.Restricted
		out.Context, err = e.Context(request)
		if refusal := new(object.Error); !s.Agent && !in.Restricted && errors.As(err, &refusal) && refusal.Code == query.CodeRestricted {
			return out, refusal.WithRemedy("add --restricted, if whoever reads the context may see it")
		}
		return out, err
	})
}

func (c compiled) Text(p *porcelain.Printer) {
	for _, item := range c.Items {
		p.Linef("%s %s  %s", item.Section, p.Bold(item.Name), p.Dim(strings.TrimPrefix(item.Note+", "+item.CID.Short(), ", ")))
		p.Block("    ", item.Text)
	}
	if c.Omitted > 0 {
		p.Linef("%s did not fit the budget", text.Count(c.Omitted, "item"))
	}
	p.Linef("%s", p.Dim(c.Trust))
}
