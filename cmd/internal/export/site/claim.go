package site

import (
	"cmp"
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/export/site/typeset"
	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
	"github.com/mathclaim/mcl/verify"
)

type claimView struct {
	*node
	Claim       *export.Claim
	Text        template.HTML
	License     string
	Byline      string
	Axes, Usual []axisView
	Statements  []statementView
	Attempts    []attemptView
	Recheck     []string
	Sources     []sourceView
	Relations   []linkGroup
	History     []event
	Withheld    withheld
	// Assumptions are typeset, and Facts are what a database of problems lists.
	Assumptions []template.HTML
	Facts       []fact
	// Citing are the claims with a Lean statement that cite this one.
	Citing []*node
	// IsPair means that the words and the Lean are narrow enough to stand side by side.
	IsPair bool
}

// withheld says what a claim has that the release does not show.
type withheld struct{ Statements, Proofs, Reviews bool }

type fact struct{ Name, Value, URL string }

type axisView struct{ Name, Value, Why string }

type statementView struct {
	*verify.Statement
	// Lean is the statement's file, or else how Lean prints it.
	Lean string
	File string
	// Declaration is set for one that is bound, and IsOther for one that does not decide the status.
	Declaration *declaration
	IsOther     bool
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

// Parts puts a printed statement's theorem apart from the definitions before it, which can run to pages.
func (v statementView) Parts() (parts struct{ Theorem, Definitions string }) {
	parts.Theorem = v.Lean
	if printed := v.Body.Rendering; v.Declaration != nil {
		if at := strings.LastIndex(printed, "\n\ntheorem "); at >= 0 {
			parts.Theorem, parts.Definitions = plaintext.Shorten(printed[at+2:], maxShown), plaintext.Shorten(printed[:at], maxShown)
		}
	}
	return parts
}

func (v sourceView) OnWeb() bool { return typeset.IsWebAddress(v.Locator) }

type event struct{ Date, By, What, Wording string }

// maxShown bounds a proof or a message on a page. The whole proof is in its own file.
const maxShown = 32 << 10

func day(t object.Time) string { return t.UTC().Format(time.DateOnly) }

func (s *site) writeClaim(claim *export.Claim) (err error) {
	n := s.nodes[claim.Entity]
	view := &claimView{
		node: n, Claim: claim, Text: s.textOf(n, claim.Claim.Text), Assumptions: s.setLines(n, claim.Claim.Assumptions), License: claim.Head.License,
		Byline: bylineOf(claim.Head.Version), Relations: groupRelations(n.relations), Facts: factsOf(claim),
	}
	if view.Withheld, err = s.withheldOf(claim); err != nil {
		return err
	}
	for _, r := range n.relations {
		if r.label == citedBy && r.other.Statement != "" && r.other.Look != lookRetracted {
			view.Citing = append(view.Citing, r.other)
		}
	}
	view.addAxes()
	for _, add := range []func(*claimView) error{s.addStatements, s.addAttempts, s.addSources, s.addHistory, s.writeForAgents} {
		if err := add(view); err != nil {
			return err
		}
	}
	view.IsPair = n.Part == nil && len(view.Statements) > 0 && !strings.Contains(string(view.Text), "math display")
	return s.writePage(n.URL(), "claim", n.pageTitle(), "claims", view)
}

// bylineOf does not take whoever ran an import for the author.
func bylineOf(version *object.Version) string {
	if version.Origin != nil && version.Origin.Author == "" {
		return "Recorded by " + export.Credit(version)
	}
	return "By " + export.Credit(version)
}

func (n *node) pageTitle() string {
	return strings.TrimSpace(n.Label() + " " + typeset.Caption(n.Heading()))
}

// textOf returns a node's text as its document has it, if one does.
func (s *site) textOf(n *node, text string) template.HTML {
	if n.Part != nil {
		return n.Part.Body
	}
	return s.setText(n, text)
}

func (s *site) withheldOf(claim *export.Claim) (hidden withheld, err error) {
	for kind, flag := range map[object.Kind]*bool{object.KindFormalization: &hidden.Statements, object.KindEvidence: &hidden.Proofs, object.KindReview: &hidden.Reviews} {
		heads, err := object.Live(s, claim.Entity, kind)
		if err != nil {
			return hidden, err
		}
		for _, head := range heads {
			if _, err := s.Get(head.Body); object.HasCode(err, object.CodeMissingObject) {
				*flag = true
			}
		}
	}
	return hidden, nil
}

// usual are the values that nearly every claim of a release has, which need no reason beside them.
var usual = []any{object.NoveltyNotAssessed, verify.Released, object.TrainingPublic}

// addAxes puts right the reasons that take what is withheld for absent, in the JSON too.
func (view *claimView) addAxes() {
	claim := view.Claim
	instead := func(why string, axes ...verify.Axis) {
		for _, axis := range axes {
			at := slices.IndexFunc(claim.Reasons, func(r verify.Reason) bool { return r.Axis == axis })
			claim.Reasons, claim.Next = slices.DeleteFunc(claim.Reasons, func(r verify.Reason) bool { return r.Axis == axis }), "ask the publisher for what is withheld"
			claim.Reasons = slices.Insert(claim.Reasons, max(at, 0), verify.Reason{Axis: axis, Text: why})
		}
	}
	values := map[verify.Axis]any{
		verify.AxisResearch: claim.Research, verify.AxisVerification: claim.Verification, verify.AxisFidelity: claim.Fidelity,
		verify.AxisNovelty: claim.Novelty, verify.AxisPublication: claim.Publication, verify.AxisTraining: claim.Training,
	}
	switch {
	case claim.Head.Retracted:
		values[verify.AxisResearch] = lookRetracted.Word
	case view.Withheld.Statements && len(claim.Statements) == 0:
		instead("its Lean statement is withheld", verify.AxisResearch, verify.AxisVerification, verify.AxisFidelity)
		values[verify.AxisResearch], values[verify.AxisVerification], values[verify.AxisFidelity] = "not shown", "not shown", "not shown"
	case view.Withheld.Proofs && len(claim.Statements) > 0 && !claim.Verification.Checked():
		instead("no proof that is shown here counts, and some evidence is withheld", verify.AxisVerification)
		values[verify.AxisVerification] = "not shown"
	}
	for _, axis := range []verify.Axis{verify.AxisResearch, verify.AxisVerification, verify.AxisFidelity, verify.AxisNovelty, verify.AxisPublication, verify.AxisTraining} {
		shown := axisView{string(axis), words(values[axis]), claim.Why(axis)}
		isUsual, isInLean := slices.Contains(usual, values[axis]), len(claim.Statements) > 0 || view.Withheld.Statements
		if isUsual && isInLean {
			view.Usual = append(view.Usual, shown)
		} else if !isUsual && (isInLean || axis != verify.AxisVerification && axis != verify.AxisFidelity) {
			view.Axes = append(view.Axes, shown)
		}
	}
}

// problemFacts returns the fields that the Erdős problems database has for a claim.
func problemFacts(claim *export.Claim) []object.Property {
	for _, evidence := range claim.Evidence {
		if evidence.Report != nil && formatOf(evidence.Record.Version) == ingest.Erdos {
			return evidence.Report.Properties
		}
	}
	return nil
}

func factsOf(claim *export.Claim) (facts []fact) {
	for _, p := range problemFacts(claim) {
		switch {
		case p.Name == "prize" && p.Value != "no":
			facts = append(facts, fact{"Prize", p.Value, ""})
		case p.Name == "oeis" && strings.HasPrefix(p.Value, "A"):
			facts = append(facts, fact{"OEIS", p.Value, "https://oeis.org/" + url.PathEscape(p.Value)})
		case p.Name == "formalized.state" && p.Value == "yes":
			facts = append(facts, fact{"In Lean", "the database reports a formal statement", ""})
		}
	}
	return facts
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
		shown := statementView{
			Statement: statement, Lean: plaintext.Shorten(withoutHole(cmp.Or(text, statement.Body.Rendering), statement.Theorem), maxShown), File: path,
			IsOther: i > 0 && (statement.Binding == "" || statement.Binding != view.Statements[0].Binding),
		}
		if statement.Body.Source.IsZero() {
			bound, err := s.boundOf(statement)
			if err != nil {
				return err
			}
			d := s.declare(view.node, statement.Theorem, bound.Place, bound.Reason == string(object.ReasonMissingTheorem))
			shown.Declaration = &d
		}
		view.Statements = append(view.Statements, shown)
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
	// Of several declarations, one may hold while the claim does not.
	if len(view.Lean) > 1 {
		noun += " for " + evidence.Check.Theorem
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
		if version.Of == object.KindReview && !version.Retracted {
			if e.By, err = s.reviewerOf(version); err != nil {
				return err
			}
			e.What = "reviewed"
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
		// One line serves for all that one person did on one day.
		if last := len(view.History) - 1; last >= 0 && view.History[last].Date == e.Date && view.History[last].By == e.By && view.History[last].Wording+e.Wording == "" {
			if !strings.Contains(view.History[last].What, e.What) {
				view.History[last].What += ", " + e.What
			}
			continue
		}
		view.History = append(view.History, e)
	}
	return nil
}

// reviewerOf names whoever signed a review, who need not be the one who recorded it.
func (s *site) reviewerOf(version object.Record) (string, error) {
	review, err := export.Read[*object.Review](s.Release, version.Body)
	if review == nil {
		return "someone whose review is withheld", err
	}
	signer, _ := object.Signer(review) // a bad signature is no one's
	if key, trusted := s.Policy.Trusts(signer, verify.Reviewer); trusted {
		return key.Principal, nil
	} else if signer != "" {
		return "the holder of the key " + signer.Fingerprint(), nil
	}
	return review.Reviewer, nil
}
