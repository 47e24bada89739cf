// Package changes tells how the claims of two releases, packs or stores differ.
package changes

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/decisions"
	"github.com/mathclaim/mcl/cmd/internal/work/scope"
	"github.com/mathclaim/mcl/cmd/internal/work/snapshots"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

const thisStore = "."

// A Request names the older side and the newer, which by default is the store.
type Request struct {
	A, B     string
	Markdown bool
	Policy   work.Path
}

// Changes is how the newer side differs from the older.
type Changes struct {
	Flipped   []flip              `json:"flipped"`
	Added     []claimState        `json:"added"`
	Removed   []claimState        `json:"removed"`
	Edited    []edit              `json:"edited"`
	Decisions []decisions.Decided `json:"decisions"`
	// Restated shows the statements and definitions whose own text changed, whether or not a claim is bound to them.
	Restated []snapshots.Restated `json:"restated,omitempty"`
	// Declarations is set if both sides have their snapshots at hand.
	Declarations *snapshots.Differences `json:"declarations,omitempty"`
	Reported     bool                   `json:"reported,omitempty"`
	Markdown     string                 `json:"markdown,omitempty"`
}

type claimState struct {
	Name     string          `json:"name"`
	Research verify.Research `json:"research"`
}

type flip struct {
	Name string      `json:"name"`
	Axis verify.Axis `json:"axis"`
	// Broken says why a bound claim holds no more.
	Broken *verify.Broken `json:"broken,omitempty"`
	From   string         `json:"from"`
	To     string         `json:"to"`
}

type edit struct {
	Name      string `json:"name"`
	Wording   bool   `json:"wording"`
	Statement bool   `json:"statement"`
	// Causes names the definitions behind a changed statement, and ReviewsLost those whose acceptance holds no more.
	Causes      []string `json:"causes,omitempty"`
	ReviewsLost []string `json:"reviews_lost,omitempty"`
}

var comparedAxes = []verify.Axis{verify.AxisResearch, verify.AxisVerification, verify.AxisFidelity, verify.AxisNovelty}

// A state is all that a diff keeps of a claim on its older side.
type state struct {
	claimState
	axes      []string
	body      object.CID
	pins      []object.Pin
	decisions []verify.Decision
	retracted bool
	broken    *verify.Broken
	// statements holds the bodies of those that may be shown.
	statements map[object.EntityID]*object.Formalization
	reviewers  []string
	from       object.Getter
}

func stateOf(sc scope.Scope, status verify.Status) (state, error) {
	made, err := verify.DecisionsOn(sc.Graph, sc.Policy, status)
	shot := state{
		claimState: claimState{status.Name, status.Research}, body: status.Head.Body, decisions: made.All, retracted: status.Head.Retracted, broken: status.Broken,
		axes:       []string{string(status.Research), string(status.Verification), string(status.Fidelity), string(status.Novelty)},
		statements: map[object.EntityID]*object.Formalization{}, from: sc.Graph,
	}
	for _, statement := range status.Statements {
		if shot.pins = append(shot.pins, statement.Body.Pin()); !statement.Head.Restricted && !status.Head.Restricted {
			shot.statements[statement.Entity] = statement.Body
		}
		for _, review := range statement.Reviews {
			if review.Verifies() && !slices.Contains(shot.reviewers, review.Reviewer) {
				shot.reviewers = append(shot.reviewers, review.Reviewer)
			}
		}
	}
	slices.SortFunc(shot.pins, func(a, b object.Pin) int {
		return cmp.Or(cmp.Compare(a.StatementHash, b.StatementHash), a.Source.Compare(b.Source.CID))
	})
	return shot, err
}

// IsSide reports whether a word names the store, a pack, a release or a snapshot.
func IsSide(s *work.Store, word string) bool {
	if word == thisStore || scope.IsPackName(word) {
		return true
	}
	tagged, err := s.View.Named(word, object.KindRelease)
	_, isChecked := checkoutNamed(s, word)
	return err == nil && len(tagged) > 0 || isChecked
}

// checkoutNamed lets any entity's name come first.
func checkoutNamed(s *work.Store, word string) (snapshots.Checkout, bool) {
	if named, err := s.View.Named(word); len(named) > 0 || err != nil {
		return snapshots.Checkout{}, false
	}
	c, found, err := snapshots.Find(s, word)
	return c, found && err == nil
}

func openSide(ctx context.Context, s *work.Store, word string, policy work.Path) (scope.Scope, error) {
	if scope.IsPackName(word) {
		return scope.Choice{Refs: []string{word}, Policy: policy}.Open(ctx, s)
	}
	checkout, isChecked := checkoutNamed(s, word)
	if word != thisStore && !isChecked {
		return scope.OfRelease(s, word, policy)
	}
	sc, err := scope.Choice{Policy: policy}.Open(ctx, s)
	if isChecked {
		sc.Graph = snapshots.AsOf(sc.Graph, checkout)
	}
	return sc, err
}

func eachState(ctx context.Context, sc scope.Scope, visit func(object.EntityID, state)) error {
	return sc.EachStatus(ctx, func(status verify.Status) error {
		shot, err := stateOf(sc, status)
		visit(status.Entity, shot)
		return err
	})
}

// SnapshotOf takes a side's snapshot from the store if it is there, as that of a release with only some claims may be.
func SnapshotOf(s *work.Store, sc scope.Scope) (side snapshots.Side) {
	if checkout, _ := object.CheckoutOf(sc.Graph); checkout != nil {
		side.Snapshot = checkout.At.Snapshot.CID
	}
	if side.From = sc.Graph; s.Workspace != nil {
		if here, _ := s.View.Has(side.Snapshot); here {
			side.From = s.View
		}
	}
	return side
}

// Between compares two sides.
func Between(ctx context.Context, s *work.Store, in Request) (Changes, error) {
	older, err := openSide(ctx, s, in.A, in.Policy)
	if err != nil {
		return Changes{}, err
	}
	defer older.Close()
	newer, err := openSide(ctx, s, cmp.Or(in.B, thisStore), in.Policy)
	if err != nil {
		return Changes{}, err
	}
	defer newer.Close()
	out, err := Compare(ctx, s, Side{older, SnapshotOf(s, older)}, Side{newer, SnapshotOf(s, newer)})
	if in.Markdown {
		out.Markdown = out.markdown()
	}
	return out, err
}

// A Side is some claims, with the code that they stand on.
type Side struct {
	scope.Scope
	Code snapshots.Side
}

// Compare is [Between] for sides that are open.
func Compare(ctx context.Context, s *work.Store, older, newer Side) (Changes, error) {
	before := map[object.EntityID]state{}
	if err := eachState(ctx, older.Scope, func(id object.EntityID, shot state) { before[id] = shot }); err != nil {
		return Changes{}, err
	}
	out := Changes{Flipped: []flip{}, Added: []claimState{}, Removed: []claimState{}, Edited: []edit{}, Decisions: []decisions.Decided{}}
	err := eachState(ctx, newer.Scope, func(id object.EntityID, now state) {
		was, known := before[id]
		out.compare(was, now, known && !was.retracted)
		delete(before, id)
	})
	for _, was := range before {
		if !was.retracted {
			out.Removed = append(out.Removed, was.claimState)
		}
	}
	if out.Reported = older.Reported || newer.Reported; err == nil {
		out.Declarations, err = snapshots.Compare(ctx, s, older.Code, newer.Code)
	}
	if out.Declarations != nil {
		for _, one := range out.Declarations.Restated {
			out.restate(one)
		}
	}
	out.sort()
	return out, err
}

func (c *Changes) compare(was, now state, existed bool) {
	for _, decision := range now.decisions {
		if !slices.ContainsFunc(was.decisions, func(old verify.Decision) bool {
			return old.Hash == decision.Hash && (old.Ended || !decision.Ended || !old.Type.IsAcceptance())
		}) {
			c.Decisions = append(c.Decisions, decisions.Decided{Name: now.Name, Decision: decision, Research: now.Research})
		}
	}
	switch {
	case !existed && now.retracted:
	case !existed:
		c.Added = append(c.Added, now.claimState)
	case now.retracted:
		c.Removed = append(c.Removed, was.claimState)
	default:
		for i, axis := range comparedAxes {
			if was.axes[i] != now.axes[i] {
				c.Flipped = append(c.Flipped, flip{now.Name, axis, now.broken, was.axes[i], now.axes[i]})
			}
		}
		if change := (edit{Name: now.Name, Wording: was.body != now.body, Statement: !slices.Equal(was.pins, now.pins)}); change.Wording || change.Statement {
			change.Causes = c.explain(was, now)
			change.ReviewsLost = slices.DeleteFunc(was.reviewers, func(reviewer string) bool { return slices.Contains(now.reviewers, reviewer) })
			c.Edited = append(c.Edited, change)
		}
	}
}

func (c *Changes) sort() {
	byName := func(a, b claimState) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Research, b.Research))
	}
	slices.SortFunc(c.Added, byName)
	slices.SortFunc(c.Restated, func(a, b snapshots.Restated) int {
		return cmp.Or(len(b.Affects)-len(a.Affects), cmp.Compare(a.Name, b.Name), cmp.Compare(a.After, b.After))
	})
	slices.SortFunc(c.Removed, byName)
	slices.SortStableFunc(c.Flipped, func(a, b flip) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(c.Edited, func(a, b edit) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(c.Decisions, func(a, b decisions.Decided) int { return cmp.Compare(a.Name, b.Name) })
}
