package releases

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/packs"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/shards"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

// weigh reports on each claim of this shard, and replays its results if asked.
func (a *audit) weigh(ctx context.Context, claims []object.EntityID) error {
	label := "weighing claims"
	if a.in.Replay {
		label = "replaying claims"
	}
	progress := a.session.Progress(label, int64(a.shard.Share(len(claims))))
	defer progress.Done()
	reports := make([]*claimReport, len(claims))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, claim := range claims {
		if !a.shard.Has(i) {
			continue
		}
		group.Go(func() (err error) {
			defer progress.Add(1)
			if err := ctx.Err(); err != nil {
				return err
			}
			reports[i], err = a.weighClaim(ctx, claim)
			reports[i].position = i
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	a.takeClaims(slices.DeleteFunc(reports, func(c *claimReport) bool { return c == nil }))
	return nil
}

func (a *audit) weighClaim(ctx context.Context, id object.EntityID) (*claimReport, error) {
	c := &claimReport{Name: id.String(), Entity: id, Results: []resultReport{}, Reviews: []verify.Review{}}
	if heads, err := a.graph.Heads(id); len(heads) == 0 || heads[0].Of != object.KindClaim {
		return c, err
	}
	status, err := verify.Assess(a.graph, a.policy, id)
	if err != nil {
		return c, err
	}
	c.Name, c.Retracted = status.Name, status.Head.Retracted
	if a.release != nil {
		theirs, err := verify.Assess(a.graph, packs.ReportedPolicy(a.release), id)
		if err != nil {
			return c, err
		}
		c.Reported = theirs.Research
	}
	if c.Retracted {
		return c, nil
	}
	scratch := judging.NewScratch(a.graph)
	for _, statement := range status.Statements {
		c.Reviews = append(c.Reviews, statement.Reviews...)
		results, err := a.resultsOf(id, statement)
		if err != nil {
			return c, err
		}
		for i := 0; a.in.Replay && i < len(results); i++ {
			if err := a.replay(ctx, statement, &results[i], scratch); err != nil {
				return c, err
			}
		}
		c.Results = append(c.Results, results...)
	}
	if !a.in.Replay {
		return c, nil
	}
	// Only what the kernel has just accepted counts, whoever signed the rest.
	replayed, err := scratch.Assess(a.policy, id)
	c.Research, c.Fidelity, c.Conditions = replayed.Research, replayed.Fidelity, replayed.Conditions
	return c, err
}

// resultsOf lists each distinct proof of a current statement once, however often it was replayed.
func (a *audit) resultsOf(claim object.EntityID, statement verify.Statement) ([]resultReport, error) {
	var results []resultReport
	for _, result := range statement.Results {
		check := result.Evidence.Check
		if result.Standing == verify.Withdrawn || result.Evidence.Environment != statement.Body.Environment {
			continue
		}
		at := slices.IndexFunc(results, func(r resultReport) bool {
			return r.check.Terms == check.Terms && r.check.Theorem == check.Theorem && r.Refutes == check.Refutes
		})
		if at < 0 {
			at, results = len(results), append(results, newResultReport(result.Record, check))
		}
		results[at].Trusted = results[at].Trusted || result.Standing == verify.Counts
	}
	// Evidence that names this statement and another's hash counts for nothing, and is a lie.
	live, err := object.Live(a.graph, claim, object.KindEvidence)
	for _, version := range live {
		evidence, err := object.Load[*object.Evidence](a.graph, version.Body)
		if err == nil && evidence.Settles() && evidence.Subject == statement.Head.Body && evidence.Check.StatementHash != statement.StatementHash {
			results = append(results, newResultReport(version, evidence.Check))
		}
	}
	return results, err
}

func (a *audit) replay(ctx context.Context, statement verify.Statement, result *resultReport, scratch *judging.Scratch) error {
	s := a.session
	if result.check.StatementHash != statement.StatementHash {
		result.conclude(object.Rejected, object.ReasonStatementMismatch, "the evidence is for another statement than the one it names")
		return nil
	}
	judged, err := judging.Replay(ctx, s, a.graph, result.record, a.policy, a.in.Limits)
	if err != nil {
		return result.failed(ctx, err)
	}
	verdict := judged.Verdict()
	result.conclude(verdict.Outcome, verdict.Reason, verdict.Detail)
	if verdict.Outcome == object.Accepted {
		result.Axioms, result.Kernel = judging.NewResult(verdict, "").Axioms, judged.Kernel()
		if verdict.Refutes != result.Refutes {
			result.conclude(object.Rejected, object.ReasonStatementMismatch, "the terms settle the statement the other way than is recorded")
			return nil
		}
		if !statement.Body.Terms.IsZero() {
			if _, err := judging.Describe(ctx, s, a.graph, statement.Body, statement.Head.About); err != nil {
				return result.failed(ctx, err)
			}
		}
		if err := scratch.Add(judged, statement.Body.Environment); err != nil {
			return err
		}
	}
	if s.Workspace == nil || a.in.Pack != "" || verdict.Outcome == object.Undecided || result.Trusted && verdict.Outcome == object.Accepted {
		return nil
	}
	a.writing.Lock()
	defer a.writing.Unlock()
	return s.Write(func(w *porcelain.Writer) error {
		_, err := judged.Record(w)
		result.Recorded = err == nil
		return err
	})
}

// failed turns an error about one result into its verdict. One that would
// befall every result, such as having no Lean, ends the run.
func (r *resultReport) failed(ctx context.Context, err error) error {
	var known *object.Error
	switch {
	case ctx.Err() != nil || !errors.As(err, &known) || known.Code == lean.CodeNoLean:
		return cmp.Or(ctx.Err(), err)
	case known.Code == object.CodeMissingObject:
		r.conclude(object.Undecided, object.ReasonUnavailable, "part of it is withheld")
	case known.Class == object.Unknown:
		r.conclude(object.Undecided, object.ReasonUnavailable, fmt.Sprintf("%s; %s", known.Message, known.Remedy))
	default:
		r.conclude(object.Rejected, object.ReasonStatementMismatch, known.Message)
	}
	return nil
}

func (a *audit) saveShard(r *pack.Reader, total int) error {
	if a.shard == nil {
		return nil
	}
	a.Shard = a.shard.String()
	// The checksum names the very file, with whatever is withheld from it.
	subject := fmt.Sprintf("pack %x", r.Checksum())
	if a.release != nil {
		subject = fmt.Sprintf("release %s in %s", a.release.CID, subject)
	}
	job := shards.Job{Command: shards.Replay, Subject: subject, Axioms: a.policy.Allowlist(), Items: total}
	for _, claim := range a.Claims {
		encoded, err := json.Marshal(claim)
		if err != nil {
			return err
		}
		if err := a.shard.Add(shards.Item{Position: claim.position, Exit: claim.exit(), Text: claim.Name + ": " + claim.summary(true), Result: encoded}); err != nil {
			return err
		}
	}
	return a.shard.Save(job)
}
