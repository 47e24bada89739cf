package verify

func init() {
	rules = append(rules, Rule{"review", "a statement was rejected, or was checked by the kernel and has no independent review", false, func(a *audited) error {
		if a.Fidelity == FidelityRejected || a.Verification.Checked() && a.Fidelity != Verified {
			a.report("see `mcl review NAME`", "%s", a.Why(AxisFidelity))
		}
		return nil
	}})
}
