package research

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/runs"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: runs.SubmitAction, MCP: "research.submit", Needs: waiting, Attributed: true,
		Summary: "Take one step: tactics (by), a file (proof), a sketch with sorry in its holes (step decompose), or step give_up",
		Help: `solve puts tactics in place of the sorry. submit_module sends a whole file, which repeats the
statement's definitions. decompose sends either, with sorry for each part that you leave for later,
best as "have h : … := sorry". Lean states each hole as an obligation of this run, with the
hypotheses in scope. When the last is closed, mcl assembles the proof and the kernel judges it.

uses names claims whose theorems you cite. Their stored proofs are imported. If one is still open,
the outcome is waiting, and mcl completes your proof when that claim is proved.

A step is a durable job. If it takes long you get the job, and it goes on without you.
A fault of mcl's own is not charged to the budget.`,
		Example: `mcl research submit run-1f2e3d4c --by "induction n <;> grind [oddSum]"
mcl research submit run-1f2e3d4c Sketch.lean --step decompose
mcl research submit run-1f2e3d4c --obligation o1 --by "intro n; omega"
mcl research submit run-1f2e3d4c --step give_up --reason "needs a lemma on primes"`,
	}, func(ctx context.Context, s *porcelain.Session, in submitInput) (runs.StepOutcome, error) {
		return s.Runs().Submit(ctx, runs.Submission{Run: in.Run, Move: runs.Move(in.stepInput), Priority: in.Priority, Queue: in.Queue, Wait: in.Wait.Duration})
	}, printOutcome)
	porcelain.Register(porcelain.Action{
		Name: "research promote", MCP: "research.promote", Needs: porcelain.LeanWriting,
		Summary: "Make a checked obligation a claim that others can find and use",
		Help: `It needs a name, its statement in words and a reason to keep it. The kernel checks it again under
that name. It is refused if a claim or a catalogued library theorem has the same statement.
The new claim awaits review like any other.`,
		Example: `mcl research promote run-1f2e3d4c o1 square-step "n² + (2n + 1) = (n + 1)² for every n." --reason "the step of any induction on squares"`,
	}, func(ctx context.Context, s *porcelain.Session, in promoteInput) (runs.Promoted, error) {
		return s.Runs().Promote(ctx, runs.Promotion(in))
	}, printPromoted)
}

type submitInput struct {
	Run string `json:"run" arg:"RUN" help:"the run, as lease or start named it"`
	stepInput
	Priority int           `json:"priority" help:"a higher one is judged sooner"`
	Queue    bool          `json:"queue" help:"return the job at once"`
	Wait     work.Duration `json:"wait" help:"return the job if it takes longer than this"`
}

type stepInput struct {
	Step       object.StepType `json:"step" help:"needed only for decompose and give_up"`
	By         string          `json:"by" help:"tactics to put in place of the sorry"`
	Proof      work.File       `json:"proof" arg:"[PROOF]" help:"a whole Lean file"`
	Refute     bool            `json:"refute" help:"the tactics or the file prove the negation"`
	Obligation string          `json:"obligation" help:"one of the run's obligations, such as o1"`
	Uses       []string        `json:"uses" split:"true" help:"claims whose theorems your proof cites"`
	Reason     string          `json:"reason" help:"why, for whoever comes next"`
	Cost       int64           `json:"cost" help:"what this step cost you, such as tokens"`
}

type promoteInput struct {
	Run        string `json:"run" arg:"RUN" help:"the run, as lease or start named it"`
	Obligation string `json:"obligation" arg:"OBLIGATION" help:"one of the run's obligations, such as o1"`
	Name       string `json:"name" arg:"NAME" help:"the new claim's name, which also names its theorem"`
	Text       string `json:"text" arg:"TEXT" help:"the lemma in words"`
	Reason     string `json:"reason" required:"true" help:"why, for whoever comes next"`
}

func printOutcome(p *porcelain.Printer, o runs.StepOutcome) {
	switch o.Outcome {
	case runs.Failed:
		p.Verdict(judge.Result{Verdict: object.Outcome(runs.Failed), Reason: object.Reason(o.Reason), Detail: o.Detail, Diagnostics: o.Diagnostics})
	case runs.Fault:
		p.Linef("%s (%s), not charged: %s", p.Warn(o.Outcome), o.Reason, o.Detail)
	case runs.Waiting:
		p.Linef("%s: %s", p.Warn(o.Outcome), o.Detail)
	case runs.Queued, runs.Cancelled:
		p.Linef("%s: job %s %s", o.Outcome, o.Job, o.Detail)
	default:
		p.Linef("%s", p.Good(o.Outcome))
	}
	p.Completed(o.Completed)
	printStanding(p, o.Standing)
}

func printPromoted(p *porcelain.Printer, r runs.Promoted) {
	p.Written(r.Written)
	p.Duplicates(r.Similar)
	p.Linef("next: %s", r.Next)
}
