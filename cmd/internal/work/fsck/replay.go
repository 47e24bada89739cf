package fsck

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/shards"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

// claimsAtOnce bounds the statuses that are held in memory.
const claimsAtOnce = 1024

// weigh reports on each claim of this shard, and replays its results if asked.
func (a *audit) weigh(ctx context.Context, claims []object.EntityID) error {
	a.replaying = a.judge.Replaying(a.graph)
	var reports []*claimReport
	for i, claim := range claims {
		if a.in.Shard.Has(i) {
			reports = append(reports, &claimReport{Name: claim.String(), Entity: claim, Results: []resultReport{}, Reviews: []verify.Review{}, position: i})
		}
	}
	progress := a.judge.Store().Progress("checking claims", int64(len(reports)))
	defer progress.Done()
	reported := packs.ReportedPolicy(a.release, a.graph)
	for some := range slices.Chunk(reports, claimsAtOnce) {
		stored := make([][]judge.Stored, len(some))
		group, groupCtx := errgroup.WithContext(ctx)
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i, c := range some {
			group.Go(func() (err error) {
				if err = groupCtx.Err(); err == nil {
					stored[i], err = a.weighClaim(c, reported)
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		if !a.in.Replay {
			progress.Add(int64(len(some)))
		} else if err := a.replay(ctx, some, slices.Concat(stored...), progress); err != nil {
			return err
		}
	}
	a.takeClaims(append([]*claimReport{}, reports...))
	return nil
}

// weighClaim fills in what is recorded of a claim, and returns its results.
func (a *audit) weighClaim(c *claimReport, reported verify.Policy) ([]judge.Stored, error) {
	if heads, err := a.graph.Heads(c.Entity); len(heads) == 0 || heads[0].Of != object.KindClaim {
		return nil, err
	}
	status, err := verify.Assess(a.graph, a.policy, c.Entity)
	if err != nil {
		return nil, err
	}
	c.Name, c.Retracted, c.Snapshot, c.Broken = status.Name, status.Head.Retracted, status.Snapshot, status.Broken
	if a.release != nil {
		theirs, err := verify.Assess(a.graph, reported, c.Entity)
		if err != nil {
			return nil, err
		}
		c.Reported = theirs.Research
	}
	if c.Retracted {
		return nil, nil
	}
	for _, statement := range status.Statements {
		for _, review := range statement.Reviews {
			if !slices.Contains(c.Reviews, review) {
				c.Reviews = append(c.Reviews, review)
			}
		}
	}
	results, err := a.resultsOf(status)
	for _, result := range results {
		c.Results = append(c.Results, newResultReport(result.Record, result.Evidence.Check))
		c.Results[len(c.Results)-1].Trusted = result.Standing == verify.Counts
	}
	c.assessed = true
	return results, err
}

// replay takes the results in the order in which the claims list them.
func (a *audit) replay(ctx context.Context, claims []*claimReport, results []judge.Stored, progress *work.Progress) error {
	replayed, err := a.replaying.Results(ctx, results, judge.ReplayOptions{Record: a.records, Done: func() { progress.Add(1) }})
	if err != nil {
		return err
	}
	for _, c := range claims {
		// Only what the kernel has just accepted counts, whoever signed the rest.
		scratch := judge.NewScratch(a.graph)
		for i := range c.Results {
			r, result := replayed[0], &c.Results[i]
			replayed, result.Recorded = replayed[1:], r.Recorded
			result.Verdict, result.Reason, result.Detail, result.Kernels = r.Verdict.Outcome, r.Verdict.Reason, r.Verdict.Detail, r.Verdict.Kernels
			if r.Verdict.Outcome == object.Accepted {
				result.Axioms, result.Kernel = judge.NewResult(r.Verdict, "").Axioms, r.Kernel
			}
			if err := scratch.Add(r); err != nil {
				return err
			}
		}
		if c.assessed {
			status, err := scratch.Assess(a.policy, c.Entity)
			if err != nil {
				return err
			}
			c.Research, c.Fidelity, c.Conditions = status.Research, status.Fidelity, status.Conditions
			// Withheld evidence changes nothing once a replay has settled the claim without it.
			if c.first(object.Accepted) == nil || status.Conflict {
				if c.Withheld, err = a.mayHideResult(c.Entity, ""); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// resultsOf lists each distinct result that could count.
func (a *audit) resultsOf(status verify.Status) ([]judge.Stored, error) {
	results := slices.DeleteFunc(judge.ResultsOf(status), judge.Stored.LeftBehind)
	// Evidence that names a statement and another's hash counts for nothing, and is a lie.
	live, err := object.Live(a.graph, status.Entity, object.KindEvidence)
	for _, version := range live {
		evidence, err := object.Load[*object.Evidence](a.graph, version.Body)
		for i, statement := range status.Statements {
			if err == nil && evidence.Settles() && evidence.Subject == statement.Head.Body && evidence.Check.StatementHash != statement.StatementHash {
				results = append(results, judge.Stored{Result: verify.Result{Record: version, Evidence: evidence}, Statement: &status.Statements[i]})
			}
		}
	}
	return results, err
}

func (a *audit) saveShard(r *pack.Reader, total int) error {
	if a.in.Shard == nil {
		return nil
	}
	a.Shard = a.in.Shard.String()
	// The checksum names the very file, with whatever is withheld from it.
	subject := fmt.Sprintf("pack %x", r.Checksum())
	if a.release != nil {
		subject = fmt.Sprintf("release %s in %s", a.release.CID, subject)
	}
	job := shards.Job{Command: shards.Replay, Subject: subject, Axioms: a.policy.Allowlist(), Items: total + len(a.modules)}
	for _, claim := range a.Claims {
		encoded, err := json.Marshal(claim)
		if err != nil {
			return err
		}
		if err := a.in.Shard.Add(shards.Item{Position: claim.position, Exit: claim.ExitCode(), Text: claim.Name + ": " + claim.Summary(true), Result: encoded}); err != nil {
			return err
		}
	}
	for i, module := range a.modules {
		if !a.in.Shard.Has(total + i) {
			continue
		}
		item, err := a.moduleItem(total+i, module)
		if err = cmp.Or(err, a.in.Shard.Add(item)); err != nil {
			return err
		}
	}
	return a.in.Shard.Save(job)
}
