// Package research holds the commands on runs, jobs and campaigns.
package research

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/campaigns"
	"github.com/mathclaim/mcl/cmd/internal/work/runs"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "research start", MCP: "research.start", Needs: porcelain.Writing,
		Summary: "Start a run on a claim of your choice, and get its context",
		Help: `A run records every step taken on one statement. It holds no lease, so several runs may
work on one claim, as for a second proof. Any write can join a run by naming it.`,
		Example: `mcl research start odd-sum --max-steps 10
mcl research start --type literature_review --goal "Who first proved it?"`,
	}, func(_ context.Context, s *porcelain.Session, in startInput) (runs.Briefing, error) {
		return s.Runs().Start(in.Ref, object.Run{Type: in.Type, Goal: in.Goal, Budget: campaigns.Allowance(in.budgetInput).Over(object.Budget{})}, in.MaxBytes)
	}, printBriefing)
	porcelain.Register(porcelain.Action{
		Name: "research lease", MCP: "research.lease", Needs: porcelain.Writing,
		Summary: "Take the next claim of a campaign, with a new run and its context",
		Help: `No one else is given the claim until the run ends, the lease runs out or your server goes away.
Each step renews the lease. A claim is passed over if the kernel has settled it, if it is frozen,
or if you have had your tries at it. When none is left, leased is false and the exit code is 1.

With the type formalize, you are given the claims that have no Lean statement.`,
		Example: "mcl research lease night",
	}, func(ctx context.Context, s *porcelain.Session, in leaseInput) (runs.Leased, error) {
		return s.Runs().Lease(ctx, runs.LeaseRequest{Campaign: in.Campaign, Type: in.Type, Term: in.Term.Duration, MaxBytes: in.MaxBytes})
	}, printLease)
	porcelain.Register(porcelain.Action{
		Name: "research observe", MCP: "research.observe", Needs: porcelain.Reading,
		Summary: "Show a run: its obligations, budget and latest events",
		Help:    "Given a claim in place of a run, it shows that claim's latest run. Each event names the one before by its hash.",
		Example: "mcl research observe run-1f2e3d4c\nmcl research observe odd-sum --context",
	}, func(_ context.Context, s *porcelain.Session, in observeInput) (runs.Observed, error) {
		return s.Runs().Observe(in.Run, in.Limit, in.Context, in.MaxBytes)
	}, printObserved)
	porcelain.Register(porcelain.Action{
		Name: "research close", MCP: "research.close", Needs: porcelain.Writing,
		Summary: "End a run and give up its lease", Help: "Its queued steps are cancelled. A run closes by itself when the kernel accepts its proof.",
		Example: `mcl research close run-1f2e3d4c --reason "stated it in Lean"`,
	}, func(_ context.Context, s *porcelain.Session, in closeInput) (runs.Standing, error) {
		return s.Runs().End(in.Run, in.Reason)
	}, printStanding)
	porcelain.Register(porcelain.Action{
		Name: "research freeze", MCP: "research.freeze", Needs: porcelain.Writing,
		Summary: "Stop all work on a run's claim, saying why and what would justify more",
		Help: `Nothing is deleted. No run can start on the claim until a person reopens this one.
mcl freezes a claim by itself after three runs that produced nothing, or as many as its campaign sets.`,
		Example: `mcl research freeze run-1f2e3d4c --reason "needs the reals" --reopen-if "Mathlib is added"`,
	}, func(_ context.Context, s *porcelain.Session, in freezeInput) (runs.Standing, error) {
		return s.Runs().Freeze(in.Run, in.Reason, in.ReopenIf)
	}, printStanding)
	porcelain.Register(porcelain.Action{
		Name: "research reopen", Needs: porcelain.Writing,
		Summary: "Let a frozen, paused or abandoned run go on",
		Help:    "It gets its first budget again, or the one given. Agents get fresh tries at its claim.",
		Example: `mcl research reopen run-1f2e3d4c --reason "Mathlib was added" --max-steps 50`,
	}, func(_ context.Context, s *porcelain.Session, in reopenInput) (runs.Standing, error) {
		return s.Runs().Reopen(in.Run, in.Reason, campaigns.Allowance(in.budgetInput))
	}, printStanding)
}

type startInput struct {
	Ref  string         `json:"ref" arg:"[NAME]" help:"a claim, or one of its formalizations"`
	Type object.RunType `json:"type" help:"what the run is for (default: prove)"`
	Goal string         `json:"goal" help:"what it sets out to do, in words"`
	budgetInput
	briefingInput
}

type briefingInput struct {
	MaxBytes int `json:"max_bytes" help:"the size of the context (default 12000)"`
}

type leaseInput struct {
	Campaign string         `json:"campaign" arg:"[CAMPAIGN]" help:"the campaign; not needed if there is only one"`
	Type     object.RunType `json:"type" help:"what the run is for (default: prove)"`
	Term     work.Duration  `json:"term" help:"how long the lease lasts between steps (default 30m)"`
	briefingInput
}

type observeInput struct {
	Run     string `json:"run" arg:"RUN" help:"the run, as lease or start named it"`
	Limit   int    `json:"limit" short:"n" help:"the most events to show (default 15)"`
	Context bool   `json:"context" help:"also compile the claim's context afresh"`
	briefingInput
}

type closeInput struct {
	Run    string `json:"run" arg:"RUN" help:"the run, as lease or start named it"`
	Reason string `json:"reason" help:"why, for whoever comes next"`
}

type freezeInput struct {
	Run      string `json:"run" arg:"RUN" help:"the run, as lease or start named it"`
	Reason   string `json:"reason" required:"true" help:"why, for whoever comes next"`
	ReopenIf string `json:"reopen_if" required:"true" help:"what would justify more work"`
}

type reopenInput struct {
	Run    string `json:"run" arg:"RUN" help:"the run"`
	Reason string `json:"reason" required:"true" help:"what has changed"`
	budgetInput
}

func printStanding(p *porcelain.Printer, s runs.Standing) {
	detail := s.Remaining + " left"
	if s.State != runs.Open {
		detail = strings.Trim(string(s.Ending)+": "+s.Note, ": ")
	}
	p.Linef("run %s is %s (%s)", p.Bold(s.Run), s.State, detail)
	if s.ReopenIf != "" {
		p.Linef("reopen if: %s", s.ReopenIf)
	}
	for _, o := range s.Obligations {
		p.Linef("  %s %-10s %s", p.Bold(o.Name), o.State, o.Statement)
	}
	p.Linef("next: %s", s.Next)
}

func printBriefing(p *porcelain.Printer, b runs.Briefing) {
	if b.Context != nil {
		for _, item := range b.Context.Items {
			p.Linef("%s %s  %s", item.Section, p.Bold(item.Name), p.Dim(item.Note))
			p.Block("    ", item.Text)
		}
	}
	for _, earlier := range b.Earlier {
		p.Linef("earlier: %s by %s, %s %s", earlier.Run, earlier.By, earlier.State, earlier.Note)
	}
	if b.Resume != nil {
		printResume(p, *b.Resume)
	}
	printStanding(p, b.Standing)
}

func printResume(p *porcelain.Printer, r runs.Resume) {
	if r.Sketch != "" {
		p.Linef("earlier sketch:")
		p.Block("    ", r.Sketch)
	}
	for _, o := range r.Obligations {
		p.Linef("earlier %s, %s: %s", o.Name, o.State, o.Statement)
		p.Block("    ", o.By+o.Proof)
	}
	for _, failed := range r.Failed {
		p.Linef("failed on %s: %s", cmp.Or(failed.On, "the statement"), failed.Error)
		p.Block("    ", failed.By+failed.Proof)
	}
}

func printLease(p *porcelain.Printer, r runs.Leased) {
	if r.Leased {
		printBriefing(p, *r.Briefing)
		return
	}
	p.Linef("no claim is left to lease")
	for _, why := range slices.Sorted(maps.Keys(r.PassedOver)) {
		p.Linef("  %d %s", r.PassedOver[why], strings.ReplaceAll(why, "_", " "))
	}
}

func printObserved(p *porcelain.Printer, o runs.Observed) {
	p.Linef("%s %s, by %s", o.Type, cmp.Or(o.Claim, "run"), o.Actor)
	if o.Omitted > 0 {
		p.Linef("%s", p.Dim(text.Count(o.Omitted, "earlier event")))
	}
	var rows [][]any
	for _, e := range o.Events {
		rows = append(rows, []any{e.Number, p.Dim(e.CID.Short()), e.Type, e.Summary})
	}
	p.Table(rows)
	printBriefing(p, o.Briefing)
}
