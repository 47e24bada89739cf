package projects

import (
	"context"
	"errors"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A bound is one binding on its way through a check.
type bound struct {
	judge.Target
	item Item
	// entry is what the next checkout will have for it, and before what the current one has.
	entry, before object.Bound
	isAbsent      bool
	// known holds each statement that it has ever had, and was the one that it has now.
	known []reading
	was   reading

	environment judge.Environment
	declaration *snapshot.Declaration
	assertion   snapshot.Assertion
	module      string
	memoKey     string
	// is is its statement in this snapshot. If the store has no such reading yet, fresh holds it.
	is           reading
	hasStatement bool
	fresh        *judge.Elaborated
	judged       *judge.Judged
}

// A reading is a statement of a binding, with the version that holds it.
type reading struct {
	object.Record
	body *object.Formalization
}

func (b *bound) isSettled() bool { return b.isAbsent || b.item.Verdict != "" }

func (b *bound) fail(outcome object.Outcome, reason, detail string) {
	b.item = b.item.with(outcome, reason, detail)
}

// judgeBindings finds what each binding states in the snapshot and whether that holds, and records both.
// Next is nil where there is no snapshot, and a statement is then recorded in its binding.
func (p *pass) judgeBindings(ctx context.Context, current, next *object.Checkout, targets []judge.Target) ([]*bound, error) {
	all := make([]*bound, len(targets))
	for i, target := range targets {
		all[i] = &bound{Target: target, item: newItem(target)}
		if err := p.recollect(all[i], current); err != nil {
			return nil, err
		}
	}
	var roots []*snapshot.Declaration
	err := p.forOpen(all, func(b *bound) error {
		err := p.locate(ctx, b)
		if err == nil && !b.isSettled() {
			if roots = append(roots, b.assertion.Statement.Uses()...); b.assertion.Proof != nil && p.code.Screen(b.assertion.Proof, true) == nil {
				roots = append(roots, b.assertion.Proof)
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(roots) > 0 {
		if err := p.code.Check(ctx, roots...); err != nil {
			return nil, err
		}
	}
	progress := p.store.Progress("judging claims", int64(len(all)))
	defer progress.Done()
	for some := range slices.Chunk(all, boundPerUpdate) {
		if err := p.judgeSome(ctx, some, next != nil); err != nil {
			return nil, err
		}
		progress.Add(int64(len(some)))
	}
	for _, b := range all {
		b.conclude(current)
	}
	return all, p.attribute(ctx, all, current, next)
}

// boundPerUpdate is how many verdicts are recorded at a time, since each update is synced.
const boundPerUpdate = 1024

// forOpen takes each binding that has no verdict yet through one step. What is wrong with one becomes its verdict.
func (*pass) forOpen(all []*bound, step func(*bound) error) (err error) {
	for _, b := range all {
		if b.isSettled() {
			continue
		}
		if err = step(b); err != nil {
			if b.item, err = b.item.failed(err); err != nil {
				return err
			}
		}
	}
	return nil
}

// recollect reads what the store has of a binding.
func (p *pass) recollect(b *bound, current *object.Checkout) (err error) {
	view, id := p.owner.View, b.Formalization.Entity
	b.entry.Key, b.was = object.BoundKey(id, b.Body), reading{b.Formalization, b.Body}
	if current != nil {
		if b.before, _, err = current.Find(view, b.entry.Key); err != nil {
			return err
		}
	}
	readings, err := view.About(id, object.KindFormalization)
	if b.Body.Elaborated() {
		b.known = append(b.known, b.was)
	}
	for _, version := range readings {
		if body, err := object.Load[*object.Formalization](view, version.Body); err == nil && body.Elaborated() && version.About[0] == b.Claim.Entity {
			if b.known = append(b.known, reading{version, body}); version.CID == b.before.Reading.CID {
				b.was = reading{version, body}
			}
		}
	}
	if b.isAbsent = p.Project == nil && (b.was.body.Module == "" || !p.has(b.was.body.Module)); b.isAbsent {
		b.entry = b.before
	} else if b.was.body.Elaborated() {
		status, err := p.owner.Status(b.Claim.Entity)
		if at := slices.IndexFunc(status.Statements, func(s verify.Statement) bool { return s.Entity == id }); at >= 0 {
			b.item.Reviews = len(status.Statements[at].Reviews)
		}
		return err
	}
	return err
}

// locate finds a binding's declaration, and settles it if nothing has changed or if it states nothing.
func (p *pass) locate(ctx context.Context, b *bound) error {
	// A branch may have other libraries, so any environment in which it has been read will do.
	here := false
	for _, known := range append([]reading{b.was}, b.known...) {
		if environment, suits, err := p.environmentOf(judge.Target{Claim: b.Claim, Formalization: b.Formalization, Body: known.body}); err != nil {
			return err
		} else if suits && !here {
			b.environment, here = environment, true
		}
	}
	if !here {
		b.fail(object.Undecided, reasonOtherEnvironment, "it is pinned to another Lean or other libraries; `mcl bump` moves it to these")
		return nil
	}
	constant, err := choose(b.Body.Theorem, b.was.body.Module, p.code.Find(b.Body.Theorem))
	if object.HasCode(err, object.CodeNotFound) {
		b.fail(object.Rejected, string(object.ReasonMissingTheorem), "no built module declares it")
		return nil
	} else if err != nil {
		return err
	}
	if err := p.code.Link(ctx, constant.Declaration); err != nil {
		return err
	}
	b.declaration, b.module, b.item.Place = constant.Declaration, constant.Module(), judge.Where(p.code.Code, constant)
	b.entry.Place = p.placeOf(constant)
	b.memoKey = p.key(b.Target, constant.Name+" "+constant.Fingerprint()+" "+constant.Imports()+" "+pinsOf(b.environment)+" "+p.code.Identity())
	if p.recallBound(b) {
		return nil
	}
	b.assertion, err = p.assert(ctx, constant)
	if unfixed, ok := errors.AsType[*unfixedError](err); ok {
		b.item.Path = unfixed.verdict.Path
		b.fail(object.Rejected, string(unfixed.reason), unfixed.verdict.Detail)
		return nil
	}
	return err
}

// recallBound settles a binding by its last verdict, if that still stands and leaves its statement as it is.
func (p *pass) recallBound(b *bound) bool {
	last, evidence, found := p.recall(p.owner.View, b.Target, b.memoKey)
	if !found || evidence.Subject != b.was.Body {
		return false
	}
	last.Place, last.Reviews = b.item.Place, b.item.Reviews
	b.item, b.is, b.entry.Terms.CID = last, b.was, evidence.Check.Terms
	return true
}

func (p *pass) judgeSome(ctx context.Context, some []*bound, hasSnapshot bool) error {
	var unread []*bound
	var assertions []snapshot.Assertion
	var statements []*judge.Elaborated
	err := p.forOpen(some, func(b *bound) error {
		err := p.read(ctx, b, hasSnapshot)
		if b.fresh != nil {
			unread, assertions, statements = append(unread, b), append(assertions, b.assertion), append(statements, b.fresh)
		}
		return err
	})
	if err != nil {
		return err
	}
	disputed, err := p.code.Present(ctx, assertions, statements)
	if err != nil {
		return err
	}
	for _, i := range disputed {
		unread[i].fresh = nil
		unread[i].fail(object.Undecided, string(object.ReasonKernelsDisagree), "the two kernels give it different statement hashes, so one of them has a bug")
	}
	if err := p.forOpen(some, func(b *bound) error { return p.prove(ctx, b) }); err != nil {
		return err
	}
	if !slices.ContainsFunc(some, func(b *bound) bool { return b.fresh != nil || b.judged != nil }) {
		return nil
	}
	if err := p.code.Save(); err != nil {
		return err
	}
	return p.owner.Write(func(w *work.Writer) error {
		for _, b := range some {
			if err := b.record(w, hasSnapshot); err != nil {
				return err
			}
		}
		return nil
	})
}

// read finds the statement among those that the binding has had, or else prepares a new one.
func (p *pass) read(ctx context.Context, b *bound, hasSnapshot bool) error {
	for _, used := range b.assertion.Statement.Uses() {
		if refusal := judge.Refusal(used); refusal != nil {
			b.item = b.item.judged(*refusal, p.store.Policy)
			return nil
		}
	}
	hash, err := p.code.Hash(b.assertion)
	if err != nil {
		b.fail(object.Undecided, string(object.ReasonUnavailable), "its statement could not be hashed: "+err.Error())
		return ctx.Err()
	}
	view := p.owner.View
	if b.was.body.StatementHash != hash {
		if err := b.item.noteChange(view, b.was.body, hash, p.code.Definitions(b.assertion, p.InToolchain)); err != nil {
			return err
		}
	}
	for _, known := range append([]reading{b.was}, b.known...) {
		// What `add` wrote has not been printed by Lean.
		isComplete := known.IsReading() || !hasSnapshot || !snapshot.IsModule(view, known.body.Terms)
		if known.body.StatementHash == hash && known.body.Environment.String() == pinsOf(b.environment) && isComplete && (hasSnapshot || !known.IsReading()) {
			b.is = known
			return nil
		}
	}
	fresh, err := p.code.State(ctx, b.assertion, b.module)
	if fresh.Environment = b.environment; err == nil {
		b.fresh = &fresh
	}
	return err
}

func (p *pass) prove(ctx context.Context, b *bound) error {
	if b.assertion.Proof == nil {
		b.fail(object.Rejected, reasonWanted, "its proof is still wanted")
		return nil
	}
	judged, err := p.code.Try(ctx, b.assertion, b.environment.Pinned, judge.Details{Restricted: b.Formalization.Restricted})
	if err != nil {
		return err
	}
	v := judged.Verdict()
	b.judged, b.item, b.entry.Terms.CID = &judged, b.item.judged(v, p.store.Policy), judged.Terms()
	if b.item.StatementChanged && v.MeaningHash != "" {
		// Where only the statement hash is new, the reviews stay.
		meaning, err := p.judge.MeaningOf(ctx, p.owner.View, b.was.body, nil)
		b.item.StatementChanged = meaning != v.MeaningHash
		return err
	}
	return nil
}

func (b *bound) record(w *work.Writer, hasSnapshot bool) (err error) {
	if b.fresh != nil {
		body := &object.Formalization{}
		if !hasSnapshot {
			*body = *b.Body
		}
		if err := b.fresh.Save(w, body); err != nil {
			return err
		}
		draft := work.Draft{Entity: b.Formalization.Entity, Body: body}
		if hasSnapshot {
			// Its identity is its content, so no two branches or clones can disagree on it. Its parent tells whether it changed what was there.
			draft.About, draft.License, draft.Merge = []object.EntityID{b.Claim.Entity, b.Formalization.Entity}, b.Formalization.License, true
			draft.Edit = func(v *object.Version) { v.Parents = append(v.Parents, object.Mention{CID: b.was.CID}) }
			draft.Entity, err = work.FactID(body, draft.About...)
		} else {
			err = w.Unmoved(b.Formalization)
		}
		var written work.Written
		if err == nil {
			written, err = w.Put(draft)
		}
		b.is = reading{written.Record, body}
	}
	if err != nil || b.judged == nil {
		return err
	}
	evidence, err := b.judged.On(judge.Target{Claim: b.Claim, Formalization: b.is.Record, Body: b.is.body}).Record(w)
	if err != nil {
		return err
	}
	return remember(w, b.Target, b.memoKey, evidence.CID)
}

// conclude fills in the entry. One that has no proof keeps the statement that it last had.
func (b *bound) conclude(current *object.Checkout) {
	if b.isAbsent {
		return
	}
	if b.hasStatement = b.is.Version != nil; !b.hasStatement {
		b.is = b.was
	}
	if b.is.IsReading() {
		b.entry.Reading.CID = b.is.CID
	}
	if b.item.Verdict == object.Accepted {
		return
	}
	if b.entry.Terms, b.entry.Reason, b.entry.LastHeld = (object.Mention{}), b.item.Reason, b.before.LastHeld; !b.before.Terms.IsZero() {
		b.entry.LastHeld = &current.At
	}
	if reason := object.Reason(b.item.Reason); len(b.item.Path) > 0 && !b.Formalization.Restricted && (reason == object.ReasonSorry || reason == object.ReasonForbiddenAxiom) {
		b.entry.Hole = b.item.Path[len(b.item.Path)-1]
	}
	b.item.LastHeld, b.entry.Inherited = b.entry.LastHeld, isInherited(b.item.Path, b.Body.Theorem)
}
