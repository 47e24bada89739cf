package proofs

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
)

// Certify proves a number prime from a Pratt certificate, which it searches for if none is given.
func Certify(ctx context.Context, j *judge.Judge, ref string, certificate work.File, bridge string) (judge.Result, error) {
	target, err := judge.TargetOf(j.Store().View, ref)
	if err != nil {
		return judge.Result{}, err
	}
	problem, err := j.ProblemOf(ctx, &target)
	if err != nil {
		return judge.Result{}, err
	}
	var given []byte
	if certificate.Given() {
		given = append([]byte{}, certificate.Data...)
	}
	proof, used, err := j.Pratt(ctx, problem, given, bridge)
	if err != nil {
		return judge.Result{}, err
	}
	result, err := j.Check(ctx, target, judge.Attempt{
		Proof:   work.File{Data: proof},
		Details: judge.Details{Type: object.EvidenceCertificate, Artifacts: [][]byte{used}},
	})
	if result.Reason == object.ReasonElaborationFailed {
		result.Next = "if Pratt.check is false, the certificate does not hold; otherwise the statement's definition needs a --bridge"
	}
	return result, err
}
