package claims

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "claim relate", Needs: porcelain.Writing, MCP: "claim.relate", Summary: "Record how two things are related",
		Help:    "An edge is its writer's assertion and passes no status along. A relation's namespace may be left out.",
		Example: "mcl claim relate odd-sum depends_on odd-step\nmcl claim relate odd-sum depends_on odd-step --remove",
	}, func(_ context.Context, s *porcelain.Session, in relateInput) (claims.Related, error) {
		return claims.Relate(s.Store, claims.Relation(in))
	}, printRelated)
}

type relateInput struct {
	Ref      string          `json:"ref" arg:"FROM" help:"where the edge starts"`
	Relation object.EdgeType `json:"relation" arg:"RELATION" help:"the edge's type"`
	To       string          `json:"to" arg:"TO" help:"where the edge ends"`
	Notes    string          `json:"notes" help:"why"`
	Remove   bool            `json:"remove" only:"cli" help:"retract the edge"`
}

func printRelated(p *porcelain.Printer, r claims.Related) {
	verb := "recorded"
	if r.Removed {
		verb = "retracted"
	}
	p.Linef("%s: %s %s %s", verb, r.From, r.Relation, r.To)
}
