package exports

import (
	"context"
	"net/url"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/export/comparator"
	"github.com/mathclaim/mcl/cmd/internal/export/mathcorpus"
	"github.com/mathclaim/mcl/cmd/internal/export/mcip"
	"github.com/mathclaim/mcl/cmd/internal/export/rl"
	"github.com/mathclaim/mcl/cmd/internal/export/site"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// Packets writes MathCorpus packets.
func Packets(ctx context.Context, in Request) (Result, error) {
	return Run(ctx, in, "mathcorpus", func(r *export.Release, folder *export.Folder) error { return mathcorpus.Export(ctx, r, folder) })
}

// Bundles writes MCIP bundles.
func Bundles(ctx context.Context, in Request) (Result, error) {
	return Run(ctx, in, "mcip", func(r *export.Release, folder *export.Folder) error { return mcip.Export(ctx, r, folder) })
}

// SiteOptions shape a site.
type SiteOptions struct {
	Title string
	// Katex and Viz are the installs to copy. One that is not named is looked for, unless it is to be linked.
	Katex, Viz         work.Path
	LinkKatex, LinkViz bool
	PackURL            string
}

// Site writes a static site.
func Site(ctx context.Context, in Request, given SiteOptions) (out Result, err error) {
	options := site.Options{Title: given.Title, Pack: string(in.Pack), PackURL: given.PackURL}
	if address, err := url.Parse(given.PackURL); given.PackURL != "" && (err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http") {
		return out, work.Usagef("--pack-url needs an address that starts with https://")
	}
	if options.Katex, err = findLibrary(site.KaTeX, "katex", given.Katex, given.LinkKatex); err != nil {
		return out, err
	}
	if options.Viz, err = findLibrary(site.Viz, "viz", given.Viz, given.LinkViz); err != nil {
		return out, err
	}
	return Run(ctx, in, "site", func(r *export.Release, folder *export.Folder) error { return site.Export(ctx, r, folder, options) })
}

func findLibrary(library site.Library, flag string, named work.Path, link bool) (string, error) {
	if link && named != "" {
		return "", work.Usagef("give --%s or --link-%[1]s, not both", flag)
	} else if link {
		return "", nil
	}
	return library.Find(string(named))
}

// Tasks writes training and evaluation tasks. Cutoff, a date, and previous, an earlier export, may be empty.
func Tasks(ctx context.Context, in Request, cutoff string, previous work.Path) (out Result, err error) {
	var options rl.Options
	if cutoff != "" {
		if options.Cutoff, err = time.Parse(time.DateOnly, cutoff); err != nil {
			return out, object.Invalidf("%q is not a date", cutoff).WithRemedy("write it like 2026-06-01")
		}
	}
	if previous != "" {
		if options.Previous, err = rl.ReadReport(string(previous)); err != nil {
			return out, err
		}
	}
	return Run(ctx, in, "rl", func(r *export.Release, folder *export.Folder) error { return rl.Export(ctx, r, folder, options) })
}

// Comparator writes the proofs of these claims, or of all, as Lake projects.
func Comparator(ctx context.Context, in Request, claims []string) (Result, error) {
	return Run(ctx, in, "comparator", func(r *export.Release, folder *export.Folder) error { return comparator.Export(ctx, r, folder, claims) })
}
