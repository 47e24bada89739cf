package fsck

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A ChallengeReport says whether the auditor's own statement is proved. No review, name or signature has a part in that.
type ChallengeReport struct {
	Verdict       object.Outcome `json:"verdict"`
	Reason        object.Reason  `json:"reason,omitempty"`
	Detail        string         `json:"detail,omitempty"`
	Theorem       string         `json:"theorem"`
	StatementHash string         `json:"statement_hash"`
	MeaningHash   string         `json:"meaning_hash,omitempty"`
	// Refuted means that the kernel accepted a proof of its negation.
	Refuted bool     `json:"refuted"`
	Claim   string   `json:"claim,omitempty"`
	Axioms  []string `json:"axioms"`
	// Kernels holds each kernel's answer, if any but Lean's was asked.
	Kernels []object.KernelAnswer `json:"kernels,omitempty"`
}

func (r *Report) takeDependencies(environment *object.Environment) {
	for _, d := range environment.Dependencies {
		if !slices.Contains(r.Dependencies, d) {
			r.Dependencies = append(r.Dependencies, d)
		}
	}
	slices.SortFunc(r.Dependencies, func(a, b object.Dependency) int {
		return strings.Compare(judge.DescribeDependency(a), judge.DescribeDependency(b))
	})
}

// Libraries describes each library that a result was made with.
func (r *Report) Libraries() (lines []string) {
	for _, d := range r.Dependencies {
		lines = append(lines, judge.DescribeDependency(d))
	}
	return lines
}

// challenge replays the results that are recorded for either hash of the auditor's statement.
func (a *audit) challenge(ctx context.Context, claims []object.EntityID) error {
	if !a.in.Challenge.Given() {
		return nil
	}
	statement, err := a.judge.Elaborate(ctx, a.in.Challenge, a.in.Theorem)
	if lines := a.Libraries(); object.HasCode(err, lean.CodeBadStatement) && len(lines) > 0 {
		return fmt.Errorf("%w\nthe results were made with: %s", err, strings.Join(lines, "; "))
	} else if err != nil {
		return err
	}
	if len(statement.AutoBound) > 0 {
		a.Warnings = append(a.Warnings, "Lean made variables of unknown names in your statement, which may be typos: "+strings.Join(statement.AutoBound, ", "))
	}
	a.Challenge = &ChallengeReport{
		Verdict: object.Rejected, Reason: object.ReasonStatementMismatch, Theorem: statement.Theorem, StatementHash: statement.Hash, Axioms: []string{},
		Detail: "no result here is for that statement; its definitions must have the names and bodies that the author's have",
	}
	if a.Challenge.MeaningHash, err = a.judge.Meaning(ctx, statement); err != nil {
		return err
	}
	for _, claim := range claims {
		versions, err := a.graph.About(claim, object.KindEvidence)
		if err != nil {
			return err
		}
		for _, version := range versions {
			evidence, err := object.Load[*object.Evidence](a.graph, version.Body)
			if err != nil || !evidence.Settles() {
				continue
			}
			if candidate, err := a.mayAnswer(ctx, statement.Environment, version, evidence); err != nil {
				return err
			} else if !candidate {
				continue
			}
			if settled, err := a.answer(ctx, statement.Environment, claim, version, evidence); settled || err != nil {
				return err
			}
		}
	}
	for i := 0; i < len(claims) && a.Challenge.Verdict == object.Rejected; i++ {
		if hidden, err := a.mayHideResult(claims[i], statement.Hash); err != nil {
			return err
		} else if hidden {
			a.Challenge.Verdict, a.Challenge.Reason, a.Challenge.Detail = object.Undecided, object.ReasonUnavailable, "evidence that could be for that statement is withheld"
		}
	}
	return nil
}

// mayAnswer only picks what to replay, so it can take the record's word.
func (a *audit) mayAnswer(ctx context.Context, own judge.Environment, version object.Record, evidence *object.Evidence) (_ bool, err error) {
	c, meaning := a.Challenge, evidence.Check.MeaningHash
	if evidence.Check.StatementHash == c.StatementHash || c.MeaningHash == "" {
		return evidence.Check.StatementHash == c.StatementHash, nil
	}
	// Evidence of format 1 has no meaning hash, but its statement's terms give one.
	if body, unread := object.Load[*object.Formalization](a.graph, evidence.Subject); meaning == "" && unread == nil {
		if meaning, err = a.judge.MeaningIn(ctx, own, a.graph, body); meaning == "" && err == nil {
			meaning, err = a.judge.MeaningOf(ctx, a.graph, body, version.About)
		}
	}
	return meaning == c.MeaningHash, err
}

// answer replays one result, in the auditor's own environment if its imports are there.
func (a *audit) answer(ctx context.Context, own judge.Environment, claim object.EntityID, version object.Record, evidence *object.Evidence) (settled bool, err error) {
	// The auditor asks whether it is proved outright, whatever their store assumes.
	policy := a.policy
	policy.Assumptions = nil
	stored := []judge.Stored{{Result: verify.Result{Record: version, Evidence: evidence}}}
	replayed, err := a.judge.Under(policy).Replay(ctx, a.graph, stored, judge.ReplayOptions{Prefer: &own})
	if err != nil {
		return false, err
	}
	c, verdict := a.Challenge, replayed[0].Verdict
	switch {
	case verdict.Outcome != object.Accepted || verdict.StatementHash == c.StatementHash:
	case verdict.MeaningHash == "":
		verdict.Outcome, verdict.Reason = object.Undecided, object.ReasonUnavailable
		verdict.Detail = "a result may state the same in other terms, which only the kernel mcl can tell"
	case verdict.MeaningHash != c.MeaningHash:
		return false, nil // The record was wrong about it.
	}
	if verdict.Outcome == object.Rejected && c.Verdict == object.Undecided {
		return false, nil // The result that could not be replayed may still prove it.
	}
	c.Verdict, c.Reason, c.Detail, c.Kernels, c.Claim = verdict.Outcome, verdict.Reason, verdict.Detail, verdict.Kernels, claim.String()
	if heads, _ := a.graph.Heads(claim); len(heads) > 0 {
		c.Claim = heads[0].Label()
	}
	if verdict.Outcome != object.Accepted {
		return false, nil
	}
	if c.Axioms, c.Refuted = judge.NewResult(verdict, "").Axioms, verdict.Refutes; c.Refuted {
		c.Verdict = object.Rejected
	}
	a.warn(verify.KernelWarning(replayed[0].Kernel))
	return true, nil
}
