// Package stores makes a store, and counts what is in one.
package stores

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/cmd/internal/work"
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
	var claims []object.EntityID
	for _, kind := range object.Kinds() {
		for id, err := range s.View.Entities(kind) {
			if err != nil {
				return out, err
			}
			if kind == object.KindFormalization {
				if heads, _ := s.View.Heads(id); len(heads) > 0 && heads[0].IsReading() {
					continue
				}
			}
			if out.Entities[kind]++; kind == object.KindClaim {
				claims = append(claims, id)
			}
		}
	}
	for block, err := range s.View.Blocks() {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return out, err
		}
		out.Objects, out.Bytes = out.Objects+1, out.Bytes+int64(len(block.Data))
	}
	return out, countResearch(ctx, s, claims, out.Research)
}

func countResearch(ctx context.Context, s *work.Store, claims []object.EntityID, counts map[verify.Research]int) error {
	for _, research := range verify.Proved.Values() {
		counts[verify.Research(research)] = 0
	}
	var lock sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	for share := range slices.Chunk(claims, len(claims)/runtime.GOMAXPROCS(0)+1) {
		group.Go(func() error {
			for _, claim := range share {
				status, err := s.Status(claim)
				if err = cmp.Or(err, ctx.Err()); err != nil {
					return err
				}
				lock.Lock()
				counts[status.Research]++
				lock.Unlock()
			}
			return nil
		})
	}
	return group.Wait()
}
