package checks

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/research"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "verify replay", MCP: "verify.replay", Needs: porcelain.Needs{Store: porcelain.Writes, Daemon: true},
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
	}, replay)
}

type replayInput struct {
	Refs  []string `json:"ref" arg:"[NAME...]" help:"claims, formalizations or evidence; or one run"`
	Stale bool     `json:"stale" help:"replay only what has gone stale"`
	judging.Limits
}

type replayOutput struct {
	Results []replayed `json:"results"`
	// Run is set in place of Results when a run was named.
	Run *research.Replayed `json:"run,omitempty"`
}

type replayed struct {
	// Replays is the evidence whose terms were checked.
	Replays object.CID `json:"replays"`
	judging.Result
	// Stale says why even a pass does not count.
	Stale string `json:"stale,omitempty"`
}

func replay(ctx context.Context, s *porcelain.Session, in replayInput) (replayOutput, error) {
	if len(in.Refs) == 1 {
		if head, err := s.Head(in.Refs[0]); err == nil && head.Of == object.KindRun {
			run, err := research.Replay(ctx, s, in.Refs[0], in.Limits)
			return replayOutput{[]replayed{}, &run}, err
		}
	}
	results, err := storedResults(s, in.Refs)
	if err != nil {
		return replayOutput{}, err
	}
	if in.Stale {
		results = slices.DeleteFunc(results, func(r stored) bool { return r.Standing != verify.Outdated || r.statement.Verification.Checked() })
	}
	out := replayOutput{Results: make([]replayed, len(results))}
	progress := s.Progress("replayed", int64(len(results)))
	defer progress.Done()
	// Each update is synced, so passes are recorded many at a time.
	const perUpdate = 256
	for from := 0; from < len(results); from += perUpdate {
		to := min(from+perUpdate, len(results))
		if err := replaySome(ctx, s, in.Limits, results[from:to], out.Results[from:to], progress); err != nil {
			return replayOutput{}, err
		}
	}
	return out, nil
}

func replaySome(ctx context.Context, s *porcelain.Session, limits judging.Limits, results []stored, answers []replayed, progress *porcelain.Progress) error {
	judged := make([]judging.Judged, len(results))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, result := range results {
		group.Go(func() (err error) {
			defer progress.Add(1)
			judged[i], err = result.replay(groupCtx, s, limits)
			verdict, isPassing := undecidedBy(err)
			if !isPassing {
				verdict = judged[i].Verdict()
			}
			answers[i] = replayed{Replays: result.CID, Result: judging.NewResult(verdict, "")}
			answers[i].Claim = result.claim
			if isPassing {
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return s.Write(func(w *porcelain.Writer) error {
		for i, result := range results {
			if answers[i].Verdict != object.Accepted {
				continue
			}
			if err := answers[i].record(w, s.Policy, result, judged[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// record stores a pass, unless trusted evidence already says just that of this kernel.
func (r *replayed) record(w *porcelain.Writer, policy verify.Policy, result stored, judged judging.Judged) (err error) {
	evidence := porcelain.Unchanged(result.Record)
	trusted := result.Standing == verify.Counts || result.Standing == verify.Outdated
	if !trusted || result.Kernel != judged.Kernel() || result.Evidence.Environment != result.statement.Body.Environment {
		if evidence, err = judged.Record(w); err != nil {
			return err
		}
	}
	status, err := verify.Assess(w, policy, result.Record.About[0])
	r.Evidence, r.Research = evidence.CID, status.Research
	for _, statement := range status.Statements {
		for _, now := range statement.Results {
			if now.CID == evidence.CID && now.Standing == verify.Outdated {
				r.Stale = now.Why
			}
		}
	}
	return err
}

func (o replayOutput) ExitCode() int {
	if o.Run != nil && !o.Run.Agrees {
		return int(object.No)
	}
	var outcomes []object.Outcome
	for _, r := range o.Results {
		if outcomes = append(outcomes, r.Verdict); r.Stale != "" {
			outcomes = append(outcomes, object.Undecided)
		}
	}
	return worst(outcomes)
}

func (o replayOutput) Text(p *porcelain.Printer) {
	if o.Run != nil {
		o.Run.Text(p)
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
		default:
			p.Linef("%s: evidence %s is %s (%s): %s", r.Claim, r.Replays.Short(), p.Bad(r.Verdict), r.Reason, r.Detail)
		}
	}
	if len(o.Results) == 0 {
		p.Linef("there is nothing to replay")
		return
	}
	p.Linef("%d of %s passed", passed, porcelain.Count(len(o.Results), "result"))
	if slices.ContainsFunc(o.Results, func(r replayed) bool { return r.Stale != "" }) {
		p.Linef("next: set MCL_LEAN to a Lean that the policy admits and run this again, or move the statements with `mcl bump`")
	}
}
