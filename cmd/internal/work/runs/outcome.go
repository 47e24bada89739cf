package runs

import (
	"cmp"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// An Outcome is what came of a step, in one word.
type Outcome string

// The outcomes.
const (
	ProofChecked      Outcome = "proof_checked"
	RefutationChecked Outcome = "refutation_checked"
	ObligationChecked Outcome = "obligation_checked"
	ObligationRefuted Outcome = "obligation_refuted"
	Decomposed        Outcome = "decomposed"
	Failed            Outcome = "failed"
	GaveUp            Outcome = "gave_up"
	Queued            Outcome = "queued"
	Cancelled         Outcome = "cancelled"
	Fault             Outcome = "fault"   // ours, so not charged
	Waiting           Outcome = "waiting" // right but for a lemma that is open
)

// Values lists the outcomes.
func (Outcome) Values() []string {
	return []string{
		string(ProofChecked), string(RefutationChecked), string(ObligationChecked), string(ObligationRefuted), string(Decomposed),
		string(Failed), string(GaveUp), string(Queued), string(Cancelled), string(Fault), string(Waiting),
	}
}

// A StepOutcome is what came of a step, with where that leaves its run.
type StepOutcome struct {
	Outcome Outcome `json:"outcome"`
	// Reason, Detail and Diagnostics explain a failure or a fault.
	Reason      string              `json:"reason,omitempty"`
	Detail      string              `json:"detail,omitempty"`
	Diagnostics []object.Diagnostic `json:"diagnostics,omitempty"`
	// Line is the text of the line that the first diagnostic points to.
	Line string `json:"line,omitempty"`
	// Times is set when this very attempt has failed before.
	Times    int             `json:"times,omitempty"`
	Evidence object.CID      `json:"evidence,omitzero"`
	Research verify.Research `json:"research,omitempty"`
	Job      object.EntityID `json:"job,omitzero"`
	// Completed names the claims that were reduced to this one, and now have a checked proof.
	Completed []string `json:"completed,omitempty"`
	Standing
}

// summarize reads a job's outcome from its last event.
func summarize(last entry) StepOutcome {
	out := StepOutcome{Outcome: Queued, Job: last.Job.ID}
	switch result := last.Result; {
	case last.Job.State == object.JobCancelled:
		out.Outcome, out.Detail = Cancelled, last.Note
	case last.Job.State == object.JobFailed:
		out.Outcome, out.Reason, out.Detail = Fault, last.Job.Code, last.Job.Error+"; "+last.Job.Remedy
	case result == nil:
	case len(result.Checks) == 0 || len(result.Obligations) > 0:
		out.Outcome = Decomposed
	default:
		check := result.Checks[len(result.Checks)-1]
		out.Outcome, out.Reason, out.Detail, out.Diagnostics = outcomeOfCheck(check), string(check.Reason), check.Detail, check.Diagnostics
		if len(check.Diagnostics) > 0 && strings.HasSuffix(out.Detail, check.Diagnostics[0].Message) {
			out.Detail, _, _ = strings.Cut(out.Detail, "\n") // the diagnostic has the rest
		}
		if out.Evidence = check.Evidence.CID; out.Outcome == Failed && len(result.Checks) > 1 {
			out.Detail = "the obligation is checked, but the assembled proof of " + cmp.Or(check.Obligation, check.Theorem) + " is not: " + out.Detail
		}
	}
	return out
}

func outcomeOfCheck(check object.StepCheck) Outcome {
	switch own := check.Obligation == ""; {
	case check.Reason == object.ReasonOpenLemma:
		return Waiting
	case check.Result != object.Accepted:
		return Failed
	case own && check.Refutes:
		return RefutationChecked
	case own:
		return ProofChecked
	case check.Refutes:
		return ObligationRefuted
	}
	return ObligationChecked
}

func (h *history) lastOf(job object.EntityID) (last entry) {
	for _, e := range h.events {
		if e.Job != nil && e.Job.ID == job {
			last = e
		}
	}
	return last
}

func (h *history) outcomeOf(s *Service, job object.EntityID) (StepOutcome, error) {
	last := h.lastOf(job)
	if last.Event == nil {
		return StepOutcome{}, h.notOpen()
	}
	out := summarize(last)
	out.Standing = h.standing()
	switch {
	case out.Outcome == ProofChecked || out.Outcome == RefutationChecked:
		status, err := s.Status(h.claim())
		out.Research, out.Note = status.Research, status.Why(verify.AxisResearch)
		if err == nil {
			out.Completed, err = completedBy(s, h.claim())
		}
		return out, err
	case out.Outcome == Waiting && h.state != Open:
		out.Next = "prove the claims that it waits for, and mcl then completes it"
	case out.Outcome == Failed && !out.Evidence.IsZero():
		if out.Reason == string(object.ReasonSorry) && h.state == Open && h.request(last.Job).Step.Type != object.StepDecompose {
			out.Next = "to leave each sorry for later, send the same again as the step decompose"
		}
		out.Line = faultyLine(s.View, last.Result.Checks[len(last.Result.Checks)-1])
		evidence, err := object.LoadRecord(s.View, out.Evidence)
		if err != nil || len(evidence.Parents) == 0 {
			return out, err
		}
		versions, err := s.View.Versions(evidence.Entity)
		out.Times = len(versions)
		return out, err
	}
	return out, nil
}

func completedBy(s *Service, lemma object.EntityID) (names []string, err error) {
	links, err := object.Edges(s.View, lemma)
	for _, link := range links {
		if link.Type != object.EdgeReducesTo || link.To != lemma {
			continue
		}
		if status, err := s.Status(link.From); err == nil && status.Verification.Checked() {
			names = append(names, status.Name)
		}
	}
	return names, err
}

// faultyLine helps whoever sent tactics, and never saw the file that they went into.
func faultyLine(from object.Getter, check object.StepCheck) string {
	proof, _ := object.LoadFile(from, check.Proof) // without it there is no line to show
	lines := strings.Split(string(proof), "\n")
	if len(check.Diagnostics) == 0 || check.Diagnostics[0].Line < 1 || check.Diagnostics[0].Line > len(lines) {
		return ""
	}
	return text.Shorten(strings.TrimSpace(lines[check.Diagnostics[0].Line-1]), 300)
}

// ExitCode is 1 for a step that failed, and 3 for one that could not be judged.
func (o StepOutcome) ExitCode() int {
	switch {
	case o.Outcome == Fault || o.Reason == string(object.ReasonResourceLimit):
		return int(object.Unknown)
	case o.Outcome == Failed || o.Outcome == Cancelled:
		return int(object.No)
	}
	return 0
}
