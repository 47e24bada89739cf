// Package changes tells how the claims of two releases, packs or stores differ.
package changes

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/decisions"
	"github.com/mathclaim/mcl/cmd/internal/work/scope"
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
	Reported  bool                `json:"reported,omitempty"`
	Markdown  string              `json:"markdown,omitempty"`
}

type claimState struct {
	Name     string          `json:"name"`
	Research verify.Research `json:"research"`
}

type flip struct {
	Name string      `json:"name"`
	Axis verify.Axis `json:"axis"`
	From string      `json:"from"`
	To   string      `json:"to"`
}

type edit struct {
	Name      string `json:"name"`
	Wording   bool   `json:"wording"`
	Statement bool   `json:"statement"`
}

var comparedAxes = []verify.Axis{verify.AxisResearch, verify.AxisVerification, verify.AxisFidelity, verify.AxisNovelty}

// A snapshot is all that a diff keeps of a claim on its older side.
type snapshot struct {
	claimState
	axes      []string
	body      object.CID
	pins      []object.Pin
	decisions []verify.Decision
	retracted bool
}

func snapshotOf(sc scope.Scope, status verify.Status) (snapshot, error) {
	made, err := verify.DecisionsOn(sc.Graph, sc.Policy, status)
	shot := snapshot{
		claimState: claimState{status.Name, status.Research}, body: status.Head.Body, decisions: made.All, retracted: status.Head.Retracted,
		axes: []string{string(status.Research), string(status.Verification), string(status.Fidelity), string(status.Novelty)},
	}
	for _, statement := range status.Statements {
		shot.pins = append(shot.pins, statement.Body.Pin())
	}
	slices.SortFunc(shot.pins, func(a, b object.Pin) int {
		return cmp.Or(cmp.Compare(a.StatementHash, b.StatementHash), a.Source.Compare(b.Source.CID))
	})
	return shot, err
}

// IsSide reports whether a word names the store, a pack or a release.
func IsSide(s *work.Store, word string) bool {
	if word == thisStore || scope.IsPackName(word) {
		return true
	}
	tagged, err := s.View.Named(word, object.KindRelease)
	return err == nil && len(tagged) > 0
}

func eachSnapshot(ctx context.Context, s *work.Store, word string, policy work.Path, visit func(object.EntityID, snapshot)) (reported bool, err error) {
	var sc scope.Scope
	switch {
	case word == thisStore:
		sc, err = scope.Choice{Policy: policy}.Open(ctx, s)
	case scope.IsPackName(word):
		sc, err = scope.Choice{Refs: []string{word}, Policy: policy}.Open(ctx, s)
	default:
		sc, err = scope.OfRelease(s, word, policy)
	}
	if err != nil {
		return false, err
	}
	defer sc.Close()
	return sc.Reported, sc.EachStatus(ctx, func(status verify.Status) error {
		shot, err := snapshotOf(sc, status)
		visit(status.Entity, shot)
		return err
	})
}

// Between compares two sides.
func Between(ctx context.Context, s *work.Store, in Request) (Changes, error) {
	before := map[object.EntityID]snapshot{}
	olderReported, err := eachSnapshot(ctx, s, in.A, in.Policy, func(id object.EntityID, shot snapshot) { before[id] = shot })
	if err != nil {
		return Changes{}, err
	}
	out := Changes{Flipped: []flip{}, Added: []claimState{}, Removed: []claimState{}, Edited: []edit{}, Decisions: []decisions.Decided{}}
	newerReported, err := eachSnapshot(ctx, s, cmp.Or(in.B, thisStore), in.Policy, func(id object.EntityID, now snapshot) {
		was, known := before[id]
		out.compare(was, now, known && !was.retracted)
		delete(before, id)
	})
	for _, was := range before {
		if !was.retracted {
			out.Removed = append(out.Removed, was.claimState)
		}
	}
	out.Reported = olderReported || newerReported
	if out.sort(); in.Markdown {
		out.Markdown = out.markdown()
	}
	return out, err
}

func (c *Changes) compare(was, now snapshot, existed bool) {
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
				c.Flipped = append(c.Flipped, flip{now.Name, axis, was.axes[i], now.axes[i]})
			}
		}
		if change := (edit{now.Name, was.body != now.body, !slices.Equal(was.pins, now.pins)}); change.Wording || change.Statement {
			c.Edited = append(c.Edited, change)
		}
	}
}

func (c *Changes) sort() {
	byName := func(a, b claimState) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Research, b.Research))
	}
	slices.SortFunc(c.Added, byName)
	slices.SortFunc(c.Removed, byName)
	slices.SortStableFunc(c.Flipped, func(a, b flip) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(c.Edited, func(a, b edit) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(c.Decisions, func(a, b decisions.Decided) int { return cmp.Compare(a.Name, b.Name) })
}
