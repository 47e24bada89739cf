// Package stores makes a store, and counts what is in one.
package stores

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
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
	group.Go(func() error { return countEntities(s.View, out.Entities) })
	all, err := claims.All(ctx, s)
	for _, claim := range all {
		out.Research[claim.Research]++
	}
	err = cmp.Or(group.Wait(), err)
	return out, err
}

func countEntities(view index.View, counts map[object.Kind]int) error {
	for _, kind := range object.Kinds() {
		for id, err := range view.Entities(kind) {
			var heads []object.Record
			if err == nil && kind == object.KindFormalization {
				heads, err = view.Heads(id)
			}
			if err != nil {
				return err
			} else if len(heads) == 0 || !heads[0].IsReading() {
				counts[kind]++
			}
		}
	}
	return nil
}
