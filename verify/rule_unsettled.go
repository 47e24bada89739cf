package verify

import (
	"github.com/mathclaim/mcl/object"
)

func init() {
	rules = append(rules, Rule{"unsettled", "a claim is neither proved nor disproved, and no acceptance covers it", false, func(a *audited) error {
		settled := a.Research == Proved || a.Research == Disproved
		if !settled && !a.accepted(object.DecisionEvidence) && !a.accepted(object.DecisionRisk) && !a.accepted(object.DecisionDiscovery) {
			a.report("follow the next step in `mcl status NAME`, or run `mcl accept NAME`", "it is %s", a.Research)
		}
		return nil
	}})
}
