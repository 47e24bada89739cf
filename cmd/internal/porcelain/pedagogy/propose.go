package pedagogy

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/lesson"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/lessons"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "pedagogy import",
		Summary: "Add or update lessons from Markdown files",
		Help: `Each file is one unit, named after the file, and starts with front matter:

    ---
    kind: explanation
    title: Building squares from corners
    target: odd-sum
    audience: [school]
    objectives: [See each odd number as the gap between two squares]
    grounds: [odd-sum]
    hard_prerequisites: [a-pattern-in-odd-numbers]
    ---

Files may name one another. All are taken or none is, and importing again
writes only what changed. docs/teaching.md lists every field.`,
		Example: "mcl pedagogy import lessons",
		Needs:   porcelain.Writing,
	}, importLessons, printImported)
	porcelain.Register(porcelain.Action{
		Name:    "pedagogy propose",
		Summary: "Add or update one learning unit",
		Help:    "The unit is unreviewed until someone else reviews this wording of it.",
		Example: `mcl pedagogy propose corners corners.md --kind explanation --title "Squares from corners" --target odd-sum --audience school --objective "See why" --ground odd-sum`,
		Needs:   porcelain.Writing,
		MCP:     "pedagogy.propose",
	}, propose, printProposed)
}

type importInput struct {
	Path    work.Path `json:"path" arg:"PATH" help:"a folder of lessons, or one file"`
	Refresh bool      `json:"refresh" help:"declare that unchanged lessons still fit the claims that have changed"`
	porcelain.EncodingFlag
}

type imported struct {
	Lessons []work.Written `json:"lessons"`
	// Skipped are the Markdown files with no front matter.
	Skipped  []string         `json:"skipped"`
	Warnings []string         `json:"warnings"`
	Findings []lesson.Finding `json:"findings"`
}

func printImported(p *porcelain.Printer, r imported) {
	for _, warning := range r.Warnings {
		p.Linef("%s %s", p.Warn("warning:"), warning)
	}
	unchanged := 0
	for _, written := range r.Lessons {
		if written.Changed {
			p.Written(written)
		} else {
			unchanged++
		}
	}
	if unchanged > 0 {
		p.Linef("%s unchanged", text.Count(unchanged, "lesson"))
	}
	for _, file := range r.Skipped {
		p.Linef("skipped %s: it has no front matter", file)
	}
	printFindings(p, r.Findings)
}

func importLessons(_ context.Context, s *porcelain.Session, in importInput) (out imported, err error) {
	drafts, skipped, err := lesson.Read(string(in.Path), in.Encoding)
	if err != nil {
		return out, err
	}
	out.Skipped, out.Warnings = skipped, []string{}
	for _, draft := range drafts {
		if draft.Warning != "" {
			out.Warnings = append(out.Warnings, draft.File+": "+draft.Warning)
		}
	}
	out.Lessons, out.Findings, err = lessons.Import(s.Store, drafts, in.Refresh)
	return out, err
}

type proposeInput struct {
	Name string          `json:"name" arg:"NAME" help:"the unit's name"`
	Text work.File       `json:"text" arg:"TEXT.md" raw:"true" help:"the lesson, in Markdown with TeX between dollar signs"`
	Kind object.UnitType `json:"unit_kind" flag:"kind" required:"true" help:"what the unit does for the learner"`
	Lean work.File       `json:"lean" help:"a Lean statement for the learner to prove"`
	lesson.Fields
	porcelain.EncodingFlag
}

type proposed struct {
	work.Written
	Findings []lesson.Finding `json:"findings"`
}

func printProposed(p *porcelain.Printer, r proposed) {
	p.Written(r.Written)
	printFindings(p, r.Findings)
}

func propose(_ context.Context, s *porcelain.Session, in proposeInput) (out proposed, err error) {
	text, warning, err := in.Encoding.Decode(in.Text.Data)
	if err != nil {
		return out, err
	} else if warning != "" {
		s.Notef("warning: %s: %s", in.Text.Name, warning)
	}
	draft := lesson.Draft{
		Fields: in.Fields, Name: in.Name, Type: in.Kind, Text: strings.Trim(text, "\n"),
		Exercise: string(plaintext.Decode(in.Lean.Data)),
	}
	out.Written, out.Findings, err = lessons.Propose(s.Store, draft)
	return out, err
}
