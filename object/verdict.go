package object

// An Outcome is the judge's answer. Only Accepted is a proof, and Rejected
// refutes nothing: it says that this attempt fails.
type Outcome string

// The outcomes.
const (
	Accepted  Outcome = "accepted"
	Rejected  Outcome = "rejected"
	Undecided Outcome = "undecided"
)

// Values lists the outcomes.
func (Outcome) Values() []string { return valuesOf(Accepted, Rejected, Undecided) }

// A Reason says why a proof was not accepted.
type Reason string

// The reasons.
const (
	ReasonElaborationFailed Reason = "elaboration_failed"
	ReasonMissingTheorem    Reason = "missing_theorem"
	ReasonStatementMismatch Reason = "statement_mismatch"
	ReasonSorry             Reason = "sorry"
	ReasonForbiddenAxiom    Reason = "forbidden_axiom"
	ReasonUnsafeDeclaration Reason = "unsafe_declaration"
	ReasonKernelRejected    Reason = "kernel_rejected"
	ReasonForbiddenImport   Reason = "forbidden_import"
	// ReasonResourceLimit means that Lean ran out of time or memory.
	ReasonResourceLimit   Reason = "resource_limit"
	ReasonUnavailable     Reason = "unavailable"
	ReasonKernelsDisagree Reason = "kernels_disagree"
	// ReasonOpenLemma means that the proof is right but for a lemma that has none yet.
	ReasonOpenLemma Reason = "open_lemma"
)

// Values lists the reasons.
func (Reason) Values() []string {
	return valuesOf(ReasonElaborationFailed, ReasonMissingTheorem, ReasonStatementMismatch, ReasonSorry,
		ReasonForbiddenAxiom, ReasonUnsafeDeclaration, ReasonKernelRejected, ReasonForbiddenImport,
		ReasonResourceLimit, ReasonUnavailable, ReasonKernelsDisagree, ReasonOpenLemma)
}

// A Diagnostic is a message from Lean. It explains a verdict and never decides one.
type Diagnostic struct {
	File     string `json:"file,omitempty"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Goal     string `json:"goal,omitempty"`
}

// An Axiom is an axiom's name with the hash of what it states.
type Axiom struct {
	Name string `json:"name" toml:"name"`
	Hash string `json:"hash,omitempty" toml:"hash,omitempty"`
}

// StandardAxioms returns the axioms of ordinary classical mathematics in Lean.
func StandardAxioms() []string { return []string{"propext", "Quot.sound", "Classical.choice"} }
