package stores

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

var (
	reads  = porcelain.Needs{Store: porcelain.Reads}
	writes = porcelain.Needs{Store: porcelain.Writes}
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "stats", Group: porcelain.Explore, Needs: reads, Summary: "Count the entities, and the claims by status", Example: "mcl stats",
	}, stats)
	porcelain.Register(porcelain.Action{
		Name: "version", Group: porcelain.Maintain, Summary: "Print mcl's version and the formats that it writes", Example: "mcl version",
	}, func(context.Context, *porcelain.Session, struct{}) (versionOutput, error) {
		return versionOutput{porcelain.Version, workspace.Format, object.Schema, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}, nil
	})
}

type versionOutput struct {
	Version  string `json:"version"`
	Format   int    `json:"format"`
	Schema   int    `json:"schema"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func (o versionOutput) Text(p *porcelain.Printer) {
	p.Linef("mcl %s (store format %d, schema %d; %s, %s)", o.Version, o.Format, o.Schema, o.Go, o.Platform)
}

type statsOutput struct {
	Entities map[object.Kind]int     `json:"entities"`
	Research map[verify.Research]int `json:"research"`
	Objects  int                     `json:"objects"`
	Bytes    int64                   `json:"bytes"`
}

func (o statsOutput) Text(p *porcelain.Printer) {
	var rows [][]any
	for _, kind := range slices.Sorted(maps.Keys(o.Entities)) {
		if o.Entities[kind] > 0 || kind == object.KindClaim {
			rows = append(rows, []any{kind, o.Entities[kind]})
		}
		for _, research := range slices.Sorted(maps.Keys(o.Research)) {
			if kind == object.KindClaim && o.Research[research] > 0 {
				rows = append(rows, []any{"· " + string(research), o.Research[research]})
			}
		}
	}
	p.Table(rows)
	p.Linef("%s, %s", text.Count(o.Objects, "object"), text.Count(o.Bytes, "byte"))
}

// alwaysCounted are reported even when there are none, so that scripts can rely on them.
var alwaysCounted = []object.Kind{
	object.KindSource, object.KindConcept, object.KindClaim, object.KindFormalization, object.KindArtifact, object.KindEnvironment,
	object.KindEvidence, object.KindReview, object.KindEdge, object.KindRun, object.KindRelease,
}

func stats(ctx context.Context, s *porcelain.Session, _ struct{}) (statsOutput, error) {
	out := statsOutput{Entities: map[object.Kind]int{}, Research: map[verify.Research]int{}}
	for _, kind := range alwaysCounted {
		out.Entities[kind] = 0
	}
	var claims []object.EntityID
	for _, kind := range object.Kinds() {
		for id, err := range s.View.Entities(kind) {
			if err != nil {
				return out, err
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

func countResearch(ctx context.Context, s *porcelain.Session, claims []object.EntityID, counts map[verify.Research]int) error {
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
