package checks

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/object"
)

// checkOffered tries the proofs that imported records offer for a claim, until one is accepted.
func checkOffered(ctx context.Context, s *porcelain.Session, in checkInput) (result judging.Result, err error) {
	target, err := judging.TargetOf(s.View, in.Ref)
	if err != nil {
		return result, err
	}
	records, err := object.Live(s.View, target.Claim.Entity, object.KindEvidence)
	if err != nil {
		return result, err
	}
	tried := map[object.CID]bool{}
	for _, record := range records {
		evidence, err := object.Load[*object.Evidence](s.View, record.Body)
		if object.HasCode(err, object.CodeMissingObject) {
			continue // withheld
		} else if err != nil {
			return result, err
		}
		report := evidence.Report
		if report == nil || report.Proof.IsZero() || evidence.Result == object.Rejected || tried[report.Proof] {
			continue
		}
		tried[report.Proof] = true
		proof, err := object.LoadFile(s.View, report.Proof)
		if err != nil {
			return result, err
		}
		result, err = judging.Check(ctx, s, target, judging.Attempt{
			Proof: porcelain.File{Name: "imported proof", Data: proof}, Refute: report.Refutes || in.Refute, Limits: in.Limits,
			Details: judging.Details{Restricted: in.Restricted || record.Restricted, License: record.License},
		})
		if err != nil || result.Verdict == object.Accepted {
			return result, err
		}
	}
	if len(tried) == 0 {
		return result, s.Usagef("check needs either a proof file or tactics, as no import offers a proof of %s", target.Claim.Label())
	}
	return result, nil
}
