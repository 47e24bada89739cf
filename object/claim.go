package object

import "cmp"

// The kinds of [Claim] and [Formalization].
const (
	KindClaim         Kind = "claim"
	KindFormalization Kind = "formalization"
)

func init() {
	register[Claim]()
	register[Formalization]()
}

// A Claim is an assertion or a question, in words.
type Claim struct {
	Text  string    `json:"text"`
	Title string    `json:"title,omitempty"`
	Type  ClaimType `json:"type,omitempty"`
	// Shape is the logical form, where it is known.
	Shape       string     `json:"shape,omitempty"`
	Assumptions []string   `json:"assumptions,omitempty"`
	Variables   []string   `json:"variables,omitempty"`
	Concepts    []EntityID `json:"concepts,omitempty"`
	Citations   []Citation `json:"citations,omitempty"`
	// Normalization says how Text departs from the source's wording.
	Normalization []string `json:"normalization,omitempty"`
	Ambiguities   []string `json:"ambiguities,omitempty"`
	// Ambiguous means that the readings differ in substance, so a review must choose.
	Ambiguous  bool       `json:"ambiguous,omitempty"`
	Properties []Property `json:"properties,omitempty"`
	// Original is the imported record, byte for byte.
	Original CID `json:"original,omitzero"`
}

// A Citation points at a place in a source.
type Citation struct {
	Source EntityID `json:"source"`
	// Place is a page, a theorem number, or a file and line.
	Place string `json:"place,omitempty"`
	Quote string `json:"quote,omitempty"`
}

func citedSources(citations []Citation) []EntityID {
	sources := make([]EntityID, len(citations))
	for i, citation := range citations {
		sources[i] = citation.Source
	}
	return sources
}

// A ClaimType says what sort of assertion a claim makes.
type ClaimType string

// The types of claim.
const (
	ClaimUniversal           ClaimType = "universal"
	ClaimExistential         ClaimType = "existential"
	ClaimEquality            ClaimType = "equality"
	ClaimInequality          ClaimType = "inequality"
	ClaimEquivalence         ClaimType = "equivalence"
	ClaimClassification      ClaimType = "classification"
	ClaimFiniteComputation   ClaimType = "finite_computation"
	ClaimOpenQuestion        ClaimType = "open_question"
	ClaimDefinitionSoundness ClaimType = "definition_soundness"
	ClaimMethod              ClaimType = "method_claim"
)

// Values lists the types.
func (ClaimType) Values() []string {
	return valuesOf(ClaimUniversal, ClaimExistential, ClaimEquality, ClaimInequality, ClaimEquivalence,
		ClaimClassification, ClaimFiniteComputation, ClaimOpenQuestion, ClaimDefinitionSoundness, ClaimMethod)
}

// Kind returns [KindClaim].
func (*Claim) Kind() Kind { return KindClaim }

func (c *Claim) validate() error {
	return cmp.Or(require(KindClaim, "text", hasText(c.Text)), checkOptionalEnum("type of claim", c.Type))
}

// Refers implements [Referrer].
func (c *Claim) Refers() []EntityID { return append(citedSources(c.Citations), c.Concepts...) }

// SystemLean4 is the only formal system.
const SystemLean4 = "lean4"

// A Formalization is one exact reading of a claim in Lean. It holds the
// statement and no proof, so mending a proof never disturbs a review. Its
// version is about the claim; evidence and reviews find it by StatementHash.
type Formalization struct {
	// Claim is the claim's body at the time this was written.
	Claim  Mention `json:"claim,omitzero"`
	System string  `json:"system"`
	// Source is the statement file. A statement bound to a declaration of a
	// project has Module in its place.
	Source  CID    `json:"source,omitzero"`
	Module  string `json:"module,omitempty"`
	Theorem string `json:"theorem,omitempty"`

	// These are set once the statement has been elaborated.
	Environment   CID      `json:"environment,omitzero"`
	StatementHash string   `json:"statement_hash,omitempty"`
	Imports       []string `json:"imports,omitempty"`
	Terms         CID      `json:"terms,omitzero"`
	// Definitions is a file that lists what the statement reaches. It tells which of them a later change touched.
	Definitions CID `json:"definitions,omitzero"`
	// Rendering serves search and display. A review renders Terms afresh.
	Rendering string   `json:"rendering,omitempty"`
	AutoBound []string `json:"auto_bound,omitempty"`

	// Answers names the definitions that a solver fills in. Until then the statement is unelaborated.
	Answers []string `json:"answers,omitempty"`

	// Needs describes the absent environment of an unelaborated statement.
	Needs    string `json:"needs,omitempty"`
	Notes    string `json:"notes,omitempty"`
	Original CID    `json:"original,omitzero"`
}

// Kind returns [KindFormalization].
func (*Formalization) Kind() Kind { return KindFormalization }

// Elaborated reports whether Lean has read the statement.
func (f *Formalization) Elaborated() bool { return f.StatementHash != "" }

func (f *Formalization) validate() error {
	return cmp.Or(
		require(KindFormalization, "known formal system", f.System == SystemLean4),
		require(KindFormalization, "statement", !f.Source.IsZero() || f.Theorem != ""),
		require(KindFormalization, "environment and theorem", !f.Elaborated() || !f.Environment.IsZero() && f.Theorem != ""),
	)
}
