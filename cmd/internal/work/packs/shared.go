package packs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// WarnOfSharing names each restricted binding whose declaration is part of a proof that is not restricted.
// Restriction follows claims, so that declaration goes wherever the other proof does.
func WarnOfSharing(s *work.Store) error {
	return eachRestrictedBinding(s, func(binding object.Record, bound object.Bound) error {
		view := Whole(s.View)
		terms, err := object.Load[*object.Module](view, bound.Terms.CID)
		if err != nil || s.Agent {
			return s.Workspace.Store.Err() // It has no proof to share.
		}
		if err := index.EnsureAllButText(s.Workspace.Store); err != nil {
			return err
		}
		restrictions := object.NewRestrictions(view)
		var open []string
		for _, file := range terms.Declarations {
			holders, err := view.Holders(file)
			if err != nil {
				return err
			}
			for _, holder := range holders {
				if covered, err := restrictions.Covers(holder); err != nil {
					return err
				} else if !covered {
					open = append(open, SubjectOf(view, holder))
				}
			}
		}
		if open = slices.Compact(slices.Sorted(slices.Values(open))); len(open) > 0 {
			s.Notef("warning: %s is restricted, but its declaration is also part of %s, and goes wherever that does", SubjectOf(view, binding), text.Shorten(strings.Join(open, ", "), 300))
		}
		return nil
	})
}

// SubjectOf names the claim that a version is about, or else the version's own entity.
func SubjectOf(g object.Graph, version object.Record) string {
	for _, subject := range version.About[:min(len(version.About), 1)] {
		if heads, _ := g.Heads(subject); len(heads) > 0 {
			return heads[0].Label()
		}
	}
	return string(version.Of) + " " + version.Label()
}

// RestrictedBindings names the restricted claims that are bound to declarations.
func RestrictedBindings(s *work.Store) (names []string, err error) {
	err = eachRestrictedBinding(s, func(binding object.Record, _ object.Bound) error {
		names = append(names, SubjectOf(s.View, binding))
		return nil
	})
	return names, err
}

func eachRestrictedBinding(s *work.Store, visit func(object.Record, object.Bound) error) error {
	view := Whole(s.View)
	checkout, err := object.CheckoutOf(view)
	if checkout == nil {
		return err
	}
	restrictions := object.NewRestrictions(view)
	for id, err := range view.Entities(object.KindFormalization) {
		var heads []object.Record
		if err == nil {
			heads, err = view.Heads(id)
		}
		if err != nil {
			return err
		}
		head, _ := object.Current(heads)
		if covered, err := restrictions.Covers(head); err != nil {
			return err
		} else if !covered || head.IsReading() {
			continue
		}
		if body, err := object.Load[*object.Formalization](view, head.Body); err == nil && body.Source.IsZero() {
			bound, _, err := checkout.Find(view, object.BoundKey(id, body))
			if err = cmp.Or(err, visit(head, bound)); err != nil {
				return err
			}
		}
	}
	return nil
}
