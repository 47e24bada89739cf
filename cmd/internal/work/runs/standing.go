package runs

import (
	"strings"

	"github.com/mathclaim/mcl/object"
)

// A Standing is where a run stands, and what to do next.
type Standing struct {
	Run      string           `json:"run"`
	State    State            `json:"state"`
	Ending   object.RunEnding `json:"ending,omitempty"`
	Note     string           `json:"note,omitempty"`
	ReopenIf string           `json:"reopen_if,omitempty"`
	// Remaining is what is left of the budget.
	Remaining   string           `json:"remaining"`
	Obligations []ObligationView `json:"obligations"`
	Next        string           `json:"next"`
}

// An ObligationView is an obligation as users see it.
type ObligationView struct {
	Name  string          `json:"name"`
	State ObligationState `json:"state"`
	// Statement is the theorem to prove. Its file is the sketch up to that point, then this.
	Statement string     `json:"statement"`
	File      object.CID `json:"file"`
	Parent    string     `json:"parent,omitempty"`
	// Lemma is the claim that it was promoted to.
	Lemma object.EntityID `json:"lemma,omitzero"`
}

func (o *obligation) declaration() string { return "theorem " + o.Theorem + " : " + o.Goal }

func (h *history) standing() Standing {
	standing := Standing{
		Run: h.head.Label(), State: h.state, Ending: h.ending, Note: h.note, ReopenIf: h.reopenIf,
		Remaining: h.remaining(), Obligations: []ObligationView{}, Next: h.next(),
	}
	for _, o := range h.obligations {
		if state := h.stateOf(o); state != Abandoned {
			standing.Obligations = append(standing.Obligations, ObligationView{o.Name, state, o.declaration(), o.Statement, o.within.parent, o.lemma})
		}
	}
	return standing
}

func (h *history) next() string {
	var open []string
	for _, o := range h.inState(Unproved) {
		open = append(open, o.Name)
	}
	switch {
	case h.checked() && len(h.inState(Checked)) > 0:
		return "the kernel accepted it. Promote any obligation worth reusing, then lease the next claim"
	case h.checked():
		return "the kernel accepted it; lease the next claim"
	case h.state != Open:
		return "this run takes no more steps; lease the next claim"
	case len(h.pending()) > 0:
		return "a step is queued; wait for its job"
	case h.run.Formalization.IsZero():
		return "name this run in your writes, then close it"
	case h.hasFalseHole():
		return "an obligation is false, so its sketch cannot work; submit another"
	case len(open) > 0:
		return "submit a step for each open obligation (" + strings.Join(open, ", ") + "). Its statement also binds all that was in scope at the hole, so intro that first. mcl then assembles the proof"
	}
	return "submit tactics, a file, a refutation or a sketch to decompose, or give up"
}

func (h *history) hasFalseHole() bool {
	for _, o := range h.inState(False) {
		if h.current(o) {
			return true
		}
	}
	return false
}

// checked reports whether the run ended with the kernel's acceptance.
func (h *history) checked() bool {
	return h.ending == object.EndedWithProof || h.ending == object.EndedWithRefutation
}
