package claims

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "claim relate", Needs: writes, MCP: "claim.relate", Summary: "Record how two things are related",
		Help:    "An edge is its writer's assertion and passes no status along. A relation's namespace may be left out.",
		Example: "mcl claim relate odd-sum depends_on odd-step\nmcl claim relate odd-sum depends_on odd-step --remove",
	}, relate)
}

type relateInput struct {
	Ref      string          `json:"ref" arg:"FROM" help:"where the edge starts"`
	Relation object.EdgeType `json:"relation" arg:"RELATION" help:"the edge's type"`
	To       string          `json:"to" arg:"TO" help:"where the edge ends"`
	Notes    string          `json:"notes" help:"why"`
	Remove   bool            `json:"remove" only:"cli" help:"retract the edge"`
}

type related struct {
	porcelain.Written
	From     string          `json:"from"`
	Relation object.EdgeType `json:"relation"`
	To       string          `json:"to"`
	Removed  bool            `json:"removed"`
}

func (r related) Text(p *porcelain.Printer) {
	verb := "recorded"
	if r.Removed {
		verb = "retracted"
	}
	p.Linef("%s: %s %s %s", verb, r.From, r.Relation, r.To)
}

func relate(_ context.Context, s *porcelain.Session, in relateInput) (out related, err error) {
	if in.Relation == object.EdgeHardPrerequisite && !in.Remove {
		return out, object.Invalidf("a hard prerequisite must be checked for cycles").WithRemedy("record it with `mcl pedagogy link`")
	}
	err = s.Write(func(w *porcelain.Writer) error {
		from, err := porcelain.HeadIn(w.View, in.Ref)
		if err != nil {
			return err
		}
		to, err := porcelain.HeadIn(w.View, in.To)
		if err != nil {
			return err
		}
		out = related{From: from.Label(), Relation: in.Relation, To: to.Label(), Removed: in.Remove}
		edge := object.Edge{Type: in.Relation, From: from.Entity, To: to.Entity, Notes: in.Notes}
		if !in.Remove {
			out.Written, err = w.Relate(edge)
			return err
		}
		out.Written, err = w.Unrelate(edge)
		if object.HasCode(err, object.CodeNotFound) {
			return object.Errorf(object.BadInput, object.CodeNotFound, "there is no edge %s %s %s", out.From, in.Relation, out.To).
				WithRemedy("`mcl show` lists an entity's edges")
		}
		return err
	})
	return out, err
}
