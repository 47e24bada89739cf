package checks

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/proofs"
	"github.com/mathclaim/mcl/lean"
)

// These are the steps of `mcl serve --api`, which does its own queueing.
func init() {
	porcelain.Register(porcelain.Action{Name: porcelain.CheckLineStep, Hidden: true, Summary: "Judge one line of a batch"},
		func(ctx context.Context, s *porcelain.Session, in porcelain.ServedInput) (proofs.Answer, error) {
			j, err := servingJudge(s, in)
			if err != nil {
				return proofs.Answer{}, err
			}
			return proofs.CheckLine(ctx, j, in.Number, in.Text.Data, proofs.LineOptions{Fresh: in.NoCache})
		})
	porcelain.Register(porcelain.Action{Name: porcelain.InspectStep, Hidden: true, Summary: "Check a file that has no statement"},
		func(ctx context.Context, s *porcelain.Session, in porcelain.ServedInput) (lean.Inspection, error) {
			j, err := servingJudge(s, in)
			if err != nil {
				return lean.Inspection{}, err
			}
			return proofs.Inspect(ctx, j, string(in.Text.Data))
		})
}

func servingJudge(s *porcelain.Session, in porcelain.ServedInput) (*judge.Judge, error) {
	return s.Judge(in.Limits).WithCPU(in.CPU.Duration).AtMost(in.Longest.Duration).WithKernels(in.Kernels)
}
