package snapshots

import (
	"iter"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// Then is [AsOf] with the claims, too, worded and bound as they were when the checkout was made.
// Later reviews and decisions are there, since each says itself what it is about.
func Then(g object.Graph, c Checkout) object.Graph { return AsOf(then{g, c.Version.Time}, c) }

type then struct {
	object.Graph
	time object.Time
}

func (g then) isLater(version object.Record) bool {
	return version.Time > g.time && (version.Of == object.KindClaim || version.Of == object.KindFormalization)
}

func (g then) Versions(id object.EntityID) ([]object.Record, error) {
	versions, err := g.Graph.Versions(id)
	return slices.DeleteFunc(slices.Clone(versions), g.isLater), err
}

func (g then) About(id object.EntityID, kinds ...object.Kind) ([]object.Record, error) {
	versions, err := g.Graph.About(id, kinds...)
	return slices.DeleteFunc(slices.Clone(versions), g.isLater), err
}

func (g then) Heads(id object.EntityID) ([]object.Record, error) {
	heads, err := g.Graph.Heads(id)
	if err != nil || !slices.ContainsFunc(heads, g.isLater) {
		return heads, err
	}
	versions, err := g.Versions(id)
	return slices.DeleteFunc(slices.Clone(versions), func(version object.Record) bool {
		return slices.ContainsFunc(versions, func(child object.Record) bool {
			return slices.Contains(child.Parents, object.Mention{CID: version.CID})
		})
	}), err
}

func (g then) Entities(kind object.Kind) iter.Seq2[object.EntityID, error] {
	return func(yield func(object.EntityID, error) bool) {
		for id, err := range g.Graph.Entities(kind) {
			var heads []object.Record
			if err == nil {
				heads, err = g.Heads(id)
			}
			if (err != nil || len(heads) > 0) && !yield(id, err) {
				return
			}
		}
	}
}
