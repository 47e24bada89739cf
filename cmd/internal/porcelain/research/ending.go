package research

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "research close", MCP: "research.close", Needs: writes,
		Summary: "End a run and give up its lease", Help: "Its queued steps are cancelled. A run closes by itself when the kernel accepts its proof.",
		Example: `mcl research close run-1f2e3d4c --reason "stated it in Lean"`,
	}, closeRun)
	porcelain.Register(porcelain.Action{
		Name: "research freeze", MCP: "research.freeze", Needs: writes,
		Summary: "Stop all work on a run's claim, saying why and what would justify more",
		Help: `Nothing is deleted. No run can start on the claim until a person reopens this one.
mcl freezes a claim by itself after three runs that produced nothing.`,
		Example: `mcl research freeze run-1f2e3d4c --reason "needs the reals" --reopen-if "Mathlib is added"`,
	}, freeze)
	porcelain.Register(porcelain.Action{
		Name: "research reopen", Needs: writes,
		Summary: "Let a frozen, paused or abandoned run go on",
		Help:    "It gets its first budget again, or the one given. Agents get fresh tries at its claim.",
		Example: `mcl research reopen run-1f2e3d4c --reason "Mathlib was added" --max-steps 50`,
	}, reopen)
}

type closeInput struct {
	Run    string `json:"run" arg:"RUN" help:"the run, as lease or start named it"`
	Reason string `json:"reason" help:"why, for whoever comes next"`
}

type freezeInput struct {
	Run      string `json:"run" arg:"RUN" help:"the run, as lease or start named it"`
	Reason   string `json:"reason" required:"true" help:"why, for whoever comes next"`
	ReopenIf string `json:"reopen_if" required:"true" help:"what would justify more work"`
}

type reopenInput struct {
	Run    string `json:"run" arg:"RUN" help:"the run"`
	Reason string `json:"reason" required:"true" help:"what has changed"`
	budgetInput
}

// changeRun is an action that appends to a run and shows where that leaves it.
func changeRun(s *porcelain.Session, word string, change func(*work.Writer, *history) error) (Standing, error) {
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

func closeRun(_ context.Context, s *porcelain.Session, in closeInput) (Standing, error) {
	return changeRun(s, in.Run, func(w *work.Writer, h *history) error {
		if h.state == Closed || h.state == Frozen {
			return nil
		}
		return h.stop(w, object.Event{Type: object.EventClosed, Ending: object.EndedByRequest, Note: in.Reason})
	})
}

func freeze(_ context.Context, s *porcelain.Session, in freezeInput) (Standing, error) {
	return changeRun(s, in.Run, func(w *work.Writer, h *history) error {
		if h.checked() {
			return h.notOpen()
		} else if h.state == Frozen {
			return nil
		}
		return h.stop(w, object.Event{Type: object.EventFrozen, Note: in.Reason, ReopenIf: in.ReopenIf})
	})
}

func reopen(_ context.Context, s *porcelain.Session, in reopenInput) (Standing, error) {
	return changeRun(s, in.Run, func(w *work.Writer, h *history) error {
		if h.checked() {
			return h.notOpen()
		} else if err := checkNote(in.Reason); err != nil {
			return err
		}
		return h.append(w, object.Event{Type: object.EventReopened, Note: in.Reason, Amount: in.over(h.run.Budget)})
	})
}

// stop appends an event after which the run takes no steps, cancels those queued, and frees the claim.
func (h *history) stop(w *work.Writer, event object.Event) error {
	if err := checkNote(event.Note, event.ReopenIf); err != nil {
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

// maxBarren is how many runs on one claim may produce nothing before it is frozen.
const maxBarren = 3

// barren reports whether the run tried and ended with no theorem, counterexample or sharper obligation.
func (h *history) barren() bool {
	return (h.state == Paused || h.ending == object.EndedGivingUp) && len(h.obligations) == 0 && !h.onlyFaulted()
}

func (h *history) freezeIfBarren(w *work.Writer) error {
	if !h.barren() {
		return nil
	}
	runs, err := runsOn(w, h.claim())
	barren := 0
	for _, other := range sinceReopening(runs) {
		if other.barren() {
			barren++
		} else if other.checked() || len(other.obligations) > 0 {
			barren = 0
		}
	}
	if err != nil || barren < maxBarren {
		return err
	}
	return h.append(w, object.Event{
		Type: object.EventFrozen, Note: fmt.Sprintf("%d runs produced nothing; the last: %s", barren, cmp.Or(h.note, string(h.ending))),
		ReopenIf: "there is a new lemma, a corrected statement or a different method",
	})
}
