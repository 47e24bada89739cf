package research

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

const submitAction = "research submit"

// waiting is for an action that waits for jobs. It opens the store only briefly, so that they can have it.
var waiting = porcelain.Needs{Daemon: true}

func init() {
	porcelain.Register(porcelain.Action{
		Name: submitAction, MCP: "research.submit", Needs: waiting, Attributed: true,
		Summary: "Take one step: tactics (by), a file (proof), a sketch with sorry in its holes (step decompose), or step give_up",
		Help: `solve puts tactics in place of the sorry. submit_module sends a whole file, which repeats the
statement's definitions. decompose sends either, with sorry for each part that you leave for later,
best as "have h : … := sorry". Lean states each hole as an obligation of this run, with the
hypotheses in scope. When the last is closed, mcl assembles the proof and the kernel judges it.

uses names claims that have a checked proof. Their theorems are put before yours, so you can cite them.

A step is a durable job. If it takes long you get the job, and it goes on without you.
A fault of mcl's own is not charged to the budget.`,
		Example: `mcl research submit run-1f2e3d4c --by "induction n <;> grind [oddSum]"
mcl research submit run-1f2e3d4c Sketch.lean --step decompose
mcl research submit run-1f2e3d4c --obligation o1 --by "intro n; omega"
mcl research submit run-1f2e3d4c --step give_up --reason "needs a lemma on primes"`,
	}, submit)
}

type submitInput struct {
	Run string `json:"run" arg:"RUN" help:"the run, as lease or start named it"`
	stepInput
	Priority int           `json:"priority" help:"a higher one is judged sooner"`
	Queue    bool          `json:"queue" help:"return the job at once"`
	Wait     work.Duration `json:"wait" help:"return the job if it takes longer than this"`
}

// stepInput is what makes two submissions the same.
type stepInput struct {
	Step       object.StepType `json:"step" help:"needed only for decompose and give_up"`
	By         string          `json:"by" help:"tactics to put in place of the sorry"`
	Proof      work.File       `json:"proof" arg:"[PROOF]" help:"a whole Lean file"`
	Refute     bool            `json:"refute" help:"the tactics or the file prove the negation"`
	Obligation string          `json:"obligation" help:"one of the run's obligations, such as o1"`
	Uses       []string        `json:"uses" split:"true" help:"claims whose checked theorems your proof cites"`
	Reason     string          `json:"reason" help:"why, for whoever comes next"`
	Cost       int64           `json:"cost" help:"what this step cost you, such as tokens"`
}

func (in *stepInput) settle(s *porcelain.Session) error {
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
	return checkNote(in.Reason)
}

func submit(ctx context.Context, s *porcelain.Session, in submitInput) (out StepOutcome, err error) {
	if err := in.settle(s); err != nil {
		return out, err
	}
	var job object.EntityID
	err = inStore(ctx, s, func(s *porcelain.Session) error {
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
	if err := await(ctx, s, job, in.Queue, in.Wait.Duration); err != nil {
		return out, err
	}
	err = inStore(ctx, s, func(s *porcelain.Session) error {
		h, err := findRun(s, s.View, in.Run)
		if err == nil {
			out, err = h.outcomeOf(s, job)
		}
		return err
	})
	return out, err
}

// inStore opens the store for a part of an action that holds none.
func inStore(ctx context.Context, s *porcelain.Session, use func(*porcelain.Session) error) error {
	return s.Host.Session(ctx, s.Caller, s.Streams, func(inner *porcelain.Session) error {
		inner.Action, inner.Operation, inner.Trail = s.Action, s.Operation, s.Trail
		return use(inner)
	})
}

func giveUp(s *porcelain.Session, in submitInput) (StepOutcome, error) {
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
func (h *history) requestStep(s *porcelain.Session, w *work.Writer, id object.EntityID, in submitInput) error {
	input, err := work.MarshalJSON(struct {
		Run  object.EntityID
		Step stepInput
	}{h.head.Entity, in.stepInput})
	if err != nil {
		return err
	}
	job := newJob(id, submitAction, input, in.Priority)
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
	if step.Uses, err = h.lemmasNamed(s, w, in.Uses); err != nil {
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

// admit refuses a step that the run cannot take, and renews its lease.
func (h *history) admit(s *porcelain.Session, w *work.Writer) error {
	switch limit := exhausted(h.budget, h.committed()); {
	case h.state != Open:
		return h.notOpen()
	case h.run.Formalization.IsZero():
		return object.Errorf(object.BadInput, judge.CodeNoStatement, "run %s is of type %s, and has no statement to prove", h.head.Label(), h.run.Type).
			WithRemedy("start a run of type prove")
	case limit != "":
		return object.Errorf(object.No, "budget_spent", "run %s has no %s left beyond the steps in its queue", h.head.Label(), limit).
			WithObject(h.head.Ref()).WithRemedy("wait for their jobs")
	case h.wasLeased():
		return h.hold(s, w, 0)
	}
	return nil
}

// lemmasNamed finds a proof that counts for each claim.
func (h *history) lemmasNamed(s *porcelain.Session, w *work.Writer, words []string) ([]object.Mention, error) {
	var proofs []object.Mention
	for _, word := range words {
		head, err := work.HeadIn(w.View, word, object.KindClaim, object.KindFormalization)
		if err != nil {
			return nil, err
		}
		claim := head.Entity
		if head.Of == object.KindFormalization && len(head.About) > 0 {
			claim = head.About[0]
		}
		status, err := verify.Assess(w, s.Policy, claim)
		if err != nil {
			return nil, err
		}
		var usable []verify.Result
		for _, statement := range status.Statements {
			if head.Of == object.KindClaim || statement.Entity == head.Entity {
				usable = append(usable, statement.Results...)
			}
		}
		at := slices.IndexFunc(usable, func(r verify.Result) bool {
			return r.Standing == verify.Counts && !r.Refutes && !r.Evidence.Check.Proof.IsZero() && (h.head.Restricted || !r.Record.Restricted)
		})
		if at < 0 {
			return nil, object.Errorf(object.BadInput, "no_proof", "%s has no checked proof file that this run may borrow", status.Name).
				WithObject(head.Ref()).WithRemedy("prove it first, or leave it out of uses; a library's theorems need no mention")
		}
		proofs = append(proofs, object.Mention{CID: usable[at].CID})
	}
	return proofs, nil
}

// cites reports whether the terms that the kernel accepted name a theorem.
func cites(terms []byte, theorem string) bool {
	last := theorem[strings.LastIndex(theorem, ".")+1:]
	return bytes.Contains(terms, []byte(`"`+cmp.Or(last, theorem)+`"`))
}
