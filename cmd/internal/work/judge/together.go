package judge

import (
	"context"
	"maps"
	"slices"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// A Replaying replays the stored declarations of one graph. What several results share is checked once.
type Replaying struct {
	judge *Judge
	graph object.Graph
	// scratch starts with no receipts, so that nothing is taken from an earlier check.
	scratch *snapshot.Memory
	// checked counts the constants that have been sent through a kernel.
	checked int
}

// Replaying returns a replay that has checked nothing yet.
func (j *Judge) Replaying(g object.Graph) *Replaying {
	return &Replaying{judge: j, graph: g, scratch: &snapshot.Memory{Below: g}}
}

// together replays the results that suit it, and leaves the others without a verdict. Where there
// is Lean, a submitted file's terms go to its checker whole, as they did when they were first judged.
func (p *Replaying) together(ctx context.Context, all []Replayed, options ReplayOptions) error {
	j, byEnvironment := p.judge, map[object.CID][]*Replayed{}
	for i := range all {
		if r := &all[i]; options.Prefer == nil && (r.Statement == nil || r.Evidence.Check.StatementHash == r.Statement.StatementHash) {
			byEnvironment[r.environment()] = append(byEnvironment[r.environment()], r)
		}
	}
	for _, recorded := range slices.SortedFunc(maps.Keys(byEnvironment), object.CID.Compare) {
		results := byEnvironment[recorded]
		at, err := j.locateSite(ctx, p.graph, p.scratch, recorded, options.AnyLean)
		if !j.isWithoutLean() && (err != nil || at.Lean.Toolchain.Root != "") {
			results = slices.DeleteFunc(results, func(r *Replayed) bool {
				check := r.Evidence.Check
				return err != nil || j.asksShipped() || !check.Proof.IsZero() && at.brought == nil || !snapshot.IsModule(p.graph, check.Terms) && at.brought == nil
			})
		}
		if err == nil && len(results) > 0 {
			err = p.replayAt(ctx, at, results)
		}
		for _, r := range results {
			if r.Verdict.Outcome == "" && r.explain(ctx, err) != nil {
				return r.explain(ctx, err)
			}
		}
	}
	return nil
}

// A pending result has its terms, and its statement's, as modules.
type pending struct {
	*Replayed
	terms, statement object.CID
	result           snapshot.Result
}

func (p *Replaying) replayAt(ctx context.Context, at site, results []*Replayed) error {
	contents := snapshot.Contents{Brought: at.brought}
	var waiting []*pending
	for _, r := range results {
		next := &pending{Replayed: r}
		var err error
		if next.terms, err = asModule(p.scratch, r.Evidence.Check.Terms); err == nil && r.Statement != nil && !r.Statement.Body.Terms.IsZero() {
			next.statement, err = asModule(p.scratch, r.Statement.Body.Terms)
			contents.Terms = append(contents.Terms, next.statement)
		}
		if err == nil {
			waiting, contents.Terms = append(waiting, next), append(contents.Terms, next.terms)
		} else if err := r.explain(ctx, err); err != nil {
			return err
		}
	}
	code, err := p.judge.openCode(ctx, at.Environment, p.scratch, contents)
	if err != nil {
		return err
	}
	defer code.Close()
	defer func() { p.checked += code.Checked }()
	var roots []*snapshot.Declaration
	for _, r := range waiting {
		var fault *snapshot.Fault
		if r.result, fault = code.Result(ctx, r.terms, r.Evidence.Check.Theorem); fault != nil {
			r.Verdict = lean.Verdict{Outcome: fault.Outcome, Reason: fault.Reason, Detail: fault.Detail}
		} else if code.Screen(r.result.Root, false) == nil {
			roots = append(roots, r.result.Root)
		}
	}
	if err := code.Check(ctx, roots...); err != nil {
		return err
	}
	for _, r := range waiting {
		if r.Verdict.Outcome == "" {
			if err := r.explain(ctx, code.replay(ctx, r, at)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Code) replay(ctx context.Context, r *pending, at site) error {
	check := r.Evidence.Check
	v, err := c.verdict(ctx, r.result, false)
	if err == nil && v.Outcome == object.Accepted {
		err = c.match(ctx, r, &v)
	}
	if err != nil {
		return err
	}
	v.Theorem, v.StatementHash, v.Refutes = check.Theorem, check.StatementHash, check.Refutes
	judged, err := c.seal(ctx, at.Pinned, v, detailsOf(r.Record, check))
	judged = judged.replaying(r.Record, r.Evidence, at.brought != nil)
	if err == nil {
		r.Verdict, r.Kernel, r.judged = v, judged.Kernel(), &judged
	}
	return err
}

// match refuses an acceptance unless it is of the recorded statement, the way round that is recorded.
func (c *Code) match(ctx context.Context, r *pending, v *lean.Verdict) error {
	check := r.Evidence.Check
	found, err := c.Hashes(ctx, r.result, check.Refutes)
	if err != nil {
		*v = *undecided(err)
		return ctx.Err()
	}
	v.MeaningHash = found.Meaning
	stated := found
	if !r.statement.IsZero() {
		// The stored statement is what a reviewer is shown, so it must have that hash too.
		statement, fault := c.Result(ctx, r.statement, r.Statement.Body.Theorem)
		if fault != nil && fault.Outcome == object.Undecided {
			*v = lean.Verdict{Outcome: fault.Outcome, Reason: fault.Reason, Detail: fault.Detail}
			return nil
		}
		if stated.Statement = ""; fault == nil {
			stated.Statement, _ = c.HashType(statement.Constant)
		}
		if stated.Statement != check.StatementHash {
			return statementChanged(r.Statement.Body)
		}
		// The proof may have only the meaning hash of its statement, which then must be well typed itself.
		if stated.Meaning = ""; found.Statement != stated.Statement && c.Check(ctx, statement.Root) == nil && statement.Root.Cause() == nil {
			stated, _ = c.Hashes(ctx, statement, false)
		}
	}
	if found.Statement != check.StatementHash && (r.statement.IsZero() || found.Meaning == "" || found.Meaning != stated.Meaning) {
		*v = lean.Verdict{Outcome: object.Rejected, Reason: object.ReasonStatementMismatch, Detail: "the terms settle another statement, or this one the other way"}
	}
	return ctx.Err()
}

// Snapshot checks every declaration of a project's snapshot. With share it checks only those modules, and takes the rest as right.
func (p *Replaying) Snapshot(ctx context.Context, version object.Record, body *object.Snapshot, share func(module string) bool) (*Findings, error) {
	at, err := p.judge.locateSite(ctx, p.graph, p.scratch, body.Environment, false)
	if err != nil {
		return nil, err
	}
	code, err := p.judge.openCode(ctx, at.Environment, p.scratch, snapshot.Contents{Modules: body.Modules, Brought: at.brought})
	if err != nil {
		return nil, err
	}
	defer code.Close()
	if lacking := code.Incomplete(); lacking != "" {
		return nil, object.Errorf(object.Unknown, CodeUnavailable, "part of the module %s is withheld or cannot be read", lacking).WithRemedy("ask its publisher for all of it")
	}
	code.kernels.Share, code.Checked = share, p.checked
	return code.CheckAll(ctx, object.Moment{Snapshot: object.Mention{CID: version.Body}, Commit: body.Commit, Dirty: body.Dirty})
}
