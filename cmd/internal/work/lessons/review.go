package lessons

import (
	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/lesson"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Reviewed is where a review leaves its unit.
type Reviewed struct {
	Name  string       `json:"name"`
	CID   object.CID   `json:"cid"`
	State lesson.State `json:"state"`
	// Note says why the review does not count in full.
	Note string `json:"note,omitempty"`
}

// Review records a verdict on a unit's present wording. With no signer it is only an attestation or an objection.
func Review(s *work.Store, ref string, accept bool, notes string, signer ssh.Signer) (out Reviewed, err error) {
	head, err := s.Head(ref, object.KindUnit)
	if err != nil {
		return out, err
	}
	body, err := composeReview(s, head, accept, notes, signer)
	if err != nil {
		return out, err
	}
	err = s.Write(func(w *work.Writer) error {
		written, err := w.PutFact(body, head.Entity)
		if err != nil {
			return err
		}
		status, err := lesson.NewAssessor(w, s.Policy).Assess(head.Entity)
		if err != nil {
			return err
		}
		out = Reviewed{Name: head.Label(), CID: written.CID, State: status.State}
		for _, standing := range status.Reviews {
			if standing.CID == written.CID && !standing.Trusted {
				out.Note = "no key that is trusted here for review signed it"
			} else if standing.CID == written.CID && standing.ByAuthor && accept {
				out.Note = "an author cannot review their own unit; ask someone else"
			}
		}
		return nil
	})
	return out, err
}

// composeReview replaces what the same reviewer said of this wording before.
func composeReview(s *work.Store, head object.Record, accept bool, notes string, signer ssh.Signer) (*object.UnitReview, error) {
	body := &object.UnitReview{
		Accepts: accept, Unit: head.Entity, UnitBody: object.Mention{CID: head.Body},
		Reviewer: s.Actor.Name, ReviewerKind: s.Actor.Kind, Notes: notes,
	}
	var key object.PublicKey
	if signer != nil {
		key = object.KeyOf(signer.PublicKey())
	}
	if trusted, ok := s.Policy.Trusts(key, verify.Reviewer); ok {
		body.Reviewer, body.ReviewerKind = trusted.Principal, trusted.Kind
	}
	status, err := lesson.NewAssessor(s.View, s.Policy).Assess(head.Entity)
	if err != nil {
		return nil, err
	}
	for _, earlier := range status.Reviews {
		if earlier.Signer == key && (signer != nil || earlier.Reviewer == body.Reviewer) {
			body.Supersedes = append(body.Supersedes, earlier.Hash)
		}
	}
	if signer == nil {
		return body, nil
	}
	return body, object.Sign(body, signer)
}
