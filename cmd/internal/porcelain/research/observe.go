package research

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "research observe", MCP: "research.observe", Needs: reads,
		Summary: "Show a run: its obligations, budget and latest events",
		Help:    "Given a claim in place of a run, it shows that claim's latest run. Each event names the one before by its hash.",
		Example: "mcl research observe run-1f2e3d4c\nmcl research observe odd-sum --context",
	}, observe)
}

type observeInput struct {
	Run     string `json:"run" arg:"RUN" help:"the run, as lease or start named it"`
	Limit   int    `json:"limit" short:"n" help:"the most events to show (default 15)"`
	Context bool   `json:"context" help:"also compile the claim's context afresh"`
	briefingInput
}

type observed struct {
	Briefing
	Entity object.EntityID `json:"entity"`
	Type   object.RunType  `json:"type"`
	Actor  object.Actor    `json:"actor"`
	Budget object.Budget   `json:"budget"`
	Spent  object.Budget   `json:"spent"`
	Events []eventView     `json:"events"`
	// Omitted is how many earlier events are left out.
	Omitted int `json:"omitted"`
}

type eventView struct {
	Number  int              `json:"number"`
	Type    object.EventType `json:"type"`
	Summary string           `json:"summary,omitempty"`
	Time    object.Time      `json:"time"`
	CID     object.CID       `json:"cid"`
}

func (o observed) Text(p *porcelain.Printer) {
	p.Linef("%s %s, by %s", o.Type, cmp.Or(o.Claim, "run"), o.Actor)
	if o.Omitted > 0 {
		p.Linef("%s", p.Dim(text.Count(o.Omitted, "earlier event")))
	}
	var rows [][]any
	for _, e := range o.Events {
		rows = append(rows, []any{e.Number, p.Dim(e.CID.Short()), e.Type, e.Summary})
	}
	p.Table(rows)
	o.Briefing.Text(p)
}

func observe(_ context.Context, s *porcelain.Session, in observeInput) (out observed, err error) {
	h, err := findRun(s, s.View, in.Run)
	if claim, absent := s.View.ResolveEntity(in.Run, object.KindClaim); err != nil && absent == nil {
		h, err = latestRun(s, claim, in.Run)
	}
	if err != nil {
		return out, err
	}
	out = observed{Entity: h.head.Entity, Type: h.run.Type, Actor: h.head.Actor, Budget: h.budget, Spent: h.spent, Events: []eventView{}}
	out.Standing, out.Omitted = h.standing(), max(0, len(h.events)-cmp.Or(in.Limit, 15))
	for _, e := range h.events[out.Omitted:] {
		out.Events = append(out.Events, eventView{e.Number, e.Type, clip(e.summary(s.View), 300), e.version.Time, e.version.CID})
	}
	if in.Context {
		out.Briefing, err = brief(s, h, in.briefingInput)
	} else if claim, err := object.Head(s.View, h.claim()); err == nil {
		out.Claim = claim.Label()
	}
	return out, err
}

func latestRun(s *porcelain.Session, claim object.EntityID, name string) (*history, error) {
	runs, err := object.Live(s.View, claim, object.KindRun)
	if err != nil {
		return nil, err
	} else if len(runs) == 0 {
		return nil, object.Errorf(object.BadInput, object.CodeNotFound, "%s has no runs", name).WithRemedy("start one with `mcl research start`")
	}
	latest := runs[0]
	for _, run := range runs {
		if run.Time > latest.Time {
			latest = run
		}
	}
	return findRun(s, s.View, latest.Entity.String())
}

func (e entry) summary(from object.Getter) string {
	var parts []string
	switch {
	case e.Step != nil:
		tactics, _ := object.LoadFile(from, e.Step.Tactics) // a file is shown by its CID
		if parts = append(parts, string(e.Step.Type), e.Step.Obligation, string(tactics)); !e.Step.Proof.IsZero() {
			parts = append(parts, e.Step.Proof.String())
		}
		if e.Step.Refutes {
			parts = append(parts, "(refuting)")
		}
	case e.Type == object.EventAttempted && e.Job != nil:
		parts = append(parts, fmt.Sprintf("attempt %d at job %.8s", e.Job.Attempts, e.Job.ID))
	case e.Type == object.EventFinished && e.Job != nil && e.Job.Type == submitAction:
		outcome := summarize(e)
		return strings.TrimSpace(fmt.Sprintf("%s %s %s", outcome.Outcome, outcome.Reason, outcome.Detail))
	case e.Job != nil:
		parts = append(parts, e.Job.Type, string(e.Job.State), e.Job.Error)
	case e.Type == object.EventLeased:
		parts = append(parts, "to", e.version.Actor.Name)
	}
	return strings.Join(strings.Fields(strings.Join(append(parts, string(e.Ending), e.Obligation, e.Note), " ")), " ")
}
