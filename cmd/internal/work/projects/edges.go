package projects

import (
	"context"
	"maps"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// edgeNote marks the edges that a check recorded, which a later one may retract.
const edgeNote = "found in the Lean code"

// relate records which claims and concepts each claim's declarations use. It looks through
// the declarations that the store does not name, and no further than those that it does.
func (p *pass) relate(ctx context.Context, all bindings) error {
	named := map[*snapshot.Declaration][]object.Edge{} // each lacks From
	for name, concepts := range all.defined {
		for _, constant := range p.code.Find(name) {
			for _, concept := range concepts {
				named[constant.Declaration] = append(named[constant.Declaration], object.Edge{Type: object.EdgeUsesDefinition, To: concept, Notes: edgeNote})
			}
		}
	}
	roots, unsure := map[object.EntityID][]*snapshot.Declaration{}, map[object.EntityID]bool{}
	for _, target := range all.declared {
		claim, found := target.Claim.Entity, p.code.Find(target.Body.Theorem)
		if len(found) != 1 {
			unsure[claim] = true
			continue
		}
		d := found[0].Declaration
		if err := p.code.Link(ctx, d); err != nil {
			return err
		}
		roots[claim], named[d] = append(roots[claim], d), append(named[d], object.Edge{Type: object.EdgeDependsOn, To: claim, Notes: edgeNote})
	}
	var add []object.Edge
	var retract []object.EntityID
	for _, claim := range slices.SortedFunc(maps.Keys(roots), object.EntityID.Compare) {
		wanted := nearest(claim, roots[claim], named)
		links, err := object.Edges(p.store.View, claim)
		if err != nil {
			return err
		}
		for _, link := range links {
			if _, holds := wanted[link.ID()]; !holds && link.From == claim && link.Notes == edgeNote && !unsure[claim] && !unsure[link.To] && !p.store.Agent {
				retract = append(retract, link.ID())
			}
			delete(wanted, link.ID())
		}
		add = slices.AppendSeq(add, maps.Values(wanted))
	}
	if p.report.EdgesAdded, p.report.EdgesRetracted = len(add), len(retract); len(add)+len(retract) == 0 {
		return nil
	}
	return p.store.Write(func(w *work.Writer) error {
		for _, edge := range add {
			if _, err := w.Relate(edge); err != nil {
				return err
			}
		}
		for _, id := range retract {
			if _, err := w.Put(work.Draft{Entity: id, Merge: true, Edit: work.Retract}); err != nil {
				return err
			}
		}
		return nil
	})
}

func nearest(claim object.EntityID, roots []*snapshot.Declaration, named map[*snapshot.Declaration][]object.Edge) map[object.EntityID]object.Edge {
	edges, seen := map[object.EntityID]object.Edge{}, map[*snapshot.Declaration]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		for _, used := range queue[0].Uses() {
			if seen[used] {
				continue
			}
			if seen[used] = true; len(named[used]) == 0 && used.IsStored() {
				queue = append(queue, used)
			}
			for _, edge := range named[used] {
				if edge.From = claim; edge.To != claim {
					edges[edge.ID()] = edge
				}
			}
		}
	}
	return edges
}
