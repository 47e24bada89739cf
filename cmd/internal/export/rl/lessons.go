package rl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/lesson"
	"github.com/mathclaim/mcl/object"
)

// A teachable is a unit, claim or concept as a curriculum task shows it.
type teachable struct {
	item
	part part
}

// lessonTasks makes tasks from the units in which `pedagogy validate` finds nothing.
func (e *exporter) lessonTasks(links []export.Link) error {
	items := map[object.EntityID]teachable{}
	if err := e.readConcepts(items); err != nil {
		return err
	}
	heads, err := e.Current(object.KindUnit)
	if err != nil {
		return err
	}
	assessor := lesson.NewAssessor(e, e.Policy)
	units := map[*subject][]object.EntityID{}
	for _, head := range heads {
		status, err := assessor.Assess(head.Entity)
		if err != nil {
			return err
		}
		about := e.subjects[status.Unit.Target]
		if about == nil || head.Retracted || len(status.Findings) > 0 {
			continue
		}
		origin, err := e.part(head)
		if err != nil {
			return err
		}
		if err := e.explanationTask(about, status, origin); err != nil {
			return err
		}
		items[head.Entity] = teachable{item{head.Label(), status.Unit.Title}, origin}
		units[about] = append(units[about], head.Entity)
	}
	prerequisites := map[object.EntityID][]export.Link{}
	for _, link := range links {
		if link.Type == object.EdgeHardPrerequisite {
			prerequisites[link.From] = append(prerequisites[link.From], link)
		}
	}
	for _, about := range e.order {
		if err := e.orderingTask(about, units[about], prerequisites, items); err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) readConcepts(items map[object.EntityID]teachable) error {
	heads, err := e.Current(object.KindConcept)
	if err != nil {
		return err
	}
	for _, head := range heads {
		concept, err := object.Load[*object.Concept](e, head.Body)
		if err != nil {
			return err
		}
		about := &subject{id: head.Entity, name: head.Label(), body: head.Body}
		if about.part, err = e.part(head); err != nil {
			return err
		}
		if err := e.enrol(head); err != nil {
			return err
		}
		e.groups.members[about.id].isConcept = true
		e.subjects[about.id], e.order = about, append(e.order, about)
		items[about.id] = teachable{item{about.name, concept.Title}, about.part}
	}
	return nil
}

func (e *exporter) explanationTask(about *subject, status *lesson.Status, origin part) error {
	unit := status.Unit
	if about.formal == nil || unit.Type != object.UnitExplanation && unit.Type != object.UnitWorkedProof {
		return nil
	}
	record := &explanation{Audiences: unit.Audiences, Objectives: unit.Objectives, Explanation: unit.Text}
	var err error
	if record.Claim, record.Goal, err = e.wording(about); err != nil {
		return err
	}
	basis := Asserted
	if status.State == lesson.Reviewed {
		basis = Reviewed
	}
	return e.emit(record, basis, about, about.formal.part, origin)
}

// orderingTask shows a topic's units and what they directly require, by name.
// Claims appear by name alone, since they may belong to another split.
func (e *exporter) orderingTask(about *subject, units []object.EntityID, prerequisites map[object.EntityID][]export.Link, items map[object.EntityID]teachable) error {
	if len(units) == 0 && len(prerequisites[about.id]) == 0 {
		return nil
	}
	lookUp := func(id object.EntityID) (teachable, bool) {
		found, ok := items[id]
		if claim := e.subjects[id]; !ok && claim != nil {
			found, ok = teachable{item{claim.name, ""}, claim.part}, true
		}
		// A held-out item would take the whole topic out of training with it.
		return found, ok && e.mayTrain(found.part.training) && (!found.part.heldOut || id == about.id || slices.Contains(units, id))
	}
	record := &curriculumOrdering{Topic: about.name}
	var parts []part
	for _, id := range append([]object.EntityID{about.id}, units...) {
		later, ok := lookUp(id)
		for _, link := range prerequisites[id] {
			if earlier, found := lookUp(link.To); ok && found {
				record.Items = append(record.Items, later.item, earlier.item)
				record.Prerequisites = append(record.Prerequisites, dependency{later.Name, earlier.Name})
				parts = append(parts, later.part, earlier.part, edgePart(link))
			}
		}
	}
	if len(record.Prerequisites) == 0 {
		return nil
	}
	slices.SortFunc(record.Items, func(a, b item) int { return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Text, b.Text)) })
	record.Items = slices.Compact(record.Items)
	return e.emit(record, Asserted, about, parts...)
}
