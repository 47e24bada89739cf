package object

import (
	"slices"
	"strings"
)

// A Searchable is a body with text that people look for. Search finds any
// entity by its name, and by its prose if its body implements this.
type Searchable interface {
	// Prose returns a heading, whose words weigh more, and the rest. Either may be empty.
	Prose() (title, text string)
}

// paragraphs joins the parts that are not empty.
func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

func lines(parts []string) string { return strings.Join(parts, "\n") }

// Prose implements [Searchable].
func (c *Claim) Prose() (title, text string) {
	return c.Title, paragraphs(c.Text, lines(c.Assumptions), lines(c.Variables), lines(c.Normalization), lines(c.Ambiguities))
}

// Prose implements [Searchable].
func (f *Formalization) Prose() (title, text string) {
	return f.Theorem, paragraphs(f.Rendering, f.Notes)
}

// Prose implements [Searchable].
func (s *Source) Prose() (title, text string) {
	return s.Title, paragraphs(s.Text, strings.Join(s.Authors, ", "), s.Locator, s.Notes)
}

// Prose implements [Searchable].
func (c *Concept) Prose() (title, text string) {
	return paragraphs(c.Title, lines(c.Aliases)), paragraphs(c.Description, lines(c.Domains), lines(c.Declarations))
}

// Prose implements [Searchable].
func (a *Artifact) Prose() (title, text string) { return "", a.Description }

// Prose implements [Searchable].
func (r *Review) Prose() (title, text string) { return "", r.Notes }

// Prose implements [Searchable].
func (e *Edge) Prose() (title, text string) { return "", e.Notes }

// Prose implements [Searchable].
func (r *Run) Prose() (title, text string) { return "", r.Goal }

// Prose implements [Searchable].
func (c *Campaign) Prose() (title, text string) { return "", c.Description }

// Prose implements [Searchable].
func (e *Event) Prose() (title, text string) { return "", paragraphs(e.Note, e.ReopenIf) }

// Prose implements [Searchable]. For a check it is what went wrong, if anything.
func (e *Evidence) Prose() (title, text string) {
	switch {
	case e.Report != nil && e.Report.Detail != "":
		return "", paragraphs(e.Report.Detail, e.Report.Label)
	case e.Check == nil || e.Result == Accepted:
		return "", ""
	}
	var parts []string
	for _, d := range e.Check.Diagnostics {
		parts = append(parts, d.Message, d.Goal)
	}
	return "", paragraphs(append(parts, e.Check.Detail, string(e.Check.Reason))...)
}

// Failed reports whether e records an attempt that did not succeed: a check
// that was not accepted, or a report of one from elsewhere.
func (e *Evidence) Failed() bool {
	if e.Report != nil {
		return e.Result == Rejected
	}
	return e.Check != nil && e.Result != Accepted && !e.Waits()
}

// Fault returns the class of a failed attempt, and the first error that it met.
func (e *Evidence) Fault() (class, message string) {
	if e.Report != nil {
		return e.Report.Label, e.Report.Detail
	} else if e.Check == nil {
		return "", ""
	}
	for _, d := range e.Check.Diagnostics {
		if d.Severity == "error" && strings.Contains(d.Message, d.Goal) {
			return string(e.Check.Reason), d.Message
		} else if d.Severity == "error" {
			return string(e.Check.Reason), paragraphs(d.Message, d.Goal)
		}
	}
	return string(e.Check.Reason), e.Check.Detail
}
