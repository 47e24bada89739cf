package checks

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work/proofs"
	"github.com/mathclaim/mcl/cmd/internal/work/runs"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "verify replay", MCP: "verify.replay", Needs: porcelain.LeanWriting,
		Summary: "Send stored proofs through this machine's kernel again",
		Help: `It checks the stored terms, runs none of their author's code, and records each pass as
this store's own evidence. With no name, it replays every claim's results.

--stale takes only the statements whose results no longer count, as after
"mcl policy set --minimum-kernel". Run it with the newer Lean: a statement that needs no library
stays as it is, with its review. One that needs libraries moves with them, by "mcl bump".

Given a run, it checks the run's chain of events and executes each step again, failed ones too,
in the sandbox. That records nothing, and it says what the result does and does not establish.

Exit 0 means that all passed, 1 that one did not, and 3 that one could not be checked.`,
		Example: "mcl verify replay odd-sum\nmcl verify replay --stale\nmcl verify replay run-1f2e3d4c",
	}, replay, printReplay)
	porcelain.Register(porcelain.Action{
		Name: "verify audit", MCP: "verify.audit", Needs: porcelain.LeanReading,
		Summary: "Show all that a claim's proofs rest on",
		Help: `The checker works out each proof's axioms again from its stored terms, and compares them with
the record. Beside them come the kernel, the sandbox and the libraries that were trusted. Nothing is written.

Exit 0 means that every result is as recorded and within the policy, 1 that one is not, and 3
that one could not be checked.`,
		Example: "mcl verify audit odd-sum",
	}, func(ctx context.Context, s *porcelain.Session, in auditInput) (proofs.Audit, error) {
		return proofs.AuditResults(ctx, s.Judge(in.Limits), in.Ref)
	}, printAudit)
}

type replayInput struct {
	Refs  []string `json:"ref" arg:"[NAME...]" help:"claims, formalizations or evidence; or one run"`
	Stale bool     `json:"stale" help:"replay only what has gone stale"`
	porcelain.Limits
	porcelain.KernelFlags
}

type replayOutput struct {
	proofs.Replay
	// Run is set in place of Results when a run was named.
	Run *runs.Replayed `json:"run,omitempty"`
}

func replay(ctx context.Context, s *porcelain.Session, in replayInput) (out replayOutput, err error) {
	if len(in.Refs) == 1 {
		if head, err := s.Head(in.Refs[0]); err == nil && head.Of == object.KindRun {
			run, err := s.Runs().Replay(ctx, s.Judge(in.Limits), in.Refs[0])
			return replayOutput{proofs.Replay{Results: []proofs.Replayed{}}, &run}, err
		}
	}
	j, err := s.Judge(in.Limits).WithKernels(in.Kernels)
	if err == nil {
		out.Replay, err = proofs.ReplayResults(ctx, j, in.Refs, in.Stale)
	}
	return out, err
}

// ExitCode implements [porcelain.Exiter].
func (o replayOutput) ExitCode() int {
	if o.Run != nil && !o.Run.Agrees {
		return int(object.No)
	}
	return o.Replay.ExitCode()
}

func printReplay(p *porcelain.Printer, o replayOutput) {
	if o.Run != nil {
		printReplayedRun(p, o.Run)
		return
	}
	passed := 0
	for _, r := range o.Results {
		switch {
		case r.Stale != "":
			p.Linef("%s: %s, and %s: %s", r.Claim, r.Verdict, p.Warn("still stale"), r.Stale)
		case r.Verdict == object.Accepted:
			passed++
			p.Linef("%s: %s; it is %s", r.Claim, p.Good(r.Verdict), r.Research)
			p.Unanswered(r.Kernels)
		default:
			p.Linef("%s: evidence %s is %s (%s): %s", r.Claim, r.Replays.Short(), p.Bad(r.Verdict), r.Reason, r.Detail)
		}
	}
	if len(o.Results) == 0 {
		p.Linef("there is nothing to replay")
		return
	}
	p.Linef("%d of %s passed", passed, text.Count(len(o.Results), "result"))
	if slices.ContainsFunc(o.Results, func(r proofs.Replayed) bool { return r.Stale != "" }) {
		p.Linef("next: set MCL_LEAN to a Lean that the policy admits and run this again, or move the statements with `mcl bump`")
	}
}

func printReplayedRun(p *porcelain.Printer, r *runs.Replayed) {
	p.Linef("run %s has %s; its chain: %s", p.Bold(r.Run), text.Count(r.Events, "event"), r.Chain)
	for _, step := range r.Steps {
		if step.Recorded == step.Now {
			p.Linef("  event %d, %s: %s, as recorded", step.Event, step.Theorem, step.Now)
		} else {
			p.Linef("  event %d, %s: %s, but %s was recorded", step.Event, step.Theorem, p.Bad(step.Now), step.Recorded)
		}
	}
	p.Linef("this establishes: %s", strings.Join(r.Establishes, "; "))
	p.Linef("it does not establish: %s", strings.Join(r.DoesNotEstablish, "; "))
}

type auditInput struct {
	Ref string `json:"ref" arg:"NAME" help:"a claim, a formalization or one piece of evidence"`
	porcelain.Limits
}

func printAudit(p *porcelain.Printer, o proofs.Audit) {
	for _, a := range o.Results {
		p.Linef("%s, evidence %s", p.Bold(a.Claim), a.Evidence.Short())
		now := a.Result
		now.Claim = ""
		p.Verdict(now)
		rows := [][]any{{"  standing", strings.TrimSuffix(string(a.Standing)+": "+a.Why, ": ")}}
		if a.Verdict == object.Accepted {
			rows = append(rows, []any{"  holes", "no sorry, unsafe declaration or native evaluation"},
				[]any{"  names", text.Count(len(a.Uses), "imported constant")})
		}
		for _, axiom := range a.Assumptions {
			rows = append(rows, []any{"  assumes", p.Warn(axiom.Name + ", stating " + axiom.Hash)})
		}
		p.Table(append(rows,
			[]any{"  statement", a.StatementHash},
			[]any{"  checked by", "Lean " + a.Kernel + " on " + a.Platform + ", for " + cmp.Or(a.Verifier, "a key not trusted here")},
			[]any{"  kernels", cmp.Or(porcelain.Accepting(a.Kernels), "lean")},
			[]any{"  profile", string(a.Profile) + " (" + a.Isolation + ")"},
			[]any{"  trusted libraries", cmp.Or(strings.Join(a.Trusted, ", "), "none")}))
		if a.Warning != "" {
			p.Linef("%s: %s", p.Warn("note"), a.Warning)
		}
	}
}
