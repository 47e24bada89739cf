package proofs

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// An Audit shows all that some results rest on.
type Audit struct {
	Results []Audited `json:"results"`
}

// An Audited is one of them.
type Audited struct {
	Evidence object.CID `json:"evidence"`
	// Result is what the checker says now. The rest is from the record and the policy.
	judge.Result
	// Assumptions are the axioms beyond the standard three, with the hash of what each states.
	Assumptions []object.Axiom  `json:"assumptions"`
	Uses        []string        `json:"uses"`
	Standing    verify.Standing `json:"standing"`
	Why         string          `json:"why,omitempty"`
	Verifier    string          `json:"verifier,omitempty"`
	Kernel      string          `json:"kernel"`
	Warning     string          `json:"warning,omitempty"`
	Platform    string          `json:"platform"`
	Profile     object.Profile  `json:"profile"`
	Trusted     []string        `json:"trusted_libraries"`
}

// AuditResults works out again what the results of whatever ref names rest on. It writes nothing.
func AuditResults(ctx context.Context, j *judge.Judge, ref string) (out Audit, err error) {
	results, err := resultsNamed(j.Store(), ref)
	if err != nil {
		return out, err
	}
	replayed, err := j.Replay(ctx, j.Store().View, results, judge.ReplayOptions{AnyLean: true})
	for _, r := range replayed {
		out.Results = append(out.Results, auditOf(r.Stored, r.Verdict))
	}
	return out, err
}

func auditOf(result judge.Stored, verdict lean.Verdict) Audited {
	check := result.Evidence.Check
	a := Audited{
		Evidence: result.CID, Result: judge.NewResult(verdict, ""), Assumptions: []object.Axiom{}, Uses: append([]string{}, verdict.Uses...),
		Standing: result.Standing, Why: result.Why, Verifier: result.Verifier, Kernel: check.Kernel, Warning: verify.KernelWarning(check.Kernel),
		Platform: check.Platform, Profile: check.Profile, Trusted: append([]string{}, check.Trusted...),
	}
	a.Claim, a.Theorem, a.Isolation = result.Claim, check.Theorem, check.Isolation
	for _, axiom := range verdict.Axioms {
		if !slices.Contains(object.StandardAxioms(), axiom.Name) {
			a.Assumptions = append(a.Assumptions, axiom)
		}
	}
	if verdict.Outcome == object.Accepted && !slices.Equal(a.Axioms, slices.Sorted(slices.Values(result.Axioms))) {
		a.Verdict, a.Reason, a.Detail = object.Rejected, object.ReasonForbiddenAxiom, "the record lists other axioms: "+cmp.Or(strings.Join(result.Axioms, ", "), "none")
	}
	return a
}

// ExitCode is that of the verdicts.
func (o Audit) ExitCode() int {
	var outcomes []object.Outcome
	for _, a := range o.Results {
		outcomes = append(outcomes, a.Verdict)
	}
	return judge.ExitCode(outcomes...)
}
