package govern

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "claim report", Needs: writes, Summary: "Record what someone else says of a claim",
		Help:    "Status shows it with who said it. It never counts as a proof or a refutation.",
		Example: `mcl claim report gaussian-bh proved --by BHFormalization --notes "It needs Mathlib."`,
	}, addReport)
}

type reportInput struct {
	Ref   string `json:"ref" arg:"NAME" help:"the claim"`
	Label string `json:"label" arg:"LABEL" help:"their word for it, such as proved or open"`
	By    string `json:"by" required:"true" help:"who says so"`
	Notes string `json:"notes" short:"m" help:"the details"`
}

func addReport(_ context.Context, s *porcelain.Session, in reportInput) (written work.Written, err error) {
	err = s.Write(func(w *work.Writer) error {
		claim, err := work.HeadIn(w.View, in.Ref, object.KindClaim)
		if err != nil {
			return err
		}
		written, err = w.PutFact(&object.Evidence{
			Type: object.EvidenceReport, Result: object.Undecided, Subject: claim.Body,
			Report: &object.Report{By: in.By, Label: in.Label, Detail: in.Notes, Open: strings.EqualFold(in.Label, "open")},
		}, claim.Entity)
		return err
	})
	return written, err
}
