package releases

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// currentSnapshot returns the draft that makes an entity of the current snapshot, so that a release can hold it.
func currentSnapshot(s *work.Store, in Choice) (draft work.Draft, body *object.Snapshot, err error) {
	view := packs.Whole(s.View)
	checkout, err := object.CheckoutOf(view)
	if err == nil && checkout != nil {
		body, err = object.Load[*object.Snapshot](view, checkout.At.Snapshot.CID)
	}
	if body == nil && (err == nil || object.HasCode(err, object.CodeMissingObject)) {
		err = object.Errorf(object.BadInput, object.CodeNotFound, "this store holds no current snapshot").WithRemedy("run `mcl check --all` in the built Lake project")
	}
	if err != nil {
		return draft, nil, err
	}
	restricted, err := packs.RestrictedBindings(s)
	if err != nil {
		return draft, nil, err
	} else if len(restricted) > 0 && !in.IncludeRestricted {
		return draft, nil, object.Errorf(object.No, string(verify.BlockRestricted), "a snapshot holds every declaration, and %s is restricted", restricted[0]).
			WithRemedy("leave out --snapshot, or make a private release with --include-restricted")
	}
	draft = work.Draft{Body: body, Restricted: len(restricted) > 0, Merge: true, Edit: work.Restore}
	if draft.Entity, err = work.FactID(body); in.License != "" && err == nil {
		draft.License, err = verify.NormalizeLicense(in.License)
	}
	if heads, _ := view.Heads(draft.Entity); err == nil && in.isPublic() && draft.License == "" && (len(heads) == 0 || heads[0].License == "") {
		err = object.Errorf(object.No, string(verify.BlockUnknownLicense), "a public release may not hold a snapshot that has no licence").WithRemedy("give the project's with --license SPDX")
	}
	return draft, body, err
}

// prepare records the snapshots that a choice asks for, once nothing else stops the release, and returns their entities.
func prepare(ctx context.Context, j *judge.Judge, in Choice) (chosen []object.EntityID, err error) {
	s := j.Store()
	if in.License != "" && !in.Snapshot {
		return nil, work.Usagef("--license is that of a snapshot; give a claim its own with `mcl mark`")
	} else if !in.Snapshot && !in.SelfContained {
		return nil, nil
	}
	p, err := makePlan(ctx, s, s.View, in, nil)
	if err != nil {
		return nil, err
	} else if err := p.refusal(); err != nil {
		return nil, err
	}
	needs := map[object.CID][]judge.Terms{}
	var project *object.Snapshot
	var drafts []work.Draft
	if in.Snapshot {
		var draft work.Draft
		if draft, project, err = currentSnapshot(s, in); err != nil {
			return nil, err
		}
		drafts, needs[project.Environment] = append(drafts, draft), nil
	}
	if in.SelfContained {
		if err := p.noteNeeds(s, needs); err != nil {
			return nil, err
		}
		for _, environment := range slices.SortedFunc(maps.Keys(needs), object.CID.Compare) {
			brought, err := bring(ctx, j, environment, project, needs[environment])
			if err != nil {
				return nil, err
			}
			drafts = append(drafts, brought...)
		}
	}
	err = s.Write(func(w *work.Writer) error {
		for _, draft := range drafts {
			if _, err := w.Put(draft); err != nil {
				return err
			}
			chosen = append(chosen, draft.Entity)
		}
		return nil
	})
	return chosen, err
}

// noteNeeds lists, by environment, the terms that a replay of the chosen claims reads. Those
// of what stays behind are left out, since what they reach in a library would tell of them.
func (p *plan) noteNeeds(s *work.Store, needs map[object.CID][]judge.Terms) error {
	for _, claim := range p.claims {
		status, err := s.Status(claim)
		if err != nil {
			return err
		}
		for _, statement := range status.Statements {
			if body := statement.Body; !body.Terms.IsZero() && p.goes(statement.Head) {
				needs[body.Environment] = append(needs[body.Environment], judge.Terms{File: body.Terms, Theorem: body.Theorem})
			}
		}
		for _, result := range judge.ResultsOf(status) {
			if check := result.Evidence.Check; !result.LeftBehind() && p.goes(result.Record) {
				needs[result.Evidence.Environment] = append(needs[result.Evidence.Environment], judge.Terms{File: check.Terms, Theorem: check.Theorem})
			}
		}
	}
	return nil
}

func (p *plan) goes(version object.Record) bool {
	covered, err := p.restrictions.Covers(version)
	return err == nil && (!covered || p.withRestricted)
}

// bring reads the libraries or, where they are absent, passes on what was brought here.
func bring(ctx context.Context, j *judge.Judge, environment object.CID, project *object.Snapshot, terms []judge.Terms) (drafts []work.Draft, err error) {
	s := j.Store()
	progress := s.Progress("gathering library terms", 0)
	defer progress.Done()
	var modules []object.SnapshotModule
	if project != nil && project.Environment == environment {
		modules = project.Modules
	}
	brought, absence := j.Bring(ctx, environment, modules, terms)
	bodies := []*object.Snapshot{brought}
	if absence != nil {
		if _, bodies, err = judge.Snapshots(s.View, func(s *object.Snapshot) bool { return s.Libraries && s.Environment == environment }); len(bodies) == 0 && !hasClosures(s) {
			return nil, cmp.Or(err, absence)
		}
	}
	for _, body := range bodies {
		id, err := work.FactID(body)
		if drafts = append(drafts, work.Draft{Entity: id, Body: body, Merge: true, Edit: work.Restore}); err != nil {
			return nil, err
		}
	}
	return drafts, nil
}

// hasClosures reports whether a self-contained release of format 1 has brought library terms here.
func hasClosures(s *work.Store) bool {
	for range s.View.Entities(object.KindClosure) {
		return true
	}
	return false
}
