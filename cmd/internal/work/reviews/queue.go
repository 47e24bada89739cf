package reviews

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Waiting is a statement that awaits review.
type Waiting struct {
	Name          string          `json:"name"`
	Formalization object.EntityID `json:"formalization"`
}

// Queue finds the statements that the kernel has settled and no trusted reviewer has.
func Queue(ctx context.Context, s *work.Store, campaignName string) (out []Waiting, err error) {
	var campaign object.EntityID
	if campaignName != "" {
		if campaign, err = s.View.ResolveEntity(campaignName, object.KindCampaign); err != nil {
			return out, err
		}
	}
	for claim, err := range s.View.Entities(object.KindClaim) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return out, err
		}
		if campaignName != "" {
			membership := object.Edge{Type: object.EdgePartOf, From: claim, To: campaign}
			if head, err := object.Head(s.View, membership.ID()); err != nil || head.Retracted {
				continue
			}
		}
		status, err := s.Status(claim)
		if err != nil {
			return out, err
		}
		awaits := status.Fidelity != verify.Verified && status.Fidelity != verify.FidelityRejected
		if awaits && status.Verification.Checked() && !status.Conflict && !status.Head.Retracted {
			out = append(out, Waiting{status.Name, status.Statements[0].Entity})
		}
	}
	slices.SortFunc(out, func(a, b Waiting) int { return cmp.Compare(a.Name, b.Name) })
	return out, nil
}
