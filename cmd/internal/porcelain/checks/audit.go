package checks

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "verify audit", MCP: "verify.audit", Needs: porcelain.Needs{Store: porcelain.Reads, Daemon: true},
		Summary: "Show all that a claim's proofs rest on",
		Help: `The checker works out each proof's axioms again from its stored terms, and compares them with
the record. Beside them come the kernel, the sandbox and the libraries that were trusted. Nothing is written.

Exit 0 means that every result is as recorded and within the policy, 1 that one is not, and 3
that one could not be checked.`,
		Example: "mcl verify audit odd-sum",
	}, audit)
}

type auditInput struct {
	Ref string `json:"ref" arg:"NAME" help:"a claim, a formalization or one piece of evidence"`
	judging.Limits
}

type auditOutput struct {
	Results []audited `json:"results"`
}

type audited struct {
	Evidence object.CID `json:"evidence"`
	// Result is what the checker says now. The rest is from the record and the policy.
	judging.Result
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

func audit(ctx context.Context, s *porcelain.Session, in auditInput) (auditOutput, error) {
	results, err := resultsNamed(s, in.Ref)
	if err != nil {
		return auditOutput{}, err
	}
	var out auditOutput
	for _, result := range results {
		judged, err := result.replay(ctx, s, in.Limits)
		verdict, isPassing := undecidedBy(err)
		if !isPassing {
			if err != nil {
				return auditOutput{}, err
			}
			verdict = judged.Verdict()
		}
		out.Results = append(out.Results, auditOf(result, verdict))
	}
	return out, nil
}

func auditOf(result stored, verdict lean.Verdict) audited {
	check := result.Evidence.Check
	a := audited{
		Evidence: result.CID, Result: judging.NewResult(verdict, ""), Assumptions: []object.Axiom{}, Uses: append([]string{}, verdict.Uses...),
		Standing: result.Standing, Why: result.Why, Verifier: result.Verifier, Kernel: check.Kernel, Warning: verify.KernelWarning(check.Kernel),
		Platform: check.Platform, Profile: check.Profile, Trusted: append([]string{}, check.Trusted...),
	}
	a.Claim, a.Theorem, a.Isolation = result.claim, check.Theorem, check.Isolation
	for _, axiom := range verdict.Axioms {
		if !slices.Contains(object.StandardAxioms(), axiom.Name) {
			a.Assumptions = append(a.Assumptions, axiom)
		}
	}
	switch {
	case verdict.Outcome != object.Accepted:
	case verdict.Refutes != check.Refutes:
		a.Verdict, a.Reason, a.Detail = object.Rejected, object.ReasonStatementMismatch, "the record confuses a proof with a refutation"
	case !slices.Equal(a.Axioms, slices.Sorted(slices.Values(result.Axioms))):
		a.Verdict, a.Reason, a.Detail = object.Rejected, object.ReasonForbiddenAxiom, "the record lists other axioms: "+listed(result.Axioms)
	}
	return a
}

func listed(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }

func (o auditOutput) ExitCode() int {
	var outcomes []object.Outcome
	for _, a := range o.Results {
		outcomes = append(outcomes, a.Verdict)
	}
	return worst(outcomes)
}

func (o auditOutput) Text(p *porcelain.Printer) {
	for _, a := range o.Results {
		p.Linef("%s, evidence %s", p.Bold(a.Claim), a.Evidence.Short())
		now := a.Result
		now.Claim = ""
		now.Text(p)
		rows := [][]any{{"  standing", strings.TrimSuffix(string(a.Standing)+": "+a.Why, ": ")}}
		if a.Verdict == object.Accepted {
			rows = append(rows, []any{"  holes", "no sorry, unsafe declaration or native evaluation"},
				[]any{"  names", porcelain.Count(len(a.Uses), "imported constant")})
		}
		for _, axiom := range a.Assumptions {
			rows = append(rows, []any{"  assumes", p.Warn(axiom.Name + ", stating " + axiom.Hash)})
		}
		p.Table(append(rows,
			[]any{"  statement", a.StatementHash},
			[]any{"  checked by", "Lean " + a.Kernel + " on " + a.Platform + ", for " + cmp.Or(a.Verifier, "a key not trusted here")},
			[]any{"  profile", string(a.Profile) + " (" + a.Isolation + ")"},
			[]any{"  trusted libraries", listed(a.Trusted)}))
		if a.Warning != "" {
			p.Linef("%s: %s", p.Warn("note"), a.Warning)
		}
	}
}
