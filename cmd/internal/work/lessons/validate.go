package lessons

import (
	"errors"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/lesson"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

// A Validation is what is wrong with some units.
type Validation struct {
	// Units counts the units by the state of their review.
	Units    map[lesson.State]int `json:"units"`
	Findings []lesson.Finding     `json:"findings"`
}

// ExitCode is 1 if there is any finding.
func (v Validation) ExitCode() int { return min(1, len(v.Findings)) }

func assess(g object.Graph, s *work.Store, units []object.EntityID) (Validation, error) {
	out := Validation{Findings: []lesson.Finding{}, Units: map[lesson.State]int{}}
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

// Validate assesses one unit, or with no name all.
func Validate(s *work.Store, ref string) (Validation, error) {
	units, err := chosenUnits(s, ref)
	if err != nil {
		return Validation{}, err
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

func chosenUnits(s *work.Store, ref string) ([]object.EntityID, error) {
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
