package research

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "report", Aliases: []string{"campaign report"}, MCP: "research.report", Group: porcelain.Explore,
		Needs:   porcelain.Needs{Store: porcelain.Reads, Daemon: true},
		Summary: "Show where each claim of a campaign stands, what needs a person first",
		Help: `Each claim is in exactly one section, so the counts add up. New lemmas are listed beside them.

A win is suspicious if the claim is held to be open, if its hypotheses contradict each other or
are not needed, if Lean made a variable of an unknown name, or if one agent both wrote the
statement and proved it. These are hints: a win with none still needs its review.`,
		Example: "mcl report night\nmcl report night --all",
	}, report)
}

type reportInput struct {
	Campaign string `json:"campaign" arg:"[CAMPAIGN]" help:"the campaign; not needed if there is only one"`
	All      bool   `json:"all" only:"cli" help:"list every claim, not the first 10 of each section"`
	Quick    bool   `json:"quick" only:"cli" help:"do not have Lean probe the statements"`
}

// A Report sorts a campaign's claims into sections, the most urgent first.
type Report struct {
	Campaign string `json:"campaign"`
	Claims   int    `json:"claims"`
	// Counts has the size of each section. They add up to Claims.
	Counts map[Section]int `json:"counts"`
	// Causes counts the failed claims by the cause of their last failure.
	Causes   map[string]int `json:"causes"`
	Runs     int            `json:"runs"`
	Spent    object.Budget  `json:"spent"`
	Warnings []string       `json:"warnings"`
	// Items has every claim, by section. An agent gets the first of each.
	Items  []ReportItem `json:"items"`
	Lemmas []Lemma      `json:"lemmas"`

	shown int
}

// A Section is where a claim is in a report.
type Section string

// The sections.
const (
	Suspicious     Section = "suspicious"
	AwaitingReview Section = "awaiting_review"
	Unsolved       Section = "failed"
	OurFaults      Section = "our_faults"
	InProgress     Section = "in_progress"
	NotAttempted   Section = "not_attempted"
	Settled        Section = "settled"
)

var sections = []Section{Suspicious, AwaitingReview, Unsolved, OurFaults, InProgress, NotAttempted, Settled}

// Values lists the sections in order.
func (Section) Values() (names []string) {
	for _, section := range sections {
		names = append(names, string(section))
	}
	return names
}

// A ReportItem is one claim of a report.
type ReportItem struct {
	Name     string          `json:"name"`
	Section  Section         `json:"section"`
	Research verify.Research `json:"research"`
	Cause    string          `json:"cause,omitempty"`
	Detail   string          `json:"detail,omitempty"`
	// Run is the latest on the claim.
	Run string `json:"run,omitempty"`

	status verify.Status
	doubts []string
}

// A Lemma is a claim that a run of the campaign promoted.
type Lemma struct {
	Name     string          `json:"name"`
	From     string          `json:"from"`
	Research verify.Research `json:"research"`
	Reason   string          `json:"reason"`
}

const perSection = 10

func report(ctx context.Context, s *porcelain.Session, in reportInput) (Report, error) {
	r := Report{Counts: map[Section]int{}, Causes: map[string]int{}, Warnings: []string{}, Items: []ReportItem{}, Lemmas: []Lemma{}}
	err := s.Workspace.Store.View(func(snapshot *refs.Reader) error { return r.gather(ctx, s, index.View{Reader: snapshot}, in.Campaign) })
	if err != nil {
		return r, err
	}
	if !in.Quick {
		r.probe(ctx, s)
	}
	for _, section := range sections {
		r.Counts[section] = 0
	}
	for i := range r.Items {
		item := &r.Items[i]
		if len(item.doubts) > 0 {
			item.Section, item.Detail = Suspicious, strings.Join(append([]string{item.Detail}, item.doubts...), "; ")
		} else if item.Section == Unsolved {
			r.Causes[item.Cause]++
		}
		if r.Counts[item.Section]++; s.Agent && item.status.Head.Restricted {
			item.Detail = "restricted"
		}
	}
	slices.SortFunc(r.Items, func(a, b ReportItem) int {
		return cmp.Or(slices.Index(sections, a.Section)-slices.Index(sections, b.Section), len(b.doubts)-len(a.doubts),
			r.Causes[b.Cause]-r.Causes[a.Cause], cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Name, b.Name))
	})
	if r.shown = perSection; in.All {
		r.shown = max(len(r.Items), len(r.Lemmas))
	}
	if seen := map[Section]int{}; s.Agent {
		r.Items = slices.DeleteFunc(r.Items, func(item ReportItem) bool { seen[item.Section]++; return seen[item.Section] > perSection })
	}
	return r, ctx.Err()
}

func (r *Report) gather(ctx context.Context, s *porcelain.Session, view index.View, name string) error {
	c, err := findCampaign(view, name)
	if err != nil {
		return err
	}
	r.Campaign, r.Claims = c.head.Label(), len(c.claims)
	for _, claim := range c.claims {
		runs, err := runsOn(view, claim)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		item, err := classify(s, view, claim, runs)
		if err != nil {
			return err
		}
		r.Items = append(r.Items, item)
		for _, h := range runs {
			if err := r.addRun(s, view, h, item.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Report) addRun(s *porcelain.Session, g object.Graph, h *history, claim string) error {
	r.Runs, r.Spent = r.Runs+1, plus(r.Spent, h.spent)
	if h.state == Broken {
		r.Warnings = append(r.Warnings, "run "+h.head.Label()+" is broken: "+h.note)
	}
	for _, e := range h.events {
		if e.Type != object.EventPromoted || refuseRestricted(s, h.head) != nil {
			continue
		}
		status, err := verify.Assess(g, s.Policy, e.Lemma)
		if object.HasCode(err, object.CodeNotFound) {
			continue
		} else if err != nil {
			return err
		}
		r.Lemmas = append(r.Lemmas, Lemma{status.Name, claim, status.Research, clip(e.Note, maxDetail)})
	}
	return nil
}

var titles = map[Section]string{
	Suspicious: "Suspiciously easy wins", AwaitingReview: "Results that await review", Unsolved: "Failures",
	OurFaults: "Stopped by our own faults", InProgress: "In progress", NotAttempted: "Not attempted", Settled: "Reviewed and settled",
}

// Text implements [porcelain.Texter].
func (r Report) Text(p *porcelain.Printer) {
	p.Linef("campaign %s: %s, %s, %s", p.Bold(r.Campaign), text.Count(r.Claims, "claim"), text.Count(r.Runs, "run"), text.Count(r.Spent.Steps, "step"))
	for _, section := range sections {
		var rows [][]any
		for _, item := range r.Items {
			if item.Section == section {
				rows = append(rows, []any{"", item.Name, strings.TrimPrefix(item.Cause+": "+item.Detail, ": "), p.Dim(item.Run)})
			}
		}
		r.printSection(p, titles[section], section == Unsolved, rows)
		if section == AwaitingReview {
			rows = nil
			for _, lemma := range r.Lemmas {
				rows = append(rows, []any{"", lemma.Name, "from " + lemma.From + ": " + lemma.Reason})
			}
			r.printSection(p, "New lemmas, beside those counts", false, rows)
		}
	}
	for _, warning := range r.Warnings {
		p.Linef("%s: %s", p.Warn("note"), warning)
	}
	if r.Counts[Suspicious]+r.Counts[AwaitingReview] > 0 {
		p.Linef("\nnext: mcl review --queue %s --key PRIVATE_KEY", verify.ShellWord(r.Campaign))
	}
}

func (r Report) printSection(p *porcelain.Printer, title string, withCauses bool, rows [][]any) {
	if len(rows) == 0 {
		return
	}
	p.Linef("\n%s: %d", p.Bold(title), len(rows))
	if withCauses {
		var causes [][]any
		for _, cause := range slices.SortedFunc(maps.Keys(r.Causes), func(a, b string) int { return cmp.Or(r.Causes[b]-r.Causes[a], cmp.Compare(a, b)) }) {
			causes = append(causes, []any{"", r.Causes[cause], cause})
		}
		p.Table(causes)
	}
	if p.Table(rows[:min(len(rows), r.shown)]); len(rows) > r.shown {
		p.Linef("  %s", p.Dim("and "+text.Count(len(rows)-r.shown, "other")+"; --all lists them"))
	}
}
