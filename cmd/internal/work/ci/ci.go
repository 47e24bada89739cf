// Package ci judges a change to a Lake project: it checks the whole project, and holds that against a base.
package ci

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/changes"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/cmd/internal/work/scope"
	"github.com/mathclaim/mcl/cmd/internal/work/tracked"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
	"github.com/mathclaim/mcl/verify"
)

const (
	// codeTrackedStore means that the repository holds a store, whose policy and receipts would be the change's own.
	codeTrackedStore = "tracked_store"
	// codeShallowClone means that git lacks the commits which tell who wrote a statement.
	codeShallowClone = "shallow_clone"
)

// Prepare makes the store if there is none. It trusts nothing yet: that is for the base to say.
func Prepare(ctx context.Context, s *work.Store) error {
	dir := lake.FindDir(s.Dir)
	if dir == "" {
		return projects.ErrNoProject(s.Dir)
	} else if s.DryRun {
		return work.Usagef("ci compares what it has recorded, so it has no dry run")
	}
	root, err := workspace.Find(s.Dir)
	if err != nil {
		_, err = workspace.Create(dir, verify.DefaultPolicy())
		return err
	}
	for _, at := range []string{dir, string(root)} {
		if history := lake.HistoryOf(ctx, at); history != nil && history.Tracks(ctx, workspace.DirName) {
			return object.Errorf(object.BadInput, codeTrackedStore, "git tracks files in %s, so the change could choose whom to trust", workspace.DirName).
				WithRemedy("run `git rm -r --cached %s`, and delete that store if you did not make it", workspace.DirName)
		}
	}
	return nil
}

// A Request says what to compare with, and where the blueprint is. Either may be empty.
type Request struct {
	Base      string    `json:"base"`
	Blueprint work.Path `json:"blueprint"`
}

// A run is one judging of the working tree.
type run struct {
	judge *judge.Judge
	store *work.Store
	dir   string
	// history is nil outside git, and base if there is none.
	history *lake.History
	base    *base
	// items holds for each claim the item that fared worst, and regressed the declarations whose claims have that finding.
	items     map[string]projects.Item
	regressed map[string]bool
	report    Report
}

func (r *run) notef(format string, args ...any) {
	r.report.Notes = append(r.report.Notes, fmt.Sprintf(format, args...))
}

// Run takes in the blueprint and the tracked records, checks every declaration, and applies the rules.
func Run(ctx context.Context, j *judge.Judge, in Request) (_ Report, err error) {
	s := j.Store()
	r := &run{judge: j, store: s, dir: lake.FindDir(s.Dir), items: map[string]projects.Item{}, regressed: map[string]bool{}, report: Report{Findings: []Finding{}, Notes: []string{}}}
	if r.dir == "" {
		return Report{}, projects.ErrNoProject(s.Dir)
	}
	r.history = lake.HistoryOf(ctx, r.dir)
	contents, err := tracked.Read(r.dir)
	if err != nil {
		return Report{}, err
	}
	if r.history != nil && r.history.Shallow && slices.ContainsFunc(contents.Records, func(r tracked.Record) bool { return r.Review != nil }) {
		return Report{}, object.Errorf(object.BadInput, codeShallowClone, "this clone is shallow, so it cannot tell whether a reviewer wrote what they accepted").
			WithRemedy("run `git fetch --unshallow`; in GitHub Actions, give the checkout `fetch-depth: 0`")
	}
	if r.base, err = r.findBase(ctx, in.Base); err != nil {
		return Report{}, err
	}
	defer r.base.close()
	if err := r.takePolicy(ctx); err != nil {
		return Report{}, err
	}
	if err := r.importBlueprint(ctx, in.Blueprint); err != nil {
		return Report{}, err
	}
	if err := r.takeRecords(ctx, contents); err != nil {
		return Report{}, err
	}
	checked, err := projects.CheckChange(ctx, j, r.base.checkout())
	if err != nil {
		return Report{}, err
	}
	if err := r.compare(ctx, checked); err != nil {
		return Report{}, err
	}
	r.report.finish(checked)
	return r.report, nil
}

// takePolicy reads the policy from the base, or else from the main branch, and never from the working tree.
func (r *run) takePolicy(ctx context.Context) (err error) {
	policy := verify.DefaultPolicy()
	from, commit := "the base", r.base.commit()
	if commit == "" {
		from, commit = r.history.MainBranch(ctx)
	}
	if commit == "" {
		projects.Adopt(ctx, r.dir, &policy)
		r.notef("There is no base or main branch in git to read a policy from, so only this store's own counts.")
	} else {
		if policy, err = tracked.PolicyAt(ctx, r.history, commit); err != nil {
			return err
		}
		proposed, err := tracked.Proposed(ctx, r.dir, r.history, commit)
		if err != nil {
			return err
		}
		if r.report.PolicyCommit = commit; len(proposed) > 0 {
			r.notef("The policy is that of %s. What this changes in %s counts only once it is merged.", from, changes.Some(proposed))
		}
	}
	r.store.Policy, err = r.store.Root.SetProjectPolicy(policy)
	return err
}

// takeRecords takes in the base's records too, so that deleting a file ends no lock and no rejection.
func (r *run) takeRecords(ctx context.Context, contents tracked.Contents) (err error) {
	var dropped []tracked.Record
	if commit := r.report.PolicyCommit; commit != "" {
		// The main branch may have gained files that this one never had.
		if dropped, err = contents.Dropped(ctx, r.history, cmp.Or(r.history.Fork(ctx, commit), commit)); err != nil {
			return err
		}
	}
	records, docstrings := slices.Concat(contents.Records, dropped), map[string]bool{}
	for _, record := range records {
		if record.Docstring != "" {
			docstrings[record.Docstring] = true
		}
	}
	if err := contents.TakeClaims(r.store); err != nil {
		return err
	}
	if len(docstrings) > 0 {
		if err := projects.BindNamed(ctx, r.judge, docstrings); err != nil {
			return err
		}
	}
	orphans, err := tracked.Take(r.store, records)
	r.judgeRecords(records, dropped, orphans)
	return err
}

// compare applies the rules to what has been checked.
func (r *run) compare(ctx context.Context, checked projects.Report) error {
	sc, err := scope.Choice{}.Open(ctx, r.store)
	if err != nil {
		return err
	}
	now := changes.Side{Scope: sc, Code: changes.SnapshotOf(r.store, sc)}
	now.Code.Source = func(file string) []byte {
		text, _ := os.ReadFile(filepath.Join(r.dir, filepath.FromSlash(file))) // Without it, the terms are printed.
		return plaintext.Decode(text)
	}
	var was *changes.Side
	if r.base == nil {
		r.notef("There is no base, so regressions and changes to reviewed statements were not looked for, and every axiom counts as new.")
	} else {
		if was, err = r.sideOf(ctx, r.base); err != nil {
			return err
		}
		changed, err := changes.Compare(ctx, r.store, *was, now)
		if err != nil {
			return err
		}
		r.report.Base, r.report.Changes = r.base.name, &changed
	}
	r.judgeCheck(checked)
	if err := r.judgeClaims(ctx, was, now); err != nil {
		return err
	}
	return r.judgeHoles(ctx, was, now, checked.All)
}
