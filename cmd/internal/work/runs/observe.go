package runs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/object"
)

// Observed is a run with its latest events.
type Observed struct {
	Briefing
	Entity object.EntityID `json:"entity"`
	Type   object.RunType  `json:"type"`
	Actor  object.Actor    `json:"actor"`
	Budget object.Budget   `json:"budget"`
	Spent  object.Budget   `json:"spent"`
	Events []EventView     `json:"events"`
	// Omitted is how many earlier events are left out.
	Omitted int `json:"omitted"`
}

// An EventView is an event in brief.
type EventView struct {
	Number  int              `json:"number"`
	Type    object.EventType `json:"type"`
	Summary string           `json:"summary,omitempty"`
	Time    object.Time      `json:"time"`
	CID     object.CID       `json:"cid"`
}

// Observe shows a run, or a claim's latest, with at most limit events, and if asked a context of at most maxBytes.
func (s *Service) Observe(word string, limit int, withContext bool, maxBytes int) (out Observed, err error) {
	h, err := findRun(s, s.View, word)
	if claim, absent := s.View.ResolveEntity(word, object.KindClaim); err != nil && absent == nil {
		h, err = latestRun(s, claim, word)
	}
	if err != nil {
		return out, err
	}
	out = Observed{Entity: h.head.Entity, Type: h.run.Type, Actor: h.head.Actor, Budget: h.budget, Spent: h.spent, Events: []EventView{}}
	out.Standing, out.Omitted = h.standing(), max(0, len(h.events)-cmp.Or(limit, 15))
	for _, e := range h.events[out.Omitted:] {
		out.Events = append(out.Events, EventView{e.Number, e.Type, text.Shorten(e.summary(s.View), 300), e.version.Time, e.version.CID})
	}
	if withContext {
		out.Briefing, err = brief(s, h, maxBytes)
	} else if claim, err := object.Head(s.View, h.claim()); err == nil {
		out.Claim = claim.Label()
	}
	return out, err
}

func latestRun(s *Service, claim object.EntityID, name string) (*history, error) {
	runs, err := object.Live(s.View, claim, object.KindRun)
	if err != nil {
		return nil, err
	} else if len(runs) == 0 {
		return nil, object.Errorf(object.BadInput, object.CodeNotFound, "%s has no runs", name).WithRemedy("start one with `mcl research start`")
	}
	latest := slices.MaxFunc(runs, func(a, b object.Record) int { return cmp.Compare(a.Time, b.Time) })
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
	case e.Type == object.EventFinished && e.Job != nil && e.Job.Type == SubmitAction:
		outcome := summarize(e)
		return strings.TrimSpace(fmt.Sprintf("%s %s %s", outcome.Outcome, outcome.Reason, outcome.Detail))
	case e.Job != nil:
		parts = append(parts, e.Job.Type, string(e.Job.State), e.Job.Error)
	case e.Type == object.EventLeased:
		parts = append(parts, "to", e.version.Actor.Name)
	}
	return strings.Join(strings.Fields(strings.Join(append(parts, string(e.Ending), e.Obligation, e.Note), " ")), " ")
}
