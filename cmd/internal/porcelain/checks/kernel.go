package checks

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/proofs"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "kernel",
		Summary: "Check a lean4export file with mcl's own kernel",
		Help: `The file is lean4export's NDJSON, in format 3.0 or later, and must declare all that it uses.
No store and no Lean are needed. An unsafe or partial declaration is refused.

Axioms are listed and not judged. A file that uses sorry is accepted, and lists sorryAx.

Exit 0 means accepted, 1 that a declaration is refused, 2 that the file is malformed, and 3
that a limit ran out.`,
		Example: "mcl kernel Init.ndjson\nlean4export Mathlib -- Nat.exists_infinite_primes | mcl kernel -",
	}, checkExport, printExportCheck)
}

type kernelInput struct {
	File work.Path `json:"file" arg:"FILE" help:"the export, or - for stdin"`
	exportLimits
}

type exportLimits struct {
	Timeout work.Duration `json:"timeout,omitzero" help:"time allowed for the whole file (default: no limit)"`
	Memory  work.Size     `json:"memory,omitzero" help:"working memory allowed for one declaration (default 2GiB)"`
	Steps   int64         `json:"steps" help:"steps allowed for one declaration (default 4294967296, some minutes)"`
	Jobs    int           `json:"jobs" help:"how many declarations to check at once (default: one for each core)"`
}

func checkExport(ctx context.Context, s *porcelain.Session, in kernelInput) (proofs.ExportCheck, error) {
	if in.File == "-" {
		return proofs.CheckExport(ctx, s.Store, "stdin", s.Stdin, proofs.ExportLimits(in.exportLimits))
	}
	file, err := os.Open(string(in.File))
	if err != nil {
		return proofs.ExportCheck{}, err
	}
	defer file.Close()
	return proofs.CheckExport(ctx, s.Store, string(in.File), file, proofs.ExportLimits(in.exportLimits))
}

// maxObjections keeps one early fault, and all that rests on it, from filling the screen.
const maxObjections = 20

func printExportCheck(p *porcelain.Printer, c proofs.ExportCheck) {
	styled := func(verdict object.Outcome) porcelain.Styled {
		switch verdict {
		case object.Accepted:
			return p.Good(verdict)
		case object.Rejected:
			return p.Bad(verdict)
		}
		return p.Warn(verdict)
	}
	for _, o := range c.Reasons[:min(len(c.Reasons), maxObjections)] {
		p.Linef("%s %s: %s", styled(o.Verdict), o.Name, o.Reason)
	}
	if more := len(c.Reasons) - maxObjections; more > 0 {
		p.Linef("and %d more, which --json lists", more)
	}
	if c.Stopped != "" {
		p.Linef("stopped early: %s", c.Stopped)
	}
	p.Linef("%s: %s, %d refused, %d undecided", styled(c.Verdict), text.Count(c.Declarations, "declaration"), len(c.Refused), len(c.Undecided))
	p.Linef("axioms: %s", cmp.Or(strings.Join(c.Axioms, ", "), "none"))
}
