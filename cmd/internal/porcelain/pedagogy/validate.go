package pedagogy

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/lesson"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "pedagogy validate",
		Summary: "Find the lessons that are ungrounded, stale or rejected",
		Help: `A unit is stale when a claim that it rests on has been reworded or superseded,
or when that claim's proof no longer counts. Exits 1 if there is any finding.`,
		Example: "mcl pedagogy validate\nmcl pedagogy validate odd-sum-by-induction",
		Needs:   porcelain.Needs{Store: porcelain.Reads},
		MCP:     "pedagogy.validate",
	}, validate)
}

type validateInput struct {
	Ref string `json:"ref" arg:"[UNIT]" help:"one unit (default: all)"`
}

type validation struct {
	// Units counts the units by the state of their review.
	Units    map[lesson.State]int `json:"units"`
	Findings []lesson.Finding     `json:"findings"`
}

func (v validation) ExitCode() int { return min(1, len(v.Findings)) }

func (v validation) Text(p *porcelain.Printer) {
	printFindings(p, v.Findings)
	total, states := 0, ""
	for _, state := range lesson.State("").Values() {
		if count := v.Units[lesson.State(state)]; count > 0 {
			total, states = total+count, states+", "+strings.TrimSuffix(text.Count(count, state), "s")
		}
	}
	p.Linef("%s%s; %s", text.Count(total, "unit"), states, text.Count(len(v.Findings), "finding"))
	if slices.ContainsFunc(v.Findings, func(f lesson.Finding) bool { return f.Fault == lesson.Stale }) {
		p.Linef("next: revise the stale lessons and import them; if they still fit, import with --refresh")
	}
}

func printFindings(p *porcelain.Printer, findings []lesson.Finding) {
	for _, finding := range findings {
		p.Linef("%s %s: %s", p.Warn(finding.Fault), finding.Unit, finding.Text)
	}
}

func assess(g object.Graph, s *porcelain.Session, units []object.EntityID) (validation, error) {
	out := validation{Findings: []lesson.Finding{}, Units: map[lesson.State]int{}}
	assessor := lesson.NewAssessor(g, s.Policy)
	for _, id := range units {
		status, err := assessor.Assess(id)
		if object.HasCode(err, object.CodeMissingObject) {
			continue // withheld
		} else if err != nil {
			return out, err
		}
		if !status.Head.Retracted {
			out.Units[status.State]++
			out.Findings = append(out.Findings, status.Findings...)
		}
	}
	slices.SortStableFunc(out.Findings, func(a, b lesson.Finding) int { return strings.Compare(a.Unit, b.Unit) })
	return out, nil
}

func validate(_ context.Context, s *porcelain.Session, in validateInput) (validation, error) {
	units, err := chosenUnits(s, in.Ref)
	if err != nil {
		return validation{}, err
	}
	out, err := assess(s.View, s, units)
	if err != nil {
		return out, err
	}
	// Two clones can each add half of a cycle.
	err = query.NewCurriculum(s.View).CheckCycles(units...)
	if cycle := new(object.Error); errors.As(err, &cycle) && cycle.Code == query.CodePrerequisiteCycle {
		out.Findings, err = append(out.Findings, lesson.Finding{Unit: cycle.Object, Fault: lesson.Cycle, Text: cycle.Message}), nil
	}
	return out, err
}

func chosenUnits(s *porcelain.Session, ref string) ([]object.EntityID, error) {
	if ref != "" {
		id, err := s.View.ResolveEntity(ref, object.KindUnit)
		return []object.EntityID{id}, err
	}
	var units []object.EntityID
	for id, err := range s.View.Entities(object.KindUnit) {
		if err != nil {
			return nil, err
		}
		units = append(units, id)
	}
	return units, nil
}
