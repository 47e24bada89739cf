package verify

import (
	"github.com/mathclaim/mcl/object"
)

func init() {
	rules = append(rules, Rule{"risk", "a gap was accepted as a risk, and is still open", false, func(a *audited) error {
		if decision, stands := a.decisions.Standing(object.DecisionRisk); stands && a.Research != Proved {
			a.report("prove it, or let accepted risks through with `mcl gate --lenient`", "%s accepted a risk%s", decision.Decider, after(": ", decision.Notes))
		}
		return nil
	}})
}
