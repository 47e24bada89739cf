package verify

func init() {
	rules = append(rules, Rule{"conflict", "edits diverge, or a proof and a refutation both stand", true, func(a *audited) error {
		if a.Conflict {
			a.report("follow the next step in `mcl status NAME`", "%s", a.Why(AxisResearch))
		}
		return nil
	}})
}
