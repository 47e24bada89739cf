package reviews

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

const queueAction = "review-queue"

func init() {
	porcelain.Register(porcelain.Action{Name: queueAction, Hidden: true, Needs: reads}, listQueue)
}

type queueInput struct {
	Campaign string `json:"campaign"`
}

type queued struct {
	Name          string          `json:"name"`
	Formalization object.EntityID `json:"formalization"`
}

type queue struct {
	Items []queued `json:"items"`
}

// listQueue finds the statements that the kernel has settled and no trusted reviewer has.
func listQueue(ctx context.Context, s *porcelain.Session, in queueInput) (out queue, err error) {
	var campaign object.EntityID
	if in.Campaign != "" {
		if campaign, err = s.View.ResolveEntity(in.Campaign, object.KindCampaign); err != nil {
			return out, err
		}
	}
	for claim, err := range s.View.Entities(object.KindClaim) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return out, err
		}
		if in.Campaign != "" {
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
			out.Items = append(out.Items, queued{status.Name, status.Statements[0].Entity})
		}
	}
	slices.SortFunc(out.Items, func(a, b queued) int { return cmp.Compare(a.Name, b.Name) })
	return out, nil
}

// walkQueue reads one answer for each claim from stdin. With --json it only lists them.
func (r *reviewer) walkQueue(ctx context.Context, in reviewInput) (reviewOutput, error) {
	s := r.session
	out := reviewOutput{Waiting: []string{}, Reviewed: []recorded{}}
	pending, err := porcelain.Call[queue](ctx, s, queueAction, queueInput{in.Ref})
	quit := s.JSON
	for i, item := range pending.Items {
		var one reviewOutput
		if !quit {
			r.show(func(p *porcelain.Printer) { p.Linef("\n%d of %d", i+1, len(pending.Items)) })
			in.Ref = item.Formalization.String()
			if one, quit, err = r.review(ctx, in, true); err != nil {
				return out, err
			}
		}
		if one.CID.IsZero() {
			out.Waiting = append(out.Waiting, item.Name)
			continue
		}
		r.show(func(p *porcelain.Printer) { p.Linef("%s is %s", one.Name, p.Bold(one.Research)) })
		out.Reviewed = append(out.Reviewed, one.recorded)
	}
	return out, err
}
