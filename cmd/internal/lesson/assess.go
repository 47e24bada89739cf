// Package lesson reads learning units from Markdown files, and derives what
// the objects say about one: who has reviewed it and whether its grounds hold.
package lesson

import (
	"fmt"
	"slices"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A State says how far the current wording of a unit has been reviewed.
type State string

// The states.
const (
	Unreviewed State = "unreviewed"
	Attested   State = "attested" // by its author, or with no key that the reader trusts
	Reviewed   State = "reviewed"
	Rejected   State = "rejected"
)

// Values lists the states.
func (State) Values() []string {
	return []string{string(Unreviewed), string(Attested), string(Reviewed), string(Rejected)}
}

// A Fault is a kind of [Finding].
type Fault string

// The faults.
const (
	Ungrounded Fault = "ungrounded"
	Stale      Fault = "stale"
	Retracted  Fault = "retracted"
	Missing    Fault = "missing"
	Conflict   Fault = "conflict"
	Disproved  Fault = "disproved"
	Refused    Fault = "rejected"
	Cycle      Fault = "cycle"
)

// Values lists the faults.
func (Fault) Values() []string {
	return []string{
		string(Ungrounded), string(Stale), string(Retracted), string(Missing),
		string(Conflict), string(Disproved), string(Refused), string(Cycle),
	}
}

// A Finding is one reason not to teach from a unit as it stands.
type Finding struct {
	Unit  string `json:"unit"`
	Fault Fault  `json:"fault"`
	Text  string `json:"text"`
}

// A Status is what the objects say about one unit, for one reader.
type Status struct {
	Head     object.Record
	Unit     *object.Unit
	State    State
	Reviews  []Review
	Findings []Finding
}

// A Review is a standing review of a unit's current wording.
type Review struct {
	verify.Review
	Signer object.PublicKey `json:"-"`
	Hash   string           `json:"-"`
}

// An Assessor derives the status of units. It assesses each claim only once.
type Assessor struct {
	graph  object.Graph
	policy verify.Policy
	claims map[object.EntityID]standing
}

type standing struct {
	research verify.Research
	stale    bool
}

// NewAssessor returns an assessor for one reader.
func NewAssessor(g object.Graph, policy verify.Policy) *Assessor {
	return &Assessor{g, policy, map[object.EntityID]standing{}}
}

// Assess derives the status of a unit.
func (a *Assessor) Assess(id object.EntityID) (*Status, error) {
	head, err := object.Head(a.graph, id)
	diverged := object.HasCode(err, object.CodeConflict)
	if err != nil && !diverged {
		return nil, err
	}
	s := &Status{Head: head, State: Unreviewed}
	if s.Unit, err = object.Load[*object.Unit](a.graph, head.Body); err != nil {
		return nil, err
	}
	if diverged {
		s.find(Conflict, "it was edited in two places, and the edits are not merged")
	}
	if len(s.Unit.Grounds) == 0 {
		s.find(Ungrounded, "it is grounded in no claim, statement or source")
	}
	if err := a.checkReferences(s); err != nil {
		return nil, err
	}
	return s, a.weighReviews(s)
}

func (s *Status) find(fault Fault, format string, args ...any) {
	if finding := (Finding{s.Head.Label(), fault, fmt.Sprintf(format, args...)}); !slices.Contains(s.Findings, finding) {
		s.Findings = append(s.Findings, finding)
	}
}

func (a *Assessor) checkReferences(s *Status) error {
	references := append([]object.Ground{{Entity: s.Unit.Target, Body: s.Unit.TargetBody}}, s.Unit.Grounds...)
	links, err := object.Edges(a.graph, s.Head.Entity)
	if err != nil {
		return err
	}
	for _, link := range links {
		if link.Type == object.EdgeHardPrerequisite && link.From == s.Head.Entity {
			references = append(references, object.Ground{Entity: link.To})
		}
	}
	for _, reference := range references {
		if err := a.checkReference(s, reference); err != nil {
			return err
		}
	}
	return nil
}

func (a *Assessor) checkReference(s *Status, ground object.Ground) error {
	heads, err := a.graph.Heads(ground.Entity)
	if err != nil {
		return err
	}
	head, diverged := object.Current(heads)
	switch {
	case len(heads) == 0:
		s.find(Missing, "it rests on %s, which is not here", ground.Entity)
	case head.Retracted:
		s.find(Retracted, "it rests on the %s %s, which was retracted", head.Of, head.Label())
	case diverged:
		s.find(Conflict, "it rests on the %s %s, whose edits are not merged", head.Of, head.Label())
	case !ground.Body.IsZero() && ground.Body.CID != head.Body:
		s.find(Stale, "the %s %s has changed since the unit was written", head.Of, head.Label())
	case head.Of == object.KindClaim && !ground.Body.IsZero():
		return a.checkClaim(s, head)
	}
	return nil
}

func (a *Assessor) checkClaim(s *Status, head object.Record) error {
	claim, known := a.claims[head.Entity]
	if !known {
		status, err := verify.Assess(a.graph, a.policy, head.Entity)
		if err != nil {
			return err
		}
		claim = standing{status.Research, status.Verification == verify.Stale}
		a.claims[head.Entity] = claim
	}
	switch {
	case claim.stale:
		s.find(Stale, "what the kernel accepted for %s is stale", head.Label())
	case claim.research == verify.Superseded:
		s.find(Stale, "the claim %s is superseded", head.Label())
	case claim.research == verify.Disproved && s.Unit.Type == object.UnitWorkedProof && s.Unit.Target == head.Entity:
		s.find(Disproved, "it is a worked proof of %s, which is disproved", head.Label())
	}
	return nil
}

// weighReviews reads every version of a review, not only the heads: anyone can
// write a child version, and only its signer may take back a rejection.
func (a *Assessor) weighReviews(s *Status) error {
	versions, err := a.graph.About(s.Head.Entity, object.KindUnitReview)
	if err != nil {
		return err
	}
	authors, err := a.authors(s.Head.Entity)
	if err != nil {
		return err
	}
	type signedHash struct {
		signer object.PublicKey
		hash   string
	}
	dropped := map[signedHash]bool{}
	withheld := false
	for _, version := range versions {
		body, err := object.Load[*object.UnitReview](a.graph, version.Body)
		if object.HasCode(err, object.CodeMissingObject) {
			withheld = true
			continue
		} else if err != nil {
			return err
		}
		if body.Unit != s.Head.Entity || body.UnitBody.CID != s.Head.Body {
			continue
		}
		review, err := a.weigh(version, body, authors)
		if err != nil {
			return err
		}
		s.Reviews = append(s.Reviews, review)
		for _, earlier := range body.Supersedes {
			dropped[signedHash{review.Signer, earlier}] = true
		}
	}
	s.Reviews = slices.DeleteFunc(s.Reviews, func(r Review) bool { return dropped[signedHash{r.Signer, r.Hash}] })
	s.settle(withheld)
	return nil
}

func (s *Status) settle(reviewWithheld bool) {
	for _, review := range s.Reviews {
		switch {
		case review.Trusted && !review.Accepts:
			s.State = Rejected
			s.find(Refused, "%s rejected it", review)
		case s.State == Rejected || !review.Accepts:
		case review.Trusted && !review.ByAuthor && !reviewWithheld:
			s.State = Reviewed
		case s.State == Unreviewed:
			s.State = Attested
		}
	}
}

func (a *Assessor) weigh(version object.Record, body *object.UnitReview, authors []string) (Review, error) {
	signer, _ := object.Signer(body) // a bad signature counts as none
	review := Review{Signer: signer, Review: verify.Review{
		CID: version.CID, Reviewer: body.Reviewer, Kind: body.ReviewerKind,
		Fingerprint: signer.Fingerprint(), Accepts: body.Accepts, Notes: body.Notes,
	}}
	if key, trusted := a.policy.Trusts(signer, verify.Reviewer); trusted {
		review.Reviewer, review.Kind, review.Trusted = key.Principal, key.Kind, true
	}
	review.ByAuthor = a.policy.HeldByAny(signer, authors) ||
		slices.ContainsFunc(authors, func(author string) bool { return verify.SamePerson(author, body.Reviewer) })
	var err error
	review.Hash, err = object.PayloadHash(body)
	return review, err
}

func (a *Assessor) authors(unit object.EntityID) ([]string, error) {
	versions, err := a.graph.Versions(unit)
	authors := make([]string, len(versions))
	for i, version := range versions {
		authors[i] = version.Actor.String()
	}
	return authors, err
}
