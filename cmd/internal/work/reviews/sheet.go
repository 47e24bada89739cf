package reviews

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

const probeTime = 20 * time.Second

// A Request asks for a sheet.
type Request struct {
	Ref string `json:"ref"`
	// ClaimOnly leaves out the statement, for a review of novelty.
	ClaimOnly bool `json:"claim_only"`
	// Rejecting tolerates a statement that is absent or cannot be rendered here.
	Rejecting bool `json:"rejecting"`
	// Key is the reader's, if they have named one. Unread leaves out the probes, for a sheet that has been answered.
	Key    object.PublicKey `json:"key"`
	Unread bool             `json:"unread"`
}

// A Sheet is what a reviewer sees, and so what their signature is about.
type Sheet struct {
	Name          string          `json:"name"`
	Claim         object.EntityID `json:"claim"`
	ClaimBody     object.CID      `json:"claim_body"`
	Text          string          `json:"text"`
	Assumptions   []string        `json:"assumptions,omitempty"`
	Variables     []string        `json:"variables,omitempty"`
	Sources       []Passage       `json:"sources,omitempty"`
	Theorem       string          `json:"theorem,omitempty"`
	StatementHash string          `json:"statement_hash,omitempty"`
	// MeaningHash and Restatements are as in a review.
	MeaningHash  string               `json:"meaning_hash,omitempty"`
	Restatements []object.Restatement `json:"restatements,omitempty"`
	// Rendering is the checker's own, made afresh from the stored terms.
	Rendering string `json:"rendering,omitempty"`
	// Declarations are its parts, in the order in which to read them.
	Declarations []Declaration `json:"declarations,omitempty"`
	Earlier      *Earlier      `json:"earlier,omitempty"`
	Authors      []string      `json:"authors,omitempty"`
	// Rejections are all that the claim has ever had, of any wording or statement.
	Rejections []Rejection  `json:"rejections,omitempty"`
	Warnings   []string     `json:"warnings,omitempty"`
	Probes     []lean.Probe `json:"probes,omitempty"`
}

// A Passage is what a source says.
type Passage struct {
	Title string `json:"title"`
	Place string `json:"place,omitempty"`
	Text  string `json:"text,omitempty"`
}

// A Rejection is an earlier review that said no.
type Rejection struct {
	Reviewer string `json:"reviewer"`
	// Of says how what was rejected compares with this sheet.
	Of    string `json:"of"`
	Notes string `json:"notes,omitempty"`
	// Statement is the rejected one as it was recorded, if it is not the one on the sheet.
	Statement string `json:"statement,omitempty"`
}

// Prepared is a sheet, with the reason not to accept it unread if there is one.
type Prepared struct {
	Sheet    Sheet         `json:"sheet"`
	Surprise *object.Error `json:"surprise,omitempty"`
}

// Prepare makes the sheet. Each statement on it is printed afresh by the checker.
func Prepare(ctx context.Context, j *judge.Judge, in Request) (out Prepared, err error) {
	s := j.Store()
	about, err := subjectOf(s, in.Ref, in.Rejecting)
	if in.ClaimOnly || in.Rejecting && object.HasCode(err, judge.CodeNoStatement) {
		claim, err := s.Head(in.Ref, object.KindClaim)
		if err == nil {
			out.Sheet, err = claimSheet(s.View, claim)
		}
		return out, err
	} else if err != nil {
		return out, err
	}
	page := &out.Sheet
	if *page, err = claimSheet(s.View, about.status.Head); err != nil {
		return out, err
	}
	page.StatementHash = about.hash()
	if err := page.findMeanings(ctx, j, about); err != nil {
		return out, err
	}
	if page.Authors, err = page.authors(j, about); err != nil {
		return out, err
	}
	var theorems, renderings []string
	for _, part := range about.parts {
		theorems = append(theorems, part.Theorem)
		statement, err := j.Describe(ctx, s.View, part.Body, part.Head.About)
		if err != nil && !in.Rejecting {
			return out, err
		} else if err != nil {
			page.Warnings = append(page.Warnings, "the checker could not render the statement: "+err.Error())
			continue
		}
		if renderings = append(renderings, statement.Rendering); strings.Contains(statement.Rendering, "._defined") {
			page.Warnings = append(page.Warnings, part.Theorem+" is a definition: the kernel checks only that it is well defined, so accept it only if the claim says no more")
		}
		if page.list(ctx, s, part.Body, statement.Passages); !in.Unread {
			page.probe(ctx, j, part.Body)
		}
	}
	page.Theorem, page.Rendering = strings.Join(theorems, ", "), strings.Join(renderings, "\n\n")
	if len(theorems) > 1 {
		page.Warnings = append(page.Warnings, "together these state the claim, and your answer is about them all: "+page.Theorem)
	}
	keys := readerKeys(s, in.Key)
	if err := cmp.Or(page.listRejections(s), page.markAccepted(s, keys), page.compareWithEarlier(s, keys)); err != nil {
		return out, err
	}
	out.Surprise, err = surprise(s, about)
	return out, err
}

// probe adds hints for the reviewer, who can do without them.
func (page *Sheet) probe(ctx context.Context, j *judge.Judge, body *object.Formalization) {
	if len(body.Answers) > 0 {
		page.Warnings = append(page.Warnings, "the solver filled in "+strings.Join(body.Answers, ", ")+": see that it answers the question, and does not just restate it")
	}
	probes, err := j.Within(probeTime).Probe(ctx, body)
	if page.Probes = append(page.Probes, probes...); err != nil {
		page.Warnings = append(page.Warnings, "the probes did not finish: "+err.Error())
	}
}

// listRejections shows those that no longer bind too, since a small change sheds one without meeting it.
func (page *Sheet) listRejections(s *work.Store) error {
	versions, err := s.View.About(page.Claim, object.KindReview, object.KindFormalization)
	slices.SortStableFunc(versions, func(a, b object.Record) int { return cmp.Compare(a.Time, b.Time) })
	rendered := map[string]string{}
	for _, version := range versions {
		if body, err := object.Load[*object.Formalization](s.View, version.Body); err == nil && body.StatementHash != page.StatementHash {
			rendered[body.StatementHash] = body.Rendering
		}
	}
	for _, version := range versions {
		review, err := object.Load[*object.Review](s.View, version.Body)
		if err != nil || review.Accepts || review.Type != object.ReviewFidelity {
			continue
		}
		rejection := Rejection{Reviewer: review.Reviewer + " (no key trusted here)", Of: "this statement", Notes: review.Notes, Statement: rendered[review.StatementHash]}
		signer, _ := object.Signer(review) // a bad signature is none
		if key, trusted := s.Policy.Trusts(signer, verify.Reviewer); trusted {
			rejection.Reviewer = key.Principal
		}
		if page.isRestatement(review.StatementHash) {
			rejection.Of = "a statement that means the same"
		} else if review.StatementHash != page.StatementHash {
			rejection.Of = "another statement"
		}
		if review.ClaimBody.CID != page.ClaimBody {
			rejection.Of += " for an earlier version of the claim"
		}
		if !slices.Contains(page.Rejections, rejection) {
			page.Rejections = append(page.Rejections, rejection)
		}
	}
	return err
}

func claimSheet(g object.Graph, head object.Record) (Sheet, error) {
	claim, err := object.Load[*object.Claim](g, head.Body)
	if err != nil {
		return Sheet{}, err
	}
	page := Sheet{Name: head.Label(), Claim: head.Entity, ClaimBody: head.Body, Text: claim.Text, Assumptions: claim.Assumptions, Variables: claim.Variables}
	for _, reading := range claim.Ambiguities {
		page.Warnings = append(page.Warnings, "ambiguity: "+reading)
	}
	for _, citation := range claim.Citations {
		cited := Passage{Title: citation.Source.String(), Place: citation.Place, Text: citation.Quote}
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
