package reviews

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/tracked"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// codeUnsourced means that a review of novelty cites nothing that a reader could follow up.
const codeUnsourced = "unsourced"

// A Draft is a review that is about to be signed with that key.
type Draft struct {
	Review object.Review    `json:"review"`
	Key    object.PublicKey `json:"key"`
	// Cites names the sources that the review cites.
	Cites []string `json:"cites"`
}

// Complete adds what only the store knows: who the key belongs to, and which of
// its reviews this one replaces. A review that stands already comes back signed.
func Complete(s *work.Store, in Draft) (object.Review, error) {
	review := in.Review
	if key, trusted := s.Policy.Trusts(in.Key, verify.Reviewer); trusted {
		review.Reviewer, review.ReviewerKind = key.Principal, key.Kind
	}
	for _, name := range in.Cites {
		source, err := s.View.ResolveEntity(name, object.KindSource)
		if err != nil {
			return review, err
		}
		review.Citations = append(review.Citations, object.Citation{Source: source})
	}
	if fault, err := verify.Unsourced(s.View, &review); err != nil {
		return review, err
	} else if fault != "" {
		return review, object.Errorf(object.BadInput, codeUnsourced, "no reader could follow this review up: %s", fault).
			WithRemedy("cite a source with --cite, and give it an --author or a --locator with `mcl source version`")
	}
	standing, err := verify.StandingReviews(s.View, review.Claim, in.Key)
	if err != nil {
		return review, err
	}
	standing = slices.DeleteFunc(standing, func(earlier *object.Review) bool {
		return !verify.MayReplace(s.View, &review, earlier)
	})
	if len(standing) == 1 {
		same := *standing[0]
		if same.Signature, same.Supersedes = "", nil; reflect.DeepEqual(same, review) {
			return *standing[0], nil
		}
	}
	for _, earlier := range standing {
		hash, err := object.PayloadHash(earlier)
		if err != nil {
			return review, err
		}
		review.Supersedes = append(review.Supersedes, hash)
	}
	return review, nil
}

// Recorded is where a claim stands after a review.
type Recorded struct {
	Name     string               `json:"name"`
	CID      object.CID           `json:"cid,omitzero"`
	Fidelity verify.Fidelity      `json:"fidelity,omitempty"`
	Research verify.Research      `json:"research,omitempty"`
	Novelty  object.NoveltyStatus `json:"novelty,omitempty"`
	Reason   string               `json:"reason,omitempty"`
	Next     string               `json:"next,omitempty"`
}

// An Answer is a finished review, with the digests of the declarations on its sheet.
type Answer struct {
	Review  object.Review `json:"review"`
	Digests []string      `json:"digests"`
}

// Answered joins a review to the sheet that it answers.
func (page *Sheet) Answered(review object.Review) Answer {
	answer := Answer{Review: review}
	for _, d := range page.Declarations {
		answer.Digests = append(answer.Digests, d.Digest)
	}
	return answer
}

// Record is [RecordAll] for one review that had no sheet.
func Record(s *work.Store, review object.Review) (Recorded, error) {
	recorded, err := RecordAll(s, []Answer{{Review: review}})
	if err != nil {
		return Recorded{}, err
	}
	return recorded[0], nil
}

// RecordAll stores reviews in one update, unless a claim or a statement that one accepts has changed meanwhile.
func RecordAll(s *work.Store, answers []Answer) (out []Recorded, err error) {
	var signedClaims []object.EntityID
	err = s.Write(func(w *work.Writer) error {
		for _, answer := range answers {
			recorded, err := record(s, w, answer)
			if err != nil {
				return err
			}
			if out = append(out, recorded); answer.Review.Signature != "" {
				signedClaims = append(signedClaims, answer.Review.Claim)
			}
		}
		return nil
	})
	if err == nil {
		tracked.Keep(s, signedClaims...)
	}
	return out, err
}

func record(s *work.Store, w *work.Writer, answer Answer) (out Recorded, err error) {
	review := &answer.Review
	signer, err := object.Signer(review)
	if err != nil {
		return out, err
	}
	claim, err := object.Head(w, review.Claim)
	if err != nil {
		return out, err
	}
	if claim.Body != review.ClaimBody.CID {
		return out, object.Errorf(object.No, refs.CodeStale, "%s changed while it was being reviewed", claim.Label()).WithRemedy("review it again")
	}
	if err := cmp.Or(checkUnchanged(s, w, claim, review), noteAnswer(w, signer, answer)); err != nil {
		return out, err
	}
	written, err := w.PutFact(review, review.Claim)
	if err != nil {
		return out, err
	}
	status, err := w.Status(review.Claim)
	out = Recorded{status.Name, written.CID, status.Fidelity, status.Research, "", status.Why(verify.AxisFidelity), status.Next}
	if review.Type != object.ReviewFidelity {
		out.Novelty, out.Reason = status.Novelty, status.Why(verify.AxisNovelty)
	}
	return out, err
}

// Attest records an unsigned review, which verifies nothing and blocks nothing.
func Attest(s *work.Store, ref string, accepts bool, notes string) (Recorded, error) {
	about, err := subjectOf(s, ref, false)
	if err != nil {
		return Recorded{}, err
	}
	return Record(s, object.Review{
		Type: object.ReviewFidelity, Accepts: accepts, Claim: about.status.Entity, ClaimBody: object.Mention{CID: about.status.Head.Body},
		StatementHash: about.hash(), Level: object.LevelStatement, Reviewer: s.Actor.String(), ReviewerKind: s.Actor.Kind, Notes: notes,
	})
}

func checkUnchanged(s *work.Store, w *work.Writer, claim object.Record, review *object.Review) error {
	status, err := w.Status(review.Claim)
	if err != nil || review.Type != object.ReviewFidelity {
		return err
	}
	if review.Accepts && !isCurrent(status, review.StatementHash) {
		return changedSince(status.Name, "its sheet was made")
	}
	if s.Expect != "" {
		heads := []object.Record{claim}
		for _, statement := range status.Statements {
			if hashOf(statement) == review.StatementHash {
				heads = append(heads, statement.Head)
			}
		}
		if err := w.Expect(heads...); err != nil {
			return err
		}
	}
	return w.Tx.WriteLocal(shownTable).Delete(shownKey(s, review.Claim))
}
