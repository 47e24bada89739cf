package runs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/campaigns"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A LeaseRequest asks for the next claim of a campaign.
type LeaseRequest struct {
	Campaign string
	Type     object.RunType
	Term     time.Duration
	MaxBytes int
}

// Leased is a new run on a claim, or why there is none.
type Leased struct {
	Leased bool `json:"leased"`
	*Briefing
	// PassedOver counts the claims by why none could be leased.
	PassedOver map[string]int `json:"passed_over,omitempty"`
}

// ExitCode is 1 if no claim was left.
func (r Leased) ExitCode() int {
	if r.Leased {
		return 0
	}
	return int(object.No)
}

// cursorTable maps a campaign to the claim last leased. Going on from there
// gives every claim a first run before any has a second, and reads few claims.
const cursorTable = "lease-cursors"

var errPassedOver = errors.New("another agent was quicker")

// Lease gives the caller the next claim that it may work on, with a new run.
func (s *Service) Lease(ctx context.Context, in LeaseRequest) (Leased, error) {
	in.Type = cmp.Or(in.Type, object.RunProve)
	c, err := campaigns.Find(s.View, in.Campaign)
	if err = cmp.Or(err, checkContextSize(in.MaxBytes)); err != nil {
		return Leased{}, err
	}
	id := keyedID(s, object.KindRun)
	if h, err := readHistory(s.View, id); err == nil && h.hidden {
		return Leased{}, restricted(h.head)
	} else if err == nil {
		return leased(s, h, in) // the daemon died before it could answer
	}
	last, _, err := s.View.Local(cursorTable).Get(c.Head.Entity[:])
	if err != nil {
		return Leased{}, err
	}
	after := max(0, slices.IndexFunc(c.Claims, func(claim object.EntityID) bool { return string(claim[:]) > string(last) }))
	// The answer quotes no claim that is passed over, so those stay out of its sources.
	scan, err := s.as(s.Caller)
	if err != nil {
		return Leased{}, err
	}
	passedOver := map[string]int{}
	for _, claim := range slices.Concat(c.Claims[after:], c.Claims[:after]) {
		_, why, err := offer(c, scan, scan.View, claim, in.Type)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return Leased{}, err
		}
		if why == "" {
			h, err := take(c, s, id, claim, in)
			if err == nil {
				return leased(s, h, in)
			} else if !errors.Is(err, errPassedOver) {
				return Leased{}, err
			}
		}
		passedOver[cmp.Or(why, leasedToAnother)]++
	}
	return Leased{PassedOver: passedOver}, nil
}

func leased(s *Service, h *history, in LeaseRequest) (Leased, error) {
	s.Trail.Run = h.head.Entity
	briefing, err := brief(s, h, in.MaxBytes)
	return Leased{Leased: true, Briefing: &briefing}, err
}

// take asks again within the update, where no other lease can come between.
func take(c campaigns.Campaign, s *Service, id, claim object.EntityID, in LeaseRequest) (h *history, err error) {
	err = s.Write(func(w *work.Writer) error {
		status, why, err := offer(c, s, w.View, claim, in.Type)
		if err != nil || why != "" {
			return cmp.Or(err, errPassedOver)
		}
		run := object.Run{Type: in.Type, Budget: campaigns.Allowance{}.Over(c.Body.Budget)}
		if takesSteps(in.Type) {
			run.Formalization = status.Statements[0].Entity
		}
		if h, err = openRun(w, id, status.Head, run); err != nil {
			return err
		}
		if err := h.hold(s, w, in.Term); err != nil {
			return err
		}
		return w.Tx.WriteLocal(cursorTable).Set(c.Head.Entity[:], claim[:])
	})
	return h, err
}

const leasedToAnother = "in_progress"

// maxLapses keeps a claim that crashes its agent from being offered for ever.
const maxLapses = 3

// offer says why a claim cannot be leased to this caller, or "" if it can.
func offer(c campaigns.Campaign, s *Service, view index.View, claim object.EntityID, runType object.RunType) (status verify.Status, why string, err error) {
	if status, err = verify.Assess(view, s.Policy, claim); err != nil {
		return status, "", err
	}
	hidden, err := runsHidden(view, claim)
	if why = unworkable(status, hidden, runType); why != "" || err != nil {
		return status, why, err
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
	case tried >= max(c.Body.Tries, 1) || lapsed >= maxLapses:
		why = "tried_by_you"
	}
	return status, why, err
}

func unworkable(status verify.Status, hidden bool, runType object.RunType) string {
	stated := len(status.Statements) > 0
	switch {
	case status.Verification.Checked():
		return "kernel_checked"
	case status.Claim == nil || hidden:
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
func inProgress(s *Service, view index.View, claim object.EntityID, runs []*history) (bool, error) {
	for _, h := range runs {
		for _, job := range h.pending() {
			if _, ours, err := work.ReadLocal[work.Caller](view, ticketTable, job.ID[:]); err != nil || ours {
				return ours, err
			}
		}
	}
	held, found, err := work.ReadLocal[lease](view, leaseTable, claim[:])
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
