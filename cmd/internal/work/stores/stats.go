// Package stores makes a store, and counts what is in one.
package stores

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Stats counts the entities by kind, and the claims by status.
type Stats struct {
	Entities map[object.Kind]int     `json:"entities"`
	Research map[verify.Research]int `json:"research"`
	Objects  int                     `json:"objects"`
	Bytes    int64                   `json:"bytes"`
}

// alwaysCounted are reported even when there are none, so that scripts can rely on them.
var alwaysCounted = []object.Kind{
	object.KindSource, object.KindConcept, object.KindClaim, object.KindFormalization, object.KindArtifact, object.KindEnvironment,
	object.KindEvidence, object.KindReview, object.KindEdge, object.KindRun, object.KindRelease,
}

// Count reads the whole store.
func Count(ctx context.Context, s *work.Store) (Stats, error) {
	out := Stats{Entities: map[object.Kind]int{}, Research: map[verify.Research]int{}}
	for _, kind := range alwaysCounted {
		out.Entities[kind] = 0
	}
	for _, research := range verify.Proved.Values() {
		out.Research[verify.Research(research)] = 0
	}
	var group errgroup.Group
	group.Go(func() error {
		for block, err := range s.View.Blocks() {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			out.Objects, out.Bytes = out.Objects+1, out.Bytes+int64(len(block.Data))
		}
		return nil
	})
	err := s.Snapshot(func(view index.View) error { return out.countEntities(ctx, view, s.Policy) })
	err = cmp.Or(group.Wait(), err)
	return out, err
}

func (out *Stats) countEntities(ctx context.Context, view index.View, policy verify.Policy) error {
	for _, kind := range object.Kinds() {
		for _, err := range view.Entities(kind) {
			if out.Entities[kind]++; err != nil {
				return err
			}
		}
	}
	tallies, err := index.Derivation[tally]{Name: "stats", Given: policy, Derive: func(g object.Graph, claim object.EntityID) (tally, error) {
		return tallyOf(g, policy, claim)
	}}.All(ctx, view)
	for _, claim := range tallies {
		out.Research[claim.Research]++
		out.Entities[object.KindFormalization] -= claim.Readings
	}
	return err
}

type tally struct {
	_        struct{} `cbor:",toarray"`
	Research verify.Research
	// Readings counts what checks found for a claim's bindings. To a user those are no statements of their own.
	Readings int
}

func tallyOf(g object.Graph, policy verify.Policy, claim object.EntityID) (tally, error) {
	status, err := verify.AssessResearch(g, policy, claim)
	if err != nil {
		return tally{}, err
	}
	versions, err := g.About(claim, object.KindFormalization)
	readings := map[object.EntityID]bool{}
	for _, version := range versions {
		if version.IsReading() && version.About[0] == claim {
			readings[version.Entity] = true
		}
	}
	return tally{Research: status.Research, Readings: len(readings)}, err
}
