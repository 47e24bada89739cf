package site

import (
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/definition"
	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A look shows a status by colour, sign and word, so that none has to do alone. What is only someone's word has the class "said".
type look struct {
	Class, Sign, Word string
	progress          progress
}

// progress says what a status means for those who work on a project.
type progress int

const (
	aside    progress = iota // there is nothing to do, and nothing to build on
	todo                     // someone could work on it
	finished                 // others can build on it, though a hole may lie beneath it
	whole                    // the kernel found no hole beneath it
)

var (
	lookProved      = look{"proved", "✓", "proved", whole}
	lookDisproved   = look{"disproved", "✗", "disproved", aside}
	lookConditional = look{"conditional", "◐", "conditional", whole}
	lookChecked     = look{"checked", "◆", "checked, needs review", whole}
	lookOpen        = look{"open", "?", "open", todo}
	lookActive      = look{"active", "▸", "in progress", todo}
	lookReported    = look{"reported said", "◇", "outside report only", todo}
	lookUntouched   = look{"untouched", "○", "not started", todo}
	lookFaulty      = look{"faulty", "!", "ambiguous or malformed", aside}
	lookSuperseded  = look{"superseded", "×", "superseded", aside}
	lookRetracted   = look{"superseded", "×", "retracted", aside}
	lookWithheld    = look{"untouched", "▪", "partly withheld", aside}
	lookConcept     = look{"concept", "≡", "concept", whole}
	lookLesson      = look{"lesson", "¶", "lesson", aside}

	// The stages of a statement of a Lake project.
	lookReviewed   = look{"proved", "✓", "checked and reviewed", whole}
	lookKernel     = look{"kernel", "◆", "kernel-checked", whole}
	lookDefined    = look{"kernel", "≡", "defined", whole}
	lookOnSorry    = look{"conditional", "◐", "proved, but rests on a sorry", finished}
	lookOnAxiom    = look{"conditional", "◐", "rests on an axiom outside the policy", finished}
	lookIncomplete = look{"active", "◐", "defined with a hole", todo}
	lookReady      = look{"ready", "▸", "ready to prove", todo}
	lookStated     = look{"active", "□", "stated", todo}
	lookNotStated  = look{"untouched", "○", "not stated", todo}
	lookMisstated  = look{"faulty", "!", "statement rejected", todo}
	lookBroken     = look{"faulty", "!", "broken", todo}

	saidProved      = look{"kernel said", "◇", "reported proved", finished}
	saidInMathlib   = look{"kernel said", "◇", "reported in Mathlib", finished}
	saidDefined     = look{"kernel said", "≡", "reported defined", finished}
	saidDisproved   = look{"disproved said", "✗", "reported disproved", aside}
	saidSolved      = look{"conditional said", "◇", "reported solved", aside}
	saidIndependent = look{"active said", "◇", "reported independent", aside}
	saidReady       = look{"ready said", "▹", "reported ready to prove", todo}
	saidStated      = look{"active said", "□", "reported stated", todo}
	saidNotReady    = look{"open said", "…", "reported not ready", todo}

	// looks are in the order of a bar of progress.
	looks = []look{
		lookProved, lookReviewed, lookKernel, lookDefined, lookChecked, saidInMathlib, saidProved, saidDefined, lookConditional, lookOnSorry, lookOnAxiom,
		saidSolved, lookDisproved, saidDisproved, saidIndependent, lookReady, saidReady, lookStated, saidStated, lookIncomplete, lookActive, lookReported,
		lookOpen, saidNotReady, lookNotStated, lookUntouched, lookBroken, lookMisstated, lookFaulty, lookWithheld, lookSuperseded, lookRetracted, lookConcept,
	}

	saidBy = map[string]look{"proved": saidProved, "disproved": saidDisproved, "solved": saidSolved, "research solved": saidSolved, "independent": saidIndependent}
)

// lookOf is the look that any claim's status has, and index.json's "status".
func lookOf(status *verify.Status) look {
	if status.Head.Retracted {
		return lookRetracted
	}
	switch status.Research {
	case verify.Proved:
		return lookProved
	case verify.Disproved:
		return lookDisproved
	case verify.ConditionallyResolved:
		return lookConditional
	case verify.Open:
		return lookOpen
	case verify.Malformed, verify.Ambiguous:
		return lookFaulty
	case verify.Superseded:
		return lookSuperseded
	case verify.Active, verify.NotStarted:
	}
	switch {
	case status.Verification.Checked() && status.Fidelity != verify.FidelityRejected:
		return lookChecked
	case len(status.Reports) > 0:
		return lookReported
	case status.Research == verify.Active:
		return lookActive
	}
	return lookUntouched
}

// A part is one of the declarations that a claim is bound to, all of which must hold.
type part struct {
	*verify.Statement
	// bound has no key if the snapshot has not looked for it.
	bound object.Bound
}

func (s *site) boundOf(statement *verify.Statement) (object.Bound, error) {
	binding, err := export.Read[*object.Formalization](s.Release, statement.Head.Body)
	if binding == nil || s.Checkout == nil || !binding.Source.IsZero() {
		return object.Bound{}, err
	}
	bound, _, err := s.Checkout.Find(s, object.BoundKey(statement.Entity, binding))
	return bound, err
}

func (s *site) partsOf(claim *export.Claim) (parts []part, err error) {
	for i := range claim.Statements {
		if statement := &claim.Statements[i]; statement.Body.Source.IsZero() && (i == 0 || statement.Binding != "" && len(parts) > 0) {
			bound, err := s.boundOf(statement)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part{statement, bound})
		}
	}
	return parts, nil
}

// refine tells apart what a claim's status leaves alike. Marks is nil unless it is a blueprint's node.
func refine(claim *export.Claim, parts []part, marks *blueprint.Marks, hidden withheld) look {
	plain := lookOf(&claim.Status)
	some := func(is func(part) bool) bool { return slices.ContainsFunc(parts, is) }
	switch inProject := marks != nil || len(parts) > 0; {
	case plain == lookProved && inProject:
		return lookReviewed
	case plain.progress == aside, plain == lookProved, plain == lookConditional:
		return plain
	case plain != lookChecked && (hidden.Statements || hidden.Proofs):
		return lookWithheld
	case plain == lookReported && !inProject:
		if said, ok := saidBy[claim.Reports[0].Label]; ok && len(claim.Reports) == 1 {
			return said
		}
		return plain
	case !inProject, len(parts) == 0 && len(claim.Statements) > 0:
		return plain
	case some(func(p part) bool { return p.Broken != nil || p.bound.Reason == string(object.ReasonKernelRejected) }):
		return lookBroken
	case claim.Fidelity == verify.FidelityRejected:
		return lookMisstated
	case len(parts) > 0 && !some(func(p part) bool { return !p.Verification.Checked() }):
		if some(part.assumes) {
			return lookConditional
		}
		return lookKernel
	case len(parts) > 0 && !some(func(p part) bool { return p.bound.Key == nil }):
		return stageOf(parts)
	case marks == nil:
		return lookStated
	}
	return said(*marks, false)
}

func (p part) assumes() bool {
	return !slices.ContainsFunc(p.Results, func(r verify.Result) bool { return r.Standing == verify.Counts && len(r.Conditions) == 0 })
}

// stageOf goes by the snapshot, for a claim that no result settles for this reader.
func stageOf(parts []part) look {
	fails := func(reason object.Reason) bool {
		return slices.ContainsFunc(parts, func(p part) bool { return p.bound.Reason == string(reason) })
	}
	switch {
	case fails(object.ReasonMissingTheorem):
		return lookNotStated
	case slices.ContainsFunc(parts, func(p part) bool {
		return p.bound.Terms.IsZero() && p.bound.Reason != string(object.ReasonForbiddenAxiom) && (p.bound.Reason != string(object.ReasonSorry) || !p.bound.Inherited)
	}):
		return lookStated
	case fails(object.ReasonSorry):
		return lookOnSorry
	case fails(object.ReasonForbiddenAxiom):
		return lookOnAxiom
	}
	return saidProved
}

func said(marks blueprint.Marks, isDefinition bool) look {
	switch {
	case marks.InMathlib:
		return saidInMathlib
	case isDefinition && marks.Stated:
		return saidDefined
	case marks.Proved && !isDefinition:
		return saidProved
	case marks.Stated:
		return saidStated
	case marks.NotReady:
		return saidNotReady
	}
	return lookNotStated
}

func lookOfDefinition(state definition.State, marks *blueprint.Marks) look {
	switch {
	case state == definition.Defined:
		return lookDefined
	case state == definition.Incomplete:
		return lookIncomplete
	case state == definition.Missing:
		return lookNotStated
	case marks != nil:
		return said(*marks, true)
	}
	return lookConcept
}

// markReady finds the statements that nothing keeps anyone from proving.
func (s *site) markReady() error {
	for _, n := range s.claims {
		if n.Look == lookStated && n.isUnblocked() {
			n.Look = lookReady
		} else if n.Look == saidStated && n.isUnblocked() {
			n.Look = saidReady
		}
	}
	return nil
}

func (n *node) isUnblocked() bool {
	return (n.marks == nil || !n.marks.NotReady) && !slices.ContainsFunc(n.arrows, func(a arrow) bool { return !a.loose && a.to.Look.progress < finished })
}

type tally struct {
	Look  look
	Count int
}

func tallyOf(nodes []*node) (list []tally) {
	counts := map[look]int{}
	for _, n := range nodes {
		counts[n.Look]++
	}
	for _, l := range looks {
		if counts[l] > 0 {
			list = append(list, tally{l, counts[l]})
		}
	}
	return list
}
