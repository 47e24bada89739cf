package claims

import (
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/definition"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Standing is a claim's status, with its words.
type Standing struct {
	verify.Status
	Words string `json:"text"`
	// Remains names its obligations that are not settled.
	Remains []string `json:"remains,omitempty"`
	// Definition is set for a concept, which is never proved: its axes say only whether its Lean is there.
	Definition *definition.Status `json:"definition,omitempty"`
}

// Status tells where a claim stands. Naming one of its statements will do.
func Status(s *work.Store, ref string) (Standing, error) {
	id, err := s.View.ResolveEntity(ref, object.KindClaim, object.KindFormalization, object.KindConcept)
	if err != nil {
		return Standing{}, err
	}
	heads, err := s.View.Heads(id)
	if err != nil {
		return Standing{}, err
	}
	if heads[0].Of == object.KindConcept {
		return definitionStatus(s, id)
	} else if heads[0].Of == object.KindFormalization && len(heads[0].About) > 0 {
		id = heads[0].About[0]
	}
	out := Standing{}
	if out.Status, err = s.Status(id); out.Claim != nil {
		out.Words = out.Claim.Text
	}
	if err == nil && !isSettled(out.Research) {
		out.Remains, err = openObligations(s, id)
	}
	return out, err
}

func definitionStatus(s *work.Store, id object.EntityID) (out Standing, err error) {
	head, err := object.Head(s.View, id)
	if err != nil {
		return out, err
	}
	concept, err := object.Load[*object.Concept](s.View, head.Body)
	if err != nil {
		return out, err
	}
	checkout, err := object.CheckoutOf(s.View)
	if err != nil {
		return out, err
	}
	status, err := definition.Assess(s.View, checkout, id, concept)
	out = Standing{Words: concept.Description, Definition: &status, Status: verify.Status{
		Name: head.Label(), Entity: id, CID: head.CID, Snapshot: status.Snapshot, Statements: []verify.Statement{},
		Fidelity: verify.Unreviewed, Verification: verify.Unsubmitted, Research: verify.Active,
		Novelty: object.NoveltyNotAssessed, Publication: verify.Private, Training: object.TrainingIneligible,
		Reasons: []verify.Reason{{Axis: verify.AxisResearch, Text: "a definition asserts nothing, so it is never proved"}},
	}}
	switch {
	case head.Retracted:
		out.Research, out.Publication = verify.Superseded, verify.Retracted
	case status.State == definition.NotStated:
		out.Research, out.Next = verify.NotStarted, "name its Lean declaration"
	case status.State == definition.Unchecked:
		out.Next = "in the built Lake project, run `mcl check`"
	}
	return out, err
}

func isSettled(research verify.Research) bool {
	return research == verify.Proved || research == verify.Disproved || research == verify.Superseded
}

func openObligations(s *work.Store, goal object.EntityID) ([]string, error) {
	links, err := object.Edges(s.View, goal)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, link := range links {
		if link.Type != object.EdgeOpenObligationOf || link.To != goal {
			continue
		}
		if heads, err := s.View.Heads(link.From); err != nil {
			return nil, err
		} else if len(heads) == 0 || heads[0].Of != object.KindClaim {
			continue
		}
		status, err := s.Status(link.From)
		if err != nil {
			return nil, err
		}
		if !isSettled(status.Research) {
			names = append(names, status.Name)
		}
	}
	slices.Sort(names)
	return names, nil
}
