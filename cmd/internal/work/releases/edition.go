package releases

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// An edition is an open release with the status of each of its claims, by name.
type edition struct {
	*packs.Opened
	path   string
	claims []verify.Status
	// carriesRestricted means that the pack has blocks which the graph hides.
	carriesRestricted bool
}

func withEdition(ctx context.Context, s *work.Store, from packs.Source, policy work.Path, use func(*edition) error) error {
	return from.WithFile(ctx, s, func(path string) error {
		opened, err := packs.Open(ctx, path, string(policy))
		if err != nil {
			return err
		}
		defer func() { _ = opened.Close() }()
		if opened.Release == nil {
			return packs.NotARelease(path)
		}
		screened, err := export.Open(ctx, opened.Graph, opened.Policy, export.Origin{}, false)
		if err != nil {
			return err
		}
		opened.Graph = screened
		e := &edition{Opened: opened, path: path, carriesRestricted: screened.HoldsBack()}
		for id, err := range opened.Graph.Entities(object.KindClaim) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			status, err := verify.Assess(opened.Graph, opened.Policy, id)
			if err != nil {
				return err
			}
			e.claims = append(e.claims, status)
		}
		slices.SortStableFunc(e.claims, func(a, b verify.Status) int { return cmp.Compare(a.Name, b.Name) })
		return use(e)
	})
}

// eachEntity visits the versions and heads of every entity in a graph.
func eachEntity(g object.Graph, visit func(versions, heads []object.Record) error) error {
	for _, kind := range object.Kinds() {
		for id, err := range g.Entities(kind) {
			if err != nil {
				return err
			}
			versions, err := g.Versions(id)
			if err != nil {
				return err
			}
			heads := versions
			if len(versions) > 1 {
				if heads, err = g.Heads(id); err != nil {
					return err
				}
			}
			if err := visit(versions, heads); err != nil {
				return err
			}
		}
	}
	return nil
}

// bodyOf returns nil for a body that is withheld.
func bodyOf(g object.Graph, version object.Record) (object.Body, error) {
	body, err := object.Load[object.Body](g, version.Body)
	if object.HasCode(err, object.CodeMissingObject) {
		return nil, nil
	}
	return body, err
}
