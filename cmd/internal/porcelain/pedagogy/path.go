package pedagogy

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "pedagogy path",
		Summary: "Plan a route from what a learner knows to a target",
		Help: `Every unit comes after its hard prerequisites. Where a topic has several
explanations or worked proofs, the route takes the one that needs the fewest new
units, and names the others.`,
		Example: "mcl pedagogy path odd-sum\nmcl pedagogy path odd-sum --audience lean --known induction",
		Needs:   porcelain.Needs{Store: porcelain.Reads},
		MCP:     "pedagogy.path",
	}, path)
}

type pathInput struct {
	Ref      string   `json:"ref" arg:"TARGET" help:"the claim, concept or unit to reach"`
	Audience string   `json:"audience_track" flag:"audience" help:"the track (default: the one with most units on the target)"`
	Known    []string `json:"known" help:"a unit, claim or concept that the learner has already"`
}

type route struct{ query.Route }

func names(topics []query.Topic) string {
	list := make([]string, len(topics))
	for i, topic := range topics {
		list[i] = topic.Name
	}
	return strings.Join(list, ", ")
}

func (r route) Text(p *porcelain.Printer) {
	p.Linef("%s to %s on the track %s", text.Count(len(r.Steps), "step"), p.Bold(r.Target.Name), r.Audience)
	for i, step := range r.Steps {
		p.Linef("%3d. %s  %s %s", i+1, p.Bold(step.Name), step.Title, p.Dim("("+string(step.Type)+")"))
		if len(step.Alternatives) > 0 {
			p.Linef("       or instead: %s", names(step.Alternatives))
		}
		if len(step.Helpful) > 0 {
			p.Linef("       helpful first: %s", names(step.Helpful))
		}
	}
	if len(r.Gaps) > 0 {
		p.Linef("%s %s", p.Warn("no lesson on this track covers:"), names(r.Gaps))
	}
	if len(r.OtherAudiences) > 0 {
		p.Linef("other tracks: %s", strings.Join(r.OtherAudiences, ", "))
	}
}

func path(_ context.Context, s *porcelain.Session, in pathInput) (route, error) {
	var ids []object.EntityID
	for _, name := range append([]string{in.Ref}, in.Known...) {
		id, err := s.View.ResolveEntity(name, learnableKinds...)
		if err != nil {
			return route{}, err
		}
		ids = append(ids, id)
	}
	var graph object.Graph = s.View
	if s.Agent {
		graph = unrestricted{graph}
	}
	found, err := query.NewCurriculum(graph).Path(ids[0], in.Audience, ids[1:]...)
	if err != nil {
		return route{}, err
	}
	return route{*found}, nil
}

// unrestricted reads a restricted body as withheld.
type unrestricted struct{ object.Graph }

func (g unrestricted) Get(c object.CID) ([]byte, error) {
	data, err := g.Graph.Get(c)
	if object.IsSalted(data) {
		return nil, object.Missing(c)
	}
	return data, err
}
