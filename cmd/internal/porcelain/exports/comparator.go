package exports

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/export/comparator"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "export comparator",
		Summary: "Write proofs as Lake projects for Lean's comparator",
		Help: `A package holds Challenge.lean, Solution.lean, config.json, formalization.yaml and
verification.json, with a lakefile that pins the libraries. It builds without mcl. One package
fills the folder; several go under packages.` + screeningHelp,
		Example: "mcl export comparator v1.mclpack -o challenge --claim odd-sum",
	}, func(ctx context.Context, _ *porcelain.Session, in comparatorInput) (Result, error) {
		return Run(ctx, in.Input, "comparator", func(r *export.Release, folder *export.Folder) error {
			return comparator.Export(ctx, r, folder, in.Claims)
		})
	})
}

type comparatorInput struct {
	Input
	Claims []string `json:"claims" flag:"claim" help:"a claim to export (default: each that has a proof)"`
}
