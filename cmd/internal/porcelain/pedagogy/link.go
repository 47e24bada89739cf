package pedagogy

import (
	"cmp"
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "pedagogy link",
		Summary: "Make one unit, claim or concept a prerequisite of another",
		Help: `The link reads "FROM has the prerequisite TO", or with --relation, "FROM
motivates TO" and the like. It says nothing about logical dependence. A cycle
of hard prerequisites is refused and shown.`,
		Example: "mcl pedagogy link odd-sum-by-induction induction\nmcl pedagogy link falling-bodies odd-sum --relation motivates",
		Needs:   porcelain.Needs{Store: porcelain.Writes},
		MCP:     "pedagogy.link",
	}, link)
}

// A relation is a type of edge in the pedagogy namespace, without the namespace.
type relation string

func (relation) Values() []string {
	var names []string
	for _, edgeType := range object.EdgeType("").Values() {
		if name, ok := strings.CutPrefix(edgeType, "pedagogy."); ok {
			names = append(names, name)
		}
	}
	return names
}

type linkInput struct {
	From     string   `json:"from" arg:"FROM" help:"a unit, claim or concept"`
	To       string   `json:"to" arg:"TO" help:"another"`
	Relation relation `json:"relation" help:"how they are linked (default: hard_prerequisite)"`
	Remove   bool     `json:"remove" only:"cli" help:"retract the link"`
}

type linked struct {
	work.Written
	From    string          `json:"from"`
	Type    object.EdgeType `json:"type"`
	To      string          `json:"to"`
	Removed bool            `json:"removed"`
}

func (r linked) Text(p *porcelain.Printer) {
	verb := "linked"
	if r.Removed {
		verb = "unlinked"
	}
	p.Linef("%s %s %s %s", verb, r.From, p.Dim(r.Type), r.To)
}

func link(_ context.Context, s *porcelain.Session, in linkInput) (out linked, err error) {
	err = s.Write(func(w *work.Writer) error {
		from, fromErr := work.HeadIn(w.View, in.From, learnableKinds...)
		to, toErr := work.HeadIn(w.View, in.To, learnableKinds...)
		if err := cmp.Or(fromErr, toErr); err != nil {
			return err
		}
		if from.Entity == to.Entity {
			return selfPrerequisite(from.Label())
		}
		edge := object.Edge{Type: object.EdgeType("pedagogy." + in.Relation), From: from.Entity, To: to.Entity}
		if in.Relation == "" {
			edge.Type = object.EdgeHardPrerequisite
		}
		out = linked{From: from.Label(), Type: edge.Type, To: to.Label(), Removed: in.Remove}
		if in.Remove {
			if out.Written, err = w.Unrelate(edge); object.HasCode(err, object.CodeNotFound) {
				return object.Errorf(object.BadInput, object.CodeNotFound, "there is no link %s %s %s", out.From, out.Type, out.To).
					WithRemedy("check the order of the names, and --relation")
			}
			return err
		}
		if out.Written, err = w.Relate(edge); err != nil || edge.Type != object.EdgeHardPrerequisite {
			return err
		}
		return query.NewCurriculum(w).CheckCycles(from.Entity)
	})
	return out, err
}
