package govern

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "audit", Group: porcelain.Govern, Needs: reads,
		Summary: "Run named rules over a store or a pack",
		Help:    "It runs no Lean. Exit 1 means that a rule failed; warnings alone give 0.",
		Example: "mcl audit\nmcl audit v1.mclpack --policy mine.toml --rule axioms,review\nmcl audit --list",
	}, audit)
	porcelain.Register(porcelain.Action{
		Name: "gate", Group: porcelain.Govern, Needs: reads,
		Summary: "Fail a build if anything has drifted",
		Help: `It exits 1 if a claim is refuted, stale, in conflict, changed behind a lock or accepted against
the policy, and unless it is lenient, if a risk was accepted. It runs no Lean: run
"mcl check" or "mcl fsck --replay" first.`,
		Example: "mcl gate\nmcl gate --settled\nmcl gate v1.mclpack --policy ci.toml --lenient",
	}, gate)
}

// A ruleName is the name of an audit rule.
type ruleName string

func (ruleName) Values() []string {
	var names []string
	for _, rule := range verify.Rules() {
		names = append(names, rule.Name)
	}
	return names
}

func rulesNamed(names []ruleName) []verify.Rule {
	return slices.DeleteFunc(verify.Rules(), func(rule verify.Rule) bool { return len(names) > 0 && !slices.Contains(names, ruleName(rule.Name)) })
}

type auditInput struct {
	scopeInput
	Rules []ruleName `json:"rules" flag:"rule" split:"true" help:"a rule to run (default: all)"`
	List  bool       `json:"list" help:"list the rules, and run none"`
}

// AdjustNeeds implements [porcelain.NeedsAdjuster].
func (in *auditInput) AdjustNeeds(needs *porcelain.Needs) {
	if in.scopeInput.AdjustNeeds(needs); in.List {
		needs.Store = porcelain.NoStore
	}
}

type auditOutput struct {
	Passed   bool             `json:"passed"`
	Claims   int              `json:"claims"`
	Rules    []verify.Rule    `json:"rules"`
	Findings []verify.Finding `json:"findings"`
	Reported bool             `json:"reported,omitempty"`

	listing bool
}

func (o auditOutput) ExitCode() int {
	if o.Passed {
		return 0
	}
	return int(object.No)
}

func severity(p *porcelain.Printer, fails bool) porcelain.Styled {
	if fails {
		return p.Bad("fail")
	}
	return p.Warn("warn")
}

func (o auditOutput) Text(p *porcelain.Printer) {
	if o.listing {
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
		p.Linef("%s", reportedNote)
	}
	verdict := p.Good("passed")
	if !o.Passed {
		verdict = p.Bad("failed")
	}
	p.Linef("%s: %s, %s, %s", verdict, text.Count(o.Claims, "claim"), text.Count(len(o.Rules), "rule"), text.Count(len(o.Findings), "finding"))
}

func audit(ctx context.Context, s *porcelain.Session, in auditInput) (auditOutput, error) {
	if in.List {
		return auditOutput{Passed: true, Rules: rulesNamed(in.Rules), Findings: []verify.Finding{}, listing: true}, nil
	}
	return apply(ctx, s, in.scopeInput, rulesNamed(in.Rules))
}

type gateInput struct {
	scopeInput
	Lenient bool `json:"lenient" help:"let accepted risks through"`
	Settled bool `json:"settled" help:"also fail on a claim that is neither proved nor disproved, unless it is accepted"`
}

func gate(ctx context.Context, s *porcelain.Session, in gateInput) (auditOutput, error) {
	names := []ruleName{"disproved", "stale", "conflict", "lock", "acceptance"}
	if !in.Lenient {
		names = append(names, "risk")
	}
	if in.Settled {
		names = append(names, "unsettled")
	}
	rules := rulesNamed(names)
	for i := range rules {
		rules[i].Fails = true
	}
	return apply(ctx, s, in.scopeInput, rules)
}

func apply(ctx context.Context, s *porcelain.Session, in scopeInput, rules []verify.Rule) (auditOutput, error) {
	sc, err := in.open(ctx, s)
	if err != nil {
		return auditOutput{}, err
	}
	defer sc.close()
	out := auditOutput{Claims: len(sc.claims), Rules: rules, Findings: []verify.Finding{}, Reported: sc.reported}
	for _, id := range sc.claims {
		findings, err := verify.Audit(sc.graph, sc.policy, id, rules)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return out, err
		}
		out.Findings = append(out.Findings, findings...)
	}
	slices.SortStableFunc(out.Findings, func(a, b verify.Finding) int { return cmp.Compare(a.Name, b.Name) })
	out.Passed = !slices.ContainsFunc(out.Findings, func(f verify.Finding) bool { return f.Fails })
	return out, nil
}
