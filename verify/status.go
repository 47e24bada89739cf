package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// A Status is what the objects establish about one claim, for one reader.
type Status struct {
	Name   string          `json:"name"`
	Entity object.EntityID `json:"entity"`
	// CID is the claim's head version.
	CID object.CID `json:"cid"`

	Fidelity     Fidelity              `json:"fidelity"`
	Verification Verification          `json:"verification"`
	Research     Research              `json:"research"`
	Novelty      object.NoveltyStatus  `json:"novelty"`
	Publication  Publication           `json:"publication"`
	Training     object.TrainingStatus `json:"training"`
	// Reasons has at least one entry for each axis.
	Reasons []Reason `json:"reasons"`
	// Next is the step that would take the claim further, in plain words.
	Next string `json:"next"`

	// Conflict is set while heads diverge, or a proof and a refutation both stand.
	Conflict bool `json:"conflict"`
	// Snapshot and Broken are those of the first statement.
	Snapshot *object.Moment `json:"snapshot,omitempty"`
	Broken   *Broken        `json:"broken,omitempty"`
	// Conditions names the assumptions of a conditional result.
	Conditions []string `json:"conditions,omitempty"`
	// Statements are the current formalizations. The first decides Fidelity and Verification.
	Statements []Statement `json:"statements"`
	// Reports are what others say. They change no verdict.
	Reports []Reported `json:"reports,omitempty"`

	// Blockers are what keeps the claim out of a public release.
	Blockers []Blocker `json:"blockers,omitempty"`

	// Head and Claim are as read. Claim is nil if its body is withheld.
	Head  object.Record `json:"-"`
	Claim *object.Claim `json:"-"`

	// Disputed lists the accepted results of the reviewed statements, former ones
	// too, if they hold both a proof and a refutation. A replay must take them all.
	Disputed []Result `json:"-"`

	// former is the version of a statement that is gone, and still stands in a conflict.
	former object.CID
	// claimReviews are the reviews that fault the claim's own wording.
	claimReviews []Review
}

// A Reason explains part of one axis.
type Reason struct {
	Axis Axis   `json:"axis"`
	Text string `json:"text"`
}

// A Reported is an outside label with who gave it.
type Reported struct {
	By       string     `json:"by"`
	Label    string     `json:"label"`
	Evidence object.CID `json:"evidence"`
}

// A Statement is the standing of one formalization.
type Statement struct {
	Name          string          `json:"name"`
	Entity        object.EntityID `json:"entity"`
	CID           object.CID      `json:"cid"`
	Theorem       string          `json:"theorem"`
	StatementHash string          `json:"statement_hash"`
	// Binding is set on each part of a claim that is bound to several declarations, all of
	// which must hold. It is what their one review names: their hashes in order, joined by "+".
	Binding      string       `json:"binding,omitempty"`
	Authors      []string     `json:"authors"`
	Fidelity     Fidelity     `json:"fidelity"`
	Verification Verification `json:"verification"`
	// Results are the accepted proofs and refutations of this statement, counted or not.
	Results []Result `json:"results,omitempty"`
	// Reviews are the standing fidelity reviews of this statement.
	Reviews        []Review `json:"reviews,omitempty"`
	FailedAttempts int      `json:"failed_attempts"`
	// Snapshot is what all this is as of, for a statement that is bound to a declaration.
	Snapshot *object.Moment `json:"snapshot,omitempty"`
	Broken   *Broken        `json:"broken,omitempty"`

	Head object.Record         `json:"-"`
	Body *object.Formalization `json:"-"`

	reasons []Reason
	// waits is set if a proof of it cites a claim that was open.
	waits bool
	// rank orders statements by how near each comes to deciding the claim.
	rank []int
}

func (s *Statement) explain(axis Axis, format string, args ...any) {
	s.reasons = append(s.reasons, Reason{axis, fmt.Sprintf(format, args...)})
}

func (s *Status) explain(axis Axis, format string, args ...any) {
	s.Reasons = append(s.Reasons, Reason{axis, fmt.Sprintf(format, args...)})
}

// Why joins the reasons for one axis.
func (s *Status) Why(axis Axis) string {
	var texts []string
	for _, reason := range s.Reasons {
		if reason.Axis == axis && !slices.Contains(texts, reason.Text) {
			texts = append(texts, reason.Text)
		}
	}
	return strings.Join(texts, "; ")
}

// Assess derives the status of a claim.
func Assess(g object.Graph, policy Policy, claim object.EntityID) (Status, error) {
	status, file, err := assessResearch(g, policy, claim)
	if err != nil {
		return Status{}, err
	}
	status.deriveNovelty(file, policy)
	if err := status.derivePublication(g, file); err != nil {
		return Status{}, err
	}
	status.deriveTraining()
	status.Next = status.nextStep(file)
	if err := status.unveil(g, file, policy, Assess); err != nil {
		return Status{}, err
	}
	slices.SortStableFunc(status.Reasons, func(a, b Reason) int { return cmp.Compare(strength(a.Axis), strength(b.Axis)) })
	return status, nil
}

// AssessResearch is [Assess] for fidelity, verification and research alone,
// at about half the cost. The other axes, Blockers and Next stay empty.
func AssessResearch(g object.Graph, policy Policy, claim object.EntityID) (Status, error) {
	status, file, err := assessResearch(g, policy, claim)
	if err != nil {
		return Status{}, err
	}
	err = status.unveil(g, file, policy, AssessResearch)
	return status, err
}

func assessResearch(g object.Graph, policy Policy, claim object.EntityID) (Status, *dossier, error) {
	file, err := gather(g, claim)
	if err != nil {
		return Status{}, nil, err
	}
	status := Status{
		Name: file.head.Label(), Entity: claim, CID: file.head.CID, Head: file.head, Claim: file.claim,
		Statements: []Statement{}, Fidelity: Unreviewed, Verification: Unsubmitted,
	}
	file.same = file.readSameness(policy)
	bound := file.binding()
	for _, formalization := range file.formalizations {
		statement := Statement{
			Name: formalization.Label(), Entity: formalization.Entity, CID: formalization.CID,
			Theorem: formalization.body.Theorem, StatementHash: formalization.body.StatementHash,
			Head: formalization.Record, Body: formalization.body,
		}
		if statement.Authors = file.authorsOf(formalization); isBound(formalization.Record) && bound.key != "" {
			statement.Binding, statement.Authors = bound.key, bound.authors
		}
		statement.weighReviews(file, policy)
		statement.weighEvidence(file, policy)
		statement.placeInTime(file)
		statement.rank = statement.nearness()
		status.Statements = append(status.Statements, statement)
	}
	bound.join(status.Statements)
	slices.SortStableFunc(status.Statements, func(a, b Statement) int { return slices.Compare(b.rank, a.rank) })
	if len(status.Statements) == 0 {
		status.explain(AxisFidelity, "there is no Lean statement to review")
		status.explain(AxisVerification, "there is no Lean statement to check")
	} else {
		best := status.Statements[0]
		status.Fidelity, status.Verification, status.Snapshot, status.Broken = best.Fidelity, best.Verification, best.Snapshot, best.Broken
		status.Reasons = append(status.Reasons, best.reasons...)
	}
	for _, review := range file.reviews {
		if review.body.Finding != "" && review.wording.isKnownSame() {
			status.claimReviews = append(status.claimReviews, weighReview(review, policy, nil))
		}
	}
	status.deriveResearch(file, policy)
	return status, file, nil
}

func (s *Statement) nearness() []int {
	reviewed := s.Fidelity == Verified
	return []int{
		one(reviewed && slices.ContainsFunc(s.Results, Result.unconditional)),
		one(reviewed && s.Verification.Checked()),
		one(s.Fidelity != FidelityRejected),
		one(reviewed),
		strength(s.Verification),
		strength(s.Fidelity),
		one(s.Body.Elaborated()),
	}
}

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
