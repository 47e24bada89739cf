// Package provenance says who contributed what, and holds back what is in doubt. It changes no status.
package provenance

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/credit"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/decisions"
	"github.com/mathclaim/mcl/cmd/internal/work/scope"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

// A provenance is the contributions to some claims, with those claims by name.
type provenance struct {
	*credit.Roll
	statuses     []verify.Status
	restrictions *object.Restrictions
}

// isRestricted says yes if it cannot tell.
func (p provenance) isRestricted(version object.Record) bool {
	covered, err := p.restrictions.Covers(version)
	return covered || err != nil
}

func trace(ctx context.Context, sc scope.Scope) (provenance, error) {
	p := provenance{Roll: credit.NewRoll(sc.Graph), restrictions: object.NewRestrictions(sc.Graph)}
	if _, err := (pack.Selector{Graph: sc.Graph, Visit: p.takeUnrestricted}).Select(ctx, sc.Claims); err != nil {
		return p, err
	}
	err := sc.EachStatus(ctx, func(status verify.Status) error {
		p.TakeReviews(status)
		p.statuses = append(p.statuses, status)
		return nil
	})
	slices.SortStableFunc(p.statuses, func(a, b verify.Status) int { return cmp.Compare(a.Name, b.Name) })
	return p, err
}

// takeUnrestricted keeps a restricted source's title out of text that is meant to be published.
func (p provenance) takeUnrestricted(versions, heads []object.Record) error {
	if head, _ := object.Current(heads); head.Of == object.KindSource && p.isRestricted(head) {
		return nil
	}
	return p.Take(versions, heads)
}

// Shown is who contributed to some claims, and who decided what.
type Shown struct {
	Contributions []credit.Contribution `json:"contributions"`
	Decisions     []decisions.Decided   `json:"decisions"`
	Reported      bool                  `json:"reported,omitempty"`
}

// Show covers what a release of the claims would hold.
func Show(ctx context.Context, s *work.Store, in scope.Choice) (Shown, error) {
	sc, err := in.Open(ctx, s)
	if err != nil {
		return Shown{}, err
	}
	defer sc.Close()
	p, err := trace(ctx, sc)
	if err != nil {
		return Shown{}, err
	}
	out := Shown{p.Contributions(), []decisions.Decided{}, sc.Reported}
	for _, status := range p.statuses {
		made, err := verify.DecisionsOn(sc.Graph, sc.Policy, status)
		if err != nil {
			return out, err
		}
		for _, decision := range made.All {
			out.Decisions = append(out.Decisions, decisions.Decided{Name: status.Name, Decision: decision, Research: status.Research})
		}
	}
	return out, nil
}

// A Credit names a contributor whom the record does not show.
type Credit struct {
	Ref      string
	Who      string
	Role     object.CreditRole
	Kind     object.ActorKind
	Model    string
	Provider string
	Notes    string
	Remove   bool
}

// AddCredit records a credit, or retracts it. It is its writer's word, and makes no review count.
func AddCredit(s *work.Store, in Credit) (written work.Written, err error) {
	who := object.ParseActor(in.Who)
	who.Kind, who.Model, who.Provider = in.Kind, in.Model, in.Provider
	if who.Model != "" && who.Kind != "" && who.Kind != object.Model {
		return written, work.Usagef("a contributor with --model is a model, not a %s", who.Kind)
	}
	err = s.Write(func(w *work.Writer) error {
		subject, err := w.ResolveEntity(in.Ref)
		if err != nil {
			return err
		}
		draft := work.Draft{
			Entity: object.DeriveEntityID(object.KindCredit, subject.String(), string(in.Role), strings.ToLower(who.Name)),
			About:  []object.EntityID{subject}, Merge: true, Edit: func(v *object.Version) { v.Retracted = in.Remove },
		}
		if !in.Remove {
			draft.Body = &object.Credit{Role: in.Role, Who: who, Notes: in.Notes}
		}
		written, err = w.Put(draft)
		return err
	})
	return written, err
}
