package verify

func init() {
	rules = append(rules, Rule{"kernel", "every result that counts comes from a kernel with known soundness bugs", false, func(a *audited) error {
		var affected string
		for _, result := range a.results() {
			if result.Standing != Counts {
				continue
			}
			if affected = result.Kernel; len(MissingFixes(affected)) == 0 {
				return nil
			}
		}
		if affected != "" {
			a.report("check it again under a newer Lean with `mcl bump`", "Lean %s checked it, and has known soundness bugs", affected)
		}
		return nil
	}})
}
