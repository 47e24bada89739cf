package changes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work/decisions"
	"github.com/mathclaim/mcl/cmd/internal/work/scope"
	"github.com/mathclaim/mcl/verify"
)

// A Section lists the changes of one kind.
type Section struct {
	Heading string
	Lines   []string
	// isRestated marks a list of names that [Changes.Restated] has too.
	isRestated bool
}

func sectionOf[T any](heading string, items []T, line func(T) string) []Section {
	if len(items) == 0 {
		return nil
	}
	s := Section{Heading: heading}
	for _, item := range items {
		s.Lines = append(s.Lines, line(item))
	}
	return []Section{s}
}

func (f flip) String() string {
	line := fmt.Sprintf("%s: %s %s → %s", f.Name, f.Axis, f.From, f.To)
	if f.Broken != nil && f.Axis == verify.AxisVerification {
		line += ", broken: " + f.Broken.String()
	}
	return line
}

func (e edit) String() string {
	line := e.Name + ": its wording and its Lean statement"
	if !e.Statement {
		line = e.Name + ": its wording"
	} else if !e.Wording {
		line = e.Name + ": its Lean statement"
	}
	if len(e.Causes) > 0 {
		line += ", through " + strings.Join(e.Causes, ", ")
	}
	return line
}

// Sections puts the changes in words.
func (c Changes) Sections() (sections []Section, notes []string) {
	state := func(s claimState) string { return fmt.Sprintf("%s (%s)", s.Name, s.Research) }
	sections = slices.Concat(
		sectionOf("Flipped verdicts", c.Flipped, flip.String),
		sectionOf("Added", c.Added, state),
		sectionOf("Removed", c.Removed, state),
		sectionOf("Edited", c.Edited, edit.String),
		sectionOf("Reviews lost", slices.DeleteFunc(slices.Clone(c.Edited), func(e edit) bool { return len(e.ReviewsLost) == 0 }),
			func(e edit) string { return e.Name + ": " + strings.Join(e.ReviewsLost, ", ") }),
		sectionOf("New decisions", c.Decisions, func(d decisions.Decided) string { return d.Name + ": " + decisions.Describe(d.Decision) }),
	)
	if len(sections) == 0 {
		notes = append(notes, "No claim changed.")
	}
	if d := c.Declarations; d != nil {
		name := func(name string) string { return name }
		restated := slices.Concat(sectionOf("Changed statements", d.Statements, name), sectionOf("Changed definitions", d.Definitions, name))
		for i := range restated {
			restated[i].isRestated = true
		}
		sections = slices.Concat(sections, restated,
			sectionOf("Statements that rest on a changed definition", d.Affected, name), sectionOf("Changed proofs", d.Proofs, name),
			sectionOf("New declarations", d.Added, name), sectionOf("Removed declarations", d.Removed, name))
	}
	if c.Reported {
		notes = append(notes, scope.ReportedNote)
	}
	return sections, notes
}
