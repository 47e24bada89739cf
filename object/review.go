package object

import "cmp"

// KindReview is the kind of [Review].
const KindReview Kind = "review"

// A Review is a signed judgement of a claim. A fidelity review says whether
// the statement with that hash means what that claim body says. An unsigned
// review is an attestation or an objection, and verifies nothing.
type Review struct {
	Type    ReviewType `json:"type"`
	Accepts bool       `json:"accepts"`
	// Claim and ClaimBody are signed, so the review cannot be moved to
	// another claim or outlive a change of wording.
	Claim         EntityID    `json:"claim"`
	ClaimBody     Mention     `json:"claim_body"`
	StatementHash string      `json:"statement_hash,omitempty"`
	Level         ReviewLevel `json:"level,omitempty"`
	// MeaningHash is that of the same statement, as the reviewer's judge computed it.
	// For a binding it is each part's, in the same order and joined in the same way.
	MeaningHash string `json:"meaning_hash,omitempty"`
	// Restatements are the claim's other statements that the judge found to have such a meaning.
	Restatements []Restatement `json:"restatements,omitempty"`
	// Authors names who wrote the statement, as the reviewer was told.
	Authors []string `json:"authors,omitempty"`
	// Reviewer is the name that the signer goes by. Policy, not this, names the key.
	Reviewer     string    `json:"reviewer"`
	ReviewerKind ActorKind `json:"reviewer_kind,omitempty"`
	// Finding is set when a rejection faults the claim and not the statement.
	Finding Finding `json:"finding,omitempty"`
	// Novelty is the conclusion of a novelty or literature review.
	Novelty   NoveltyStatus `json:"novelty,omitempty"`
	Citations []Citation    `json:"citations,omitempty"`
	Notes     string        `json:"notes,omitempty"`
	// Supersedes holds the [PayloadHash] of each earlier review by the same
	// key that this one replaces.
	Supersedes []string  `json:"supersedes,omitempty"`
	Signature  Signature `json:"signature,omitempty"`
}

// A Restatement is a statement, by both of its hashes.
type Restatement struct {
	StatementHash string `json:"statement_hash"`
	MeaningHash   string `json:"meaning_hash"`
}

// A ReviewType says what a review judges.
type ReviewType string

// The types of review.
const (
	ReviewFidelity   ReviewType = "statement_fidelity_review"
	ReviewLiterature ReviewType = "literature_review"
	ReviewNovelty    ReviewType = "novelty_review"
)

// Values lists the types.
func (ReviewType) Values() []string { return valuesOf(ReviewFidelity, ReviewLiterature, ReviewNovelty) }

// A ReviewLevel says what a fidelity review compared.
type ReviewLevel string

// The levels of review.
const (
	LevelSyntax      ReviewLevel = "surface_syntax"
	LevelStatement   ReviewLevel = "mathematical_statement"
	LevelDefinitions ReviewLevel = "definition_mapping"
	LevelPaper       ReviewLevel = "source_paper_correspondence"
	LevelBenchmark   ReviewLevel = "benchmark_hash_alignment"
	LevelExpert      ReviewLevel = "expert_domain_review"
)

// Values lists the levels.
func (ReviewLevel) Values() []string {
	return valuesOf(LevelSyntax, LevelStatement, LevelDefinitions, LevelPaper, LevelBenchmark, LevelExpert)
}

// A Finding is a fault in a claim's own wording.
type Finding string

// The findings.
const (
	FindingMalformed Finding = "malformed"
	FindingAmbiguous Finding = "ambiguous"
)

// Values lists the findings.
func (Finding) Values() []string { return valuesOf(FindingMalformed, FindingAmbiguous) }

// A NoveltyStatus says what is new about a result.
type NoveltyStatus string

// The novelty statuses.
const (
	NoveltyNotAssessed    NoveltyStatus = "not_assessed"
	NoveltyKnown          NoveltyStatus = "known_result"
	NoveltyFormalization  NoveltyStatus = "new_formalization"
	NoveltyApplication    NoveltyStatus = "new_application_candidate"
	NoveltyProof          NoveltyStatus = "new_proof_candidate"
	NoveltyTheorem        NoveltyStatus = "new_theorem_candidate"
	NoveltyExpertReviewed NoveltyStatus = "expert_reviewed"
)

// Values lists the statuses, from the least claimed to the most.
func (NoveltyStatus) Values() []string {
	return valuesOf(NoveltyNotAssessed, NoveltyKnown, NoveltyFormalization, NoveltyApplication,
		NoveltyProof, NoveltyTheorem, NoveltyExpertReviewed)
}

func init() { register[Review]() }

// Kind returns [KindReview].
func (*Review) Kind() Kind { return KindReview }

func (r *Review) signature() *Signature { return &r.Signature }

func (r *Review) needsSchema2() bool { return r.MeaningHash != "" || len(r.Restatements) > 0 }

// Refers implements [Referrer].
func (r *Review) Refers() []EntityID { return citedSources(r.Citations) }

func (r *Review) validate() error {
	fidelity := r.Type == ReviewFidelity
	return cmp.Or(
		checkEnum("type of review", r.Type),
		require(KindReview, "claim", !r.Claim.IsZero() && !r.ClaimBody.IsZero()),
		require(KindReview, "reviewer", hasText(r.Reviewer)),
		require(KindReview, "statement hash and level", !fidelity || !r.Accepts || r.StatementHash != "" && r.Level != ""),
		checkOptionalEnum("level of review", r.Level),
		checkOptionalEnum("kind of reviewer", r.ReviewerKind),
		checkOptionalEnum("finding", r.Finding),
		checkOptionalEnum("novelty status", r.Novelty),
	)
}
