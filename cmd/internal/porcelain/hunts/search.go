package hunts

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "verify search", Needs: leanWrites, MCP: "verify.search",
		Summary: "Look for a counterexample, or for an example of an existential",
		Help: `It tries boundary values, then all values in order of size: 10,000 cases or 10 seconds'
worth, unless you give a bound. A hit is minimized and checked by the kernel. A miss is recorded
with its bound, and proves nothing.

Exit 0 means that the search ran, with a hit or without. Exit 3 means that it could not, or
that the kernel did not confirm its hit.`,
		Example: "mcl verify search prime-odd\nmcl verify search goldbach --bound 5000 --timeout 10m",
	}, search)
}

type searchInput struct {
	Ref   string `json:"ref" arg:"NAME" help:"the claim, or one of its formalizations"`
	Bound int    `json:"bound" help:"try all numbers and lengths up to this, for at most half of the timeout"`
	judging.Limits
}

type searchOutput struct {
	Name string `json:"name"`
	// Found is true only for a hit that the kernel confirmed.
	Found      bool              `json:"found"`
	Witness    string            `json:"witness,omitempty"`
	Values     []object.Property `json:"values,omitempty"`
	Facts      []string          `json:"facts,omitempty"`
	Minimality string            `json:"minimality,omitempty"`
	Cases      int64             `json:"cases"`
	Bound      string            `json:"bound"`
	Check      *judging.Result   `json:"check,omitempty"`
	Evidence   object.CID        `json:"evidence"`
	Research   verify.Research   `json:"research"`
}

func (o searchOutput) ExitCode() int {
	if o.Check != nil && !o.Found {
		return int(object.Unknown)
	}
	return 0
}

func (o searchOutput) Text(p *porcelain.Printer) {
	if o.Check == nil {
		p.Linef("nothing found in %s (%s), which proves nothing", porcelain.Count(o.Cases, "case"), o.Bound)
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
	o.Check.Text(p)
}

func search(ctx context.Context, s *porcelain.Session, in searchInput) (searchOutput, error) {
	if in.Bound < 0 {
		return searchOutput{}, s.Usagef("a bound cannot be negative")
	}
	target, err := judging.TargetOf(s.View, in.Ref)
	if err != nil {
		return searchOutput{}, err
	}
	request, err := requestFor(ctx, s, &target, in.Limits)
	if err != nil {
		return searchOutput{}, err
	}
	found, err := judging.Judge(s).Search(ctx, request, in.Bound)
	if err != nil {
		return searchOutput{}, err
	}
	out := searchOutput{Name: target.Claim.Label(), Cases: found.Cases, Bound: found.Bound}
	if found.Hit == nil {
		err = s.Write(func(w *porcelain.Writer) error { return out.recordMiss(w, s.Policy, target, found) })
		return out, err
	}
	attempt := attemptOf(*found.Hit, judging.Attempt{Limits: in.Limits, Details: judging.Details{Minimality: found.Minimality}})
	result, err := judging.Check(ctx, s, target, attempt)
	if result.Verdict == object.Accepted {
		result.Diagnostics = []object.Diagnostic{}
	}
	out.Found, out.Check, out.Evidence, out.Research = result.Verdict == object.Accepted, &result, result.Evidence, result.Research
	out.Witness, out.Values, out.Facts, out.Minimality = attempt.Witness, found.Hit.Witness, attempt.Facts, found.Minimality
	return out, err
}

// recordMiss leaves the evidence unsigned: the kernel had no part in it.
func (o *searchOutput) recordMiss(w *porcelain.Writer, policy verify.Policy, target judging.Target, found lean.Search) error {
	written, err := w.PutFact(&object.Evidence{
		Type: object.EvidenceEmpirical, Result: object.Undecided, Subject: target.Formalization.Body, Environment: target.Body.Environment,
		Search: &object.Search{StatementHash: target.Body.StatementHash, Bound: found.Bound, Cases: found.Cases},
	}, target.Claim.Entity)
	if err != nil {
		return err
	}
	status, err := verify.Assess(w, policy, target.Claim.Entity)
	o.Evidence, o.Research = written.CID, status.Research
	return err
}
