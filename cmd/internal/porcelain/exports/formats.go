package exports

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/exports"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "export site",
		Summary: "Write a static site with a page for each claim and lesson",
		Help: `Open index.html: the pages need no server. They include a blueprint's chapters and progress,
a dependency graph, learning paths, search, and JSON, Markdown and llms.txt for agents.` + screeningHelp,
		Example: "mcl export site v1.mclpack -o site",
	}, func(ctx context.Context, _ *porcelain.Session, in siteInput) (exports.Result, error) {
		return exports.Site(ctx, exports.Request(in.packFlags), exports.SiteOptions{
			Title: in.Title, Katex: in.Katex, Viz: in.Viz, LinkKatex: in.LinkKatex, LinkViz: in.LinkViz, PackURL: in.PackURL,
		})
	}, printResult)
	porcelain.Register(porcelain.Action{
		Name:    "export rl",
		Summary: "Write training and evaluation tasks as JSON Lines",
		Help: `Twelve families of task go to FAMILY/SPLIT.jsonl, with schemas, a dataset card
and a report on the splits. Related records share a split.` + screeningHelp,
		Example: "mcl export rl v1.mclpack -o tasks\nmcl export rl v2.mclpack -o tasks2 --previous tasks --cutoff 2026-06-01",
	}, func(ctx context.Context, _ *porcelain.Session, in tasksInput) (exports.Result, error) {
		return exports.Tasks(ctx, exports.Request(in.packFlags), in.Cutoff, in.Previous)
	}, printResult)
	porcelain.Register(porcelain.Action{
		Name:    "export mathcorpus",
		Summary: "Write MathCorpus packets",
		Help: `An imported packet comes back byte for byte. Any other claim with a Lean
statement gets a new packet, in the same split as its tasks.` + screeningHelp,
		Example: "mcl export mathcorpus v1.mclpack -o corpus",
	}, func(ctx context.Context, _ *porcelain.Session, in packFlags) (exports.Result, error) {
		return exports.Packets(ctx, exports.Request(in))
	}, printResult)
	porcelain.Register(porcelain.Action{
		Name:    "export mcip",
		Summary: "Write MCIP bundles of proofs, attempts and repairs",
		Help:    "Each bundle goes with a packet of `mcl export mathcorpus`. Imported records keep their hashes." + screeningHelp,
		Example: "mcl export mcip v1.mclpack -o bundles",
	}, func(ctx context.Context, _ *porcelain.Session, in packFlags) (exports.Result, error) {
		return exports.Bundles(ctx, exports.Request(in))
	}, printResult)
	porcelain.Register(porcelain.Action{
		Name:    "export comparator",
		Summary: "Write proofs as Lake projects for Lean's comparator",
		Help: `A package holds Challenge.lean, Solution.lean, config.json, formalization.yaml and
verification.json, with a lakefile that pins the libraries. It builds without mcl. One package
fills the folder; several go under packages.` + screeningHelp,
		Example: "mcl export comparator v1.mclpack -o challenge --claim odd-sum",
	}, func(ctx context.Context, _ *porcelain.Session, in comparatorInput) (exports.Result, error) {
		return exports.Comparator(ctx, exports.Request(in.packFlags), in.Claims)
	}, printResult)
	porcelain.Register(porcelain.Action{
		Name: "export lean4export", Needs: porcelain.Needs{Daemon: true},
		Summary: "Write each proof with all that it rests on, for an independent kernel",
		Help: `Each accepted proof or refutation becomes one file in lean4export's NDJSON format (3.1.0), down to
the definition of equality. theorems.json says which theorem of which file settles which claim.
Imported declarations come from this machine's Lean and libraries, or from the pack if it is
self-contained. None of the release's code is run. "mcl kernel" checks such a file.` + screeningHelp,
		Example: "mcl export lean4export v1.mclpack -o closures",
	}, func(ctx context.Context, s *porcelain.Session, in termsInput) (exports.Result, error) {
		return exports.Terms(ctx, s.Judge(in.Limits), exports.Request(in.packFlags))
	}, printResult)
	porcelain.Register(porcelain.Action{
		Name:    "release export",
		Summary: "Export a release of this store by its tag",
		Help:    "It is `mcl export` with no paths: the files go to a folder under .mcl/exports, which it names.",
		Example: "mcl release export v1 rl",
		Needs:   porcelain.Reading,
		MCP:     "release.export",
	}, func(ctx context.Context, s *porcelain.Session, in taggedInput) (exports.Result, error) {
		return exports.Tagged(ctx, s.Store, in.Tag, in.Format)
	}, printResult)
}

type siteInput struct {
	packFlags
	Title     string    `json:"title" help:"the site's title (default: the blueprint's, or the release's tag)"`
	Katex     work.Path `json:"katex" help:"the install of KaTeX to copy (default: Debian's, or a global one of npm's)"`
	LinkKatex bool      `json:"link_katex" help:"link a pinned release of KaTeX instead of copying one"`
	Viz       work.Path `json:"viz" help:"the install of Viz.js, which lays out the graph, to copy (default: a global one of npm's)"`
	LinkViz   bool      `json:"link_viz" help:"link a pinned release of Viz.js instead of copying one"`
	PackURL   string    `json:"pack_url" help:"where the pack is published (default: it is copied into the site)"`
}

type tasksInput struct {
	packFlags
	Cutoff   string    `json:"cutoff" help:"hold out everything related to a record of this date (UTC) or later"`
	Previous work.Path `json:"previous" help:"an earlier export, whose evaluation items must stay out of training"`
}

type comparatorInput struct {
	packFlags
	Claims []string `json:"claims" flag:"claim" help:"a claim to export (default: each that has a proof)"`
}

type termsInput struct {
	packFlags
	porcelain.Limits
}

type taggedInput struct {
	Tag    string         `json:"tag" arg:"TAG" help:"the release's name, such as v1"`
	Format exports.Format `json:"format" arg:"FORMAT" help:"what to export it as"`
}
