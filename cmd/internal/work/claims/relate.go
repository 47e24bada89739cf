package claims

import (
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// A Relation is an edge between two named things.
type Relation struct {
	Ref      string
	Relation object.EdgeType
	To       string
	Notes    string
	Remove   bool
}

// Related is an edge as it was written.
type Related struct {
	work.Written
	From     string          `json:"from"`
	Relation object.EdgeType `json:"relation"`
	To       string          `json:"to"`
	Removed  bool            `json:"removed"`
}

// Relate records an edge, or retracts it.
func Relate(s *work.Store, in Relation) (out Related, err error) {
	if in.Relation == object.EdgeHardPrerequisite && !in.Remove {
		return out, object.Invalidf("a hard prerequisite must be checked for cycles").WithRemedy("record it with `mcl pedagogy link`")
	}
	err = s.Write(func(w *work.Writer) error {
		from, err := work.HeadIn(w.View, in.Ref)
		if err != nil {
			return err
		}
		to, err := work.HeadIn(w.View, in.To)
		if err != nil {
			return err
		}
		out = Related{From: from.Label(), Relation: in.Relation, To: to.Label(), Removed: in.Remove}
		edge := object.Edge{Type: in.Relation, From: from.Entity, To: to.Entity, Notes: in.Notes}
		if !in.Remove {
			out.Written, err = w.Relate(edge)
			return err
		}
		out.Written, err = w.Unrelate(edge)
		if object.HasCode(err, object.CodeNotFound) {
			return object.Errorf(object.BadInput, object.CodeNotFound, "there is no edge %s %s %s", out.From, in.Relation, out.To).
				WithRemedy("`mcl show` lists an entity's edges")
		}
		return err
	})
	return out, err
}
