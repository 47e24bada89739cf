package proofs

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
)

// CheckOffered tries the proofs that waited for lemmas, and those that imported records offer for a claim, until one is accepted.
func CheckOffered(ctx context.Context, j *judge.Judge, ref string, refute, restricted bool) (result judge.Result, err error) {
	target, err := judge.TargetOf(j.Store().View, ref)
	if err != nil {
		return result, err
	}
	records, err := object.Live(j.Store().View, target.Claim.Entity, object.KindEvidence)
	if err != nil {
		return result, err
	}
	waiting, err := j.Waiting(target)
	if err != nil {
		return result, err
	}
	for _, proof := range waiting {
		if result, err = j.Check(ctx, target, proof.Attempt); err != nil || result.Verdict == object.Accepted {
			return result, err
		}
	}
	tried := map[object.CID]bool{}
	for _, record := range records {
		evidence, err := object.Load[*object.Evidence](j.Store().View, record.Body)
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
		proof, err := object.LoadFile(j.Store().View, report.Proof)
		if err != nil {
			return result, err
		}
		result, err = j.Check(ctx, target, judge.Attempt{
			Proof: work.File{Name: "imported proof", Data: proof}, Refute: report.Refutes || refute,
			Details: judge.Details{Restricted: restricted || record.Restricted, License: record.License},
		})
		if err != nil || result.Verdict == object.Accepted {
			return result, err
		}
	}
	if len(tried)+len(waiting) == 0 {
		return result, work.Usagef("check needs either a proof file or tactics, as no import offers a proof of %s", target.Claim.Label())
	}
	return result, nil
}
