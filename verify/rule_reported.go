package verify

func init() {
	rules = append(rules, Rule{"reported", "a result is reported, and nothing that counts here confirms it", false, func(a *audited) error {
		for _, result := range a.results() {
			if result.Standing == OnlyReported && !a.Verification.Checked() {
				a.report("replay it with `mcl fsck --replay`", "%s has not been replayed here", result.noun())
			}
		}
		return nil
	}})
}
