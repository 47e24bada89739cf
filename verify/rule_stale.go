package verify

import (
	"github.com/mathclaim/mcl/object"
)

func init() {
	rules = append(rules, Rule{"stale", "a proof no longer counts, and no one has accepted that as a risk", true, func(a *audited) error {
		if a.Verification == Stale && !a.accepted(object.DecisionRisk) {
			a.report("check it again with `mcl check` or `mcl bump`, or own the gap with `mcl accept NAME --as risk`", "%s", a.Why(AxisVerification))
		}
		return nil
	}})
}
