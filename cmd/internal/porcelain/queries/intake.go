package queries

import (
	"fmt"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/query"
)

// An Intake is what a writer should know before anyone works on a new claim.
// Results of actions embed it.
type Intake struct {
	Duplicates []query.Duplicate `json:"duplicates"`
	Flags      []query.Flag      `json:"flags"`
}

// Examine looks for what a claim repeats, and for wording that may be
// ambiguous. Call it outside the write; the claim need not be stored.
func Examine(s *porcelain.Session, claim query.Candidate) (Intake, error) {
	duplicates, err := Ask(s, func(e query.Engine) ([]query.Duplicate, error) { return e.Duplicates(claim) })
	return Intake{append([]query.Duplicate{}, duplicates...), query.Flags(claim.Text)}, err
}

// Print shows what was found, and nothing if nothing was.
func (i Intake) Print(p *porcelain.Printer) {
	for _, d := range i.Duplicates {
		if d.Likeness == query.InLibrary {
			p.Linef("%s %s in %s has the same statement", p.Warn("duplicate:"), p.Bold(d.Name), d.Module)
			continue
		}
		label := "duplicate:"
		if d.Likeness == query.SimilarText {
			label = "near duplicate:"
		}
		p.Linef("%s %s (%s) has %s", p.Warn(label), p.Bold(d.Name), styleStatus(p, d.Status), likeness(d))
		if d.Likeness != query.SameText {
			p.Block("    ", d.Text)
		}
	}
	for _, flag := range i.Flags {
		p.Linef("%s %q: %s", p.Warn("may be ambiguous:"), flag.Quote, flag.Question)
	}
}

func likeness(d query.Duplicate) string {
	switch d.Likeness {
	case query.SameText:
		return "the same text"
	case query.SimilarText:
		return fmt.Sprintf("%d%% of the wording", d.Similarity)
	default:
		return "the same statement"
	}
}
