package exports

import (
	"context"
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

// Site writes a static site. It copies the KaTeX at that path, or one that it finds, unless it is to link one.
func Site(ctx context.Context, in Request, title string, katex work.Path, linkKatex bool) (out Result, err error) {
	options := site.Options{Title: title}
	if linkKatex && katex != "" {
		return out, work.Usagef("give --katex or --link-katex, not both")
	}
	if !linkKatex {
		if options.Katex, err = site.FindKatex(string(katex)); err != nil {
			return out, err
		}
	}
	return Run(ctx, in, "site", func(r *export.Release, folder *export.Folder) error { return site.Export(ctx, r, folder, options) })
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
