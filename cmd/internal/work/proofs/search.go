package proofs

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Searched is what a search for a witness found.
type Searched struct {
	Name string `json:"name"`
	// Found is true only for a hit that the kernel confirmed.
	Found      bool              `json:"found"`
	Witness    string            `json:"witness,omitempty"`
	Values     []object.Property `json:"values,omitempty"`
	Facts      []string          `json:"facts,omitempty"`
	Minimality string            `json:"minimality,omitempty"`
	Cases      int64             `json:"cases"`
	Bound      string            `json:"bound"`
	Check      *judge.Result     `json:"check,omitempty"`
	Evidence   object.CID        `json:"evidence"`
	Research   verify.Research   `json:"research"`
}

// ExitCode is 0 for a search that ran, with a hit or without.
func (o Searched) ExitCode() int {
	if o.Check != nil && !o.Found {
		return int(object.Unknown)
	}
	return 0
}

// Search looks for a counterexample or an example, and records a hit that the kernel confirms, or the miss.
func Search(ctx context.Context, j *judge.Judge, ref string, bound int) (Searched, error) {
	target, err := judge.TargetOf(j.Store().View, ref)
	if err != nil {
		return Searched{}, err
	}
	problem, err := j.ProblemOf(ctx, &target)
	if err != nil {
		return Searched{}, err
	}
	found, err := j.Search(ctx, problem, bound)
	if err != nil {
		return Searched{}, err
	}
	out := Searched{Name: target.Claim.Label(), Cases: found.Cases, Bound: found.Bound}
	if found.Hit == nil {
		err = j.Store().Write(func(w *work.Writer) error { return out.recordMiss(w, target, found) })
		return out, err
	}
	attempt := judge.Attempt{Details: judge.Details{Minimality: found.Minimality}}.With(*found.Hit)
	result, err := j.Check(ctx, target, attempt)
	if result.Verdict == object.Accepted {
		result.Diagnostics = []object.Diagnostic{}
	}
	out.Found, out.Check, out.Evidence, out.Research = result.Verdict == object.Accepted, &result, result.Evidence, result.Research
	out.Witness, out.Values, out.Facts, out.Minimality = attempt.Witness, found.Hit.Witness, attempt.Facts, found.Minimality
	return out, err
}

// recordMiss leaves the evidence unsigned: the kernel had no part in it.
func (o *Searched) recordMiss(w *work.Writer, target judge.Target, found lean.Search) error {
	written, err := w.PutFact(&object.Evidence{
		Type: object.EvidenceEmpirical, Result: object.Undecided, Subject: target.Formalization.Body, Environment: target.Body.Environment,
		Search: &object.Search{StatementHash: target.Body.StatementHash, Bound: found.Bound, Cases: found.Cases},
	}, target.Claim.Entity)
	if err != nil {
		return err
	}
	status, err := w.Status(target.Claim.Entity)
	o.Evidence, o.Research = written.CID, status.Research
	return err
}
