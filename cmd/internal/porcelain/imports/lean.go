package imports

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/imports"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "import lean", Needs: porcelain.LeanWriting,
		Summary: "Catalogue the declarations of a Lake project or a toolchain",
		Help: `Records each declaration's name, kind, statement hash, docstring, place and dependencies. They
can then be searched, and add points out a claim that one of them states. They are not claims,
and nothing here is checked.

PATH is a built Lake project, or a toolchain's folder (lean --print-prefix). With no MODULE it
takes the project's own modules, or Init, Std and Lean. A MODULE covers all that lies under it,
may hold * and **, and may name modules of the dependencies and the toolchain.

Importing again reads only the modules that were built again, and finishes an interrupted import.`,
		Example: "mcl import lean .\nmcl import lean . Mathlib.NumberTheory 'Init.Data.*'",
	}, func(ctx context.Context, s *porcelain.Session, in leanInput) (projects.Catalogued, error) {
		return projects.Catalogue(ctx, s.Judge(in.Limits), string(in.Path), in.Modules)
	}, printCatalogued)
	porcelain.Register(porcelain.Action{
		Name: "import declarations", Needs: porcelain.LeanWriting,
		Summary: "Make claims of a Lake project's theorems, with their docstrings as text",
		Help: `Each theorem whose full name matches a GLOB becomes a claim of that name, bound to it. With no
GLOB it takes every public theorem. Each proof_wanted becomes an open claim.

A theorem that a claim is bound to already is left alone. Importing again follows changed
docstrings. Nothing is checked until mcl check.`,
		Example: "mcl import declarations\nmcl import declarations 'List.*' --documented --license Apache-2.0",
	}, func(ctx context.Context, s *porcelain.Session, in declarationsInput) (imports.Imported, error) {
		result, err := projects.BindAll(ctx, s.Judge(porcelain.Limits{}), projects.Selection(in))
		return imports.Imported{Result: result, DryRun: s.DryRun}, err
	}, func(p *porcelain.Printer, o imports.Imported) {
		if printImported(p, o); o.Added > 0 {
			p.Linef("next: mcl check")
		}
	})
}

type declarationsInput struct {
	Globs       []string `json:"globs" arg:"[GLOB...]" help:"full names, in which * stands for anything"`
	Modules     []string `json:"modules" flag:"module" help:"take only this module, and those under it"`
	Definitions bool     `json:"definitions" help:"take definitions, instances and types too"`
	Documented  bool     `json:"documented" help:"take only what has a docstring"`
	Campaign    string   `json:"campaign" help:"put the claims in this campaign"`
	License     string   `json:"license" help:"the SPDX licence of the claims"`
}

type leanInput struct {
	Path    work.Path `json:"path" arg:"PATH" help:"a Lake project or a toolchain"`
	Modules []string  `json:"modules" arg:"[MODULE...]" help:"module names or globs"`
	porcelain.Limits
}

func printCatalogued(p *porcelain.Printer, o projects.Catalogued) {
	for _, warning := range o.Warnings {
		p.Linef("%s %s", p.Warn("warning:"), warning)
	}
	p.Linef("catalogued %s in %s; %d read, %d unchanged, %d retracted", text.Count(o.Counts.Declarations, "declaration"),
		text.Count(o.Counts.Modules, "module"), o.Read, o.Counts.Modules-o.Read, o.Retracted)
}
