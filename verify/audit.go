package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// A Rule is one named question that an audit asks of every claim. Each has a file, rule_NAME.go.
type Rule struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Fails is false for a rule whose findings are only warnings.
	Fails bool `json:"fails"`

	apply func(*audited) error
}

// A Finding is what a rule has against a claim.
type Finding struct {
	Rule   string          `json:"rule"`
	Fails  bool            `json:"fails"`
	Name   string          `json:"name"`
	Entity object.EntityID `json:"entity"`
	Text   string          `json:"text"`
	Remedy string          `json:"remedy"`
}

var rules []Rule

// Rules lists every rule by name.
func Rules() []Rule {
	return slices.SortedFunc(slices.Values(rules), func(a, b Rule) int { return strings.Compare(a.Name, b.Name) })
}

// audited is one claim under audit.
type audited struct {
	Status
	decisions Decisions
	graph     object.Graph

	rule     Rule
	findings []Finding
}

// report adds a finding. NAME in the remedy stands for the claim.
func (a *audited) report(remedy, format string, args ...any) {
	finding := Finding{a.rule.Name, a.rule.Fails, a.Name, a.Entity, fmt.Sprintf(format, args...), strings.ReplaceAll(remedy, "NAME", ShellWord(a.Name))}
	if !slices.Contains(a.findings, finding) {
		a.findings = append(a.findings, finding)
	}
}

func (a *audited) accepted(as object.DecisionType) bool {
	_, stands := a.decisions.Standing(as)
	return stands
}

// results lists the accepted proofs and refutations of the statements that no reviewer rejected.
func (a *audited) results() []Result {
	var results []Result
	for _, statement := range a.Statements {
		if statement.Fidelity != FidelityRejected {
			results = append(results, statement.Results...)
		}
	}
	return results
}

// Audit applies rules to one claim. It runs no Lean. Of a retracted claim it asks only whether it was locked.
func Audit(g object.Graph, policy Policy, claim object.EntityID, chosen []Rule) ([]Finding, error) {
	status, err := Assess(g, policy, claim)
	if err != nil {
		return nil, err
	}
	a := &audited{Status: status, graph: g}
	if a.decisions, err = DecisionsOn(g, policy, status); err != nil {
		return nil, err
	}
	for _, a.rule = range chosen {
		if a.rule.apply == nil {
			return nil, object.Invalidf("the rule %q is not one of those that Rules lists", a.rule.Name).WithRemedy("choose from that list")
		}
		if status.Head.Retracted && a.rule.Name != lockRule {
			continue
		}
		if err := a.rule.apply(a); err != nil {
			return nil, err
		}
	}
	return a.findings, nil
}
