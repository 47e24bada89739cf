package verify

import (
	"cmp"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// A claim that is bound to a declaration has its status as of the current checkout. That says which statement
// the declaration had in the snapshot, and which terms prove it there. A result with other terms is history.

// Broken says that a bound declaration had a proof, and has none in the current snapshot.
type Broken struct {
	Theorem string `json:"theorem"`
	// Reason is one of the judge's, or bad_statement, or other_environment.
	Reason string `json:"reason"`
	// LastHeld is absent if it held only before the store's first snapshot.
	LastHeld *object.Moment `json:"last_held,omitempty"`
}

var brokenWords = map[string]string{
	string(object.ReasonSorry):             "rests on sorry",
	string(object.ReasonMissingTheorem):    "is not declared",
	string(object.ReasonForbiddenAxiom):    "rests on an axiom that the policy does not admit",
	string(object.ReasonUnsafeDeclaration): "rests on unsafe or partial code",
	string(object.ReasonKernelRejected):    "is refused by the kernel",
	"bad_statement":                        "has a statement that cannot be read",
	"other_environment":                    "is pinned to another Lean or other libraries",
	"wanted":                               "has no proof yet",
}

func (b Broken) String() string {
	text := b.Theorem + " " + cmp.Or(brokenWords[b.Reason], "could not be checked")
	if b.LastHeld != nil {
		text += "; it last held at " + b.LastHeld.String()
	}
	return text
}

// readBinding gives a binding the statement that the current checkout has for it. It is false if that is withheld.
func (d *dossier) readBinding(binding *filed[*object.Formalization]) (here bool, err error) {
	if !binding.body.Source.IsZero() {
		return true, nil
	}
	if d.bound == nil {
		d.bound = map[object.EntityID]object.Bound{}
		if d.checkout, err = object.CheckoutOf(d.graph); err != nil {
			return false, err
		}
	}
	if d.checkout == nil {
		return true, nil
	}
	bound, _, err := d.checkout.Find(d.graph, object.BoundKey(binding.Entity, binding.body))
	if d.bound[binding.Entity] = bound; !bound.Reading.IsZero() {
		binding.body = nil
		for _, version := range d.history {
			if version.CID == bound.Reading.CID && version.IsReading() && version.About[1] == binding.Entity {
				binding.body = version.body
			}
		}
	}
	return binding.body != nil, err
}

// isPast reports whether a result is not the proof that the current snapshot has of a bound statement.
func (s *Statement) isPast(file *dossier, check *object.Check) bool {
	bound, isBound := file.bound[s.Entity]
	return isBound && check.Terms != bound.Terms.CID
}

// placeInTime says as of when a bound statement stands as it does, and whether it has broken.
func (s *Statement) placeInTime(file *dossier) {
	bound, isBound := file.bound[s.Entity]
	if !isBound {
		return
	}
	at := file.checkout.At
	s.Snapshot = &at
	switch held := bound.LastHeld != nil || slices.ContainsFunc(s.Results, func(r Result) bool { return r.Past && r.Verifier != "" }); {
	case s.Verification.Checked():
		s.explain(AxisVerification, "that is as of %s", at)
	case bound.Key == nil:
		s.explain(AxisVerification, "it has not been checked at %s", at)
	case bound.Reason != "" && held:
		s.Verification, s.Broken = Stale, &Broken{s.Theorem, bound.Reason, bound.LastHeld}
		s.reasons = slices.DeleteFunc(s.reasons, func(r Reason) bool { return r.Axis == AxisVerification })
		s.explain(AxisVerification, "broken at %s: %s", at, s.Broken)
	case bound.Reason != "":
		s.explain(AxisVerification, "at %s, %s", at, Broken{Theorem: s.Theorem, Reason: bound.Reason})
	}
}
