package rl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A need is an edge from a claim to one that it rests on.
type need struct {
	on   *subject
	edge part
}

// edgePart stands for an edge, which states a fact and has no licence of its own.
func edgePart(link export.Link) part {
	return part{cid: link.Version, time: link.Time, training: object.TrainingPublic}
}

// relationTasks makes the tasks that rest on edges between claims.
func (e *exporter) relationTasks(links []export.Link) error {
	needs := map[*subject][]need{}
	obstacles := map[*subject][]string{}
	generalized := map[[2]*subject]bool{}
	for _, link := range links {
		fromID, toID, isNeed := export.Needs(link.Edge)
		from, to := e.subjects[fromID], e.subjects[toID]
		if link.Type == object.EdgeSpecializes {
			from, to = to, from
		}
		var err error
		switch {
		case from == nil || to == nil:
		case isNeed:
			needs[from] = append(needs[from], need{to, edgePart(link)})
		case link.Type == object.EdgeBlocksMethod:
			obstacles[to] = append(obstacles[to], from.name)
		case link.Type == object.EdgeRepairs && from.proved() && to.refuted():
			err = e.statementRepairTask(from, to, edgePart(link))
		case (link.Type == object.EdgeGeneralizes || link.Type == object.EdgeSpecializes) && from.proved() && to.proved() && !generalized[[2]*subject{from, to}]:
			generalized[[2]*subject{from, to}] = true
			err = e.generalizationTask(from, to, edgePart(link))
		}
		if err != nil {
			return err
		}
	}
	for goal, list := range needs {
		slices.SortStableFunc(list, func(a, b need) int { return cmp.Or(strings.Compare(a.on.name, b.on.name), a.on.id.Compare(b.on.id)) })
		needs[goal] = slices.CompactFunc(list, func(a, b need) bool { return a.on == b.on })
	}
	for _, goal := range e.order {
		if err := cmp.Or(e.decompositionTask(goal, needs[goal]), e.frontierTask(goal, needs, obstacles)); err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) statementRepairTask(repaired, wrong *subject, edge part) error {
	record := &statementRepair{Witness: wrong.formal.witness}
	var err, repairErr error
	var goal Goal
	record.Claim, record.Goal, err = e.wording(wrong)
	record.RepairedClaim, goal, repairErr = e.wording(repaired)
	if err := cmp.Or(err, repairErr); err != nil {
		return err
	}
	record.RepairedStatement = goal.Statement
	return e.emit(record, Asserted, wrong, wrong.formal.part, *wrong.formal.refuted, repaired.part, repaired.formal.part, *repaired.formal.proof, edge)
}

func (e *exporter) generalizationTask(general, special *subject, edge part) error {
	record := &generalization{}
	var err, generalErr error
	var goal Goal
	record.Claim, record.Goal, err = e.wording(special)
	record.GeneralClaim, goal, generalErr = e.wording(general)
	if err := cmp.Or(err, generalErr); err != nil {
		return err
	}
	record.GeneralStatement = goal.Statement
	return e.emit(record, Asserted, special, special.formal.part, general.part, general.formal.part, *general.formal.proof, edge)
}

// decompositionTask takes a split to be productive if the goal and every lemma were proved.
func (e *exporter) decompositionTask(goal *subject, needs []need) error {
	if !goal.proved() || len(needs) == 0 || slices.ContainsFunc(needs, func(n need) bool { return !n.on.proved() }) {
		return nil
	}
	record, parts := &decomposition{}, []part{goal.formal.part, *goal.formal.proof}
	var err error
	if _, record.Goal, err = e.wording(goal); err != nil {
		return err
	}
	for _, n := range needs {
		_, lemma, err := e.wording(n.on)
		if err != nil {
			return err
		}
		record.Obligations = append(record.Obligations, lemma.Statement)
		parts = append(parts, n.edge, n.on.part, n.on.formal.part)
	}
	return e.emit(record, Asserted, goal, parts...)
}

// maxCandidates bounds the part of the research graph that one record shows.
const maxCandidates = 40

func (s *subject) settled() bool {
	return s.research == verify.Proved || s.research == verify.Disproved
}

// workable reports whether a claim still calls for a proof. One that the
// kernel has decided waits only for a review.
func (s *subject) workable() bool {
	return !s.proved() && !s.refuted() && slices.Contains([]verify.Research{verify.NotStarted, verify.Active, verify.Open}, s.research)
}

// frontierTask asks which obligations of an open claim can be taken up now:
// those that are unsettled and unobstructed, while all that they need is proved.
func (e *exporter) frontierTask(goal *subject, needs map[*subject][]need, obstacles map[*subject][]string) error {
	if goal.research != verify.Open {
		return nil
	}
	record, parts := &frontierSelection{}, []part{}
	shown := []*subject{goal}
	for i := 0; i < len(shown); i++ {
		current := shown[i]
		if current.settled() {
			continue
		}
		ready := i > 0 && current.workable() && len(obstacles[current]) == 0
		for _, n := range needs[current] {
			known := slices.Contains(shown, n.on)
			if !known && (len(shown) > maxCandidates || !e.mayTrain(n.on.part.training)) {
				ready = false
				continue
			} else if !known {
				shown = append(shown, n.on)
			}
			ready = ready && n.on.research == verify.Proved
			record.Dependencies, parts = append(record.Dependencies, dependency{current.name, n.on.name}), append(parts, n.edge, n.on.part)
		}
		if ready {
			record.Next = append(record.Next, current.name)
		}
	}
	if len(record.Next) == 0 {
		return nil
	}
	for _, s := range shown {
		text, _, err := e.wording(s)
		if err != nil {
			return err
		}
		if s == goal {
			record.Claim = text
			continue
		}
		record.Candidates = append(record.Candidates, candidate{s.name, text, string(s.research), export.Distinct(obstacles[s])})
	}
	record.Justification = fmt.Sprintf("%s is open. It rests on %s: unsettled, with no recorded obstruction and no unproved prerequisite. Progress there need not settle it.",
		goal.name, strings.Join(record.Next, ", "))
	return e.emit(record, Derived, goal, parts...)
}
