package work

import (
	"slices"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// codeExpectRequired means that a change to an existing entity must name the head that it is based on.
const codeExpectRequired = "expect_required"

// checkExpected fails the action's first update unless the version that
// --expect names is still the one head of its entity.
func (w *Writer) checkExpected() error {
	s := w.store
	if s.Expect == "" || s.expectChecked {
		return nil
	}
	s.expectChecked = true
	target, err := w.Resolve(s.Expect)
	if err != nil {
		return err
	}
	if target.CID.IsZero() {
		return object.Invalidf("the expected head %q is not a version's CID", s.Expect).WithRemedy("copy the cid that `mcl log NAME` shows first")
	}
	if target.Entity.IsZero() {
		return object.Errorf(object.No, refs.CodeStale, "the expected head %s is not a version in this store", s.Expect).
			WithObject(s.Expect).WithRemedy("copy the cid that `mcl log NAME` shows first")
	}
	if w.expected, err = object.LoadRecord(w, target.CID); err != nil {
		return err
	}
	heads, err := w.HeadCIDs(target.Entity)
	if err == nil && !slices.Equal(heads, []object.CID{target.CID}) {
		return refs.Stale(w.expected.Label(), s.Expect, heads)
	}
	return err
}

// Expect guards a change to existing entities, and comes before the change.
// The caller's expected head must belong to one of them, and an agent must give one.
func (w *Writer) Expect(heads ...object.Record) error {
	s := w.store
	switch {
	case s.Expect == "" && s.Agent && len(heads) > 0:
		return object.Errorf(object.BadInput, codeExpectRequired, "%s %s exists, so a change to it must name the head it is based on", heads[0].Of, heads[0].Label()).
			WithObject(heads[0].Ref()).WithRemedy("read it, then send expect: %q", heads[0].CID)
	case w.expected.Version == nil || slices.ContainsFunc(heads, func(h object.Record) bool { return h.Entity == w.expected.Entity }):
		return nil
	case len(heads) == 0:
		return refs.Stale("the entity", s.Expect, nil)
	}
	return refs.Stale(heads[0].Label(), s.Expect, []object.CID{heads[0].CID})
}

// Unmoved fails if an entity has changed since head was read, as it may have while Lean worked.
func (w *Writer) Unmoved(head object.Record) error {
	heads, err := w.HeadCIDs(head.Entity)
	if err == nil && !slices.Contains(heads, head.CID) {
		return refs.Stale(head.Label(), head.CID.String(), heads)
	}
	return err
}
