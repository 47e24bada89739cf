package projects

import (
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// bindings are all that a store says about Lean.
type bindings struct {
	// declared are the statements that name a built declaration, and written those that are files.
	declared, written []judge.Target
	// defined holds the concepts that name each declaration.
	defined map[string][]object.EntityID
}

// isPassedOver reports an entity that is withheld, or that must be merged before anything can be recorded on it.
func isPassedOver(err error) bool {
	return object.HasCode(err, object.CodeConflict) || object.HasCode(err, object.CodeMissingObject) ||
		object.HasCode(err, object.CodeNotFound) || object.HasCode(err, judge.CodeNoStatement)
}

// eachLive visits the current version of each entity of a kind.
func eachLive(g object.Graph, kind object.Kind, visit func(object.Record) error) error {
	for id, err := range g.Entities(kind) {
		var head object.Record
		if err == nil {
			head, err = object.Head(g, id)
		}
		if err == nil && !head.Retracted && !head.IsReading() {
			err = visit(head)
		}
		if err != nil && !isPassedOver(err) {
			return err
		}
	}
	return nil
}

func readBindings(g object.Graph) (bindings, error) {
	all := bindings{defined: map[string][]object.EntityID{}}
	err := eachLive(g, object.KindFormalization, func(head object.Record) error {
		target, err := judge.TargetAt(g, head)
		if err == nil && !target.Claim.Retracted {
			all.add(target)
		}
		return err
	})
	if err != nil {
		return all, err
	}
	return all, eachLive(g, object.KindConcept, func(head object.Record) error {
		concept, err := object.Load[*object.Concept](g, head.Body)
		if err != nil {
			return err
		}
		for _, name := range concept.Declarations {
			all.defined[name] = append(all.defined[name], head.Entity)
		}
		return nil
	})
}

func (all *bindings) add(target judge.Target) {
	if target.Body.Source.IsZero() {
		all.declared = append(all.declared, target)
	} else {
		all.written = append(all.written, target)
	}
}

// modules returns those in which the bound declarations were last seen.
func (all *bindings) modules() (modules []string) {
	for _, target := range all.declared {
		modules = append(modules, target.Body.Module)
	}
	return slices.Compact(slices.Sorted(slices.Values(modules)))
}

// namedTargets returns the statements of the claims or formalizations that the words name.
func namedTargets(g index.View, words []string) (targets []judge.Target, err error) {
	for _, word := range words {
		id, err := g.ResolveEntity(word, object.KindClaim, object.KindFormalization)
		if err != nil {
			return nil, err
		}
		head, err := object.Head(g, id)
		if err != nil {
			return nil, err
		}
		heads := []object.Record{head}
		if head.Of == object.KindClaim {
			if heads, err = object.Live(g, id, object.KindFormalization); err != nil {
				return nil, err
			}
		}
		if len(heads) == 0 {
			return nil, object.Errorf(object.BadInput, judge.CodeNoStatement, "%s has no Lean statement", head.Label()).
				WithObject(head.Ref()).WithRemedy("add one with `mcl add NAME --lean Statement.lean` or `--decl My.theorem`")
		}
		for _, formalization := range heads {
			target, err := judge.TargetAt(g, formalization)
			if err != nil {
				return nil, err
			}
			targets = append(targets, target)
		}
	}
	slices.SortFunc(targets, func(a, b judge.Target) int {
		return strings.Compare(a.Formalization.Label(), b.Formalization.Label())
	})
	return slices.CompactFunc(targets, func(a, b judge.Target) bool { return a.Formalization.CID == b.Formalization.CID }), nil
}
