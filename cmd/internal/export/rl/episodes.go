package rl

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/object"
)

// A move is one step of a run, with what came of it.
type move struct {
	*object.Step
	// asked and answered are the events of its request and its outcome.
	asked, answered part
	actor           object.Actor
	amount          object.Budget
	result          *object.StepResult
}

// episodeTasks makes the tasks that come from the runs on a statement.
func (e *exporter) episodeTasks(p posed) error {
	heads, err := object.Live(e, p.claim.Entity, object.KindRun)
	if err != nil {
		return err
	}
	slices.SortStableFunc(heads, func(a, b object.Record) int { return cmp.Compare(a.Time, b.Time) })
	holes := &holes{at: map[object.CID]*hole{}}
	for _, head := range heads {
		run, err := export.Read[*object.Run](e.Release, head.Body)
		if err != nil {
			return err
		} else if run == nil || head.Origin != nil || run.Formalization != p.statement.Entity {
			continue
		}
		moves, err := e.movesOf(head)
		if err == nil {
			err = e.stepTasks(p, head, moves, holes)
		}
		if err != nil {
			return err
		}
	}
	for _, h := range holes.order {
		if err := e.obligationTasks(p, h); err != nil {
			return err
		}
	}
	return nil
}

// movesOf follows a run's events for as long as they can be read and their chain holds.
func (e *exporter) movesOf(run object.Record) (moves []move, err error) {
	asked := map[int]move{}
	for number := 1; ; number++ {
		versions, err := e.Versions(object.EventID(run.Entity, number))
		if err != nil || len(versions) == 0 || slices.ContainsFunc(versions, func(v object.Record) bool { return v.Body != versions[0].Body }) {
			return moves, err
		}
		event, err := export.Read[*object.Event](e.Release, versions[0].Body)
		if event == nil || event.Run != run.Entity || event.Number != number {
			return moves, err
		}
		head, err := object.Head(e, versions[0].Entity)
		if err != nil {
			return nil, err
		}
		from, err := e.part(head)
		if err != nil {
			return nil, err
		}
		switch m := (move{Step: event.Step, asked: from, answered: from, actor: head.Actor, amount: event.Amount}); {
		case event.Step != nil && event.Job == nil:
			moves = append(moves, m) // It gave up.
		case event.Step != nil:
			asked[number] = m
		case event.Result != nil && event.Job != nil && asked[event.Job.Request].Step != nil:
			m = asked[event.Job.Request]
			m.answered, m.amount, m.result = from, event.Amount, event.Result
			moves = append(moves, m)
		}
	}
}

// A hole is an obligation's statement, with the attempts of all runs on it.
type hole struct {
	goal     Goal
	part     part
	attempts []attempt
}

type holes struct {
	at    map[object.CID]*hole
	order []*hole
}

func (e *exporter) stepTasks(p posed, run object.Record, moves []move, all *holes) error {
	own, err := e.part(run)
	if err != nil {
		return err
	}
	named := map[string]*hole{}
	for i, m := range moves {
		record := &step{
			Episode: run.Entity.String(), Number: i + 1, Goal: p.goal, Obligation: m.Obligation, Action: string(m.Type), Refute: m.Refutes,
			Outcome: "gave_up", Diagnostics: []string{}, Obligations: []string{}, Done: i == len(moves)-1,
			Provider: m.actor.Provider, Model: m.actor.Model, Cost: int(m.amount.Cost), Milliseconds: int(m.amount.Milliseconds), Footer: p.footer(),
		}
		on := named[m.Obligation]
		if on != nil {
			record.Goal = on.goal
		}
		var errProof error
		record.By, err = e.Text(m.Tactics)
		if record.Proof, errProof = e.Text(m.Proof); err != nil || errProof != nil {
			return cmp.Or(err, errProof)
		}
		if m.result != nil {
			if err := cmp.Or(e.addOutcome(p, record, m, on, run), e.addHoles(p, record, m, named, all)); err != nil {
				return err
			}
		}
		// A step on a statement that has since been changed says nothing of this one.
		if m.result != nil && m.Obligation == "" && statementOf(m.result) != p.statement.Body.Source {
			clear(named)
			continue
		} else if m.Obligation != "" && on == nil {
			continue
		}
		if err := e.emit(record, Recorded, p.about, p.part, own, m.asked, m.answered); err != nil {
			return err
		}
	}
	return nil
}

func statementOf(result *object.StepResult) object.CID {
	if result.Statement.IsZero() && len(result.Checks) > 0 {
		return result.Checks[0].Statement
	}
	return result.Statement
}

func (e *exporter) addOutcome(p posed, record *step, m move, on *hole, run object.Record) error {
	if len(m.result.Obligations) > 0 || len(m.result.Checks) == 0 {
		record.Outcome = "decomposed"
		return nil
	}
	first := m.result.Checks[0]
	check := &object.Check{Reason: first.Reason, Detail: first.Detail, Diagnostics: first.Diagnostics, Lemmas: first.Lemmas}
	record.Outcome, record.Reason, record.Diagnostics = string(first.Result), string(first.Reason), messagesOf(check)
	// Events are unsigned, so a step on the claim itself is rewarded only for evidence that counts.
	counts := slices.ContainsFunc(export.Settled(p.statement, first.Refutes), func(ev export.Evidence) bool { return ev.Check.Proof == first.Proof })
	if first.Result == object.Accepted && (on != nil || counts) {
		record.Reward = 1
	}
	text, err := e.Text(first.Proof)
	if on != nil && !first.Refutes {
		on.attempts = append(on.attempts, attempt{check, m.answered, text, first.Result, run.Entity.String()})
	}
	return err
}

func (e *exporter) addHoles(p posed, record *step, m move, named map[string]*hole, all *holes) error {
	isCurrent := named[m.Obligation] != nil || m.Obligation == "" && m.result.Statement == p.statement.Body.Source
	for _, o := range m.result.Obligations {
		record.Obligations = append(record.Obligations, fmt.Sprintf("theorem %s : %s", o.Theorem, o.Goal))
		text, err := e.Text(o.Statement)
		if err != nil || text == "" || !isCurrent {
			return err
		}
		if all.at[o.Statement] == nil {
			all.at[o.Statement] = &hole{goal: Goal{text, o.Theorem, p.goal.Environment}, part: m.answered}
			all.order = append(all.order, all.at[o.Statement])
		}
		named[o.Name] = all.at[o.Statement]
	}
	return nil
}

// obligationTasks poses a hole as a task of its own, with its first proof that can be a target.
func (e *exporter) obligationTasks(p posed, h *hole) error {
	if hasImports(h.goal.Statement) {
		return nil
	}
	record, parts := &obligation{Goal: h.goal, Parent: p.goal.Theorem, Footer: p.footer()}, []part{p.part, h.part}
	record.Solved = slices.ContainsFunc(h.attempts, attempt.isAccepted)
	if at := slices.IndexFunc(h.attempts, attempt.isTarget); at >= 0 {
		record.Proof, parts = h.attempts[at].text, append(parts, h.attempts[at].part)
	}
	record.ID = h.goal.Theorem
	p.goal = h.goal
	return cmp.Or(e.emit(record, Recorded, p.about, parts...), e.pairTasks(p, Recorded, h.attempts, h.part))
}
