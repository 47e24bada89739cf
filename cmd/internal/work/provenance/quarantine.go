package provenance

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// Suspects are the things to hold back, or with Lift to release: by name, by run, or by who wrote them.
type Suspects struct {
	Refs []string
	By   string
	Lift bool
}

// Quarantined lists what was held back or released.
type Quarantined struct {
	Changed []work.Written `json:"changed"`
	Lifted  bool           `json:"lifted"`
}

// Quarantine holds things back from public releases and training, or ends that.
func Quarantine(ctx context.Context, s *work.Store, in Suspects) (Quarantined, error) {
	out := Quarantined{[]work.Written{}, in.Lift}
	if len(in.Refs) == 0 && in.By == "" {
		return out, work.Usagef("say what to quarantine, by name or with --by")
	}
	chosen, err := in.choose(ctx, s)
	if err != nil {
		return out, err
	}
	err = s.Write(func(w *work.Writer) error {
		for _, id := range chosen {
			written, err := w.Put(work.Draft{Entity: id, Edit: func(v *object.Version) { v.Quarantined = !in.Lift }})
			if err != nil {
				return err
			}
			if written.Changed {
				out.Changed = append(out.Changed, written)
			}
		}
		return nil
	})
	return out, err
}

// authoredKinds leaves out what many writers share, such as an environment, and a run's chain of events.
var authoredKinds = []object.Kind{
	object.KindSource, object.KindConcept, object.KindClaim, object.KindFormalization,
	object.KindEvidence, object.KindReview, object.KindArtifact, object.KindUnit,
}

func (in Suspects) choose(ctx context.Context, s *work.Store) ([]object.EntityID, error) {
	var chosen, runs []object.EntityID
	for _, ref := range in.Refs {
		head, err := s.Head(ref)
		if err != nil {
			return nil, err
		}
		if chosen = append(chosen, head.Entity); head.Of == object.KindRun {
			runs = append(runs, head.Entity)
		}
	}
	if len(runs) == 0 && in.By == "" {
		return chosen, nil
	}
	theirs := func(v object.Record) bool {
		return slices.Contains(runs, v.Run) || in.By != "" && slices.Contains([]string{v.Actor.Name, v.Actor.Email, v.Actor.Model}, in.By)
	}
	for _, kind := range append([]object.Kind{object.KindRun}, authoredKinds...) {
		for id, err := range s.View.Entities(kind) {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			versions, err := s.View.Versions(id)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(versions, theirs) {
				chosen = append(chosen, id)
			}
		}
	}
	if len(chosen) == 0 {
		return nil, object.Errorf(object.BadInput, object.CodeNotFound, "nothing here was written by %q", in.By).WithRemedy("`mcl prov show` lists the contributors")
	}
	return chosen, nil
}
