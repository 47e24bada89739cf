package reviews

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work/reviews"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "claim review-fidelity", Needs: porcelain.Writing, MCP: "claim.review_fidelity",
		Summary: "Attest to a statement, or object to it, without a key",
		Help:    "An unsigned review gives attested at most, and an objection is shown but blocks nothing. `mcl review` signs one.",
		Example: `mcl claim review-fidelity odd-sum attest --notes "Checked n = 0 to 3 by evaluation."`,
	}, func(_ context.Context, s *porcelain.Session, in attestInput) (reviews.Recorded, error) {
		return reviews.Attest(s.Store, in.Ref, in.Opinion == "attest", in.Notes)
	}, printRecorded)
}

// An opinion is what an unsigned review can say.
type opinion string

func (opinion) Values() []string { return []string{"attest", "object"} }

type attestInput struct {
	Ref     string  `json:"ref" arg:"NAME" help:"the claim, or one of its formalizations"`
	Opinion opinion `json:"opinion" arg:"attest|object" help:"whether the statement says what the claim says"`
	Notes   string  `json:"notes" help:"why"`
}

func printRecorded(p *porcelain.Printer, r reviews.Recorded) {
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
