package provenance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A selfReport is a formalization.yaml of version 0.4. It leaves out what the record cannot tell, such as cost.
type selfReport struct {
	Version string `yaml:"version"`
	Project struct {
		Name    string   `yaml:"name"`
		Authors []string `yaml:"authors"`
		License string   `yaml:"license"`
	} `yaml:"project"`
	Sources    []reportSource `yaml:"sources"`
	Automation struct {
		Methods []reportMethod `yaml:"methods"`
		Notes   string         `yaml:"notes"`
	} `yaml:"automation"`
	Status struct {
		Scope   string         `yaml:"scope"`
		Axioms  []string       `yaml:"axioms"`
		Results []reportResult `yaml:"main_results"`
	} `yaml:"status"`
	Review reportReview `yaml:"review"`
}

type reportSource struct {
	Title   string   `yaml:"title"`
	Authors []string `yaml:"authors,omitempty"`
	ID      string   `yaml:"id,omitempty"`
	Type    string   `yaml:"type,omitempty"`
	License string   `yaml:"license,omitempty"`
}

type reportMethod struct {
	Method string   `yaml:"method"`
	Models []string `yaml:"models,omitempty"`
}

type reportResult struct {
	Declaration string   `yaml:"declaration"`
	Sorries     int      `yaml:"sorry_count"`
	Axioms      []string `yaml:"axioms"`
	// The standard allows further keys. Without these a refutation would read as a proof.
	Claim      string            `yaml:"claim"`
	Refutes    bool              `yaml:"refutes_claim,omitempty"`
	Research   verify.Research   `yaml:"claim_status"`
	Conditions []reportedPremise `yaml:"literature_dependencies,omitempty"`
}

type reportedPremise struct {
	Statement string `yaml:"statement"`
}

type reportReview struct {
	Status    string   `yaml:"status"`
	Reviewers []string `yaml:"reviewers,omitempty"`
	Notes     string   `yaml:"notes"`
}

var writingRoles = []object.CreditRole{object.CreditStatementAuthor, object.CreditProofAuthor}

func (p provenance) selfReport(title, paragraph string) selfReport {
	report := selfReport{Version: "v0.4", Review: p.review()}
	report.Project.Name, report.Project.License = title, p.license()
	if report.Project.Authors = names(p.Contributions(writingRoles...)); len(report.Project.Authors) == 0 {
		report.Project.Authors = names(p.Contributions(object.CreditClaimAuthor))
	}
	if len(report.Project.Authors) == 0 {
		report.Project.Authors = []string{"withheld"}
	}
	for _, source := range p.Sources {
		authors := slices.DeleteFunc(slices.Clone(source.Authors), func(name string) bool { return name == "" })
		report.Sources = append(report.Sources, reportSource{source.Title, authors, source.Locator, string(source.Type), source.License})
	}
	slices.SortStableFunc(report.Sources, func(a, b reportSource) int { return cmp.Compare(a.Title, b.Title) })
	if len(report.Sources) == 0 {
		report.Sources = []reportSource{{Title: "No source is recorded"}}
	}
	report.Automation.Methods, report.Automation.Notes = p.methods(), paragraph
	report.Status.Scope, report.Status.Results = p.tally(), p.results()
	for _, result := range report.Status.Results {
		report.Status.Axioms = distinct(append(report.Status.Axioms, result.Axioms...))
	}
	return report
}

// license is SPDX's NOASSERTION unless every claim has one.
func (p provenance) license() string {
	licenses := map[string]bool{}
	for _, status := range p.statuses {
		license := status.Head.License
		if license == "" {
			return "NOASSERTION"
		}
		if strings.Contains(license, " ") {
			license = "(" + license + ")"
		}
		licenses[license] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(licenses)), " AND ")
}

func (p provenance) methods() []reportMethod {
	var models []string
	manual, other := false, len(p.Contributions(object.CreditGenerator)) > 0
	for _, c := range p.Contributions(writingRoles...) {
		switch {
		case c.Kind == object.Model:
			models = append(models, cmp.Or(c.Model, c.Name))
		case c.Kind == object.Process || strings.HasPrefix(c.Detail, "imported"):
			other = true
		default:
			manual = true
		}
	}
	var methods []reportMethod
	if manual {
		methods = append(methods, reportMethod{Method: "manual"})
	}
	if len(models) > 0 {
		methods = append(methods, reportMethod{"agent", distinct(models)})
	}
	if other || len(methods) == 0 {
		methods = append(methods, reportMethod{Method: "other"})
	}
	return methods
}

// results lists each statement that the kernel settled, by its result with the fewest assumptions.
func (p provenance) results() []reportResult {
	var results []reportResult
	for _, status := range p.statuses {
		for _, statement := range status.Statements {
			counted := slices.DeleteFunc(slices.Clone(statement.Results), func(r verify.Result) bool { return r.Standing != verify.Counts })
			if len(counted) == 0 || statement.Fidelity == verify.FidelityRejected || p.isRestricted(statement.Head) {
				continue
			}
			best := slices.MinFunc(counted, func(a, b verify.Result) int {
				return cmp.Or(len(a.Conditions)-len(b.Conditions), len(a.Axioms)-len(b.Axioms))
			})
			result := reportResult{Declaration: statement.Theorem, Axioms: best.Axioms, Claim: status.Name, Refutes: best.Refutes, Research: status.Research}
			for _, condition := range best.Conditions {
				result.Conditions = append(result.Conditions, reportedPremise{condition})
			}
			results = append(results, result)
		}
	}
	return results
}

// review gives the status that holds of every stated claim, so one unreviewed statement makes it partial.
func (p provenance) review() reportReview {
	var reviewers []string
	stated, verified, byPeople := 0, 0, 0
	for _, status := range p.statuses {
		if len(status.Statements) == 0 {
			continue
		}
		if stated++; status.Fidelity != verify.Verified {
			continue
		}
		verified++
		counted := slices.DeleteFunc(slices.Clone(status.Statements[0].Reviews), func(r verify.Review) bool { return !r.Verifies() })
		if slices.ContainsFunc(counted, func(r verify.Review) bool { return r.Kind == object.Human }) {
			byPeople++
		}
		for _, review := range counted {
			reviewers = append(reviewers, review.String())
		}
	}
	review := reportReview{Reviewers: distinct(reviewers)}
	review.Notes = fmt.Sprintf("The statements of %d of %d formalized claims were reviewed independently, by %s.", verified, stated, strings.Join(review.Reviewers, "; "))
	switch {
	case verified == 0:
		review.Status, review.Notes = "unchecked", "No statement has an independent review."
	case verified < stated:
		review.Status = "partly reviewed"
	case byPeople < stated:
		review.Status = "agent-reviewed"
	default:
		review.Status = "peer-reviewed"
	}
	return review
}
