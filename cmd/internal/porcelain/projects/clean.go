package projects

import (
	"context"
	"encoding/json"
	"os"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "verify clean-build", MCP: "verify.clean_build", Needs: porcelain.Needs{Store: porcelain.Writes, Daemon: true},
		Summary: "Confirm results from source, under the publication profile",
		Help: `Builds the modules that the results need from fresh checkouts of the project's last commit and
of its pinned dependencies, in a sandbox with no network. Then each proof is judged afresh from
its source, and no library is taken as built. The log is kept with the evidence.

It needs Linux with Landlock, and bubblewrap if there is a project to build. A result that
passes is publication_verified, which release build --profile publication demands.`,
		Example: "mcl verify clean-build odd-sum\nmcl verify clean-build",
	}, cleanBuild)
}

type cleanInput struct {
	Ref string `json:"ref" arg:"[NAME]" help:"the claim (default: each that has a result)"`
	judging.Limits
}

// A candidate is a statement with the result that is to be confirmed.
type candidate struct {
	judging.Target
	result           verify.Result
	pinned           *object.Environment
	statement, proof []byte
}

// A cleanRun is a clean build with what it keeps of itself.
type cleanRun struct {
	*pass
	log    string
	commit string
}

func cleanBuild(ctx context.Context, s *porcelain.Session, in cleanInput) (Report, error) {
	if isolation, full := lean.Isolation(); !full {
		return Report{}, object.Errorf(object.Unknown, "weak_isolation", "the publication profile needs the full sandbox, and here there is only: %s", isolation).
			WithRemedy("run it on Linux with Landlock")
	}
	candidates, err := candidatesFor(s, in.Ref)
	if err != nil {
		return Report{}, err
	}
	scratch, err := os.MkdirTemp("", "mcl-clean-")
	if err != nil {
		return Report{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	run := &cleanRun{}
	if err := run.prepare(ctx, s, in.Limits, candidates, scratch); err != nil {
		return Report{}, err
	}
	var all bindings
	for _, c := range candidates {
		all.add(c.Target)
	}
	if err := run.look(ctx, all); err != nil {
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

func candidatesFor(s *porcelain.Session, name string) ([]candidate, error) {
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
		c := candidate{Target: target, result: slices.MinFunc(results, func(a, b verify.Result) int { return len(a.Conditions) - len(b.Conditions) })}
		if err := c.load(s.View); err != nil {
			return nil, err
		}
		candidates = append(candidates, c)
	}
	if len(candidates) == 0 {
		return nil, object.Errorf(object.No, "no_result", "there is no result, with its source, to confirm").WithRemedy("have one accepted first, with `mcl check`")
	}
	return candidates, nil
}

func (c *candidate) load(from object.Getter) (err error) {
	if c.pinned, err = object.Load[*object.Environment](from, c.Body.Environment); err != nil {
		return err
	}
	if loose := c.pinned.Unpinned(); len(loose) > 0 {
		return object.Errorf(object.No, string(verify.BlockUnpinned), "%s rests on %s", c.Claim.Label(), judging.DescribeDependency(loose[0])).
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
func (r *cleanRun) prepare(ctx context.Context, s *porcelain.Session, limits judging.Limits, candidates []candidate, scratch string) error {
	bare, err := judging.Bare(ctx, s)
	if err != nil {
		return err
	}
	r.pass = &pass{build: newBuild(s, bare, limits), fileLimits: limits}
	var modules []string
	needsLibraries := false
	for _, c := range candidates {
		modules = slices.Concat(modules, c.Body.Imports, lake.ImportsIn(c.proof))
		needsLibraries = needsLibraries || len(c.pinned.Dependencies) > 0
	}
	modules = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(modules, r.inToolchain))))
	if len(modules) == 0 && !needsLibraries {
		return nil
	}
	here, err := bare.In(ctx, lake.FindDir(s.Dir), s.Policy)
	if err != nil {
		return err
	} else if here.Project == nil {
		return object.Errorf(object.Unknown, judging.CodeUnavailable, "the results come from a Lake project, and there is none here").WithRemedy("run it inside that project")
	}
	if loose := here.Pinned.Unpinned(); len(loose) > 0 {
		return object.Errorf(object.No, string(verify.BlockUnpinned), "the project has %s", judging.DescribeDependency(loose[0])).
			WithRemedy("pin the dependency to a published revision, then run `mcl bump`")
	}
	if here.Project, r.commit, err = here.Project.CleanCopy(ctx, scratch); err != nil {
		return err
	}
	if len(modules) > 0 {
		s.Notef("building %s from commit %.12s", porcelain.Count(len(modules), "module"), r.commit)
		if r.log, err = here.Project.BuildConfined(ctx, bare.Lean.Toolchain, scratch, modules); err != nil {
			return err
		}
	}
	here.Lean.Libraries = here.Project.Libraries(func(string) bool { return false })
	r.build = newBuild(s, here, limits)
	return nil
}

func (r *cleanRun) confirm(ctx context.Context, c candidate) (Item, error) {
	s, item := r.session, newItem(c.Target)
	environment, err := r.Narrow(c.pinned)
	if err != nil {
		return item, err
	}
	var verdict lean.Verdict
	if c.Body.Source.IsZero() {
		d, lookup := r.declarationOf(c.Target)
		if lookup != nil {
			return item.with(object.Rejected, string(object.ReasonMissingTheorem), "the clean build does not declare it"), nil //nolint:nilerr // That is its verdict.
		}
		if !r.Is(c.pinned) {
			return item.with(object.Undecided, reasonOtherEnvironment, "it is pinned to other libraries; `mcl bump` moves it to these"), nil
		}
		verdict, err = r.judge().CheckDeclaration(ctx, r.Lean, d, c.Body.StatementHash, s.Policy.Allowlist(), r.limits.For(s))
	} else {
		verdict, err = r.judge().Check(ctx, lean.Request{
			Env: environment.Lean, Statement: c.statement, Theorem: c.Body.Theorem, Proof: c.proof, Refute: c.result.Refutes,
			Axioms: s.Policy.Allowlist(), Limits: r.limits.For(s), Fresh: true,
		})
	}
	if err != nil {
		return item, err
	}
	if verdict.Outcome == object.Accepted && (verdict.StatementHash != c.Body.StatementHash || verdict.Refutes != c.result.Refutes) {
		return item.with(object.Rejected, string(object.ReasonStatementMismatch), "the clean build gives another statement than the recorded one"), nil
	}
	record, err := json.Marshal(struct {
		Commit string `json:"project_commit,omitempty"`
		Log    string `json:"build_log,omitempty"`
	}{r.commit, r.log})
	if err != nil {
		return item, err
	}
	details := judging.Details{
		Type: object.EvidenceCleanRebuild, Profile: object.ProfilePublication, Restricted: c.result.Record.Restricted, License: c.result.Record.License,
	}
	if r.commit != "" {
		details.Artifacts = [][]byte{record}
	}
	judged, err := judging.Seal(ctx, s, environment, c.Target, verdict, details)
	if err != nil {
		return item, err
	}
	return item.judged(verdict, s.Policy), r.record(c.Target, judged, "")
}
