package verify

import (
	"strings"
)

func init() {
	rules = append(rules, Rule{"axioms", "a result rests on an assumption, or on an axiom that the policy does not admit", false, func(a *audited) error {
		for _, result := range a.results() {
			if result.Standing == AgainstPolicy {
				a.report("see `mcl verify audit NAME`", "%s does not count: %s", result.noun(), result.Why)
			} else if result.Standing == Counts && len(result.Conditions) > 0 {
				a.report("see `mcl verify audit NAME`", "%s assumes %s", result.noun(), strings.Join(result.Conditions, ", "))
			}
		}
		return nil
	}})
}
