package govern

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "prov quarantine", Needs: writes, Summary: "Hold things back from public releases and training",
		Help: `Name anything, or a run to hold back all that it wrote, or give --by for all that one actor or
model wrote. Nothing is deleted, and no proof or review stops counting.`,
		Example: "mcl prov quarantine odd-sum\nmcl prov quarantine --by prover-7b --dry-run\nmcl prov quarantine odd-sum --lift",
	}, quarantine)
}

type quarantineInput struct {
	Refs []string `json:"refs" arg:"[NAME...]" help:"what to hold back"`
	By   string   `json:"by" help:"the name of an actor or a model"`
	Lift bool     `json:"lift" help:"end the quarantine"`
}

type quarantined struct {
	Changed []work.Written `json:"changed"`
	Lifted  bool           `json:"lifted"`
}

func (q quarantined) Text(p *porcelain.Printer) {
	verb := "quarantined"
	if q.Lifted {
		verb = "released"
	}
	for _, written := range q.Changed {
		p.Linef("%s %s %s", verb, written.Kind, cmp.Or(written.Name, written.Entity.String()))
	}
	if len(q.Changed) == 0 {
		p.Linef("nothing changed")
	}
}

func quarantine(ctx context.Context, s *porcelain.Session, in quarantineInput) (quarantined, error) {
	out := quarantined{[]work.Written{}, in.Lift}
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

func (in quarantineInput) choose(ctx context.Context, s *porcelain.Session) ([]object.EntityID, error) {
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
