package pedagogy

import (
	"cmp"
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work/lessons"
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
		Needs:   porcelain.Writing,
		MCP:     "pedagogy.link",
	}, func(_ context.Context, s *porcelain.Session, in linkInput) (lessons.Linked, error) {
		return lessons.Link(s.Store, in.From, object.EdgeType("pedagogy."+cmp.Or(in.Relation, "hard_prerequisite")), in.To, in.Remove)
	}, printLinked)
	porcelain.Register(porcelain.Action{
		Name:    "pedagogy path",
		Summary: "Plan a route from what a learner knows to a target",
		Help: `Every unit comes after its hard prerequisites. Where a topic has several
explanations or worked proofs, the route takes the one that needs the fewest new
units, and names the others.`,
		Example: "mcl pedagogy path odd-sum\nmcl pedagogy path odd-sum --audience lean --known induction",
		Needs:   porcelain.Reading,
		MCP:     "pedagogy.path",
	}, func(_ context.Context, s *porcelain.Session, in pathInput) (query.Route, error) {
		return lessons.Path(s.Store, in.Ref, in.Audience, in.Known)
	}, printRoute)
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

func printLinked(p *porcelain.Printer, r lessons.Linked) {
	verb := "linked"
	if r.Removed {
		verb = "unlinked"
	}
	p.Linef("%s %s %s %s", verb, r.From, p.Dim(r.Type), r.To)
}

type pathInput struct {
	Ref      string   `json:"ref" arg:"TARGET" help:"the claim, concept or unit to reach"`
	Audience string   `json:"audience_track" flag:"audience" help:"the track (default: the one with most units on the target)"`
	Known    []string `json:"known" help:"a unit, claim or concept that the learner has already"`
}

func names(topics []query.Topic) string {
	list := make([]string, len(topics))
	for i, topic := range topics {
		list[i] = topic.Name
	}
	return strings.Join(list, ", ")
}

func printRoute(p *porcelain.Printer, r query.Route) {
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
