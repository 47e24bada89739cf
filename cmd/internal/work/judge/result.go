package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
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
	// Kernels holds each kernel's answer, if any but Lean's was asked.
	Kernels     []object.KernelAnswer `json:"kernels,omitempty"`
	MeaningHash string                `json:"meaning_hash,omitempty"`
	// Sorries holds the goals that the proof leaves open.
	Sorries []lean.Sorry `json:"sorries,omitempty"`
	// Warnings say why an acceptance may mean less than it seems to.
	Warnings []string `json:"warnings,omitempty"`
	// RepeatsQuestion says that an answer holds the very expression that was asked for.
	RepeatsQuestion bool `json:"repeats_question,omitempty"`

	// The rest is set when the verdict was recorded on a claim.
	Evidence object.CID      `json:"evidence,omitzero"`
	Claim    string          `json:"claim,omitempty"`
	Research verify.Research `json:"research,omitempty"`
	Next     string          `json:"next,omitempty"`
	// Completed names the claims whose proofs waited for this one, and are now accepted.
	Completed []string `json:"completed,omitempty"`
}

// NewResult presents a verdict. proofName, if given, replaces the judge's name for the proof file.
func NewResult(verdict lean.Verdict, proofName string) Result {
	result := Result{
		Verdict: verdict.Outcome, Reason: verdict.Reason, Detail: verdict.Detail, Theorem: verdict.Theorem,
		Refutes: verdict.Refutes, StatementHash: verdict.StatementHash, Path: verdict.Path,
		Isolation: verdict.Isolation, Cached: verdict.Cached, Axioms: []string{}, Diagnostics: []object.Diagnostic{},
		Kernels: verdict.Kernels, MeaningHash: verdict.MeaningHash,
		Warnings: verdict.Warnings, RepeatsQuestion: verdict.RepeatsQuestion,
	}
	sent := func(line int) int {
		if line < 1 || line > len(verdict.SentLines) {
			return line
		}
		return verdict.SentLines[line-1]
	}
	if line := 0; verdict.SentLines != nil {
		if _, err := fmt.Sscanf(result.Detail, "Proof.lean:%d:", &line); err == nil {
			result.Detail = strings.Replace(result.Detail, fmt.Sprint(line), fmt.Sprint(sent(line)), 1)
		}
	}
	for _, open := range verdict.Sorries {
		open.Line = sent(open.Line)
		result.Sorries = append(result.Sorries, open)
	}
	if rest, located := strings.CutPrefix(result.Detail, "Proof.lean:"); located && proofName != "" {
		result.Detail = proofName + ":" + rest
	}
	for _, axiom := range verdict.Axioms {
		result.Axioms = append(result.Axioms, axiom.Name)
	}
	for _, diagnostic := range verdict.Diagnostics {
		if diagnostic.Line = sent(diagnostic.Line); diagnostic.File == "Proof.lean" && proofName != "" {
			diagnostic.File = proofName
		}
		result.Diagnostics = append(result.Diagnostics, diagnostic)
	}
	return result
}

// recordResult records the verdict, and says where its claim then stands.
func (j Judged) recordResult(w *work.Writer, proofName string) (Result, error) {
	result := NewResult(j.verdict, proofName)
	evidence, err := j.Record(w)
	if err != nil {
		return result, err
	}
	status, err := w.Status(j.about[0])
	result.Evidence, result.Claim, result.Research = evidence.CID, status.Name, status.Research
	if result.Verdict == object.Accepted {
		result.Next = status.Next
	}
	return result, err
}

// ExitCode is that of its verdict.
func (r Result) ExitCode() int { return ExitCode(r.Verdict) }

// ExitCode returns the exit code of some verdicts: a no outweighs a could-not-tell.
func ExitCode(outcomes ...object.Outcome) int {
	switch {
	case slices.Contains(outcomes, object.Rejected):
		return int(object.No)
	case slices.ContainsFunc(outcomes, func(o object.Outcome) bool { return o != object.Accepted }):
		return int(object.Unknown)
	}
	return 0
}
