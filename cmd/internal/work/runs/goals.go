package runs

import (
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// An ObligationState says where an obligation stands within its run.
type ObligationState string

// The states of an obligation.
const (
	Unproved  ObligationState = "open"
	Split     ObligationState = "decomposed"
	Checked   ObligationState = "checked"
	Deferred  ObligationState = "waiting" // proved from a claim that was open
	False     ObligationState = "refuted"
	Abandoned ObligationState = "abandoned" // a later sketch, or a direct proof, made it needless
)

// Values lists the states.
func (ObligationState) Values() []string {
	return []string{string(Unproved), string(Split), string(Checked), string(False), string(Abandoned), string(Deferred)}
}

type obligation struct {
	object.Obligation
	// within is the sketch that it is a hole of.
	within *sketch
	proof  object.CID
	// tactics are those of its proof, if it was sent so, and waits says that this cites an open claim.
	tactics        object.CID
	refuted, waits bool
	lemma          object.EntityID
	// failures are the evidence of the attempts on it that were not accepted.
	failures []object.Mention
}

type sketch struct {
	// parent names the obligation that it splits, or is empty for the run's own statement.
	parent  string
	step    *object.Step
	result  *object.StepResult
	holes   []*obligation
	dropped bool
}

// goals is a run's tree of sketches and obligations.
type goals struct {
	obligations []*obligation
	// sketches holds the latest sketch of each goal.
	sketches map[string]*sketch
	// borrowed are the lemmas that any step has used.
	borrowed []object.Mention
}

func (g *goals) obligation(name string) *obligation {
	if at := slices.IndexFunc(g.obligations, func(o *obligation) bool { return o.Name == name }); at >= 0 {
		return g.obligations[at]
	}
	return nil
}

// findObligation also takes a hole's theorem name, which means the latest of that name.
func (g *goals) findObligation(word string) (*obligation, error) {
	var names []string
	for _, o := range slices.Backward(g.obligations) {
		if strings.EqualFold(o.Name, word) || o.Theorem == word {
			return o, nil
		}
		names = append([]string{o.Name}, names...)
	}
	failure := object.Errorf(object.BadInput, object.CodeNotFound, "the run has no obligation %q", word)
	if names == nil {
		return nil, failure.WithRemedy("leave it out; obligations come from a decompose step")
	}
	return nil, failure.WithRemedy("use one of: %s", strings.Join(names, ", "))
}

func (g *goals) advance(step *object.Step, result *object.StepResult) {
	g.borrowed = append(g.borrowed, step.Uses...)
	g.split(step, result)
	for _, check := range result.Checks {
		o, waits := g.obligation(check.Obligation), check.Reason == object.ReasonOpenLemma
		switch {
		case o == nil || check.Proof.IsZero() || waits && check.Refutes:
		case check.Result != object.Accepted && !waits:
			o.failures = append(o.failures, check.Evidence)
		case check.Refutes:
			o.refuted = true
		case check.Obligation == step.Obligation:
			o.proof, o.waits, o.tactics = check.Proof, waits, step.Tactics
		default:
			o.proof, o.waits, o.tactics = check.Proof, waits, object.CID{}
		}
	}
}

func (g *goals) split(step *object.Step, result *object.StepResult) {
	if len(result.Obligations) == 0 || step.Obligation != "" && g.obligation(step.Obligation) == nil {
		return
	}
	if g.sketches == nil {
		g.sketches = map[string]*sketch{}
	} else if earlier := g.sketches[step.Obligation]; earlier != nil {
		earlier.dropped = true
	}
	added := &sketch{parent: step.Obligation, step: step, result: result}
	for _, hole := range result.Obligations {
		added.holes = append(added.holes, &obligation{Obligation: hole, within: added})
	}
	g.sketches[step.Obligation], g.obligations = added, append(g.obligations, added.holes...)
}

// current reports whether every sketch above an obligation is still the one in use.
func (g *goals) current(o *obligation) bool {
	parent := g.obligation(o.within.parent)
	return !o.within.dropped && (parent == nil || g.current(parent))
}

func (g *goals) stateOf(o *obligation) ObligationState {
	switch parent := g.obligation(o.within.parent); {
	case o.waits:
		return Deferred
	case !o.proof.IsZero():
		return Checked
	case o.refuted:
		return False
	case o.within.dropped || parent != nil && g.stateOf(parent) != Split:
		return Abandoned
	case g.sketches[o.Name] != nil:
		return Split
	}
	return Unproved
}

// inState lists the obligations in one state.
func (g *goals) inState(state ObligationState) []*obligation {
	return slices.DeleteFunc(slices.Clone(g.obligations), func(o *obligation) bool { return g.stateOf(o) != state })
}
