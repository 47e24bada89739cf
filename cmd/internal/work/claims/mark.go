package claims

import (
	"cmp"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Marking changes what an entity's version says of it, and not its body.
type Marking struct {
	Marks
	Unrestrict bool
	Untag      []string
	Training   object.TrainingStatus
	Rename     string
}

// Mark changes the marks of whatever ref names.
func Mark(s *work.Store, ref string, in Marking) (_ work.Written, err error) {
	if in.License != "" {
		if in.License, err = verify.NormalizeLicense(in.License); err != nil {
			return work.Written{}, err
		}
	}
	if in.Restricted {
		defer func() { err = cmp.Or(err, packs.WarnOfSharing(s)) }()
	}
	return amend(s, ref, func(w *work.Writer, head object.Record) (work.Draft, error) {
		draft := work.Draft{Name: in.Rename, License: in.License, Restricted: in.Restricted, Tags: in.Tags, Edit: in.edit}
		if in.Rename == "" || in.Rename == head.Name {
			return draft, nil
		}
		if head.Name != "" {
			draft.Aliases = []string{head.Name}
		}
		other, err := existing(w.View, in.Rename, head.Of)
		if err == nil && other.Version != nil && other.Entity != head.Entity {
			err = object.Errorf(object.No, work.CodeNameTaken, "another %s is named %s", head.Of, in.Rename).WithRemedy("choose another name")
		}
		return draft, err
	})
}

func (in Marking) edit(v *object.Version) {
	v.Restricted = v.Restricted && !in.Unrestrict
	if v.Tags = slices.DeleteFunc(v.Tags, func(tag string) bool { return slices.Contains(in.Untag, tag) }); len(v.Tags) == 0 {
		v.Tags = nil
	}
	if in.Training != "" {
		v.Training = in.Training
	}
}

// Retract withdraws whatever ref names, or with undo brings it back.
func Retract(s *work.Store, ref string, undo bool) (work.Written, error) {
	return amend(s, ref, func(_ *work.Writer, head object.Record) (work.Draft, error) {
		if head.Of == object.KindReview {
			return work.Draft{}, object.Invalidf("only its signer can withdraw a review").WithRemedy("run `mcl review` again with the same key")
		}
		return work.Draft{Edit: func(v *object.Version) { v.Retracted = !undo }}, nil
	})
}

// amend gives an entity a new version with the same body.
func amend(s *work.Store, ref string, change func(*work.Writer, object.Record) (work.Draft, error)) (written work.Written, err error) {
	err = s.Write(func(w *work.Writer) error {
		head, err := work.HeadIn(w.View, ref)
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
