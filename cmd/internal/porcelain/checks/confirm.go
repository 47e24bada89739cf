package checks

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "verify clean-build", MCP: "verify.clean_build", Needs: porcelain.LeanWriting,
		Summary: "Confirm results from source, under the publication profile",
		Help: `Builds the modules that the results need from fresh checkouts of the project's last commit and
of its pinned dependencies, in a sandbox with no network. Then each proof is judged afresh from
its source, and no library is taken as built. The log is kept with the evidence.

It needs Linux with Landlock, and bubblewrap if there is a project to build. A result that
passes is publication_verified, which release build --profile publication demands.`,
		Example: "mcl verify clean-build odd-sum\nmcl verify clean-build",
	}, func(ctx context.Context, s *porcelain.Session, in cleanInput) (projects.Report, error) {
		j, err := s.Judge(in.Limits).WithKernels(in.Kernels)
		if err != nil {
			return projects.Report{}, err
		}
		return projects.CleanBuild(ctx, j, in.Ref)
	}, printReport)
	porcelain.Register(porcelain.Action{
		Name: "verify comparator", Needs: porcelain.LeanWriting,
		Summary: "Run Lean's comparator on a package, and record what it says",
		Help: `Uses lake comparator if the toolchain has it, and else a comparator on the PATH. Lake may fetch
the package's dependencies. The run is recorded, with its log and a digest of its inputs, on each
claim whose statement is the challenge. It is a second opinion, and changes no status.
If the comparator does not get to judge the solution, it exits 3 and records nothing.

--current runs nothing. It exits 0 only if a run passed on the package exactly as it now is.`,
		Example: "mcl verify comparator challenge\nmcl verify comparator challenge/config.json --current",
	}, func(ctx context.Context, s *porcelain.Session, in comparatorInput) (projects.ComparatorRun, error) {
		return projects.RunComparator(ctx, s.Store, string(in.Path), in.Current)
	}, printComparator)
}

type cleanInput struct {
	Ref string `json:"ref" arg:"[NAME]" help:"the claim (default: each that has a result)"`
	porcelain.Limits
	porcelain.KernelFlags
}

type comparatorInput struct {
	Path    work.Path `json:"path" arg:"PACKAGE" help:"a package's folder, or its configuration"`
	Current bool      `json:"current" help:"only tell whether the recorded run still holds"`
}

func printComparator(p *porcelain.Printer, o projects.ComparatorRun) {
	if o.ExitCode() != 0 {
		p.Block("  ", o.Log)
	}
	p.Linef("comparator: %s (%s)", p.Bold(o.State), strings.Join(o.Claims, ", "))
}
