package verify

func init() {
	rules = append(rules, Rule{"acceptance", "an acceptance is not signed by a person who is trusted here for review", true, func(a *audited) error {
		for _, decision := range a.decisions.All {
			if decision.Type.IsAcceptance() && decision.Current && !decision.Ended && !decision.Authorized {
				a.report("trust their key with `mcl trust add`, or run `mcl retract "+decision.CID.String()+"`",
					"accepted as %s in the name of %s, against the policy", decision.Type, decision.Decider)
			}
		}
		return nil
	}})
}
