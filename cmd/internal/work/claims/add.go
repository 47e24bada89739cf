package claims

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/verify"
)

// A Claim is what is to be recorded of one. What it leaves empty stays as it was.
type Claim struct {
	Ref  string
	Text string
	// MustExist refuses a name that is new.
	MustExist bool
	Statement
	Type        object.ClaimType
	Title       string
	Shape       string
	Assumptions []string
	Variables   []string
	Concepts    []string
	Campaign    string
	Notes
	Cites
	Marks
}

// Notes record how a claim was read.
type Notes struct {
	Normalization []string
	Ambiguities   []string
	Ambiguous     bool
}

// Added is the result of `mcl add`.
type Added struct {
	work.Written
	Formalization *work.Written `json:"formalization,omitempty"`
	Theorem       string        `json:"theorem,omitempty"`
	StatementHash string        `json:"statement_hash,omitempty"`
	Warnings      []string      `json:"warnings"`
	Next          string        `json:"next"`
	// Duplicates and Flags are what a writer should know before anyone works on it.
	Duplicates []query.Duplicate `json:"duplicates"`
	Flags      []query.Flag      `json:"flags"`

	// candidate is what was written, for finding what it repeats.
	candidate query.Candidate
}

// Add records a claim, or its next version, with its statement if it has one.
func Add(ctx context.Context, j *judge.Judge, in Claim) (Added, error) {
	s := j.Store()
	statement, err := in.elaborate(ctx, j)
	if err != nil {
		return Added{}, err
	}
	var added Added
	err = s.Write(func(w *work.Writer) (err error) {
		added, err = in.Record(s, w, statement)
		return err
	})
	if err == nil {
		added.examine(s)
	}
	return added, err
}

// examine follows a write that has succeeded, so its own failure is only a warning.
func (a *Added) examine(s *work.Store) {
	var err error
	a.candidate.Self, a.Flags = a.Entity, query.Flags(a.candidate.Text)
	if a.Duplicates, err = Duplicates(s, a.candidate); err != nil {
		a.Warnings = append(a.Warnings, "the search for duplicates failed: "+err.Error())
	}
}

// Duplicates looks for what a claim repeats. Call it outside the write; the claim need not be stored.
func Duplicates(s *work.Store, claim query.Candidate) ([]query.Duplicate, error) {
	found, err := work.Ask(s, func(e query.Engine) ([]query.Duplicate, error) { return e.Duplicates(claim) })
	return append([]query.Duplicate{}, found...), err
}

// Record writes the claim and its statement, which may be nil, within an update.
func (in Claim) Record(s *work.Store, w *work.Writer, statement *judge.Elaborated) (Added, error) {
	head, claim, err := start[object.Claim](w.View, in.Ref, in.MustExist)
	if err != nil {
		return Added{}, err
	}
	if head.Version == nil && strings.TrimSpace(in.Text) == "" {
		return Added{}, work.Usagef("%q is a new claim, so it needs its text", in.Ref)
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
	if err := in.fill(w, claim); err != nil {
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

func (a *Added) advise(s *work.Store, w *work.Writer) error {
	status, err := w.Status(a.Entity)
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

func (in Claim) fill(w *work.Writer, claim *object.Claim) (err error) {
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
	claim.Citations, err = in.addTo(w.View, claim.Citations)
	return err
}

// cleanText makes text pasted from any editor the same text.
func cleanText(text string) string {
	return strings.TrimSpace(string(plaintext.Normalize([]byte(text))))
}
