package claims

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "claim repair", Needs: porcelain.Writing, MCP: "claim.repair",
		Summary: "Record what may be true in place of a false claim",
		Help: `The repair is a new claim, linked to the original, which stays as it is. It takes the
original's licence, and needs a review and a proof of its own. The original's counterexample is
tried on its statement. To split a claim into cases, record one repair for each.`,
		Example: `mcl claim repair prime-odd prime-odd-repaired "Every prime other than 2 is odd." --lean Repaired.lean --operation exclude_boundary_case`,
	}, func(ctx context.Context, s *porcelain.Session, in repairInput) (claims.Repaired, error) {
		return claims.AddRepair(ctx, s.Judge(in.Limits), claims.Repair(in.repairFlags), claims.Marks(in.Marks))
	}, printRepaired)
	porcelain.Register(porcelain.Action{
		Name: "claim counterexample", Needs: porcelain.Reading,
		Summary: "Show what refutes a claim, why, and how it was repaired",
		Help:    "With --json it includes the statement and the refutation as Lean files. A release of the claim carries all of it.",
		Example: "mcl claim counterexample prime-odd",
	}, func(_ context.Context, s *porcelain.Session, in counterexampleInput) (claims.Counterexample, error) {
		return claims.CounterexampleTo(s.Store, in.Ref)
	}, printCounterexample)
}

type repairFlags struct {
	Ref       string                 `json:"ref" arg:"NAME" help:"the claim to repair"`
	Name      string                 `json:"name" arg:"NEW" help:"the repaired claim's name"`
	Text      string                 `json:"text" arg:"[TEXT]" help:"the repaired claim in words"`
	Operation object.RepairOperation `json:"operation" help:"how the repair differs"`
	Notes     string                 `json:"notes" help:"which assumption failed"`
	Lean      work.File              `json:"lean" help:"a Lean file whose theorem ends in sorry"`
	Theorem   string                 `json:"theorem" help:"the statement's theorem, if several end in sorry"`
}

type repairInput struct {
	repairFlags
	Marks
	porcelain.Limits
}

// AdjustNeeds implements [porcelain.NeedsAdjuster].
func (in *repairInput) AdjustNeeds(needs *porcelain.Needs) { needs.Daemon = in.Lean.Given() }

type counterexampleInput struct {
	Ref string `json:"ref" arg:"NAME" help:"the claim"`
}

func printRepaired(p *porcelain.Printer, r claims.Repaired) {
	p.Linef("%s repairs %s", r.Name, r.Repairs)
	printAdded(p, r.Added)
}

func printCounterexample(p *porcelain.Printer, c claims.Counterexample) {
	p.Linef("%s is %s: %s", c.Name, p.Bold(c.Research), c.Claim)
	var rows [][]any
	add := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				rows, label = append(rows, []any{label, value}), ""
			}
		}
	}
	add("witness", c.Witness)
	add("because", c.Facts...)
	add("minimality", c.Minimality)
	add("refutes", c.Theorem+" (fidelity: "+string(c.Fidelity)+")")
	add("evidence", c.Evidence.CID.Short()+", from Lean "+c.Evidence.Kernel+": "+string(c.Evidence.Standing), c.Evidence.Why)
	add("found by", c.FoundBy)
	add("source", c.Sources...)
	for _, r := range c.Repairs {
		add("repair", strings.Join(strings.Fields(r.Name+" ("+string(r.Research)+") "+string(r.Operation)), " "), r.Notes)
	}
	p.Table(rows)
}
