package object

// A RepairOperation says how a repaired claim differs from the original.
type RepairOperation string

// The operations.
const (
	RepairAddHypothesis    RepairOperation = "add_hypothesis"
	RepairExcludeBoundary  RepairOperation = "exclude_boundary_case"
	RepairWeakenConclusion RepairOperation = "weaken_conclusion"
	RepairRestrictDomain   RepairOperation = "restrict_domain"
	RepairAsymptotic       RepairOperation = "make_asymptotic"
	RepairSplitCases       RepairOperation = "split_cases"
	RepairEquivalence      RepairOperation = "use_equivalence"
)

// Values lists the operations.
func (RepairOperation) Values() []string {
	return valuesOf(RepairAddHypothesis, RepairExcludeBoundary, RepairWeakenConclusion, RepairRestrictDomain,
		RepairAsymptotic, RepairSplitCases, RepairEquivalence)
}
