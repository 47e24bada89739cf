package claims

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "claim report", Needs: porcelain.Writing, Summary: "Record what someone else says of a claim",
		Help:    "Status shows it with who said it. It never counts as a proof or a refutation.",
		Example: `mcl claim report gaussian-bh proved --by BHFormalization --notes "It needs Mathlib."`,
	}, func(_ context.Context, s *porcelain.Session, in reportInput) (work.Written, error) {
		return claims.Report(s.Store, in.Ref, in.By, in.Label, in.Notes)
	}, (*porcelain.Printer).Written)
}

type reportInput struct {
	Ref   string `json:"ref" arg:"NAME" help:"the claim"`
	Label string `json:"label" arg:"LABEL" help:"their word for it, such as proved or open"`
	By    string `json:"by" required:"true" help:"who says so"`
	Notes string `json:"notes" short:"m" help:"the details"`
}
