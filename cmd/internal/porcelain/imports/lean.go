package imports

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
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
