package queries

import (
	"cmp"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/verify"
)

// Paging is the input of a long answer.
type Paging struct {
	Limit  int    `json:"limit,omitempty" short:"n" help:"the most results to return"`
	Cursor string `json:"cursor,omitempty" help:"go on from an earlier answer's next"`
}

// agentPage keeps an answer within what MCP clients show.
const agentPage = 10

func (p Paging) page(s *porcelain.Session) query.Page {
	if s.Agent {
		p.Limit = cmp.Or(p.Limit, agentPage)
	}
	return query.Page{Limit: p.Limit, Cursor: p.Cursor}
}

func printMore(p *porcelain.Printer, next string) {
	if next != "" {
		p.Linef("%s", p.Dim("more: add --cursor="+next))
	}
}

// optionalEntity resolves a name that may be left out.
func optionalEntity(e query.Engine, name string, kinds ...object.Kind) (object.EntityID, error) {
	if name == "" {
		return object.EntityID{}, nil
	}
	return e.View.ResolveEntity(name, kinds...)
}

// styleStatus dims the statuses that have no colour, since a list has many.
func styleStatus(p *porcelain.Printer, status verify.Research) porcelain.Styled {
	if styled := p.Research(status); styled != p.Bold(status) {
		return styled
	}
	return p.Dim(status)
}
