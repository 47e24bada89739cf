package object

import (
	"cmp"
	"slices"
	"strconv"
)

// KindEvent is the kind of [Event].
const KindEvent Kind = "event"

// An Event is one entry in a run's history. Its version is about the run, and
// its entity is [EventID]. It tells what was done, and proves nothing.
type Event struct {
	Run EntityID `json:"run"`
	// Number counts from 1. Previous is the version of the event before, or for the first, of the run.
	Number   int       `json:"number"`
	Previous Mention   `json:"previous,omitzero"`
	Type     EventType `json:"type"`
	Note     string    `json:"note,omitempty"`

	// Job is the whole state of a job after this event.
	Job    *Job        `json:"job,omitempty"`
	Step   *Step       `json:"step,omitempty"`
	Result *StepResult `json:"result,omitempty"`
	// Amount is what a step asks for or is charged, or what reopening grants.
	Amount Budget `json:"amount,omitzero"`
	// Ending is why a run closed, and ReopenIf what would justify reopening a frozen one.
	Ending   RunEnding `json:"ending,omitempty"`
	ReopenIf string    `json:"reopen_if,omitempty"`
	// Obligation was promoted to the claim Lemma.
	Obligation string   `json:"obligation,omitempty"`
	Lemma      EntityID `json:"lemma,omitzero"`
	// Payload is a file: a job's input or its result, or an imported record.
	Payload    CID        `json:"payload,omitzero"`
	Properties []Property `json:"properties,omitempty"`
}

// EventID returns the entity of a run's event of that number.
func EventID(run EntityID, number int) EntityID {
	return DeriveEntityID(KindEvent, run.String(), strconv.Itoa(number))
}

// An EventType says what happened in a run.
type EventType string

// The types of event.
const (
	EventLeased    EventType = "leased"
	EventReleased  EventType = "released"
	EventRequested EventType = "requested"
	EventAttempted EventType = "attempted"
	EventFinished  EventType = "finished"
	EventPromoted  EventType = "promoted"
	EventPaused    EventType = "paused"
	EventFrozen    EventType = "frozen"
	EventReopened  EventType = "reopened"
	EventClosed    EventType = "closed"
	EventImported  EventType = "imported"
)

// Values lists the types.
func (EventType) Values() []string {
	return valuesOf(EventLeased, EventReleased, EventRequested, EventAttempted, EventFinished, EventPromoted,
		EventPaused, EventFrozen, EventReopened, EventClosed, EventImported)
}

// A RunEnding says why a run closed.
type RunEnding string

// The endings. The first two report the kernel's verdict, which is not a status.
const (
	EndedWithProof      RunEnding = "proof_checked"
	EndedWithRefutation RunEnding = "refutation_checked"
	EndedGivingUp       RunEnding = "gave_up"
	EndedByRequest      RunEnding = "closed"
)

// Values lists the endings.
func (RunEnding) Values() []string {
	return valuesOf(EndedWithProof, EndedWithRefutation, EndedGivingUp, EndedByRequest)
}

// A Job is work that outlives the process that asked for it.
type Job struct {
	ID EntityID `json:"id"`
	// Type is the action, and InputHash the SHA-256 of its input as JSON.
	Type      string   `json:"type"`
	InputHash string   `json:"input_hash"`
	State     JobState `json:"state"`
	Priority  int      `json:"priority,omitempty"`
	Attempts  int      `json:"attempts,omitempty"`
	// Request is the number of the event that asked for it.
	Request int `json:"request"`
	// Owner is the process that made the last attempt.
	Owner string `json:"owner,omitempty"`
	// Code, Error and Remedy say why it failed or is blocked.
	Code   string `json:"code,omitempty"`
	Error  string `json:"error,omitempty"`
	Remedy string `json:"remedy,omitempty"`
}

// A JobState says how far a job has come.
type JobState string

// The states. An event never records running: that is a leased job whose owner is still at it.
const (
	JobQueued    JobState = "queued"
	JobLeased    JobState = "leased"
	JobRunning   JobState = "running"
	JobSucceeded JobState = "succeeded"
	JobFailed    JobState = "failed"
	JobCancelled JobState = "cancelled"
	JobBlocked   JobState = "blocked"
)

// Values lists the states.
func (JobState) Values() []string {
	return valuesOf(JobQueued, JobLeased, JobRunning, JobSucceeded, JobFailed, JobCancelled, JobBlocked)
}

// Final reports whether a job in this state is over.
func (s JobState) Final() bool { return s == JobSucceeded || s == JobFailed || s == JobCancelled }

// A Step is one move towards a proof, exactly as it was sent.
type Step struct {
	Type StepType `json:"type"`
	// Obligation is empty for a step on the run's own statement.
	Obligation string `json:"obligation,omitempty"`
	// Tactics or Proof is the file that was sent.
	Tactics CID  `json:"tactics,omitzero"`
	Proof   CID  `json:"proof,omitzero"`
	Refutes bool `json:"refutes,omitempty"`
	// Uses are the versions of the evidence whose proofs it borrows, or of the statements that it cites while they are open.
	Uses []Mention `json:"uses,omitempty"`
}

// A StepType is one of the four moves.
type StepType string

// The types of step.
const (
	StepSolve        StepType = "solve"
	StepSubmitModule StepType = "submit_module"
	StepDecompose    StepType = "decompose"
	StepGiveUp       StepType = "give_up"
)

// Values lists the types.
func (StepType) Values() []string {
	return valuesOf(StepSolve, StepSubmitModule, StepDecompose, StepGiveUp)
}

// A StepResult is what Lean made of a step.
type StepResult struct {
	Environment CID `json:"environment"`
	// Checks are the verdict on the step, then on each proof that it let mcl assemble.
	Checks []StepCheck `json:"checks,omitempty"`
	// Obligations are the holes of a sketch. Statement is the file that was split,
	// and Sketch the sketch as a whole file, if that is not what was sent.
	Obligations []Obligation `json:"obligations,omitempty"`
	Statement   CID          `json:"statement,omitzero"`
	Theorem     string       `json:"theorem,omitempty"`
	Sketch      CID          `json:"sketch,omitzero"`
}

// A StepCheck is one verdict within a run. Only the evidence that it mentions counts.
type StepCheck struct {
	Obligation  string       `json:"obligation,omitempty"`
	Statement   CID          `json:"statement"`
	Theorem     string       `json:"theorem"`
	Proof       CID          `json:"proof,omitzero"`
	Refutes     bool         `json:"refutes,omitempty"`
	Result      Outcome      `json:"result"`
	Reason      Reason       `json:"reason,omitempty"`
	Detail      string       `json:"detail,omitempty"`
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`
	Evidence    Mention      `json:"evidence,omitzero"`
	// Lemmas are as in [Check].
	Lemmas []Mention `json:"lemmas,omitempty"`
}

// An Obligation is a hole of a sketch. It belongs to its run until it is promoted.
type Obligation struct {
	Name      string `json:"name"`
	Goal      string `json:"goal"`
	Theorem   string `json:"theorem"`
	Statement CID    `json:"statement"`
}

func init() { register[Event]() }

// Kind returns [KindEvent].
func (*Event) Kind() Kind { return KindEvent }

func (e *Event) needsSchema2() bool {
	return e.Result != nil && slices.ContainsFunc(e.Result.Checks, func(c StepCheck) bool { return len(c.Lemmas) > 0 })
}

func (e *Event) validate() error {
	err := cmp.Or(
		checkEnum("type of event", e.Type),
		checkOptionalEnum("ending", e.Ending),
		require(KindEvent, "run and number", !e.Run.IsZero() && e.Number > 0),
	)
	if e.Job != nil {
		err = cmp.Or(err, checkEnum("state of a job", e.Job.State),
			require(KindEvent, "request for its job", e.Job.Request > 0 && e.Job.Request <= e.Number && e.Job.Priority >= 0))
	}
	if e.Step != nil {
		err = cmp.Or(err, checkEnum("type of step", e.Step.Type))
	}
	return err
}
