package research

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work/runs"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "report", Aliases: []string{"campaign report"}, MCP: "research.report",
		Needs:   porcelain.LeanReading,
		Summary: "Show where each claim of a campaign stands, what needs a person first",
		Help: `Each claim is in exactly one section, so the counts add up. New lemmas are listed beside them.

A win is suspicious if the claim is held to be open, if its hypotheses contradict each other or
are not needed, if Lean made a variable of an unknown name, or if one agent both wrote the
statement and proved it. These are hints: a win with none still needs its review.`,
		Example: "mcl report night\nmcl report night --all",
	}, func(ctx context.Context, s *porcelain.Session, in reportInput) (runs.Report, error) {
		return s.Runs().Report(ctx, runs.ReportRequest(in))
	}, printReport)
}

type reportInput struct {
	Campaign string `json:"campaign" arg:"[CAMPAIGN]" help:"the campaign; not needed if there is only one"`
	All      bool   `json:"all" only:"cli" help:"list every claim, not the first 10 of each section"`
	Quick    bool   `json:"quick" only:"cli" help:"do not have Lean probe the statements"`
}

var titles = map[runs.Section]string{
	runs.Suspicious: "Suspiciously easy wins", runs.AwaitingReview: "Results that await review", runs.Unsolved: "Failures",
	runs.OurFaults: "Stopped by our own faults", runs.InProgress: "In progress", runs.NotAttempted: "Not attempted", runs.Settled: "Reviewed and settled",
}

func printReport(p *porcelain.Printer, r runs.Report) {
	p.Linef("campaign %s: %s, %s, %s", p.Bold(r.Campaign), text.Count(r.Claims, "claim"), text.Count(r.Runs, "run"), text.Count(r.Spent.Steps, "step"))
	for _, section := range runs.Sections {
		var rows [][]any
		for _, item := range r.Items {
			if item.Section == section {
				rows = append(rows, []any{"", item.Name, strings.TrimPrefix(item.Cause+": "+item.Detail, ": "), p.Dim(item.Run)})
			}
		}
		printSection(p, r, titles[section], section == runs.Unsolved, rows)
		if section == runs.AwaitingReview {
			rows = nil
			for _, lemma := range r.Lemmas {
				rows = append(rows, []any{"", lemma.Name, "from " + lemma.From + ": " + lemma.Reason})
			}
			printSection(p, r, "New lemmas, beside those counts", false, rows)
		}
	}
	for _, warning := range r.Warnings {
		p.Linef("%s: %s", p.Warn("note"), warning)
	}
	if r.Counts[runs.Suspicious]+r.Counts[runs.AwaitingReview] > 0 {
		p.Linef("\nnext: mcl review --queue %s --key PRIVATE_KEY", verify.ShellWord(r.Campaign))
	}
}

func printSection(p *porcelain.Printer, r runs.Report, title string, withCauses bool, rows [][]any) {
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
	if p.Table(rows[:min(len(rows), r.Shown)]); len(rows) > r.Shown {
		p.Linef("  %s", p.Dim("and "+text.Count(len(rows)-r.Shown, "other")+"; --all lists them"))
	}
}
