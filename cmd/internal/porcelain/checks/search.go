package checks

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/proofs"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "verify search", Needs: porcelain.LeanWriting, MCP: "verify.search",
		Summary: "Look for a counterexample, or for an example of an existential",
		Help: `It tries boundary values, then all values in order of size: 10,000 cases or 10 seconds'
worth, unless you give a bound. A hit is minimized and checked by the kernel. A miss is recorded
with its bound, and proves nothing.

Exit 0 means that the search ran, with a hit or without. Exit 3 means that it could not, or
that the kernel did not confirm its hit.`,
		Example: "mcl verify search prime-odd\nmcl verify search goldbach --bound 5000 --timeout 10m",
	}, func(ctx context.Context, s *porcelain.Session, in searchInput) (proofs.Searched, error) {
		return proofs.Search(ctx, s.Judge(in.Limits), in.Ref, in.Bound)
	}, printSearched)
	porcelain.Register(porcelain.Action{
		Name: "verify certificate", Needs: porcelain.LeanWriting,
		Summary: "Prove that a number is prime from a Pratt certificate",
		Help: `The statement must apply a definition of primality to one number. The kernel runs a checker
on the certificate, and checks the proof that this checker is sound.

A certificate has one line for each prime: the prime, a primitive root, and the primes of one
less than it, with repeats, as in "13 2 2 2 3". With no file, mcl searches for one.`,
		Example: "mcl verify certificate mersenne-127\nmcl verify certificate big-prime pratt.txt",
	}, func(ctx context.Context, s *porcelain.Session, in certificateInput) (judge.Result, error) {
		return proofs.Certify(ctx, s.Judge(in.Limits), in.Ref, in.Certificate, in.Bridge)
	}, (*porcelain.Printer).Verdict)
}

type searchInput struct {
	Ref   string `json:"ref" arg:"NAME" help:"the claim, or one of its formalizations"`
	Bound int    `json:"bound" help:"try all numbers and lengths up to this, for at most half of the timeout"`
	porcelain.Limits
}

type certificateInput struct {
	Ref         string    `json:"ref" arg:"NAME" help:"the claim, or one of its formalizations"`
	Certificate work.File `json:"certificate" arg:"[FILE]" help:"a Pratt certificate"`
	Bridge      string    `json:"bridge" help:"tactics that prove your definition of p from two : 2 ≤ p and divisors : ∀ d, d ∣ p → d = 1 ∨ d = p"`
	porcelain.Limits
}

func printSearched(p *porcelain.Printer, o proofs.Searched) {
	if o.Check == nil {
		p.Linef("nothing found in %s (%s), which proves nothing", text.Count(o.Cases, "case"), o.Bound)
		p.Linef("%s is %s", o.Name, p.Bold(o.Research))
		return
	}
	noun, values := "example", make([]string, len(o.Values))
	if o.Check.Refutes {
		noun = "counterexample"
	}
	if !o.Found {
		noun = "unconfirmed " + noun
	}
	for i, variable := range o.Values {
		values[i] = variable.Name + " = " + variable.Value
	}
	if len(values) > 0 {
		p.Linef("%s: %s (%s)", noun, p.Bold(strings.Join(values, ", ")), o.Minimality)
	}
	p.Block("  ", strings.Join(o.Facts, "\n"))
	p.Verdict(*o.Check)
}
