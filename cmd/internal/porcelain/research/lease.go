package research

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "research lease", MCP: "research.lease", Needs: writes,
		Summary: "Take the next claim of a campaign, with a new run and its context",
		Help: `No one else is given the claim until the run ends, the lease runs out or your server goes away.
Each step renews the lease. A claim is passed over if the kernel has settled it, if it is frozen,
or if you have had your tries at it. When none is left, leased is false and the exit code is 1.

With the type formalize, you are given the claims that have no Lean statement.`,
		Example: "mcl research lease night",
	}, leaseNext)
}

type leaseInput struct {
	Campaign string         `json:"campaign" arg:"[CAMPAIGN]" help:"the campaign; not needed if there is only one"`
	Type     object.RunType `json:"type" help:"what the run is for (default: prove)"`
	Term     work.Duration  `json:"term" help:"how long the lease lasts between steps (default 30m)"`
	briefingInput
}

type leaseResult struct {
	Leased bool `json:"leased"`
	*Briefing
	// PassedOver counts the claims by why none could be leased.
	PassedOver map[string]int `json:"passed_over,omitempty"`
}

func (r leaseResult) ExitCode() int {
	if r.Leased {
		return 0
	}
	return int(object.No)
}

func (r leaseResult) Text(p *porcelain.Printer) {
	if r.Leased {
		r.Briefing.Text(p)
		return
	}
	p.Linef("no claim is left to lease")
	for _, why := range slices.Sorted(maps.Keys(r.PassedOver)) {
		p.Linef("  %d %s", r.PassedOver[why], strings.ReplaceAll(why, "_", " "))
	}
}

// cursorTable maps a campaign to the claim last leased. Going on from there
// gives every claim a first run before any has a second, and reads few claims.
const cursorTable = "lease-cursors"

var errPassedOver = errors.New("another agent was quicker")

func leaseNext(ctx context.Context, s *porcelain.Session, in leaseInput) (leaseResult, error) {
	in.Type = cmp.Or(in.Type, object.RunProve)
	c, err := findCampaign(s.View, in.Campaign)
	if err = cmp.Or(err, in.check()); err != nil {
		return leaseResult{}, err
	}
	id := keyedID(s, object.KindRun)
	if h, err := readHistory(s.View, id); err == nil {
		return leased(s, h, in) // the daemon died before it could answer
	}
	last, _, err := s.View.Local(cursorTable).Get(c.head.Entity[:])
	if err != nil {
		return leaseResult{}, err
	}
	after := max(0, slices.IndexFunc(c.claims, func(claim object.EntityID) bool { return string(claim[:]) > string(last) }))
	passedOver := map[string]int{}
	for _, claim := range slices.Concat(c.claims[after:], c.claims[:after]) {
		_, why, err := c.offer(s, s.View, claim, in.Type)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return leaseResult{}, err
		}
		if why == "" {
			h, err := c.take(s, id, claim, in)
			if err == nil {
				return leased(s, h, in)
			} else if !errors.Is(err, errPassedOver) {
				return leaseResult{}, err
			}
		}
		passedOver[cmp.Or(why, leasedToAnother)]++
	}
	return leaseResult{PassedOver: passedOver}, nil
}

func leased(s *porcelain.Session, h *history, in leaseInput) (leaseResult, error) {
	s.Trail.Run = h.head.Entity
	briefing, err := brief(s, h, in.briefingInput)
	return leaseResult{Leased: true, Briefing: &briefing}, err
}

// take asks again within the update, where no other lease can come between.
func (c campaign) take(s *porcelain.Session, id, claim object.EntityID, in leaseInput) (h *history, err error) {
	err = s.Write(func(w *work.Writer) error {
		status, why, err := c.offer(s, w.View, claim, in.Type)
		if err != nil || why != "" {
			return cmp.Or(err, errPassedOver)
		}
		run := object.Run{Type: in.Type, Budget: budgetInput{}.over(c.body.Budget)}
		if takesSteps(in.Type) {
			run.Formalization = status.Statements[0].Entity
		}
		if h, err = openRun(w, id, status.Head, run); err != nil {
			return err
		}
		if err := h.hold(s, w, in.Term.Duration); err != nil {
			return err
		}
		return w.Tx.WriteLocal(cursorTable).Set(c.head.Entity[:], claim[:])
	})
	return h, err
}

const leasedToAnother = "in_progress"

// maxLapses keeps a claim that crashes its agent from being offered for ever.
const maxLapses = 3

// offer says why a claim cannot be leased to this caller, or "" if it can.
func (c campaign) offer(s *porcelain.Session, view index.View, claim object.EntityID, runType object.RunType) (status verify.Status, why string, err error) {
	if status, err = verify.Assess(view, s.Policy, claim); err != nil {
		return status, "", err
	}
	if why = unworkable(s, status, runType); why != "" {
		return status, why, nil
	}
	runs, err := runsOn(view, claim)
	if err != nil {
		return status, "", err
	}
	busy, err := inProgress(s, view, claim, runs)
	tried, lapsed := triesOf(s.Actor.Name, runType, runs)
	switch {
	case frozenAmong(runs) != nil:
		why = "frozen"
	case busy:
		why = leasedToAnother
	case tried >= max(c.body.Tries, 1) || lapsed >= maxLapses:
		why = "tried_by_you"
	}
	return status, why, err
}

func unworkable(s *porcelain.Session, status verify.Status, runType object.RunType) string {
	stated := len(status.Statements) > 0
	switch {
	case status.Verification.Checked():
		return "kernel_checked"
	case status.Claim == nil || s.Agent && (status.Head.Restricted || stated && status.Statements[0].Head.Restricted):
		return "restricted"
	case status.Conflict:
		return "in_conflict"
	case status.Research == verify.Superseded || status.Research == verify.Malformed:
		return string(status.Research)
	case runType == object.RunFormalize && stated && status.Fidelity != verify.FidelityRejected:
		return "already_stated"
	case !takesSteps(runType):
		return ""
	case !stated || status.Statements[0].Body.Source.IsZero():
		return "no_statement"
	case status.Fidelity == verify.FidelityRejected:
		return "statement_rejected"
	}
	return ""
}

// inProgress reports whether a claim is leased, or has a step in this store's queue.
func inProgress(s *porcelain.Session, view index.View, claim object.EntityID, runs []*history) (bool, error) {
	for _, h := range runs {
		for _, job := range h.pending() {
			if _, ours, err := readTicket(view, job.ID); err != nil || ours {
				return ours, err
			}
		}
	}
	held, found, err := readLease(view, claim)
	return found && held.live(s), err
}

// triesOf counts an agent's runs since a person last reopened one. A run that
// was left open, or that only met our faults, is a lapse and uses up no try.
func triesOf(agent string, runType object.RunType, runs []*history) (tried, lapsed int) {
	for _, h := range sinceReopening(runs) {
		switch {
		case h.head.Actor.Name != agent || takesSteps(h.run.Type) != takesSteps(runType):
		case h.state == Open || h.onlyFaulted():
			lapsed++
		default:
			tried++
		}
	}
	return tried, lapsed
}

func (h *history) onlyFaulted() bool { return len(h.faults) > 0 && h.spent.Steps == 0 }

func sinceReopening(runs []*history) []*history {
	var since object.Time
	for _, h := range runs {
		since = max(since, h.reopened)
	}
	return slices.DeleteFunc(slices.Clone(runs), func(h *history) bool { return h.head.Time < since })
}
