package ci

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/cmd/internal/work/changes"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/cmd/internal/work/tracked"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func (r *run) find(rule Rule, name, place, format string, args ...any) {
	r.report.Findings = append(r.report.Findings, Finding{Rule: rule, Name: name, Place: place, Text: fmt.Sprintf(format, args...)})
}

// judgeCheck applies the rules that need nothing but this snapshot.
func (r *run) judgeCheck(checked projects.Report) {
	if checked.All.Declarations == 0 {
		r.find(NothingToCheck, filepath.Base(r.dir), "", "no built module of the project declares anything; see that `lake build` builds your library")
	}
	for _, hole := range checked.All.Holes {
		switch hole.Kind {
		case judge.HoleRefused:
			r.find(Refused, hole.Name, hole.Place, "%s", hole.Detail)
		case judge.HoleUndecided:
			r.report.Undecided = append(r.report.Undecided, hole.Name+": "+hole.Detail)
		}
	}
	for _, item := range checked.Items {
		if known, seen := r.items[item.Claim]; !seen || known.Verdict == object.Accepted || item.Verdict == object.Rejected {
			r.items[item.Claim] = item
		}
		if item.Verdict == object.Undecided {
			r.report.Undecided = append(r.report.Undecided, item.Claim+": "+item.Detail)
		}
	}
	for _, finding := range checked.Findings {
		if finding.False {
			r.find(FalseLeanOK, finding.Node, r.items[finding.Node].Place, "%s", finding.Text)
		} else if finding.Kind != blueprint.UnsupportedLeanOK {
			r.report.Blueprint = append(r.report.Blueprint, finding.String())
		}
	}
}

// judgeRecords holds a change to the files that count against it. A clone made after the merge would not know of them.
func (r *run) judgeRecords(all, dropped, orphans []tracked.Record) {
	for _, record := range dropped {
		signer, _ := object.Signer(record.Body()) // It has been checked.
		_, isTrusted := r.store.Policy.Trusts(signer, verify.Reviewer)
		if record.Review != nil && !record.Review.Accepts && isTrusted {
			r.find(RecordRemoved, record.Name, record.File, "a rejection is gone, which only its signer's next review can end; restore the file")
		} else if r.isStandingLock(record, all) {
			r.find(RecordRemoved, record.Name, record.File, "a lock is gone, which only `mcl unlock` can end; restore the file")
		}
	}
	var names []string
	for _, record := range orphans {
		if names = append(names, record.Name); r.isStandingLock(record, all) {
			r.find(Locked, record.Name, record.File, "it is locked, and the project has no such claim any more")
		}
	}
	if slices.Sort(names); len(names) > 0 {
		r.notef("These have records in %s/, and are no claims of the project: %s.", tracked.Folder, changes.Some(slices.Compact(names)))
	}
	if slices.ContainsFunc(names, func(name string) bool {
		namesakes, _ := r.store.View.Named(name, object.KindClaim) // This is only a hint.
		return len(namesakes) > 0
	}) {
		r.notef("The project has other claims of such names. %s", blueprintIdentity)
	}
}

func (r *run) isStandingLock(record tracked.Record, all []tracked.Record) bool {
	if record.Decision == nil || record.Decision.Type != object.DecisionLock {
		return false
	}
	hash, _ := object.PayloadHash(record.Decision) // It has been encoded before.
	return !slices.ContainsFunc(all, func(other tracked.Record) bool {
		if other.Decision == nil || other.Decision.Type != object.DecisionUnlock || !slices.Contains(other.Decision.Lifts, hash) {
			return false
		}
		signer, _ := object.Signer(other.Decision)
		_, may := r.store.Policy.MayDecide(signer)
		return may
	})
}

// A standing is what the rules need of one claim.
type standing struct {
	verify.Status
	decisions verify.Decisions
}

func eachStanding(ctx context.Context, side changes.Side, visit func(standing)) error {
	return side.EachStatus(ctx, func(status verify.Status) error {
		decisions, err := verify.DecisionsOn(side.Graph, side.Policy, status)
		visit(standing{status, decisions})
		return err
	})
}

func (r *run) judgeClaims(ctx context.Context, older *changes.Side, newer changes.Side) error {
	before := map[object.EntityID]standing{}
	if older != nil {
		if err := eachStanding(ctx, *older, func(was standing) { before[was.Entity] = was }); err != nil {
			return err
		}
	}
	r.report.Claims = map[verify.Research]int{}
	var left []standing
	verified := map[string]bool{}
	err := eachStanding(ctx, newer, func(now standing) {
		was := before[now.Entity]
		if delete(before, now.Entity); !now.Head.Retracted {
			r.report.Claims[now.Research]++
			verified[stated(now.Status)] = verified[stated(now.Status)] || now.Fidelity == verify.Verified
		} else if was.Fidelity == verify.Verified && !was.Head.Retracted {
			left = append(left, was)
		}
		r.judgeClaim(was, now)
	})
	// A relabelled node is a new claim, which a reviewer can accept in the old one's place.
	for _, was := range left {
		if !verified[stated(was.Status)] {
			r.find(Reviewed, was.Name, "", "it was reviewed, and it has left the project; if its statement has a new name, a reviewer who did not write it can run `mcl review` on that")
		}
	}
	for _, was := range before {
		r.judgeAbsent(was)
	}
	return err
}

// judgeClaim takes an empty standing for a claim that the base lacks.
func (r *run) judgeClaim(was, now standing) {
	item := r.items[now.Name]
	change, place := changeBetween(was.Status, now.Status), item.Place
	if locks := slices.DeleteFunc(now.decisions.Locks(), func(lock verify.Decision) bool { return lock.Current }); len(locks) > 0 {
		r.find(Locked, now.Name, place, "%s after %s locked it; a reviewer can run `mcl unlock`", cmp.Or(change, "it changed"), locks[0].Decider)
	} else if lock, isLocked := was.decisions.Standing(object.DecisionLock); isLocked && change != "" &&
		!slices.ContainsFunc(now.decisions.All, func(known verify.Decision) bool { return known.Hash == lock.Hash }) {
		r.find(Locked, now.Name, place, "%s after %s locked it", change, lock.Decider)
	}
	if was.Head.Version == nil || was.Head.Retracted || now.Head.Retracted {
		return
	}
	// A pack may hold a review that the repository does not, which is no loss.
	if was.Fidelity == verify.Verified && now.Fidelity != verify.Verified && (change != "" || !r.base.isPack) {
		why := cmp.Or(change, now.Why(verify.AxisFidelity))
		if change != "" && now.Fidelity != verify.Unreviewed {
			why += ", and it is now only " + string(now.Fidelity) + " (" + now.Why(verify.AxisFidelity) + ")"
		}
		r.find(Reviewed, now.Name, place, "it was reviewed, and %s; a reviewer who did not write it can run `mcl review`", why)
	}
	if isProof(was.Status) && !isProof(now.Status) && item.Verdict != object.Undecided {
		why := cmp.Or(item.Detail, now.Why(verify.AxisVerification))
		if len(item.Path) > 2 {
			why += " (" + strings.Join(item.Path, " → ") + ")"
		}
		r.find(Regression, now.Name, place, "the kernel had accepted it, and now: %s", why)
		for _, statement := range now.Statements {
			r.regressed[statement.Theorem] = true
		}
	}
}

// isProof passes over a statement file in a pack, whose proof only a replay would bring here.
func isProof(status verify.Status) bool {
	return status.Verification.Checked() && status.Statements[0].Body.Source.IsZero()
}

// judgeAbsent goes by the declarations of a claim that a pack has and this store has not.
func (r *run) judgeAbsent(was standing) {
	code := r.report.Changes.Declarations
	if code == nil || was.Head.Retracted {
		return
	}
	for _, statement := range was.Statements {
		if !slices.Contains(slices.Concat(code.Statements, code.Definitions, code.Affected, code.Removed), statement.Theorem) {
			continue
		}
		if lock, isLocked := was.decisions.Standing(object.DecisionLock); isLocked {
			r.find(Locked, was.Name, "", "%s changed after %s locked it", statement.Theorem, lock.Decider)
		}
		if statement.Fidelity == verify.Verified {
			r.find(Reviewed, was.Name, "", "it was reviewed, and %s changed", statement.Theorem)
		}
	}
}

// stated stands for all of a claim's statements.
func stated(status verify.Status) string {
	var hashes []string
	for _, statement := range status.Statements {
		hashes = append(hashes, statement.StatementHash)
	}
	slices.Sort(hashes)
	return strings.Join(hashes, "+")
}

func changeBetween(was, now verify.Status) string {
	switch {
	case now.Head.Retracted:
		return "it has left the project"
	case was.Head.Version == nil:
		return ""
	case stated(was) != stated(now):
		return "its statement changed"
	case was.Head.Body != now.Head.Body:
		return "its wording changed"
	}
	return ""
}
