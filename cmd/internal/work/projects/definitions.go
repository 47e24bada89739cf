package projects

import (
	"context"
	"maps"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/definition"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// judgeDefinitions returns the checkout's entries for the declarations that concepts name. Outside a project they stay as they are.
func (p *pass) judgeDefinitions(ctx context.Context, current *object.Checkout, defined map[string][]object.EntityID) (entries []object.Bound, err error) {
	if p.Project == nil {
		return p.carryDefinitions(current, defined)
	}
	var roots []*snapshot.Declaration
	for _, name := range slices.Sorted(maps.Keys(defined)) {
		if found := p.code.Find(name); len(found) == 1 {
			roots = append(roots, found[0].Declaration)
		}
	}
	if err := p.code.Link(ctx, roots...); err != nil {
		return nil, err
	}
	if roots = slices.DeleteFunc(roots, func(d *snapshot.Declaration) bool { return p.code.Screen(d, false) != nil }); len(roots) > 0 {
		if err := p.code.Check(ctx, roots...); err != nil {
			return nil, err
		}
	}
	for name, concepts := range defined {
		entry := p.judgeDefinition(name)
		for _, concept := range concepts {
			entry.Key = definition.Key(concept, name)
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func (p *pass) judgeDefinition(name string) (entry object.Bound) {
	found := p.code.Find(name)
	if len(found) == 0 {
		return object.Bound{Reason: string(object.ReasonMissingTheorem)}
	} else if len(found) > 1 {
		return object.Bound{Reason: work.CodeAmbiguousName}
	}
	entry.Place = p.placeOf(found[0])
	refusal := p.code.Screen(found[0].Declaration, false)
	if refusal == nil {
		refusal = judge.Refusal(found[0].Declaration)
	}
	if refusal != nil {
		entry.Reason = string(refusal.Reason)
	} else if found[0].IsWanted() {
		entry.Reason = reasonWanted
	}
	return entry
}

// placeOf returns the file and line of one of the project's own constants, or "".
func (p *pass) placeOf(constant snapshot.Constant) string {
	if !constant.IsStored() || constant.Source() == "" {
		return ""
	}
	return judge.Where(p.code.Code, constant)
}

func (p *pass) carryDefinitions(current *object.Checkout, defined map[string][]object.EntityID) (entries []object.Bound, err error) {
	for name, concepts := range defined {
		for _, concept := range concepts {
			if entry, found, err := current.Find(p.owner.View, definition.Key(concept, name)); err != nil {
				return nil, err
			} else if found {
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}
