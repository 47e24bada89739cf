// Package audits runs the rules of package verify over claims. It runs no Lean.
package audits

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/scope"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A RuleName is the name of an audit rule.
type RuleName string

// Values implements [object.Enum].
func (RuleName) Values() []string {
	var names []string
	for _, rule := range verify.Rules() {
		names = append(names, rule.Name)
	}
	return names
}

func rulesNamed(names []RuleName) []verify.Rule {
	return slices.DeleteFunc(verify.Rules(), func(rule verify.Rule) bool { return len(names) > 0 && !slices.Contains(names, RuleName(rule.Name)) })
}

// A Report is what the rules found.
type Report struct {
	Passed   bool             `json:"passed"`
	Claims   int              `json:"claims"`
	Rules    []verify.Rule    `json:"rules"`
	Findings []verify.Finding `json:"findings"`
	Reported bool             `json:"reported,omitempty"`

	// Listing means that no rule was run.
	Listing bool `json:"-"`
}

// ExitCode is 1 if a rule failed.
func (o Report) ExitCode() int {
	if o.Passed {
		return 0
	}
	return int(object.No)
}

// List describes the rules of those names, or all, and runs none.
func List(names []RuleName) Report {
	return Report{Passed: true, Rules: rulesNamed(names), Findings: []verify.Finding{}, Listing: true}
}

// Audit runs the rules of those names, or all.
func Audit(ctx context.Context, s *work.Store, claims scope.Choice, names []RuleName) (Report, error) {
	return apply(ctx, s, "audit", claims, rulesNamed(names))
}

// Gate fails on any drift. If lenient it lets accepted risks through, and if settled it fails on an open claim too.
func Gate(ctx context.Context, s *work.Store, claims scope.Choice, lenient, settled bool) (Report, error) {
	names := []RuleName{"disproved", "stale", "conflict", "lock", "acceptance"}
	if !lenient {
		names = append(names, "risk")
	}
	if settled {
		names = append(names, "unsettled")
	}
	rules := rulesNamed(names)
	for i := range rules {
		rules[i].Fails = true
	}
	return apply(ctx, s, "gate", claims, rules)
}

func apply(ctx context.Context, s *work.Store, name string, claims scope.Choice, rules []verify.Rule) (Report, error) {
	sc, err := claims.Open(ctx, s)
	if err != nil {
		return Report{}, err
	}
	defer sc.Close()
	out := Report{Claims: len(sc.Claims), Rules: rules, Findings: []verify.Finding{}, Reported: sc.Reported}
	audit := func(g object.Graph, id object.EntityID) ([]verify.Finding, error) {
		return verify.Audit(g, sc.Policy, id, rules)
	}
	if len(claims.Refs) == 0 {
		err = s.Snapshot(func(view index.View) error {
			all, err := index.Derivation[[]verify.Finding]{Name: name, Given: []any{sc.Policy, rules}, Derive: audit}.All(ctx, view)
			out.Claims, out.Findings = len(all), append(out.Findings, slices.Concat(all...)...)
			return err
		})
	}
	for i := 0; len(claims.Refs) > 0 && i < len(sc.Claims) && err == nil; i++ {
		var findings []verify.Finding
		findings, err = audit(sc.Graph, sc.Claims[i])
		out.Findings, err = append(out.Findings, findings...), cmp.Or(err, ctx.Err())
	}
	if err != nil {
		return out, err
	}
	slices.SortStableFunc(out.Findings, func(a, b verify.Finding) int { return cmp.Compare(a.Name, b.Name) })
	out.Passed = !slices.ContainsFunc(out.Findings, func(f verify.Finding) bool { return f.Fails })
	return out, nil
}
