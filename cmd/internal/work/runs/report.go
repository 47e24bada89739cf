package runs

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work/campaigns"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A ReportRequest names a campaign. All lists every claim, and Quick asks Lean nothing.
type ReportRequest struct {
	Campaign string
	All      bool
	Quick    bool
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

	// Shown is how many of each section are worth printing.
	Shown int `json:"-"`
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

// Sections lists them, the most urgent first.
var Sections = []Section{Suspicious, AwaitingReview, Unsolved, OurFaults, InProgress, NotAttempted, Settled}

// Values lists the sections in order.
func (Section) Values() (names []string) {
	for _, section := range Sections {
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
	hidden bool
}

// A Lemma is a claim that a run of the campaign promoted.
type Lemma struct {
	Name     string          `json:"name"`
	From     string          `json:"from"`
	Research verify.Research `json:"research"`
	Reason   string          `json:"reason"`
}

const perSection = 10

// Report says where each claim of a campaign stands.
func (s *Service) Report(ctx context.Context, in ReportRequest) (Report, error) {
	r := Report{Counts: map[Section]int{}, Causes: map[string]int{}, Warnings: []string{}, Items: []ReportItem{}, Lemmas: []Lemma{}}
	err := s.Snapshot(func(view index.View) error { return r.gather(ctx, s, view, in.Campaign) })
	if err != nil {
		return r, err
	}
	if !in.Quick {
		r.probe(ctx, s)
	}
	for _, section := range Sections {
		r.Counts[section] = 0
	}
	for i := range r.Items {
		item := &r.Items[i]
		if len(item.doubts) > 0 {
			item.Section, item.Detail = Suspicious, strings.Join(append([]string{item.Detail}, item.doubts...), "; ")
		} else if item.Section == Unsolved {
			r.Causes[item.Cause]++
		}
		r.Counts[item.Section]++
	}
	slices.SortFunc(r.Items, func(a, b ReportItem) int {
		return cmp.Or(slices.Index(Sections, a.Section)-slices.Index(Sections, b.Section), len(b.doubts)-len(a.doubts),
			r.Causes[b.Cause]-r.Causes[a.Cause], cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Name, b.Name))
	})
	if r.Shown = perSection; in.All {
		r.Shown = max(len(r.Items), len(r.Lemmas))
	}
	if seen := map[Section]int{}; s.Agent {
		r.Items = slices.DeleteFunc(r.Items, func(item ReportItem) bool { seen[item.Section]++; return seen[item.Section] > perSection })
	}
	return r, ctx.Err()
}

func (r *Report) gather(ctx context.Context, s *Service, view index.View, name string) error {
	c, err := campaigns.Find(view, name)
	if err != nil {
		return err
	}
	r.Campaign, r.Claims = c.Head.Label(), len(c.Claims)
	for _, claim := range c.Claims {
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

func (r *Report) addRun(s *Service, g object.Graph, h *history, claim string) error {
	r.Runs, r.Spent = r.Runs+1, plus(r.Spent, h.spent)
	if h.state == Broken {
		r.Warnings = append(r.Warnings, "run "+h.head.Label()+" is broken: "+h.note)
	}
	for _, e := range h.events {
		if e.Type != object.EventPromoted {
			continue
		}
		status, err := verify.Assess(g, s.Policy, e.Lemma)
		if object.HasCode(err, object.CodeNotFound) {
			continue
		} else if err != nil {
			return err
		}
		r.Lemmas = append(r.Lemmas, Lemma{status.Name, claim, status.Research, text.Shorten(e.Note, maxDetail)})
	}
	return nil
}
