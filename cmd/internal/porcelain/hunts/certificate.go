package hunts

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "verify certificate", Needs: leanWrites,
		Summary: "Prove that a number is prime from a Pratt certificate",
		Help: `The statement must apply a definition of primality to one number. The kernel runs a checker
on the certificate, and checks the proof that this checker is sound.

A certificate has one line for each prime: the prime, a primitive root, and the primes of one
less than it, with repeats, as in "13 2 2 2 3". With no file, mcl searches for one.`,
		Example: "mcl verify certificate mersenne-127\nmcl verify certificate big-prime pratt.txt",
	}, certificate)
}

type certificateInput struct {
	Ref         string         `json:"ref" arg:"NAME" help:"the claim, or one of its formalizations"`
	Certificate porcelain.File `json:"certificate" arg:"[FILE]" help:"a Pratt certificate"`
	Bridge      string         `json:"bridge" help:"tactics that prove your definition of p from two : 2 ≤ p and divisors : ∀ d, d ∣ p → d = 1 ∨ d = p"`
	judging.Limits
}

func certificate(ctx context.Context, s *porcelain.Session, in certificateInput) (judging.Result, error) {
	target, err := judging.TargetOf(s.View, in.Ref)
	if err != nil {
		return judging.Result{}, err
	}
	request, err := requestFor(ctx, s, &target, in.Limits)
	if err != nil {
		return judging.Result{}, err
	}
	var given []byte
	if in.Certificate.Given() {
		given = append([]byte{}, in.Certificate.Data...)
	}
	proof, used, err := judging.Judge(s).Pratt(ctx, request, given, in.Bridge)
	if err != nil {
		return judging.Result{}, err
	}
	result, err := judging.Check(ctx, s, target, judging.Attempt{
		Proof: porcelain.File{Data: proof}, Limits: in.Limits,
		Details: judging.Details{Type: object.EvidenceCertificate, Artifacts: [][]byte{used}},
	})
	if result.Reason == object.ReasonElaborationFailed {
		result.Next = "if Pratt.check is false, the certificate does not hold; otherwise the statement's definition needs a --bridge"
	}
	return result, err
}
