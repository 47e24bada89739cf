package projects

import (
	"context"
	"encoding/json"
	"os"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A candidate is a statement with the result that is to be confirmed.
type candidate struct {
	judge.Target
	result           verify.Result
	pinned           *object.Environment
	statement, proof []byte
	asOfSnapshot     bool
}

// A cleanRun is a clean build with what it keeps of itself.
type cleanRun struct {
	*pass
	log    string
	commit string
}

// CleanBuild confirms the results of one claim, or of all, from source and under the publication profile.
func CleanBuild(ctx context.Context, j *judge.Judge, ref string) (Report, error) {
	s := j.Store()
	if isolation, full := lean.Isolation(); !full {
		return Report{}, judge.WeakIsolation(isolation)
	}
	candidates, err := candidatesFor(s, ref)
	if err != nil {
		return Report{}, err
	}
	scratch, err := os.MkdirTemp("", "mcl-clean-")
	if err != nil {
		return Report{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	run := &cleanRun{}
	if err := run.prepare(ctx, j, candidates, scratch); err != nil {
		return Report{}, err
	}
	var all bindings
	for _, c := range candidates {
		all.add(c.Target)
	}
	defer run.close()
	if err := run.checkDeclarations(ctx, all); err != nil {
		return Report{}, err
	}
	progress := s.Progress("confirming results", int64(len(candidates)))
	defer progress.Done()
	for _, c := range candidates {
		item, err := run.confirm(ctx, c)
		if err != nil {
			if item, err = item.failed(err); err != nil {
				return Report{}, err
			}
		}
		run.report.Items = append(run.report.Items, item)
		progress.Add(1)
	}
	run.report.finish()
	return run.report, nil
}

func candidatesFor(s *work.Store, name string) ([]candidate, error) {
	all, err := selectBindings(s, slices.DeleteFunc([]string{name}, func(name string) bool { return name == "" }))
	if err != nil {
		return nil, err
	}
	var candidates []candidate
	for _, target := range slices.Concat(all.declared, all.written) {
		standing, err := standingOf(s, target)
		if err != nil {
			return nil, err
		}
		results := slices.DeleteFunc(standing.Results, func(r verify.Result) bool {
			return r.Standing != verify.Counts || !target.Body.Source.IsZero() && r.Evidence.Check.Proof.IsZero()
		})
		if len(results) == 0 {
			continue
		}
		target.Body = standing.Body
		c := candidate{Target: target, asOfSnapshot: standing.Snapshot != nil, result: slices.MinFunc(results, func(a, b verify.Result) int { return len(a.Conditions) - len(b.Conditions) })}
		if err := c.load(s.View); err != nil {
			return nil, err
		}
		candidates = append(candidates, c)
	}
	if len(candidates) == 0 {
		return nil, object.Errorf(object.No, work.CodeNoResult, "there is no result, with its source, to confirm").WithRemedy("have one accepted first, with `mcl check`")
	}
	return candidates, nil
}

func (c *candidate) load(from object.Getter) (err error) {
	if c.pinned, err = object.Load[*object.Environment](from, c.Body.Environment); err != nil {
		return err
	}
	if loose := c.pinned.Unpinned(); len(loose) > 0 {
		return object.Errorf(object.No, string(verify.BlockUnpinned), "%s rests on %s", c.Claim.Label(), judge.DescribeDependency(loose[0])).
			WithRemedy("pin the dependency to a published revision, then run `mcl bump`")
	}
	if c.Body.Source.IsZero() {
		return nil
	}
	if c.statement, err = c.Source(from); err == nil {
		c.proof, err = object.LoadFile(from, c.result.Evidence.Check.Proof)
	}
	return err
}

// prepare makes the environment to confirm in: the bare toolchain, unless a result needs more.
func (r *cleanRun) prepare(ctx context.Context, j *judge.Judge, candidates []candidate, scratch string) error {
	s := j.Store()
	bare, err := j.Bare(ctx)
	if err != nil {
		return err
	}
	r.pass = &pass{build: newBuild(ctx, j, bare)}
	var modules []string
	needsLibraries := false
	for _, c := range candidates {
		modules = slices.Concat(modules, c.Body.Imports, lake.ImportsIn(c.proof))
		needsLibraries = needsLibraries || len(c.pinned.Dependencies) > 0
	}
	modules = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(modules, r.InToolchain))))
	if len(modules) == 0 && !needsLibraries {
		return nil
	}
	here, err := bare.In(ctx, lake.FindDir(s.Dir), s.Policy)
	if err != nil {
		return err
	} else if here.Project == nil {
		return object.Errorf(object.Unknown, judge.CodeUnavailable, "the results come from a Lake project, and there is none here").WithRemedy("run it inside that project")
	}
	if loose := here.Pinned.Unpinned(); len(loose) > 0 {
		return object.Errorf(object.No, string(verify.BlockUnpinned), "the project has %s", judge.DescribeDependency(loose[0])).
			WithRemedy("pin the dependency to a published revision, then run `mcl bump`")
	}
	if here.Project, r.commit, err = here.Project.CleanCopy(ctx, scratch); err != nil {
		return err
	}
	if len(modules) > 0 {
		s.Notef("building %s from commit %.12s", text.Count(len(modules), "module"), r.commit)
		if r.log, err = here.Project.BuildConfined(ctx, bare.Lean.Toolchain, scratch, modules); err != nil {
			return err
		}
	}
	here.Lean.Libraries = here.Project.Libraries(func(string) bool { return false })
	r.build = newBuild(ctx, j, here)
	return nil
}

// checkDeclarations sends all that are bound through the kernels at once.
func (r *cleanRun) checkDeclarations(ctx context.Context, all bindings) error {
	if len(all.declared) == 0 {
		return nil
	}
	// It takes no receipt from an earlier check, and leaves none.
	code, err := r.judge.CaptureAfresh(ctx, r.Environment, r.modules, slices.DeleteFunc(all.modules(), r.isOwn))
	if r.code = code; err != nil {
		return err
	}
	var roots []*snapshot.Declaration
	for _, target := range all.declared {
		for _, constant := range r.code.Find(target.Body.Theorem) {
			roots = append(roots, constant.Declaration)
		}
	}
	return r.code.Check(ctx, roots...)
}

func (r *cleanRun) confirm(ctx context.Context, c candidate) (Item, error) {
	item := newItem(c.Target)
	environment, err := r.Narrow(c.pinned)
	if err != nil {
		return item, err
	}
	details := judge.Details{
		Type: object.EvidenceCleanRebuild, Profile: object.ProfilePublication, Restricted: c.result.Record.Restricted, License: c.result.Record.License,
	}
	if r.commit != "" {
		record, _ := json.Marshal(struct {
			Commit string `json:"project_commit,omitempty"`
			Log    string `json:"build_log,omitempty"`
		}{r.commit, r.log}) // strings always encode
		details.Artifacts = [][]byte{record}
	}
	var judged judge.Judged
	if c.Body.Source.IsZero() {
		constant, lookup := choose(c.Body.Theorem, c.Body.Module, r.code.Find(c.Body.Theorem))
		var assertion snapshot.Assertion
		if lookup == nil {
			assertion, lookup = r.assert(ctx, constant)
		}
		if lookup != nil || assertion.Proof == nil {
			return item.with(object.Rejected, string(object.ReasonMissingTheorem), "the clean build does not declare it"), nil //nolint:nilerr // That is its verdict.
		}
		if !r.Is(c.pinned) {
			return item.with(object.Undecided, reasonOtherEnvironment, "it is pinned to other libraries; `mcl bump` moves it to these"), nil
		}
		if judged, err = r.code.Try(ctx, assertion, environment.Pinned, details); err == nil {
			err = r.code.Save()
		}
	} else {
		var lemmas []judge.Lemma
		if lemmas, err = judge.LoadLemmas(r.store.View, c.result.Evidence.Check.Lemmas); err != nil {
			return item, err
		}
		judged, err = r.judge.Generous().TryProblem(ctx, judge.Problem{Environment: environment, Statement: c.statement, Theorem: c.Body.Theorem},
			judge.Attempt{Proof: work.File{Data: c.proof}, Refute: c.result.Refutes, Fresh: true, Declared: lemmas, Details: details})
	}
	if err != nil {
		return item, err
	}
	verdict := judged.Verdict()
	if verdict.Outcome == object.Accepted && (verdict.StatementHash != c.Body.StatementHash || verdict.Refutes != c.result.Refutes) {
		return item.with(object.Rejected, string(object.ReasonStatementMismatch), "the clean build gives another statement than the recorded one"), nil
	}
	if verdict.Outcome == object.Accepted && c.asOfSnapshot && judged.Terms() != c.result.Evidence.Check.Terms {
		return item.with(object.Undecided, string(object.ReasonUnavailable), "the last commit has another proof than the current snapshot; commit, build, and run `mcl check` first"), nil
	}
	return item.judged(verdict, r.store.Policy), r.record(c.Target, judged.On(c.Target), "")
}
