package lessons

import (
	"cmp"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

// Linked is an edge that was made or retracted.
type Linked struct {
	work.Written
	From    string          `json:"from"`
	Type    object.EdgeType `json:"type"`
	To      string          `json:"to"`
	Removed bool            `json:"removed"`
}

// Link relates two things that can be learnt, or retracts that. It refuses a cycle of hard prerequisites.
func Link(s *work.Store, fromName string, relation object.EdgeType, toName string, remove bool) (out Linked, err error) {
	err = s.Write(func(w *work.Writer) error {
		from, fromErr := work.HeadIn(w.View, fromName, learnableKinds...)
		to, toErr := work.HeadIn(w.View, toName, learnableKinds...)
		if err := cmp.Or(fromErr, toErr); err != nil {
			return err
		}
		if from.Entity == to.Entity {
			return selfPrerequisite(from.Label())
		}
		edge := object.Edge{Type: relation, From: from.Entity, To: to.Entity}
		out = Linked{From: from.Label(), Type: edge.Type, To: to.Label(), Removed: remove}
		if remove {
			if out.Written, err = w.Unrelate(edge); object.HasCode(err, object.CodeNotFound) {
				return object.Errorf(object.BadInput, object.CodeNotFound, "there is no link %s %s %s", out.From, out.Type, out.To).
					WithRemedy("check the order of the names, and --relation")
			}
			return err
		}
		if out.Written, err = w.Relate(edge); err != nil || edge.Type != object.EdgeHardPrerequisite {
			return err
		}
		return query.NewCurriculum(w).CheckCycles(from.Entity)
	})
	return out, err
}

// Path plans a route to a target on one track, from what a learner knows.
func Path(s *work.Store, target, audience string, known []string) (query.Route, error) {
	var ids []object.EntityID
	for _, name := range append([]string{target}, known...) {
		id, err := s.View.ResolveEntity(name, learnableKinds...)
		if err != nil {
			return query.Route{}, err
		}
		ids = append(ids, id)
	}
	found, err := query.NewCurriculum(s.View).Path(ids[0], audience, ids[1:]...)
	if err != nil {
		return query.Route{}, err
	}
	return *found, nil
}
