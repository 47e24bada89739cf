package runs

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// SubmitAction is the type of a step's job.
const SubmitAction = "research submit"

// A Submission is a step for a run.
type Submission struct {
	Run string
	Move
	Priority int
	// Queue returns the job at once, and Wait once it has taken so long.
	Queue bool
	Wait  time.Duration
}

// A Move is what makes two submissions the same: its JSON is hashed.
type Move struct {
	Step       object.StepType `json:"step"`
	By         string          `json:"by"`
	Proof      work.File       `json:"proof"`
	Refute     bool            `json:"refute"`
	Obligation string          `json:"obligation"`
	Uses       []string        `json:"uses"`
	Reason     string          `json:"reason"`
	Cost       int64           `json:"cost"`
}

func (in *Move) settle() error {
	tactics, file := strings.TrimSpace(in.By) != "", in.Proof.Given()
	switch {
	case in.Step == object.StepGiveUp && (tactics || file):
		return work.Usagef("giving up takes a reason, and no proof")
	case in.Step == object.StepGiveUp:
	case tactics == file:
		return work.Usagef("a step needs either tactics (by) or a file (proof)")
	case in.Step == object.StepDecompose:
	case tactics:
		in.Step = object.StepSolve
	default:
		in.Step = object.StepSubmitModule
	}
	return work.CheckNote(in.Reason)
}

// Submit queues a step, and waits for its outcome.
func (s *Service) Submit(ctx context.Context, in Submission) (out StepOutcome, err error) {
	if err := in.settle(); err != nil {
		return out, err
	}
	var job object.EntityID
	err = inStore(ctx, s, func(s *Service) error {
		if in.Step == object.StepGiveUp {
			out, err = giveUp(s, in)
			return err
		}
		job = keyedID(s, "job")
		h, err := updateRun(s, in.Run, func(w *work.Writer, h *history) error { return h.requestStep(s, w, job, in) })
		if err == nil && s.DryRun {
			out = StepOutcome{Outcome: Queued, Standing: h.standing()}
		}
		return err
	})
	if err != nil || job.IsZero() || s.DryRun {
		return out, err
	}
	if err := await(ctx, s, job, in.Queue, in.Wait); err != nil {
		return out, err
	}
	err = inStore(ctx, s, func(s *Service) error {
		h, err := findRun(s, s.View, in.Run)
		if err == nil {
			out, err = h.outcomeOf(s, job)
		}
		return err
	})
	return out, err
}

func giveUp(s *Service, in Submission) (StepOutcome, error) {
	standing, err := changeRun(s, in.Run, func(w *work.Writer, h *history) error {
		if h.checked() {
			return h.notOpen()
		} else if h.state != Open {
			return nil
		}
		return h.stop(w, object.Event{
			Type: object.EventClosed, Ending: object.EndedGivingUp, Note: in.Reason,
			Step: &object.Step{Type: object.StepGiveUp}, Amount: object.Budget{Cost: in.Cost},
		})
	})
	return StepOutcome{Outcome: GaveUp, Standing: standing}, err
}

// requestStep queues a step, unless an earlier try of this request did.
func (h *history) requestStep(s *Service, w *work.Writer, id object.EntityID, in Submission) error {
	input, err := work.MarshalJSON(struct {
		Run  object.EntityID
		Step Move
	}{h.head.Entity, in.Move})
	if err != nil {
		return err
	}
	job := newJob(id, SubmitAction, input, in.Priority)
	if repeated, err := isRepeat(s, w.View, job); err != nil || repeated {
		return err
	}
	if err := h.admit(s, w); err != nil {
		return err
	}
	step := object.Step{Type: in.Step, Refutes: in.Refute}
	if in.Obligation != "" {
		o, err := h.findObligation(in.Obligation)
		if err != nil {
			return err
		}
		step.Obligation = o.Name
	}
	if step.Uses, err = h.library(s, w.View).Named(in.Uses); err != nil {
		return err
	}
	if in.Proof.Given() {
		step.Proof, err = object.SaveFile(w.Tx, in.Proof.Data)
	} else {
		step.Tactics, err = object.SaveFile(w.Tx, []byte(in.By))
	}
	if err != nil {
		return err
	}
	asked := object.Budget{Steps: 1, Milliseconds: h.thinking(time.Now()), Cost: in.Cost}
	return h.enqueue(w, job, object.Event{Step: &step, Note: in.Reason, Amount: asked}, s.Caller)
}

func (h *history) noStatement() error {
	return object.Errorf(object.BadInput, judge.CodeNoStatement, "run %s is of type %s, and has no statement to prove", h.head.Label(), h.run.Type).
		WithRemedy("start a run of type prove")
}

// admit refuses a step that the run cannot take, and renews its lease.
func (h *history) admit(s *Service, w *work.Writer) error {
	switch limit := exhausted(h.budget, h.committed()); {
	case h.state != Open:
		return h.notOpen()
	case h.run.Formalization.IsZero():
		return h.noStatement()
	case limit != "":
		return object.Errorf(object.No, codeBudgetSpent, "run %s has no %s left beyond the steps in its queue", h.head.Label(), limit).
			WithObject(h.head.Ref()).WithRemedy("wait for their jobs")
	case h.wasLeased():
		return h.hold(s, w, 0)
	}
	return nil
}

func (h *history) library(s *Service, view index.View) judge.Library {
	return judge.Library{View: view, Policy: s.Policy, For: h.claim(), Restricted: h.head.Restricted}
}

// declared returns the lemmas that a file of this run may declare already: those of its own steps, and of the runs that it resumes.
func (h *history) declared(s *Service) ([]judge.Lemma, error) {
	earlier, err := h.predecessors(s.View)
	if err != nil {
		return nil, err
	}
	named := slices.Clone(h.borrowed)
	for _, other := range earlier {
		named = append(named, other.borrowed...)
	}
	slices.SortFunc(named, func(a, b object.Mention) int { return a.Compare(b.CID) })
	return h.library(s, s.View).Current(slices.Compact(named))
}
