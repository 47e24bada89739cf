package runs

import (
	"time"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// record writes the evidence, and returns the result for the job's last event.
func (t *trial) record(w *work.Writer) (result *object.StepResult, err error) {
	result = &object.StepResult{Environment: t.target.Body.Environment}
	for _, v := range t.verdicts {
		check, err := t.recordVerdict(w, v)
		if err != nil {
			return nil, err
		}
		result.Checks = append(result.Checks, check)
	}
	if len(t.holes) == 0 {
		return result, nil
	}
	for i, hole := range t.holes {
		added := object.Obligation{Name: t.nameOf(i), Goal: text.Shorten(hole.Goal, work.MaxNote), Theorem: hole.Theorem}
		if added.Statement, err = object.SaveFile(w.Tx, hole.Statement); err != nil {
			return nil, err
		}
		result.Obligations = append(result.Obligations, added)
	}
	if t.sketch != nil {
		if result.Sketch, err = object.SaveFile(w.Tx, t.sketch); err != nil {
			return nil, err
		}
	}
	result.Theorem = t.request.Theorem
	result.Statement, err = object.SaveFile(w.Tx, t.request.Statement)
	return result, err
}

// maxDiagnostics is how many an event repeats. The evidence has the rest.
const maxDiagnostics = 4

func (t *trial) recordVerdict(w *work.Writer, v verdict) (check object.StepCheck, err error) {
	check = object.StepCheck{Theorem: v.request.Theorem, Refutes: v.Refutes, Result: v.Outcome, Reason: v.Reason, Detail: text.Shorten(v.Detail, 1000)}
	if check.Lemmas = v.lemmas; v.goal != nil {
		check.Obligation = v.goal.Name
	}
	for _, d := range v.Diagnostics {
		if len(check.Diagnostics) < maxDiagnostics && (d.Severity == "error" || d.Severity == "info") {
			d.Message, d.Goal = text.Shorten(d.Message, 2000), text.Shorten(d.Goal, 1500)
			check.Diagnostics = append(check.Diagnostics, d)
		}
	}
	for _, open := range v.Sorries[:min(len(v.Sorries), maxDiagnostics)] {
		if !v.holds() {
			check.Diagnostics = append(check.Diagnostics, object.Diagnostic{
				File: "Proof.lean", Line: open.Line, Column: open.Column, Severity: "info", Message: "sorry leaves this goal", Goal: text.Shorten(open.Goal, 1500),
			})
		}
	}
	if check.Statement, err = object.SaveFile(w.Tx, v.request.Statement); err != nil {
		return check, err
	}
	if v.sealed == nil && !v.holds() {
		return check, nil // no proof could be assembled
	}
	if check.Proof, err = object.SaveFile(w.Tx, v.Proof); err != nil || v.sealed == nil {
		return check, err
	}
	if v.subject != nil {
		if err := w.Tx.Put(*v.subject); err != nil {
			return check, err
		}
	}
	evidence, err := v.sealed.Record(w)
	if check.Evidence.CID = evidence.CID; err != nil {
		return check, err
	}
	if !v.holds() && !evidence.Changed {
		check.Evidence.CID, err = t.countAgain(w, evidence.Record)
	}
	return check, err
}

// countAgain gives a repeated failure one more version, which says who met it and in which run.
func (t *trial) countAgain(w *work.Writer, evidence object.Record) (object.CID, error) {
	again := *evidence.Version
	again.Parents, again.Actor, again.Run, again.Time = []object.Mention{{CID: evidence.CID}}, t.s.Actor, t.h.head.Entity, object.TimeOf(time.Now())
	added, err := w.Tx.Add(&again)
	return added.CID, err
}

// finishStep writes a step's outcome, and what follows from it for the run.
func (h *history) finishStep(w *work.Writer, job object.Job, t *trial) error {
	result, err := t.record(w)
	if err != nil {
		return err
	}
	job.State = object.JobSucceeded
	charge := plus(h.request(&job).Amount, object.Budget{Milliseconds: t.took.Milliseconds()})
	if err := h.append(w, object.Event{Type: object.EventFinished, Job: &job, Result: result, Amount: charge}); err != nil {
		return err
	}
	if err := h.relateRepairs(w, result); err != nil {
		return err
	}
	switch outcome, limit := summarize(h.lastOf(job.ID)).Outcome, exhausted(h.budget, h.spent); {
	case outcome == ProofChecked:
		return h.stop(w, object.Event{Type: object.EventClosed, Ending: object.EndedWithProof})
	case outcome == RefutationChecked:
		return h.stop(w, object.Event{Type: object.EventClosed, Ending: object.EndedWithRefutation})
	case outcome == Waiting && result.Checks[len(result.Checks)-1].Obligation == "":
		return h.stop(w, object.Event{Type: object.EventClosed, Ending: object.EndedByRequest, Note: result.Checks[len(result.Checks)-1].Detail})
	case limit != "":
		return h.stop(w, object.Event{Type: object.EventPaused, Note: "its budget of " + limit + " is spent"})
	}
	return h.changeLease(w, true)
}

// relateRepairs links the failures on each obligation that the last event closed to that event.
// A failure on the claim's own statement needs no edge: the accepted evidence is its repair.
func (h *history) relateRepairs(w *work.Writer, result *object.StepResult) error {
	repair := object.EventID(h.head.Entity, len(h.events))
	for _, check := range result.Checks {
		closed := h.obligation(check.Obligation)
		if closed == nil || check.Result != object.Accepted {
			continue
		}
		for _, failure := range closed.failures {
			evidence, err := object.LoadRecord(w, failure.CID)
			if err == nil {
				_, err = w.Relate(object.Edge{Type: object.EdgeRepairs, From: repair, To: evidence.Entity})
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
