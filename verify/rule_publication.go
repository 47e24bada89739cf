package verify

func init() {
	rules = append(rules, Rule{"publication", "a licence, a restriction, a quarantine or an unpinned library keeps a claim private", false, func(a *audited) error {
		for _, blocker := range a.Blockers {
			a.report("see `mcl release preview NAME --public`", "%s", blocker)
		}
		return nil
	}})
}
