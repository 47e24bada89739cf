package runs

import (
	"cmp"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

// A Resume is what earlier runs on the same statement leave to the next.
type Resume struct {
	// Sketch is the latest, as a whole Lean file. Refute says that it is of the negation.
	Sketch      string              `json:"sketch,omitempty"`
	Refute      bool                `json:"refute,omitempty"`
	Obligations []ResumedObligation `json:"obligations,omitempty"`
	// Failed has the latest first. Omitted is how many more there are.
	Failed  []FailedStep `json:"failed,omitempty"`
	Omitted int          `json:"omitted,omitempty"`
}

// A ResumedObligation is a hole of that sketch, or of a sketch of one.
type ResumedObligation struct {
	Name      string          `json:"name"`
	State     ObligationState `json:"state"`
	Statement string          `json:"statement"`
	Sent
}

// Sent is the tactics or the file of a step.
type Sent struct {
	By    string `json:"by,omitempty"`
	Proof string `json:"proof,omitempty"`
}

// A FailedStep is an attempt that need not be made again.
type FailedStep struct {
	// On is the obligation's statement, and is empty for the claim's own.
	On string `json:"on,omitempty"`
	Sent
	Refute bool   `json:"refute,omitempty"`
	Error  string `json:"error"`
}

// maxFailedBytes keeps the failures from crowding out the rest of an answer.
const maxFailedBytes = 6000

// predecessors returns the other runs on the same statement that the reader may build on, the latest first.
func (h *history) predecessors(view index.View) ([]*history, error) {
	if blind, err := query.IsBlind(ledger(view), h.claim()); blind || err != nil {
		return nil, err
	}
	runs, err := runsOn(view, h.claim())
	slices.Reverse(runs)
	return slices.DeleteFunc(runs, func(other *history) bool {
		secret, err := isRestricted(view, other.head)
		return other.head.Entity == h.head.Entity || other.hidden || other.run.Formalization != h.run.Formalization || (secret || err != nil) && !h.head.Restricted
	}), err
}

// resume returns nil if no earlier run took a step on the statement as it is now.
func (h *history) resume(view index.View) (*Resume, error) {
	earlier, err := h.predecessors(view)
	if err != nil || len(earlier) == 0 || h.run.Formalization.IsZero() {
		return nil, err
	}
	head, err := object.Head(view, h.run.Formalization)
	if err != nil {
		return nil, err
	}
	statement, err := object.Load[*object.Formalization](view, head.Body)
	if err != nil {
		return nil, err
	}
	r, room := &Resume{}, maxFailedBytes
	for _, other := range earlier {
		root := other.sketches[""]
		if root != nil && root.result.Statement != statement.Source {
			continue
		} else if root != nil && r.Sketch == "" {
			r.addSketch(view, other, root)
		}
		for _, e := range slices.Backward(other.events) {
			if e.Result == nil || e.Job == nil || other.request(e.Job).Step == nil || summarize(e).Outcome != Failed {
				continue
			}
			step := other.request(e.Job).Step
			failed := FailedStep{Sent: sentIn(view, step.Tactics, step.Proof, 1500), Refute: step.Refutes, Error: text.Shorten(summarize(e).Detail, 200)}
			if o := other.obligation(step.Obligation); o != nil {
				failed.On = text.Shorten(o.declaration(), 300)
			} else if e.Result.Checks[0].Statement != statement.Source {
				continue
			}
			if slices.Contains(r.Failed, failed) {
				continue
			} else if room -= len(failed.On + failed.By + failed.Proof + failed.Error); room < 0 {
				r.Omitted++
			} else {
				r.Failed = append(r.Failed, failed)
			}
		}
	}
	if r.Sketch == "" && len(r.Failed) == 0 {
		return nil, nil
	}
	return r, nil
}

func (r *Resume) addSketch(view index.View, h *history, root *sketch) {
	r.Sketch, r.Refute = sentIn(view, object.CID{}, cmp.Or(root.result.Sketch, root.step.Proof), 1<<20).Proof, root.step.Refutes
	for _, o := range h.obligations {
		resumed := ResumedObligation{Name: o.Name, State: h.stateOf(o), Statement: o.declaration()}
		switch split := h.sketches[o.Name]; {
		case r.Sketch == "" || resumed.State == Abandoned || !h.current(o):
			continue
		case !o.proof.IsZero():
			resumed.Sent = sentIn(view, o.tactics, o.proof, 1500)
		case split != nil:
			resumed.Sent = sentIn(view, split.step.Tactics, split.step.Proof, 1<<20)
		}
		r.Obligations = append(r.Obligations, resumed)
	}
}

// sentIn prefers the tactics. A file that cannot be read is left out.
func sentIn(from object.Getter, tactics, proof object.CID, limit int) Sent {
	content, _ := object.LoadFile(from, cmp.Or(tactics, proof))
	if tactics.IsZero() {
		return Sent{Proof: text.Shorten(string(content), limit)}
	}
	return Sent{By: text.Shorten(string(content), limit)}
}
