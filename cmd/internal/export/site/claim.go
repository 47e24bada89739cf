package site

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
	"github.com/mathclaim/mcl/verify"
)

type claimView struct {
	*node
	Claim      *export.Claim
	Text       template.HTML
	License    string
	Author     string
	Axes       []axisView
	Statements []statementView
	Attempts   []attemptView
	Recheck    []string
	Sources    []sourceView
	Relations  []linkGroup
	History    []event
}

type axisView struct{ Name, Value, Why string }

type statementView struct {
	*verify.Statement
	// Lean is the statement's file, or else how Lean prints it.
	Lean string
	File string
}

type attemptView struct {
	Look          look
	Summary       string
	By, Date      string
	Detail, Proof string
	File          string
}

type sourceView struct {
	Title   string `json:"title"`
	Authors string `json:"authors,omitempty"`
	Locator string `json:"locator,omitempty"`
	License string `json:"license,omitempty"`
}

func (v sourceView) OnWeb() bool { return isWebAddress(v.Locator) }

type event struct{ Date, By, What, Wording string }

// maxShown bounds a proof or a message on a page. The whole proof is in its own file.
const maxShown = 32 << 10

func day(t object.Time) string { return t.UTC().Format(time.DateOnly) }

func (s *site) writeClaim(claim *export.Claim) error {
	n := s.nodes[claim.Entity]
	view := &claimView{
		node: n, Claim: claim, Text: s.typeset(claim.Claim.Text), License: claim.Head.License,
		Author: export.Credit(claim.Head.Version), Relations: groupRelations(n.relations),
	}
	for _, axis := range []struct {
		name  verify.Axis
		value any
	}{
		{verify.AxisResearch, claim.Research}, {verify.AxisVerification, claim.Verification}, {verify.AxisFidelity, claim.Fidelity},
		{verify.AxisNovelty, claim.Novelty}, {verify.AxisPublication, claim.Publication}, {verify.AxisTraining, claim.Training},
	} {
		view.Axes = append(view.Axes, axisView{string(axis.name), words(axis.value), claim.Why(axis.name)})
	}
	for _, add := range []func(*claimView) error{s.addStatements, s.addAttempts, s.addSources, s.addHistory, s.writeForAgents} {
		if err := add(view); err != nil {
			return err
		}
	}
	return s.writePage(n.URL(), "claim", n.Heading(), "claims", view)
}

// leanFile writes a Lean file beside the claim's page, and returns its text and path.
func (s *site) leanFile(view *claimView, file object.CID, role string, number int) (text, path string, err error) {
	if text, err = s.Text(file); text == "" {
		return "", "", err
	}
	path = fmt.Sprintf("%s.%s%d.lean", view.Stem, role, number)
	return text, path, s.folder.WriteFile(path, []byte(text))
}

func (s *site) addStatements(view *claimView) error {
	for i := range view.Claim.Statements {
		statement := &view.Claim.Statements[i]
		text, path, err := s.leanFile(view, statement.Body.Source, "statement", i+1)
		if err != nil {
			return err
		}
		view.Statements = append(view.Statements, statementView{statement, plaintext.Shorten(cmp.Or(withoutHole(text), statement.Body.Rendering, statement.Theorem), maxShown), path})
	}
	return nil
}

func (s *site) addAttempts(view *claimView) error {
	for _, evidence := range view.Claim.Evidence {
		attempt := attemptView{Look: lookUntouched, Summary: words(evidence.Type) + ": " + words(evidence.Result), By: export.Credit(evidence.Record.Version), Date: day(evidence.Record.Time)}
		var proof object.CID
		switch {
		case evidence.Report != nil:
			attempt.Look, attempt.Detail, proof = lookReported, evidence.Report.Detail, evidence.Report.Proof
			attempt.Summary = fmt.Sprintf("%s reports “%s”; not checked here", evidence.Report.By, evidence.Report.Label)
		case evidence.Search != nil:
			attempt.Summary = fmt.Sprintf("No counterexample in %d cases (%s), which proves nothing", evidence.Search.Cases, evidence.Search.Bound)
		case evidence.IsAttempt():
			attempt.Detail, proof = checkDetail(evidence.Check), evidence.Check.Proof
		}
		text, path, err := s.leanFile(view, proof, "proof", len(view.Attempts)+1)
		if err != nil {
			return err
		}
		attempt.Proof, attempt.File, attempt.Detail = plaintext.Shorten(text, maxShown), path, plaintext.Shorten(attempt.Detail, maxShown)
		if evidence.IsAttempt() {
			view.weigh(&attempt, evidence)
		}
		view.Attempts = append(view.Attempts, attempt)
	}
	return nil
}

func checkDetail(check *object.Check) string {
	var lines []string
	for _, d := range check.Diagnostics {
		lines = append(lines, fmt.Sprintf("%d:%d: %s: %s", d.Line, d.Column, d.Severity, d.Message))
	}
	return cmp.Or(strings.Join(lines, "\n"), check.Detail)
}

// weigh gives an attempt a tick only if its result counts under the export's policy.
func (view *claimView) weigh(attempt *attemptView, evidence export.Evidence) {
	noun := "Proof"
	if evidence.Check.Refutes {
		noun = "Refutation"
	}
	if evidence.Check.Witness != "" {
		noun += " by the witness " + evidence.Check.Witness
	}
	attempt.Summary = fmt.Sprintf("%s %s: %s", noun, evidence.Result, words(evidence.Check.Reason))
	if evidence.Result == object.Rejected {
		attempt.Look = lookSuperseded
	}
	if evidence.Result != object.Accepted {
		return
	}
	attempt.Look, attempt.Summary = lookReported, noun+" of an earlier statement"
	for _, statement := range view.Statements {
		at := slices.IndexFunc(statement.Results, func(r verify.Result) bool { return r.Record.Body == evidence.Record.Body })
		if at < 0 {
			continue
		}
		result := statement.Results[at]
		switch {
		case result.Standing != verify.Counts:
			attempt.Summary = noun + " that does not count: " + result.Why
		case statement.Fidelity == verify.FidelityRejected:
			attempt.Summary = noun + " of a statement that a reviewer rejected"
		case len(result.Conditions) > 0:
			attempt.Look, attempt.Summary = lookConditional, noun+" that assumes "+strings.Join(result.Conditions, ", ")
		default:
			attempt.Look = lookProved
			attempt.Summary = fmt.Sprintf("%s accepted by Lean %s; axioms: %s", noun, result.Kernel, cmp.Or(strings.Join(result.Axioms, ", "), "none"))
		}
		if statement.File != "" && attempt.File != "" && statement.Fidelity != verify.FidelityRejected {
			command := fmt.Sprintf("mcl check --statement %s %s --theorem %s", statement.File, attempt.File, verify.ShellWord(statement.Theorem))
			if result.Refutes {
				command += " --refute"
			}
			view.Recheck = append(view.Recheck, command)
		}
		return
	}
}

func (s *site) addSources(view *claimView) error {
	heads, err := s.Sources(view.Claim)
	if err != nil {
		return err
	}
	for _, head := range heads {
		source, err := export.Read[*object.Source](s.Release, head.Body)
		if err != nil {
			return err
		}
		if source != nil {
			view.Sources = append(view.Sources, sourceView{source.Title, strings.Join(source.Authors, ", "), source.Locator, head.License})
		}
	}
	return nil
}

func (s *site) addHistory(view *claimView) error {
	own, err := s.Versions(view.id)
	if err != nil {
		return err
	}
	about, err := s.About(view.id, object.KindFormalization, object.KindEvidence, object.KindReview)
	if err != nil {
		return err
	}
	versions := slices.Concat(own, about)
	slices.SortStableFunc(versions, func(a, b object.Record) int { return cmp.Compare(a.Time, b.Time) })
	for _, version := range versions {
		e := event{Date: day(version.Time), By: export.Credit(version.Version), What: string(version.Of) + " recorded"}
		switch {
		case version.Retracted:
			e.What = string(version.Of) + " retracted"
		case len(version.Parents) > 0:
			e.What = string(version.Of) + " revised"
		}
		if version.Of == object.KindClaim && version.Body != view.Claim.Head.Body {
			earlier, err := export.Read[*object.Claim](s.Release, version.Body)
			if err != nil {
				return err
			}
			if earlier != nil && earlier.Text != view.Claim.Claim.Text {
				e.Wording = earlier.Text
			}
		}
		view.History = append(view.History, e)
	}
	return nil
}
