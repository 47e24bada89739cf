package verify

import (
	"github.com/mathclaim/mcl/object"
)

func init() {
	rules = append(rules, Rule{"disproved", "a claim is refuted, and no one has accepted that as a discovery", true, func(a *audited) error {
		if a.Research == Proved || a.accepted(object.DecisionDiscovery) {
			return nil
		}
		const remedy = "repair it and retract it, or own the finding with `mcl accept NAME --as discovery`"
		for _, result := range a.results() {
			switch {
			case !result.Refutes:
			case a.Research == Disproved:
				a.report(remedy, "it is disproved")
			case result.Standing == Counts:
				a.report(remedy, "the kernel accepted a refutation of its statement")
			case result.Standing == OnlyReported:
				// A fresh clone trusts no verifier yet, and must not pass for that reason.
				if head, _ := object.Head(a.graph, result.Record.Entity); head.Version == nil || !head.Retracted {
					a.report("replay it with `mcl fsck --replay`", "a refutation is reported, and has not been replayed here")
				}
			}
		}
		return nil
	}})
}
