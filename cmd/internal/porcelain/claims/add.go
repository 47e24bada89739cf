package claims

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/queries"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/verify"
)

var writes = porcelain.Needs{Store: porcelain.Writes}

func init() {
	porcelain.Register(porcelain.Action{
		Name: "add", Aliases: []string{"claim propose"}, Group: porcelain.Everyday, Needs: writes, MCP: "claim.propose",
		Summary: "Record a claim, and its Lean statement",
		Help: `A statement is a Lean file whose theorem ends in sorry. Adding a name again records a new
version: what you leave out stays, and the old version is kept. Reviews count only for the
wording and the statement that they saw. It points out claims and library theorems that this
one may repeat, and wording that may be ambiguous.`,
		Example: `mcl add odd-sum "The first n odd numbers sum to n²." --lean Statement.lean --license CC0-1.0
mcl add odd-sum --lean Corrected.lean
mcl add main "The main theorem." --decl My.main_theorem`,
	}, func(ctx context.Context, s *porcelain.Session, in AddInput) (Added, error) {
		return add(ctx, s, in, false)
	})
	porcelain.Register(porcelain.Action{
		Name: "claim version", Needs: writes, MCP: "claim.version", Summary: "Correct a claim that exists",
		Example: `mcl claim version odd-sum "For every n, the first n odd numbers sum to n²."`,
	}, func(ctx context.Context, s *porcelain.Session, in AddInput) (Added, error) {
		return add(ctx, s, in, true)
	})
	porcelain.Register(porcelain.Action{
		Name: "claim normalize", Needs: writes, MCP: "claim.normalize", Summary: "Make a claim's wording exact, and record how that departs from its source",
		Example: `mcl claim normalize odd-sum "For every natural number n, the first n odd numbers sum to n²." --normalization "n ranges over ℕ"`,
	}, func(ctx context.Context, s *porcelain.Session, in normalizeInput) (Added, error) {
		if len(in.Normalization)+len(in.Ambiguities) == 0 {
			return Added{}, s.Usagef("say how the wording departs from the source's, or how else it can be read")
		}
		return add(ctx, s, AddInput{Ref: in.Ref, Text: in.Text, Assumptions: in.Assumptions, Variables: in.Variables, Notes: in.Notes}, true)
	})
}

// AddInput is the input of `mcl add`.
type AddInput struct {
	Ref  string `json:"ref" arg:"NAME" help:"the claim's name"`
	Text string `json:"text" arg:"[TEXT]" help:"the claim in words"`
	StatementFlags
	Type        object.ClaimType `json:"type" help:"the sort of claim"`
	Title       string           `json:"title" only:"cli" help:"a heading for it"`
	Shape       string           `json:"shape" only:"cli" help:"its logical form"`
	Assumptions []string         `json:"assumptions" flag:"assumption" help:"something that it assumes"`
	Variables   []string         `json:"variables" flag:"variable" only:"cli" help:"a variable and its domain"`
	Concepts    []string         `json:"concepts" flag:"concept" help:"a concept that it is about"`
	Campaign    string           `json:"campaign" help:"a campaign for it to join"`
	Notes
	Cites
	Marks
}

type normalizeInput struct {
	Ref         string   `json:"ref" arg:"NAME" help:"the claim's name"`
	Text        string   `json:"text" arg:"[TEXT]" help:"the claim in words"`
	Assumptions []string `json:"assumptions" flag:"assumption" help:"something that it assumes"`
	Variables   []string `json:"variables" flag:"variable" help:"a variable and its domain"`
	Notes
}

// Notes are the flags that record how a claim was read.
type Notes struct {
	Normalization []string `json:"normalization" help:"how the text departs from the source's wording"`
	Ambiguities   []string `json:"ambiguities" flag:"ambiguity" help:"another way to read it"`
	Ambiguous     bool     `json:"ambiguous" help:"its readings differ in substance, so a review must choose"`
}

// Added is the result of `mcl add`.
type Added struct {
	porcelain.Written
	Formalization *porcelain.Written `json:"formalization,omitempty"`
	Theorem       string             `json:"theorem,omitempty"`
	StatementHash string             `json:"statement_hash,omitempty"`
	Warnings      []string           `json:"warnings"`
	Next          string             `json:"next"`
	queries.Intake

	// candidate is what was written, for finding what it repeats.
	candidate query.Candidate
}

// Text implements [porcelain.Texter].
func (a Added) Text(p *porcelain.Printer) {
	a.Written.Text(p)
	if a.Formalization != nil {
		a.Formalization.Text(p)
	}
	for _, warning := range a.Warnings {
		p.Linef("%s: %s", p.Warn("note"), warning)
	}
	a.Print(p)
	if a.Next != "" {
		p.Linef("next: %s", a.Next)
	}
}

// Refine implements [porcelain.Refiner].
func (in *AddInput) Refine(needs *porcelain.Needs) { needs.Daemon = in.given() }

func add(ctx context.Context, s *porcelain.Session, in AddInput, mustExist bool) (Added, error) {
	statement, err := in.elaborate(ctx, s)
	if err != nil {
		return Added{}, err
	}
	var added Added
	err = s.Write(func(w *porcelain.Writer) (err error) {
		added, err = in.Record(s, w, statement, mustExist)
		return err
	})
	if err == nil {
		added.examine(s)
	}
	return added, err
}

// examine follows a write that has succeeded, so its own failure is only a warning.
func (a *Added) examine(s *porcelain.Session) {
	var err error
	a.candidate.Self = a.Entity
	if a.Intake, err = queries.Examine(s, a.candidate); err != nil {
		a.Warnings = append(a.Warnings, "the search for duplicates failed: "+err.Error())
	}
}

// Record writes the claim and its statement, which may be nil, within an update.
func (in AddInput) Record(s *porcelain.Session, w *porcelain.Writer, statement *judging.Elaborated, mustExist bool) (Added, error) {
	head, claim, err := start[object.Claim](w.View, in.Ref, mustExist)
	if err != nil {
		return Added{}, err
	}
	if head.Version == nil && strings.TrimSpace(in.Text) == "" {
		return Added{}, s.Usagef("%q is a new claim, so it needs its text", in.Ref)
	}
	var formalization object.Record
	if head.Version != nil && statement != nil {
		if formalization, err = variantOf(w.View, head, in.Variant); err != nil {
			return Added{}, err
		}
	}
	if err := w.Expect(present(head, formalization)...); err != nil {
		return Added{}, err
	}
	draft, err := in.draft(s, in.Ref, head)
	if err != nil {
		return Added{}, err
	}
	if err := in.fill(s, w, claim); err != nil {
		return Added{}, err
	}
	draft.Body = claim
	added := Added{Warnings: []string{}, candidate: query.Candidate{Text: claim.Text}}
	if added.Written, err = w.Put(draft); err != nil {
		return Added{}, err
	}
	if statement != nil {
		if err := added.formalize(w, formalization, in.Variant, "", *statement); err != nil {
			return Added{}, err
		}
	}
	if in.Campaign != "" {
		if err := w.JoinCampaign(in.Campaign, added.Entity); err != nil {
			return Added{}, err
		}
	}
	return added, added.advise(s, w)
}

func (a *Added) advise(s *porcelain.Session, w *porcelain.Writer) error {
	status, err := verify.Assess(w, s.Policy, a.Entity)
	if err != nil {
		return err
	}
	a.Next = status.Next
	decisions, err := verify.DecisionsOn(w, s.Policy, status)
	if slices.ContainsFunc(decisions.Locks(), func(lock verify.Decision) bool { return !lock.Current }) {
		a.Warnings = append(a.Warnings, "it has changed behind a lock, so `mcl gate` fails until the change is undone or a reviewer unlocks it")
	}
	return err
}

func (in AddInput) fill(s *porcelain.Session, w *porcelain.Writer, claim *object.Claim) (err error) {
	claim.Text = cmp.Or(cleanText(in.Text), claim.Text)
	claim.Type, claim.Title, claim.Shape = cmp.Or(in.Type, claim.Type), cmp.Or(in.Title, claim.Title), cmp.Or(in.Shape, claim.Shape)
	claim.Assumptions, claim.Variables = replaced(claim.Assumptions, in.Assumptions), replaced(claim.Variables, in.Variables)
	claim.Normalization, claim.Ambiguities = replaced(claim.Normalization, in.Normalization), replaced(claim.Ambiguities, in.Ambiguities)
	claim.Ambiguous = claim.Ambiguous || in.Ambiguous
	for _, name := range in.Concepts {
		concept, err := w.ResolveEntity(name, object.KindConcept)
		if err != nil {
			return err
		}
		if !slices.Contains(claim.Concepts, concept) {
			claim.Concepts = append(claim.Concepts, concept)
		}
	}
	claim.Citations, err = in.addTo(s, w.View, claim.Citations)
	return err
}

// cleanText makes text pasted from any editor the same text.
func cleanText(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"))
}
