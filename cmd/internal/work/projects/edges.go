package projects

import (
	"maps"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// edgeNote marks the edges that a check recorded, which a later one may retract.
const edgeNote = "found in the Lean code"

// relate records which claims and concepts each claim's declarations use. It looks through
// the declarations that the store does not name, and no further than those that it does.
func (p *pass) relate(all bindings) error {
	named := map[string][]object.Edge{} // each lacks From
	for name, concepts := range all.defined {
		for _, concept := range concepts {
			named[name] = append(named[name], object.Edge{Type: object.EdgeUsesDefinition, To: concept, Notes: edgeNote})
		}
	}
	roots, unsure := map[object.EntityID][]string{}, map[object.EntityID]bool{}
	for _, target := range all.declared {
		d, err := p.declarationOf(target)
		if claim := target.Claim.Entity; err != nil || len(p.found.Found[target.Body.Theorem]) > 1 {
			unsure[claim] = true
		} else {
			roots[claim] = append(roots[claim], d.Name)
			named[d.Name] = append(named[d.Name], object.Edge{Type: object.EdgeDependsOn, To: claim, Notes: edgeNote})
		}
	}
	var add []object.Edge
	var retract []object.EntityID
	for _, claim := range slices.SortedFunc(maps.Keys(roots), object.EntityID.Compare) {
		wanted := p.nearest(claim, roots[claim], named)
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

func (p *pass) nearest(claim object.EntityID, roots []string, named map[string][]object.Edge) map[object.EntityID]object.Edge {
	edges, seen := map[object.EntityID]object.Edge{}, map[string]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		for _, used := range p.found.Uses[queue[0]] {
			if seen[used] {
				continue
			}
			if seen[used] = true; len(named[used]) == 0 {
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
