package govern

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/audits"
	"github.com/mathclaim/mcl/cmd/internal/work/scope"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "audit", Needs: porcelain.Reading,
		Summary: "Run named rules over a store or a pack",
		Help:    "It runs no Lean. Exit 1 means that a rule failed; warnings alone give 0.",
		Example: "mcl audit\nmcl audit v1.mclpack --policy mine.toml --rule axioms,review\nmcl audit --list",
	}, func(ctx context.Context, s *porcelain.Session, in auditInput) (audits.Report, error) {
		if in.List {
			return audits.List(in.Rules), nil
		}
		return audits.Audit(ctx, s.Store, scope.Choice(in.scopeInput), in.Rules)
	}, printAudit)
	porcelain.Register(porcelain.Action{
		Name: "gate", Needs: porcelain.Reading,
		Summary: "Fail a build if anything has drifted",
		Help: `It exits 1 if a claim is refuted, stale, in conflict, changed behind a lock or accepted against
the policy, and unless it is lenient, if a risk was accepted. It runs no Lean: run
"mcl check" or "mcl fsck --replay" first.`,
		Example: "mcl gate\nmcl gate --settled\nmcl gate v1.mclpack --policy ci.toml --lenient",
	}, func(ctx context.Context, s *porcelain.Session, in gateInput) (audits.Report, error) {
		return audits.Gate(ctx, s.Store, scope.Choice(in.scopeInput), in.Lenient, in.Settled)
	}, printAudit)
}

// scopeInput chooses a scope: all of the store, some of its claims, or a pack.
type scopeInput struct {
	Refs   []string  `json:"refs" arg:"[NAME...]" help:"claims, campaigns or one pack (default: every claim)"`
	Policy work.Path `json:"policy" help:"weigh results under this policy file"`
}

// AdjustNeeds implements [porcelain.NeedsAdjuster].
func (in *scopeInput) AdjustNeeds(needs *porcelain.Needs) {
	if scope.Choice(*in).IsPack() {
		needs.Store = porcelain.NoStore
	}
}

type auditInput struct {
	scopeInput
	Rules []audits.RuleName `json:"rules" flag:"rule" split:"true" help:"a rule to run (default: all)"`
	List  bool              `json:"list" help:"list the rules, and run none"`
}

// AdjustNeeds implements [porcelain.NeedsAdjuster].
func (in *auditInput) AdjustNeeds(needs *porcelain.Needs) {
	if in.scopeInput.AdjustNeeds(needs); in.List {
		needs.Store = porcelain.NoStore
	}
}

type gateInput struct {
	scopeInput
	Lenient bool `json:"lenient" help:"let accepted risks through"`
	Settled bool `json:"settled" help:"also fail on a claim that is neither proved nor disproved, unless it is accepted"`
}

func severity(p *porcelain.Printer, fails bool) porcelain.Styled {
	if fails {
		return p.Bad("fail")
	}
	return p.Warn("warn")
}

func printAudit(p *porcelain.Printer, o audits.Report) {
	if o.Listing {
		var rows [][]any
		for _, rule := range o.Rules {
			rows = append(rows, []any{rule.Name, severity(p, rule.Fails), rule.Summary})
		}
		p.Table(rows)
		return
	}
	for _, finding := range o.Findings {
		p.Linef("%s %s: %s: %s", severity(p, finding.Fails), finding.Rule, p.Bold(finding.Name), finding.Text)
		p.Linef("     %s", p.Dim(finding.Remedy))
	}
	if o.Reported {
		p.Linef("%s", scope.ReportedNote)
	}
	verdict := p.Good("passed")
	if !o.Passed {
		verdict = p.Bad("failed")
	}
	p.Linef("%s: %s, %s, %s", verdict, text.Count(o.Claims, "claim"), text.Count(len(o.Rules), "rule"), text.Count(len(o.Findings), "finding"))
}
