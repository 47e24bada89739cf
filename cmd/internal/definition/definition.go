// Package definition tells how a concept's Lean declarations stand in the current snapshot.
//
// A definition asserts nothing, so it has no evidence and no review. Its state is the checkout's
// word, which no key signs, and no claim's status depends on it.
package definition

import (
	"slices"

	"github.com/mathclaim/mcl/object"
)

// A State is how far a definition has come in Lean.
type State string

// The states.
const (
	NotStated  State = "not_stated" // it names no declaration
	Unchecked  State = "unchecked"  // no snapshot has looked for it
	Missing    State = "missing"    // the snapshot does not declare it
	Incomplete State = "incomplete" // it rests on a hole, or a kernel did not accept it
	Defined    State = "defined"
)

var weakestFirst = []State{NotStated, Missing, Unchecked, Incomplete, Defined}

// Values lists the states.
func (State) Values() (values []string) {
	for _, state := range weakestFirst {
		values = append(values, string(state))
	}
	return values
}

// A Status is that of the weakest of a concept's declarations.
type Status struct {
	State        State          `json:"state"`
	Declarations []Declaration  `json:"declarations,omitempty"`
	Snapshot     *object.Moment `json:"snapshot,omitempty"`
}

// A Declaration is one that a concept names.
type Declaration struct {
	Name  string `json:"name"`
	State State  `json:"state"`
	// Reason is the judge's code for what holds it back.
	Reason string `json:"reason,omitempty"`
	Place  string `json:"place,omitempty"`
}

// Key is where a checkout keeps one of a concept's declarations.
func Key(concept object.EntityID, declaration string) []byte {
	return object.BoundKey(concept, &object.Formalization{Theorem: declaration})
}

// Assess reads a concept's status from a checkout, which may be nil.
func Assess(from object.Getter, checkout *object.Checkout, id object.EntityID, concept *object.Concept) (Status, error) {
	status := Status{State: NotStated}
	for i, name := range concept.Declarations {
		d := Declaration{Name: name, State: Unchecked}
		if checkout != nil {
			bound, found, err := checkout.Find(from, Key(id, name))
			if err != nil {
				return status, err
			} else if found {
				d.State, d.Reason, d.Place, status.Snapshot = stateOf(bound), bound.Reason, bound.Place, &checkout.At
			}
		}
		if i == 0 || slices.Index(weakestFirst, d.State) < slices.Index(weakestFirst, status.State) {
			status.State = d.State
		}
		status.Declarations = append(status.Declarations, d)
	}
	return status, nil
}

func stateOf(bound object.Bound) State {
	switch object.Reason(bound.Reason) {
	case "":
		return Defined
	case object.ReasonMissingTheorem:
		return Missing
	}
	return Incomplete
}
