package object

import (
	"cmp"
	"slices"
)

// The kinds of [Unit] and [UnitReview].
const (
	KindUnit       Kind = "unit"
	KindUnitReview Kind = "unit_review"
)

func init() {
	register[Unit]()
	register[UnitReview]()
}

// A Unit is one lesson on a claim or a concept. Its version is about that
// target, and gives its licence and training mark. Its prerequisites are edges
// of the pedagogy namespace, so they never mix with logical dependencies.
type Unit struct {
	Type   UnitType `json:"type"`
	Title  string   `json:"title"`
	Target EntityID `json:"target"`
	// TargetBody is what the target said when the unit was written.
	TargetBody Mention `json:"target_body,omitzero"`
	// Audiences are the tracks that the unit is written for.
	Audiences []string `json:"audiences"`
	// Assumptions say in words what the learner brings.
	Assumptions []string `json:"assumptions,omitempty"`
	Objectives  []string `json:"objectives"`
	// Text is Markdown, with TeX between dollar signs.
	Text    string   `json:"text"`
	Grounds []Ground `json:"grounds,omitempty"`
	// Declarations names the Lean declarations that the unit speaks of.
	Declarations []string    `json:"declarations,omitempty"`
	Companions   []Companion `json:"companions,omitempty"`
	Crosswalks   []Crosswalk `json:"crosswalks,omitempty"`
	Exercise     *Exercise   `json:"exercise,omitempty"`
}

// A Ground is a claim, formalization or source that a unit rests on. Body is
// what it said when the unit was written, so a later change shows.
type Ground struct {
	Entity EntityID `json:"entity"`
	Body   Mention  `json:"body"`
}

// A Companion is a unit, claim or concept that serves a unit as an example,
// an exercise, an application or the like.
type Companion struct {
	Role   UnitType `json:"role"`
	Entity EntityID `json:"entity"`
}

// An Exercise is a Lean statement for the learner to prove.
type Exercise struct {
	Statement string `json:"statement"`
	Theorem   string `json:"theorem,omitempty"`
}

// A UnitType says what a unit does for the learner.
type UnitType string

// The types of unit.
const (
	UnitMotivation     UnitType = "motivation"
	UnitDefinition     UnitType = "definition"
	UnitExample        UnitType = "example"
	UnitNonexample     UnitType = "nonexample"
	UnitCounterexample UnitType = "counterexample"
	UnitMisconception  UnitType = "misconception"
	UnitExplanation    UnitType = "explanation"
	UnitWorkedProof    UnitType = "worked_proof"
	UnitExercise       UnitType = "exercise"
	UnitMasteryCheck   UnitType = "mastery_check"
	UnitApplication    UnitType = "application"
	UnitHistory        UnitType = "history"
	UnitFrontierNote   UnitType = "frontier_note"
)

// Values lists the types in the order that a course takes them.
func (UnitType) Values() []string {
	return valuesOf(UnitMotivation, UnitDefinition, UnitExample, UnitNonexample, UnitCounterexample,
		UnitMisconception, UnitExplanation, UnitWorkedProof, UnitExercise, UnitMasteryCheck,
		UnitApplication, UnitHistory, UnitFrontierNote)
}

// Kind returns [KindUnit].
func (*Unit) Kind() Kind { return KindUnit }

// Prose implements [Searchable].
func (u *Unit) Prose() (title, text string) { return u.Title, u.Text }

// Refers implements [Referrer].
func (u *Unit) Refers() []EntityID {
	entities := []EntityID{u.Target}
	for _, ground := range u.Grounds {
		entities = append(entities, ground.Entity)
	}
	for _, companion := range u.Companions {
		entities = append(entities, companion.Entity)
	}
	return entities
}

func (u *Unit) validate() error {
	for _, companion := range u.Companions {
		if err := checkEnum("role of a companion", companion.Role); err != nil {
			return err
		}
	}
	for _, audience := range u.Audiences {
		if err := CheckName(audience); err != nil {
			return err
		}
	}
	return cmp.Or(
		checkEnum("kind of unit", u.Type),
		require(KindUnit, "title", hasText(u.Title)),
		require(KindUnit, "target", !u.Target.IsZero()),
		require(KindUnit, "audience", len(u.Audiences) > 0),
		require(KindUnit, "objectives", slices.ContainsFunc(u.Objectives, hasText)),
		require(KindUnit, "text", hasText(u.Text)),
		require(KindUnit, "Lean statement", u.Exercise == nil || hasText(u.Exercise.Statement)),
	)
}

// A UnitReview judges one wording of a unit. Its version is about the unit.
// Unsigned, it is an attestation or an objection.
type UnitReview struct {
	Accepts      bool      `json:"accepts"`
	Unit         EntityID  `json:"unit"`
	UnitBody     Mention   `json:"unit_body"`
	Reviewer     string    `json:"reviewer"`
	ReviewerKind ActorKind `json:"reviewer_kind,omitempty"`
	Notes        string    `json:"notes,omitempty"`
	// Supersedes holds the [PayloadHash] of each earlier review by the same
	// reviewer that this one replaces.
	Supersedes []string  `json:"supersedes,omitempty"`
	Signature  Signature `json:"signature,omitempty"`
}

// Kind returns [KindUnitReview].
func (*UnitReview) Kind() Kind { return KindUnitReview }

func (r *UnitReview) signature() *Signature { return &r.Signature }

func (r *UnitReview) validate() error {
	return cmp.Or(
		require(KindUnitReview, "unit", !r.Unit.IsZero() && !r.UnitBody.IsZero()),
		require(KindUnitReview, "reviewer", hasText(r.Reviewer)),
		checkOptionalEnum("kind of reviewer", r.ReviewerKind),
	)
}
