package judging

import (
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Result is a verdict as users see it.
type Result struct {
	Verdict       object.Outcome      `json:"verdict"`
	Reason        object.Reason       `json:"reason"`
	Detail        string              `json:"detail,omitempty"`
	Theorem       string              `json:"theorem"`
	Refutes       bool                `json:"refutes"`
	StatementHash string              `json:"statement_hash"`
	Axioms        []string            `json:"axioms"`
	Path          []string            `json:"path,omitempty"`
	Diagnostics   []object.Diagnostic `json:"diagnostics"`
	Isolation     string              `json:"isolation,omitempty"`
	Cached        bool                `json:"cached,omitempty"`

	// The rest is set when the verdict was recorded on a claim.
	Evidence object.CID      `json:"evidence,omitzero"`
	Claim    string          `json:"claim,omitempty"`
	Research verify.Research `json:"research,omitempty"`
	Next     string          `json:"next,omitempty"`
}

// NewResult presents a verdict. proofName, if given, replaces the judge's name for the proof file.
func NewResult(verdict lean.Verdict, proofName string) Result {
	result := Result{
		Verdict: verdict.Outcome, Reason: verdict.Reason, Detail: verdict.Detail, Theorem: verdict.Theorem,
		Refutes: verdict.Refutes, StatementHash: verdict.StatementHash, Path: verdict.Path,
		Isolation: verdict.Isolation, Cached: verdict.Cached, Axioms: []string{}, Diagnostics: []object.Diagnostic{},
	}
	if rest, located := strings.CutPrefix(result.Detail, "Proof.lean:"); located && proofName != "" {
		result.Detail = proofName + ":" + rest
	}
	for _, axiom := range verdict.Axioms {
		result.Axioms = append(result.Axioms, axiom.Name)
	}
	for _, diagnostic := range verdict.Diagnostics {
		if diagnostic.File == "Proof.lean" && proofName != "" {
			diagnostic.File = proofName
		}
		result.Diagnostics = append(result.Diagnostics, diagnostic)
	}
	return result
}

// AddStanding says where the claim stands once the evidence is recorded.
func (r *Result) AddStanding(g object.Graph, policy verify.Policy, claim object.EntityID, evidence porcelain.Written) error {
	status, err := verify.Assess(g, policy, claim)
	r.Evidence, r.Claim, r.Research = evidence.CID, status.Name, status.Research
	if r.Verdict == object.Accepted {
		r.Next = status.Next
	}
	return err
}

// ExitCode implements [porcelain.Exiter].
func (r Result) ExitCode() int {
	switch r.Verdict {
	case object.Accepted:
		return 0
	case object.Rejected:
		return int(object.No)
	}
	return int(object.Unknown)
}

// Text implements [porcelain.Texter].
func (r Result) Text(p *porcelain.Printer) {
	for _, diagnostic := range r.Diagnostics {
		p.Linef("%s:%d:%d: %s: %s", diagnostic.File, diagnostic.Line, diagnostic.Column, diagnostic.Severity, diagnostic.Message)
		if !strings.Contains(diagnostic.Message, diagnostic.Goal) {
			p.Block("    ", diagnostic.Goal)
		}
	}
	switch r.Verdict {
	case object.Accepted:
		what, axioms := "a proof", "none"
		if r.Refutes {
			what = "a refutation"
		}
		if len(r.Axioms) > 0 {
			axioms = strings.Join(r.Axioms, ", ")
		}
		p.Linef("%s: the kernel checked %s of %s (axioms: %s)", p.Good(r.Verdict), what, r.Theorem, axioms)
	case object.Rejected:
		if r.Reason == object.ReasonElaborationFailed && len(r.Diagnostics) > 0 {
			r.Detail = "Lean's messages are above"
		}
		p.Linef("%s (%s): %s", p.Bad(r.Verdict), r.Reason, r.Detail)
	default:
		p.Linef("%s (%s): %s", p.Warn(r.Verdict), r.Reason, r.Detail)
	}
	if len(r.Path) > 1 {
		p.Linef("path: %s", strings.Join(r.Path, " → "))
	}
	if r.Claim != "" && r.Verdict == object.Accepted {
		p.Linef("%s is %s", r.Claim, p.Bold(r.Research))
	}
	if r.Next != "" {
		p.Linef("next: %s", r.Next)
	}
}
