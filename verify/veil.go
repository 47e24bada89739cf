package verify

import (
	"slices"

	"github.com/mathclaim/mcl/object"
)

// A veiled graph hides bodies that are there, as an agent's view of a store does.
// Whole returns nil if it hides none.
type veiled interface{ Whole() object.Graph }

// unveil puts the true values on the axes of a status that was derived with bodies
// hidden. The reasons, statements and reviews stay those that the reader may see.
func (s *Status) unveil(g object.Graph, file *dossier, policy Policy, assess func(object.Graph, Policy, object.EntityID) (Status, error)) error {
	view, isView := g.(veiled)
	if !isView || file.isWhole() || view.Whole() == nil {
		return nil
	}
	whole, err := assess(view.Whole(), policy, s.Entity)
	if err != nil {
		return err
	}
	correct(s, AxisFidelity, &s.Fidelity, whole.Fidelity)
	correct(s, AxisVerification, &s.Verification, whole.Verification)
	correct(s, AxisResearch, &s.Research, whole.Research)
	correct(s, AxisNovelty, &s.Novelty, whole.Novelty)
	correct(s, AxisPublication, &s.Publication, whole.Publication)
	correct(s, AxisTraining, &s.Training, whole.Training)
	s.Conflict = whole.Conflict
	for i := range s.Statements {
		shown := &s.Statements[i]
		if at := slices.IndexFunc(whole.Statements, func(other Statement) bool { return other.CID == shown.CID }); at >= 0 {
			shown.Fidelity, shown.Verification = whole.Statements[at].Fidelity, whole.Statements[at].Verification
		}
	}
	return nil
}

func correct[V comparable](s *Status, axis Axis, shown *V, truth V) {
	if *shown != truth {
		*shown, s.Next = truth, ""
		s.Reasons = slices.DeleteFunc(s.Reasons, func(reason Reason) bool { return reason.Axis == axis })
		s.explain(axis, "that rests on something restricted")
	}
}
