package porcelain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/verify"
)

// What follows prints the results that several families give.

// Written prints what a write did to an entity.
func (p *Printer) Written(w work.Written) {
	verb := "unchanged"
	if w.Created {
		verb = "added"
	} else if w.Changed {
		verb = "updated"
	}
	p.Linef("%s %s %s %s", verb, w.Kind, cmp.Or(w.Name, w.Entity.String()), p.Dim(w.CID.Short()))
}

// Verdict prints what the judge said, with Lean's messages.
func (p *Printer) Verdict(r judge.Result) {
	for _, diagnostic := range r.Diagnostics {
		p.Linef("%s:%d:%d: %s: %s", diagnostic.File, diagnostic.Line, diagnostic.Column, diagnostic.Severity, diagnostic.Message)
		if !strings.Contains(diagnostic.Message, diagnostic.Goal) {
			p.Block("    ", diagnostic.Goal)
		}
	}
	p.Sorries(r.Sorries)
	for _, warning := range r.Warnings {
		p.Linef("%s %s", p.Warn("warning:"), warning)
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
		p.Unanswered(r.Kernels)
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
	p.Completed(r.Completed)
	if r.Next != "" {
		p.Linef("next: %s", r.Next)
	}
}

// Completed names the claims whose proofs were waiting.
func (p *Printer) Completed(claims []string) {
	for _, claim := range claims {
		p.Linef("%s: the proof of %s, which waited for it", p.Good(object.Accepted), claim)
	}
}

// Sorries prints the goals that a file leaves open.
func (p *Printer) Sorries(sorries []lean.Sorry) {
	for _, open := range sorries {
		p.Linef("%d:%d: %s", open.Line, open.Column, p.Warn("sorry"))
		p.Block("    ", open.Goal)
	}
}

// Unanswered points out the kernels that gave no answer on what Lean's accepted.
func (p *Printer) Unanswered(answers []object.KernelAnswer) {
	for _, a := range answers {
		if a.Result == object.Undecided {
			p.Linef("%s: the kernel %s gave no answer, so Lean's stands: %s", p.Warn("note"), a.Name, a.Detail)
		}
	}
}

// Accepting names the kernels that accepted some terms.
func Accepting(answers []object.KernelAnswer) string {
	var names []string
	for _, a := range answers {
		if a.Result == object.Accepted {
			names = append(names, string(a.Name))
		}
	}
	return strings.Join(names, ", ")
}

// Research shows a status in its colour.
func (p *Printer) Research(research verify.Research) Styled {
	switch research {
	case verify.Proved:
		return p.Good(research)
	case verify.Disproved, verify.Malformed:
		return p.Bad(research)
	case verify.Ambiguous, verify.ConditionallyResolved:
		return p.Warn(research)
	}
	return p.Bold(research)
}

// Duplicates prints what a new claim repeats.
func (p *Printer) Duplicates(duplicates []query.Duplicate) {
	for _, d := range duplicates {
		if d.Likeness == query.InLibrary {
			p.Linef("%s %s in %s has the same statement", p.Warn("duplicate:"), p.Bold(d.Name), d.Module)
			continue
		}
		label := "duplicate:"
		if d.Likeness == query.SimilarText {
			label = "near duplicate:"
		}
		p.Linef("%s %s (%s) has %s", p.Warn(label), p.Bold(d.Name), p.Research(d.Status), Likeness(d))
		if d.Likeness != query.SameText {
			p.Block("    ", d.Text)
		}
	}
}

// Likeness says what a duplicate has in common with a claim.
func Likeness(d query.Duplicate) string {
	switch d.Likeness {
	case query.SameText:
		return "the same text"
	case query.SimilarText:
		return fmt.Sprintf("%d%% of the wording", d.Similarity)
	default:
		return "the same statement"
	}
}
