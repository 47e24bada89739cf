package exports

import (
	"context"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/export/mathcorpus"
	"github.com/mathclaim/mcl/cmd/internal/export/mcip"
	"github.com/mathclaim/mcl/cmd/internal/export/rl"
	"github.com/mathclaim/mcl/cmd/internal/export/site"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "export site",
		Summary: "Write a static site with a page for each claim and lesson",
		Help: `Open index.html: the pages need no server. They include a dependency graph,
learning paths, search, and JSON, Markdown and llms.txt for agents.` + screeningHelp,
		Example: "mcl export site v1.mclpack -o site",
	}, exportSite)
	porcelain.Register(porcelain.Action{
		Name:    "export rl",
		Summary: "Write training and evaluation tasks as JSON Lines",
		Help: `Twelve families of task go to FAMILY/SPLIT.jsonl, with schemas, a dataset card
and a report on the splits. Related records share a split.` + screeningHelp,
		Example: "mcl export rl v1.mclpack -o tasks\nmcl export rl v2.mclpack -o tasks2 --previous tasks --cutoff 2026-06-01",
	}, exportTasks)
	porcelain.Register(porcelain.Action{
		Name:    "export mathcorpus",
		Summary: "Write MathCorpus packets",
		Help: `An imported packet comes back byte for byte. Any other claim with a Lean
statement gets a new packet, in the same split as its tasks.` + screeningHelp,
		Example: "mcl export mathcorpus v1.mclpack -o corpus",
	}, exportPackets)
	porcelain.Register(porcelain.Action{
		Name:    "export mcip",
		Summary: "Write MCIP bundles of proofs, attempts and repairs",
		Help:    "Each bundle goes with a packet of `mcl export mathcorpus`. Imported records keep their hashes." + screeningHelp,
		Example: "mcl export mcip v1.mclpack -o bundles",
	}, exportBundles)
}

func exportPackets(ctx context.Context, _ *porcelain.Session, in Input) (Result, error) {
	return Run(ctx, in, "mathcorpus", func(r *export.Release, folder *export.Folder) error { return mathcorpus.Export(ctx, r, folder) })
}

func exportBundles(ctx context.Context, _ *porcelain.Session, in Input) (Result, error) {
	return Run(ctx, in, "mcip", func(r *export.Release, folder *export.Folder) error { return mcip.Export(ctx, r, folder) })
}

type siteInput struct {
	Input
	Title     string    `json:"title" help:"the site's title (default: the release's tag)"`
	Katex     work.Path `json:"katex" help:"the install of KaTeX to copy (default: Debian's, or a global one of npm's)"`
	LinkKatex bool      `json:"link_katex" help:"link a pinned release of KaTeX instead of copying one"`
}

func exportSite(ctx context.Context, s *porcelain.Session, in siteInput) (out Result, err error) {
	options := site.Options{Title: in.Title}
	if in.LinkKatex && in.Katex != "" {
		return out, work.Usagef("give --katex or --link-katex, not both")
	}
	if !in.LinkKatex {
		if options.Katex, err = site.FindKatex(string(in.Katex)); err != nil {
			return out, err
		}
	}
	return Run(ctx, in.Input, "site", func(r *export.Release, folder *export.Folder) error { return site.Export(ctx, r, folder, options) })
}

type tasksInput struct {
	Input
	Cutoff   string    `json:"cutoff" help:"hold out everything related to a record of this date (UTC) or later"`
	Previous work.Path `json:"previous" help:"an earlier export, whose evaluation items must stay out of training"`
}

func exportTasks(ctx context.Context, _ *porcelain.Session, in tasksInput) (out Result, err error) {
	var options rl.Options
	if in.Cutoff != "" {
		if options.Cutoff, err = time.Parse(time.DateOnly, in.Cutoff); err != nil {
			return out, object.Invalidf("%q is not a date", in.Cutoff).WithRemedy("write it like 2026-06-01")
		}
	}
	if in.Previous != "" {
		if options.Previous, err = rl.ReadReport(string(in.Previous)); err != nil {
			return out, err
		}
	}
	return Run(ctx, in.Input, "rl", func(r *export.Release, folder *export.Folder) error { return rl.Export(ctx, r, folder, options) })
}
