package reviews

import (
	"context"
	"reflect"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// The steps of a review that need the store. The key stays in the user's own process.
const (
	completeAction = "review-complete"
	recordAction   = "review-record"
)

func init() {
	porcelain.Register(porcelain.Action{Name: completeAction, Hidden: true, Needs: reads}, complete)
	porcelain.Register(porcelain.Action{Name: recordAction, Hidden: true, Needs: writes}, record)
	porcelain.Register(porcelain.Action{
		Name: "claim review-fidelity", Needs: writes, MCP: "claim.review_fidelity",
		Summary: "Attest to a statement, or object to it, without a key",
		Help:    "An unsigned review gives attested at most, and an objection is shown but blocks nothing. `mcl review` signs one.",
		Example: `mcl claim review-fidelity odd-sum attest --notes "Checked n = 0 to 3 by evaluation."`,
	}, attest)
}

type unsigned struct {
	Review object.Review    `json:"review"`
	Key    object.PublicKey `json:"key"`
	// Cites names the sources that the review cites.
	Cites []string `json:"cites"`
}

// complete adds what only the store knows: who the key belongs to, and which of
// its reviews this one replaces. A review that stands already comes back signed.
func complete(_ context.Context, s *porcelain.Session, in unsigned) (object.Review, error) {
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
		return review, object.Errorf(object.BadInput, "unsourced", "no reader could follow this review up: %s", fault).
			WithRemedy("cite a source with --cite, and give it an --author or a --locator with `mcl source version`")
	}
	standing, err := verify.StandingReviews(s.View, review.Claim, in.Key)
	if err != nil {
		return review, err
	}
	standing = slices.DeleteFunc(standing, func(earlier *object.Review) bool {
		return earlier.Type != review.Type || earlier.StatementHash != review.StatementHash && earlier.Finding == ""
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

type signed struct {
	Review object.Review `json:"review"`
}

// recorded is where a claim stands after a review.
type recorded struct {
	Name     string               `json:"name"`
	CID      object.CID           `json:"cid,omitzero"`
	Fidelity verify.Fidelity      `json:"fidelity,omitempty"`
	Research verify.Research      `json:"research,omitempty"`
	Novelty  object.NoveltyStatus `json:"novelty,omitempty"`
	Reason   string               `json:"reason,omitempty"`
	Next     string               `json:"next,omitempty"`
}

func (r recorded) Text(p *porcelain.Printer) {
	if r.Novelty != "" {
		p.Linef("novelty: %s (%s)", p.Bold(r.Novelty), r.Reason)
		return
	}
	p.Linef("fidelity: %s (%s)", p.Bold(r.Fidelity), r.Reason)
	p.Linef("%s is %s", r.Name, p.Bold(r.Research))
	if r.Next != "" {
		p.Linef("next: %s", r.Next)
	}
}

func record(_ context.Context, s *porcelain.Session, in signed) (out recorded, err error) {
	review := &in.Review
	if _, err := object.Signer(review); err != nil {
		return out, err
	}
	err = s.Write(func(w *porcelain.Writer) error {
		claim, err := object.Head(w, review.Claim)
		if err != nil {
			return err
		}
		if claim.Body != review.ClaimBody.CID {
			return object.Errorf(object.No, refs.CodeStale, "%s changed while it was being reviewed", claim.Label()).WithRemedy("review it again")
		}
		written, err := w.PutFact(review, review.Claim)
		if err != nil {
			return err
		}
		status, err := verify.Assess(w, s.Policy, review.Claim)
		out = recorded{status.Name, written.CID, status.Fidelity, status.Research, "", status.Why(verify.AxisFidelity), status.Next}
		if review.Type != object.ReviewFidelity {
			out.Novelty, out.Reason = status.Novelty, status.Why(verify.AxisNovelty)
		}
		return err
	})
	return out, err
}

// An opinion is what an unsigned review can say.
type opinion string

func (opinion) Values() []string { return []string{"attest", "object"} }

type attestInput struct {
	Ref     string  `json:"ref" arg:"NAME" help:"the claim, or one of its formalizations"`
	Opinion opinion `json:"opinion" arg:"attest|object" help:"whether the statement says what the claim says"`
	Notes   string  `json:"notes" help:"why"`
}

func attest(ctx context.Context, s *porcelain.Session, in attestInput) (recorded, error) {
	target, err := judging.TargetOf(s.View, in.Ref)
	if err != nil {
		return recorded{}, err
	}
	return record(ctx, s, signed{object.Review{
		Type: object.ReviewFidelity, Accepts: in.Opinion == "attest", Claim: target.Claim.Entity, ClaimBody: object.Mention{CID: target.Claim.Body},
		StatementHash: target.Body.StatementHash, Level: object.LevelStatement, Reviewer: s.Actor.String(), ReviewerKind: s.Actor.Kind, Notes: in.Notes,
	}})
}
