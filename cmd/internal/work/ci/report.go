package ci

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work/changes"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Rule is a reason to refuse a change.
type Rule string

// The rules, gravest first.
const (
	NothingToCheck Rule = "nothing_to_check"
	Refused        Rule = "refused"
	NewAxiom       Rule = "new_axiom"
	RecordRemoved  Rule = "record_removed"
	Locked         Rule = "locked_statement"
	Reviewed       Rule = "reviewed_statement"
	FalseLeanOK    Rule = "false_leanok"
	Regression     Rule = "regression"
)

// Values lists the rules.
func (Rule) Values() []string {
	return []string{
		string(NothingToCheck), string(Refused), string(NewAxiom), string(RecordRemoved), string(Locked), string(Reviewed), string(FalseLeanOK), string(Regression),
	}
}

// A Finding is one breach of a rule.
type Finding struct {
	Rule Rule `json:"rule"`
	// Name is that of a claim, or of a declaration that no claim is bound to.
	Name  string `json:"name"`
	Place string `json:"place,omitempty"`
	Text  string `json:"text"`
}

// Subject gives its name and its place.
func (f Finding) Subject() string { return strings.TrimSuffix(f.Name+" ("+f.Place+")", " ()") }

// Moved names the holes that a change opens and closes.
type Moved struct {
	New    []string `json:"new,omitempty"`
	Closed []string `json:"closed,omitempty"`
}

// A Report is the verdict on a change.
type Report struct {
	// Verdict is rejected if there is any finding, and otherwise undecided if anything is.
	Verdict   object.Outcome `json:"verdict"`
	Findings  []Finding      `json:"findings"`
	Undecided []string       `json:"undecided,omitempty"`
	// Notes say which rules could not be applied, and what does not count yet.
	Notes []string `json:"notes"`
	// Blueprint holds the remarks on it that fail nothing.
	Blueprint []string `json:"blueprint,omitempty"`
	// PolicyCommit is where the project's policy was read.
	PolicyCommit string                  `json:"policy_commit,omitempty"`
	Project      *judge.Findings         `json:"project"`
	Claims       map[verify.Research]int `json:"claims"`
	// Base, Changes and Sorries are set if there is a base.
	Base    string           `json:"base,omitempty"`
	Changes *changes.Changes `json:"changes,omitempty"`
	Sorries Moved            `json:"sorries"`
	Axioms  Moved            `json:"axioms"`
	// Markdown is the comment for a pull request.
	Markdown string `json:"markdown,omitempty"`
}

// ExitCode is that of its verdict.
func (r Report) ExitCode() int { return judge.ExitCode(r.Verdict) }

func (r *Report) finish(checked projects.Report) {
	gravity := func(f Finding) int { return slices.Index(f.Rule.Values(), string(f.Rule)) }
	slices.SortFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(gravity(a)-gravity(b), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Text, b.Text))
	})
	if r.Project, r.Verdict = checked.All, object.Accepted; len(r.Findings) > 0 {
		r.Verdict = object.Rejected
	} else if len(r.Undecided) > 0 {
		r.Verdict = object.Undecided
	}
	// GitHub takes no longer comment.
	const maxComment = 65_000
	for items := 50; r.Markdown == "" || len(r.Markdown) > maxComment && items > 0; items /= 2 {
		r.Markdown = r.markdown(items)
	}
}

// Headline gives the verdict in a few words.
func (r Report) Headline() string {
	line := map[object.Outcome]string{
		object.Accepted: "passed", object.Undecided: "could not tell", object.Rejected: "failed, with " + text.Count(len(r.Findings), "finding"),
	}[r.Verdict]
	if r.Base != "" {
		line += ", against " + r.Base
	}
	return line
}

// Sections lists what is no finding, and no change to a claim.
func (r Report) Sections() []changes.Section {
	return slices.DeleteFunc([]changes.Section{
		{Heading: "Undecided", Lines: r.Undecided},
		{Heading: "New sorries", Lines: r.Sorries.New}, {Heading: "Closed sorries", Lines: r.Sorries.Closed},
		{Heading: "New axioms", Lines: r.Axioms.New}, {Heading: "Axioms that are gone", Lines: r.Axioms.Closed},
		{Heading: "Remarks on the blueprint", Lines: r.Blueprint},
	}, func(s changes.Section) bool { return len(s.Lines) == 0 })
}

// Summary says where the whole project stands.
func (r Report) Summary() []string {
	var counts []string
	for _, research := range slices.Sorted(maps.Keys(r.Claims)) {
		counts = append(counts, fmt.Sprintf("%d %s", r.Claims[research], research))
	}
	if len(counts) == 0 {
		return r.Project.Summary()
	}
	return append(r.Project.Summary(), "claims: "+strings.Join(counts, ", "))
}

func (r Report) markdown(maxItems int) string {
	m := changes.Comment{MaxItems: maxItems}
	m.Heading("mcl: " + r.Headline())
	m.Paragraphs(r.Notes...)
	findings := changes.Section{Heading: "Findings"}
	for _, f := range r.Findings {
		findings.Lines = append(findings.Lines, fmt.Sprintf("%s, %s: %s", strings.ReplaceAll(string(f.Rule), "_", " "), f.Subject(), f.Text))
	}
	if m.Lists(findings); r.Changes != nil {
		m.Changes(*r.Changes)
	}
	m.Lists(r.Sections()...)
	m.Lists(changes.Section{Heading: "The whole project", Lines: r.Summary()})
	return m.String()
}
