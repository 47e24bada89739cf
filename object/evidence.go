package object

import "cmp"

// KindEvidence is the kind of [Evidence].
const KindEvidence Kind = "evidence"

// Evidence is what a check, a search or an outside record found about one
// exact body. Its version is about the claim, and gives the run and the time.
// It has authority only for a reader who trusts the key that signed it.
type Evidence struct {
	Type   EvidenceType `json:"type"`
	Result Outcome      `json:"result"`
	// Subject is the body of a formalization, or of a claim that has none.
	Subject     CID       `json:"subject"`
	Environment CID       `json:"environment,omitzero"`
	Artifacts   []CID     `json:"artifacts,omitempty"`
	Check       *Check    `json:"check,omitempty"`
	Search      *Search   `json:"search,omitempty"`
	Report      *Report   `json:"report,omitempty"`
	Signature   Signature `json:"signature,omitempty"`
}

// A Check is a verdict of the judge, with all that is needed to repeat it.
type Check struct {
	Theorem       string       `json:"theorem"`
	StatementHash string       `json:"statement_hash"`
	Refutes       bool         `json:"refutes,omitempty"`
	Reason        Reason       `json:"reason,omitempty"`
	Detail        string       `json:"detail,omitempty"`
	Axioms        []Axiom      `json:"axioms,omitempty"`
	Diagnostics   []Diagnostic `json:"diagnostics,omitempty"`
	// Path leads from the theorem to the sorry or axiom that holds it back.
	Path []string `json:"path,omitempty"`
	// Uses lists the imported constants that the proof names.
	Uses []string `json:"uses,omitempty"`
	// Proof is the Lean file; Terms is what the kernel was given.
	Proof CID `json:"proof,omitzero"`
	Terms CID `json:"terms,omitzero"`
	// Witness is the value that refutes a universal or proves an existential.
	Witness string `json:"witness,omitempty"`
	// Facts and Minimality explain the witness. They are a search's words, not the kernel's.
	Facts      []string `json:"facts,omitempty"`
	Minimality string   `json:"minimality,omitempty"`
	// Replays is the evidence whose terms were checked again.
	Replays Mention `json:"replays,omitzero"`

	// Kernel is the version of Lean that gave the verdict.
	Kernel    string  `json:"kernel"`
	Platform  string  `json:"platform"`
	Profile   Profile `json:"profile"`
	Isolation string  `json:"isolation"`
	// Trusted names the dependencies whose declarations were not replayed.
	Trusted []string `json:"trusted,omitempty"`

	// Kernels holds each kernel's answer. It is empty if Lean's alone was asked.
	Kernels []KernelAnswer `json:"kernels,omitempty"`
	// MeaningHash is that of the statement with StatementHash, as the judge computed it.
	MeaningHash string `json:"meaning_hash,omitempty"`
	// Lemmas are what Proof declares without a proof: versions of evidence, whose terms Terms then
	// holds too, or of statements that were open. They serve to check Proof again, and carry no authority.
	Lemmas []Mention `json:"lemmas,omitempty"`
}

// A Profile is how much was demanded of a check.
type Profile string

// The trust profiles.
const (
	ProfileLocal       Profile = "local"
	ProfilePublication Profile = "publication"
)

// Values lists the profiles.
func (Profile) Values() []string { return valuesOf(ProfileLocal, ProfilePublication) }

// A Search is a hunt for a counterexample that found none. It proves nothing.
type Search struct {
	StatementHash string `json:"statement_hash"`
	Bound         string `json:"bound"`
	Cases         int64  `json:"cases"`
}

// A Report is someone else's word. It is shown with who said it, and never counts.
type Report struct {
	By string `json:"by"`
	// Label is their word for it, such as "solved" or "leanok".
	Label  string `json:"label"`
	Detail string `json:"detail,omitempty"`
	// Open means that they hold the claim to be an open problem.
	Open bool `json:"open,omitempty"`
	// Proof is a Lean file that they offer, which a check here can try.
	Proof      CID        `json:"proof,omitzero"`
	Refutes    bool       `json:"refutes,omitempty"`
	Properties []Property `json:"properties,omitempty"`
	Original   CID        `json:"original,omitzero"`
}

// An EvidenceType says how evidence was made. Reviews are a kind of their own.
type EvidenceType string

// The types of evidence.
const (
	EvidenceElaboration  EvidenceType = "lean_elaboration"
	EvidenceProof        EvidenceType = "lean_kernel_proof"
	EvidenceRefutation   EvidenceType = "lean_kernel_refutation"
	EvidenceCertificate  EvidenceType = "certificate_replay"
	EvidenceBounded      EvidenceType = "bounded_computation"
	EvidenceEmpirical    EvidenceType = "empirical_search"
	EvidenceAxiomAudit   EvidenceType = "axiom_audit"
	EvidenceClosureScan  EvidenceType = "proof_closure_scan"
	EvidenceCleanRebuild EvidenceType = "clean_rebuild"
	EvidenceComparator   EvidenceType = "comparator_run"
	EvidenceReport       EvidenceType = "outside_report"
)

// Values lists the types.
func (EvidenceType) Values() []string {
	return valuesOf(EvidenceElaboration, EvidenceProof, EvidenceRefutation, EvidenceCertificate, EvidenceBounded,
		EvidenceEmpirical, EvidenceAxiomAudit, EvidenceClosureScan, EvidenceCleanRebuild, EvidenceComparator, EvidenceReport)
}

func init() { register[Evidence]() }

// Kind returns [KindEvidence].
func (*Evidence) Kind() Kind { return KindEvidence }

func (e *Evidence) signature() *Signature { return &e.Signature }

func (e *Evidence) needsSchema2() bool {
	return e.Check != nil && (len(e.Check.Kernels) > 0 || e.Check.MeaningHash != "" || len(e.Check.Lemmas) > 0)
}

// IsAttempt reports whether e is the judge's verdict on a proof or refutation.
func (e *Evidence) IsAttempt() bool {
	return e.Check != nil && (e.Type == EvidenceProof || e.Type == EvidenceRefutation || e.Type == EvidenceCertificate)
}

// Settles reports whether e says that the kernel accepted a proof or refutation.
func (e *Evidence) Settles() bool { return e.IsAttempt() && e.Result == Accepted }

// Waits reports whether e is about a proof that is right but for lemmas that were open. That settles nothing.
func (e *Evidence) Waits() bool {
	return e.IsAttempt() && e.Result == Undecided && e.Check.Reason == ReasonOpenLemma
}

// IsRefusal reports whether e says that a kernel refused stored terms when they were replayed.
func (e *Evidence) IsRefusal() bool {
	return e.IsAttempt() && (e.Result == Rejected || e.Check.Reason == ReasonKernelsDisagree) && !e.Check.Replays.IsZero() && !e.Check.Terms.IsZero()
}

func (e *Evidence) validate() error {
	return cmp.Or(
		checkEnum("type of evidence", e.Type),
		checkEnum("result", e.Result),
		require(KindEvidence, "subject", !e.Subject.IsZero()),
		require(KindEvidence, "report", e.Type != EvidenceReport || e.Report != nil),
		require(KindEvidence, "terms, statement hash and environment",
			!e.Settles() || !e.Check.Terms.IsZero() && e.Check.StatementHash != "" && !e.Environment.IsZero()),
	)
}
