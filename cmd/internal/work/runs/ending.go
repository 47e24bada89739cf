package runs

import (
	"cmp"
	"fmt"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/campaigns"
	"github.com/mathclaim/mcl/object"
)

// changeRun appends to a run and shows where that leaves it.
func changeRun(s *Service, word string, change func(*work.Writer, *history) error) (Standing, error) {
	h, err := updateRun(s, word, func(w *work.Writer, h *history) error {
		if err := h.refuseStranger(s, w.View); err != nil {
			return err
		}
		return change(w, h)
	})
	if err != nil {
		return Standing{}, err
	}
	return h.standing(), nil
}

// End closes a run, and gives up its lease.
func (s *Service) End(run, reason string) (Standing, error) {
	return changeRun(s, run, func(w *work.Writer, h *history) error {
		if h.state == Closed || h.state == Frozen {
			return nil
		}
		return h.stop(w, object.Event{Type: object.EventClosed, Ending: object.EndedByRequest, Note: reason})
	})
}

// Freeze stops all work on a run's claim.
func (s *Service) Freeze(run, reason, reopenIf string) (Standing, error) {
	return changeRun(s, run, func(w *work.Writer, h *history) error {
		if h.checked() {
			return h.notOpen()
		} else if h.state == Frozen {
			return nil
		}
		return h.stop(w, object.Event{Type: object.EventFrozen, Note: reason, ReopenIf: reopenIf})
	})
}

// Reopen lets a run go on, with its first budget again unless it is granted another.
func (s *Service) Reopen(run, reason string, grant campaigns.Allowance) (Standing, error) {
	return changeRun(s, run, func(w *work.Writer, h *history) error {
		if h.checked() {
			return h.notOpen()
		} else if err := work.CheckNote(reason); err != nil {
			return err
		}
		return h.append(w, object.Event{Type: object.EventReopened, Note: reason, Amount: grant.Over(h.run.Budget)})
	})
}

// stop appends an event after which the run takes no steps, cancels those queued, and frees the claim.
func (h *history) stop(w *work.Writer, event object.Event) error {
	if err := work.CheckNote(event.Note, event.ReopenIf); err != nil {
		return err
	}
	for _, job := range h.pending() {
		if err := h.cancel(w, *job, "its run ended first"); err != nil {
			return err
		}
	}
	if err := h.append(w, event); err != nil {
		return err
	}
	if err := h.changeLease(w, false); err != nil {
		return err
	}
	return h.freezeIfBarren(w)
}

func (h *history) cancel(w *work.Writer, job object.Job, why string) error {
	job.State = object.JobCancelled
	return h.append(w, object.Event{Type: object.EventFinished, Job: &job, Note: why})
}

// barren reports whether the run tried and ended with no theorem, counterexample or sharper obligation.
func (h *history) barren() bool {
	return (h.state == Paused || h.ending == object.EndedGivingUp) && len(h.obligations) == 0 && !h.onlyFaulted()
}

func (h *history) freezeIfBarren(w *work.Writer) error {
	if !h.barren() {
		return nil
	}
	runs, err := runsOn(w.View, h.claim())
	barren := 0
	for _, other := range sinceReopening(runs) {
		if other.barren() {
			barren++
		} else if other.checked() || len(other.obligations) > 0 {
			barren = 0
		}
	}
	limit, errLimit := campaigns.FreezeAfter(ledger(w.View), h.claim())
	if err = cmp.Or(err, errLimit); err != nil || barren < limit {
		return err
	}
	return h.append(w, object.Event{
		Type: object.EventFrozen, Note: fmt.Sprintf("%s produced nothing; the last: %s", text.Count(barren, "run"), cmp.Or(h.note, string(h.ending))),
		ReopenIf: "there is a new lemma, a corrected statement or a different method",
	})
}
