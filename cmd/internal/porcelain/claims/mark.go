package claims

import (
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "mark", Group: porcelain.Govern, Needs: writes,
		Summary: "Change the name, licence, tags or permitted uses of anything",
		Help:    "Marks are no part of a body, so reviews and proofs stand. Restricting a body salts it, and a claim then needs a new review.",
		Example: "mcl mark odd-sum --license CC-BY-4.0\nmcl mark odd-sum --training held_out_eval",
	}, mark)
	porcelain.Register(porcelain.Action{
		Name: "retract", Aliases: []string{"claim retract"}, Group: porcelain.Govern, Needs: writes,
		Summary: "Withdraw a claim, a statement or anything else",
		Help:    "History is kept, and the retraction reaches clones. A review is withdrawn only by a later review from the same key.",
		Example: "mcl retract odd-sum\nmcl retract odd-sum --undo",
	}, retract)
}

type markInput struct {
	Ref string `json:"ref" arg:"NAME" help:"what to mark"`
	Marks
	Unrestrict bool                  `json:"unrestrict" help:"lift the restriction from this entity's current version"`
	Untag      []string              `json:"untag" help:"a tag to remove"`
	Training   object.TrainingStatus `json:"training" help:"narrow its use in training"`
	Rename     string                `json:"rename" help:"a new name; the old one stays as an alias"`
}

func mark(_ context.Context, s *porcelain.Session, in markInput) (_ porcelain.Written, err error) {
	if in.License != "" {
		if in.License, err = verify.NormalizeLicense(in.License); err != nil {
			return porcelain.Written{}, err
		}
	}
	return amend(s, in.Ref, func(w *porcelain.Writer, head object.Record) (porcelain.Draft, error) {
		draft := porcelain.Draft{Name: in.Rename, License: in.License, Restricted: in.Restricted, Tags: in.Tags, Edit: in.edit}
		if in.Rename == "" || in.Rename == head.Name {
			return draft, nil
		}
		if head.Name != "" {
			draft.Aliases = []string{head.Name}
		}
		other, err := existing(w.View, in.Rename, head.Of)
		if err == nil && other.Version != nil && other.Entity != head.Entity {
			err = object.Errorf(object.No, "name_taken", "another %s is named %s", head.Of, in.Rename).WithRemedy("choose another name")
		}
		return draft, err
	})
}

func (in markInput) edit(v *object.Version) {
	v.Restricted = v.Restricted && !in.Unrestrict
	if v.Tags = slices.DeleteFunc(v.Tags, func(tag string) bool { return slices.Contains(in.Untag, tag) }); len(v.Tags) == 0 {
		v.Tags = nil
	}
	if in.Training != "" {
		v.Training = in.Training
	}
}

type retractInput struct {
	Ref  string `json:"ref" arg:"NAME" help:"what to retract"`
	Undo bool   `json:"undo" help:"bring it back"`
}

func retract(_ context.Context, s *porcelain.Session, in retractInput) (porcelain.Written, error) {
	return amend(s, in.Ref, func(_ *porcelain.Writer, head object.Record) (porcelain.Draft, error) {
		if head.Of == object.KindReview {
			return porcelain.Draft{}, object.Invalidf("only its signer can withdraw a review").WithRemedy("run `mcl review` again with the same key")
		}
		return porcelain.Draft{Edit: func(v *object.Version) { v.Retracted = !in.Undo }}, nil
	})
}

// amend gives an entity a new version with the same body.
func amend(s *porcelain.Session, ref string, change func(*porcelain.Writer, object.Record) (porcelain.Draft, error)) (written porcelain.Written, err error) {
	err = s.Write(func(w *porcelain.Writer) error {
		head, err := porcelain.HeadIn(w.View, ref)
		if err != nil {
			return err
		}
		if err := w.Expect(head); err != nil {
			return err
		}
		draft, err := change(w, head)
		if err != nil {
			return err
		}
		draft.Entity = head.Entity
		written, err = w.Put(draft)
		return err
	})
	return written, err
}
