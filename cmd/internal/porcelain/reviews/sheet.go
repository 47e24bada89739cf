package reviews

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

const (
	sheetAction = "review-sheet"
	probeTime   = 20 * time.Second
)

func init() {
	porcelain.Register(porcelain.Action{Name: sheetAction, Hidden: true, Needs: porcelain.Needs{Store: porcelain.Reads, Daemon: true}}, prepareSheet)
}

type sheetInput struct {
	Ref string `json:"ref"`
	// ClaimOnly leaves out the statement, for a review of novelty.
	ClaimOnly bool `json:"claim_only"`
	// Rejecting tolerates a statement that is absent or cannot be rendered here.
	Rejecting bool `json:"rejecting"`
}

// Refine implements [porcelain.Refiner].
func (in *sheetInput) Refine(needs *porcelain.Needs) { needs.Daemon = !in.ClaimOnly }

// A sheet is what a reviewer sees, and so what their signature is about.
type sheet struct {
	Name          string          `json:"name"`
	Claim         object.EntityID `json:"claim"`
	ClaimBody     object.CID      `json:"claim_body"`
	Text          string          `json:"text"`
	Assumptions   []string        `json:"assumptions,omitempty"`
	Variables     []string        `json:"variables,omitempty"`
	Sources       []passage       `json:"sources,omitempty"`
	Theorem       string          `json:"theorem,omitempty"`
	StatementHash string          `json:"statement_hash,omitempty"`
	// Rendering is the checker's own, made afresh from the stored terms.
	Rendering string       `json:"rendering,omitempty"`
	Authors   []string     `json:"authors,omitempty"`
	Warnings  []string     `json:"warnings,omitempty"`
	Probes    []lean.Probe `json:"probes,omitempty"`
}

type passage struct {
	Title string `json:"title"`
	Place string `json:"place,omitempty"`
	Text  string `json:"text,omitempty"`
}

func prepareSheet(ctx context.Context, s *porcelain.Session, in sheetInput) (sheet, error) {
	target, err := judging.TargetOf(s.View, in.Ref)
	if in.ClaimOnly || in.Rejecting && object.HasCode(err, judging.CodeNoStatement) {
		claim, err := s.Head(in.Ref, object.KindClaim)
		if err != nil {
			return sheet{}, err
		}
		return claimSheet(s.View, claim)
	} else if err != nil {
		return sheet{}, err
	}
	page, err := claimSheet(s.View, target.Claim)
	if err != nil {
		return sheet{}, err
	}
	page.Theorem, page.StatementHash = target.Body.Theorem, target.Body.StatementHash
	if page.Authors, err = verify.Authors(s.View, target.Formalization); err != nil {
		return sheet{}, err
	}
	statement, err := judging.Describe(ctx, s, s.View, target.Body, target.Formalization.About)
	if err != nil && in.Rejecting {
		page.Warnings = append(page.Warnings, "the checker could not render the statement: "+err.Error())
		return page, nil
	}
	page.Rendering = statement.Rendering
	if err == nil {
		page.probe(ctx, s, target.Body, statement)
	}
	return page, err
}

// probe adds hints for the reviewer, who can do without them.
func (page *sheet) probe(ctx context.Context, s *porcelain.Session, body *object.Formalization, statement lean.Statement) {
	if len(body.Answers) > 0 {
		page.Warnings = append(page.Warnings, "the solver filled in "+strings.Join(body.Answers, ", ")+": see that it answers the question, and does not just restate it")
	}
	statement.AutoBound = body.AutoBound
	environment, err := judging.Locate(ctx, s, s.View, body.Environment)
	if err == nil {
		page.Probes, err = judging.Judge(s).Probe(ctx, environment.Lean, statement, lean.Limits{Timeout: probeTime})
	}
	if err != nil {
		page.Warnings = append(page.Warnings, "the probes did not finish: "+err.Error())
	}
}

func claimSheet(g object.Graph, head object.Record) (sheet, error) {
	claim, err := object.Load[*object.Claim](g, head.Body)
	if err != nil {
		return sheet{}, err
	}
	page := sheet{Name: head.Label(), Claim: head.Entity, ClaimBody: head.Body, Text: claim.Text, Assumptions: claim.Assumptions, Variables: claim.Variables}
	for _, reading := range claim.Ambiguities {
		page.Warnings = append(page.Warnings, "ambiguity: "+reading)
	}
	for _, citation := range claim.Citations {
		cited := passage{Title: citation.Source.String(), Place: citation.Place, Text: citation.Quote}
		if sourceHead, err := object.Head(g, citation.Source); err == nil {
			if source, err := object.Load[*object.Source](g, sourceHead.Body); err == nil {
				if cited.Title = source.Title; cited.Text == "" {
					cited.Text = source.Text
				}
			}
		}
		page.Sources = append(page.Sources, cited)
	}
	return page, nil
}

// print sets the words beside the statement, or above it in a narrow terminal.
func (page sheet) print(p *porcelain.Printer, width int) {
	var words []string
	for _, source := range page.Sources {
		words = append(words, strings.TrimSuffix("SOURCE "+source.Title+", "+source.Place, ", "), source.Text, "")
	}
	words = append(words, "CLAIM "+page.Name, page.Text)
	for _, assumption := range page.Assumptions {
		words = append(words, "assuming: "+assumption)
	}
	for _, variable := range page.Variables {
		words = append(words, "where: "+variable)
	}
	var lean []string
	if page.Rendering != "" {
		lean = []string{"STATEMENT, as the checker reads it", page.Rendering}
	}
	const narrowest, gutter = 72, 3
	if width < narrowest || lean == nil {
		p.Block("", strings.Join(slices.Concat(words, []string{""}, lean), "\n"))
	} else {
		leftWidth := width / 3
		left, right := wrap(words, leftWidth), wrap(lean, width-leftWidth-gutter)
		rows := max(len(left), len(right))
		left, right = append(left, make([]string, rows-len(left))...), append(right, make([]string, rows-len(right))...)
		for i := range rows {
			p.Block("", left[i]+strings.Repeat(" ", leftWidth-utf8.RuneCountInString(left[i]))+" │ "+right[i])
		}
	}
	if page.StatementHash != "" {
		p.Linef("statement %s, written by %s", p.Dim(page.StatementHash[:min(len(page.StatementHash), 16)]), strings.Join(page.Authors, ", "))
	}
	for _, warning := range page.Warnings {
		p.Linef("%s: %s", p.Warn("note"), warning)
	}
	for _, probe := range page.Probes {
		p.Linef("%s: %s", p.Warn("probe"), probe.Detail)
	}
}

// wrap breaks paragraphs into lines of at most width characters, at spaces where it can.
func wrap(paragraphs []string, width int) []string {
	var lines []string
	text := strings.ReplaceAll(porcelain.Sanitize(strings.Join(paragraphs, "\n")), "\t", "  ")
	for line := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n") {
		rest := []rune(line)
		for len(rest) > width {
			cut := width
			for cut > width/2 && rest[cut] != ' ' {
				cut--
			}
			if rest[cut] != ' ' {
				lines, rest = append(lines, string(rest[:width])), rest[width:]
			} else {
				lines, rest = append(lines, string(rest[:cut])), rest[cut+1:]
			}
		}
		lines = append(lines, string(rest))
	}
	return lines
}
