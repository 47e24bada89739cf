package verify

const lockRule = "lock"

func init() {
	rules = append(rules, Rule{lockRule, "a claim or its statement changed behind a lock", true, func(a *audited) error {
		for _, lock := range a.decisions.Locks() {
			if change := changeSince(lock.body, a.Status); change != "" {
				a.report("undo the change, or have a reviewer run `mcl unlock NAME`", "%s after %s locked it", change, lock.Decider)
			}
		}
		if a.decisions.Withheld > 0 {
			a.report("audit a store that holds it", "a decision is withheld, and it could be a lock")
		}
		return nil
	}})
}
