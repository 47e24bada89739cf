package object

import "cmp"

// The kinds of [Decision] and [Credit].
const (
	KindDecision Kind = "decision"
	KindCredit   Kind = "credit"
)

func init() {
	register[Decision]()
	register[Credit]()
}

// A Decision is someone's ruling on a claim as it stood. It bears on the gate,
// and never on a status. Only a lock counts without a signature.
type Decision struct {
	Type  DecisionType `json:"type"`
	Claim EntityID     `json:"claim"`
	// ClaimBody and Statements are what it is about, and it holds for nothing else.
	ClaimBody  Mention `json:"claim_body"`
	Statements []Pin   `json:"statements,omitempty"`
	// Evidence holds the bodies of the evidence that the decider was shown.
	Evidence []Mention `json:"evidence,omitempty"`
	// Lifts holds the [PayloadHash] of each lock that an unlock ends.
	Lifts []string `json:"lifts,omitempty"`
	// Number counts the claim's decisions, so that a second lock is not the first one again.
	Number int `json:"number"`
	// Decider is the name that they go by. Policy, not this, names the key.
	Decider   string    `json:"decider"`
	Notes     string    `json:"notes,omitempty"`
	Signature Signature `json:"signature,omitempty"`
}

// A Pin fixes a statement by its hash, or by its file if Lean has not read it.
type Pin struct {
	Theorem       string  `json:"theorem,omitempty"`
	StatementHash string  `json:"statement_hash,omitempty"`
	Source        Mention `json:"source,omitzero"`
}

// Pin returns what a decision about f is bound to.
func (f *Formalization) Pin() Pin {
	if f.Elaborated() {
		return Pin{Theorem: f.Theorem, StatementHash: f.StatementHash}
	}
	return Pin{Theorem: f.Theorem, Source: Mention{f.Source}}
}

// Matches reports whether f is still the pinned statement.
func (p Pin) Matches(f *Formalization) bool {
	if p.StatementHash != "" {
		return p.StatementHash == f.StatementHash
	}
	return p.Source.CID == f.Source && (p.Theorem == "" || p.Theorem == f.Theorem)
}

// A DecisionType says what was decided.
type DecisionType string

// The types of decision. The first three are acceptances.
const (
	DecisionEvidence  DecisionType = "evidence"  // what is recorded is enough, though it is no proof
	DecisionRisk      DecisionType = "risk"      // a gap is known, and someone owns it
	DecisionDiscovery DecisionType = "discovery" // the refutation is a finding, not a fault
	DecisionLock      DecisionType = "lock"
	DecisionUnlock    DecisionType = "unlock"
)

// Values lists the types.
func (DecisionType) Values() []string {
	return valuesOf(DecisionEvidence, DecisionRisk, DecisionDiscovery, DecisionLock, DecisionUnlock)
}

// IsAcceptance is false for locks and unlocks.
func (t DecisionType) IsAcceptance() bool { return t != DecisionLock && t != DecisionUnlock }

// Kind returns [KindDecision].
func (*Decision) Kind() Kind { return KindDecision }

func (d *Decision) signature() *Signature { return &d.Signature }

func (d *Decision) validate() error {
	return cmp.Or(
		checkEnum("type of decision", d.Type),
		require(KindDecision, "claim", !d.Claim.IsZero() && !d.ClaimBody.IsZero()),
		require(KindDecision, "decider", hasText(d.Decider)),
	)
}

// A Credit names a contributor whom no version shows. It is its writer's assertion.
type Credit struct {
	Role  CreditRole `json:"role"`
	Who   Actor      `json:"who"`
	Notes string     `json:"notes,omitempty"`
}

// A CreditRole is a way to contribute.
type CreditRole string

// The roles.
const (
	CreditLiterature      CreditRole = "literature"
	CreditSourceAuthor    CreditRole = "source_author"
	CreditClaimAuthor     CreditRole = "claim_author"
	CreditStatementAuthor CreditRole = "statement_author"
	CreditProofAuthor     CreditRole = "proof_author"
	CreditGenerator       CreditRole = "generator"
	CreditReviewer        CreditRole = "reviewer"
	CreditVerifier        CreditRole = "verifier"
	CreditLessonAuthor    CreditRole = "lesson_author"
)

// Values lists the roles, in the order of a disclosure.
func (CreditRole) Values() []string {
	return valuesOf(CreditLiterature, CreditSourceAuthor, CreditClaimAuthor, CreditStatementAuthor, CreditProofAuthor,
		CreditGenerator, CreditReviewer, CreditVerifier, CreditLessonAuthor)
}

// Kind returns [KindCredit].
func (*Credit) Kind() Kind { return KindCredit }

func (c *Credit) validate() error {
	return cmp.Or(checkEnum("role", c.Role), require(KindCredit, "name", hasText(c.Who.Name)), checkOptionalEnum("kind of actor", c.Who.Kind))
}
