package runs

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// A JobView is a job as users see it.
type JobView struct {
	Job       object.EntityID `json:"job"`
	Type      string          `json:"type"`
	State     object.JobState `json:"state"`
	Run       string          `json:"run"`
	Priority  int             `json:"priority"`
	Attempts  int             `json:"attempts"`
	Owner     string          `json:"owner,omitempty"`
	InputHash string          `json:"input_hash"`
	Updated   object.Time     `json:"updated"`
	Error     *object.Error   `json:"error,omitempty"`
	// Result is what the call would have answered.
	Result json.RawMessage `json:"result,omitempty"`
	Next   string          `json:"next,omitempty"`
}

// viewJob gives what any caller may know of a job.
func viewJob(s *Service, event index.JobEvent) (JobView, error) {
	job := event.Job
	view := JobView{
		Job: job.ID, Type: job.Type, State: job.State, Run: event.Run.String(), Priority: job.Priority,
		Attempts: job.Attempts, Owner: job.Owner, Updated: event.Version.Time,
	}
	if run, err := object.Head(s.View, event.Run); err == nil {
		view.Run = run.Label()
	}
	if job.State.Final() {
		return view, nil
	}
	_, ours, err := work.ReadLocal[work.Caller](s.View, ticketTable, job.ID[:])
	if !ours {
		view.State, view.Error = object.JobBlocked, &object.Error{Code: codeForeignJob, Message: "it is not this store's to run", Remedy: "fetch its outcome, or cancel it"}
	} else if job.State == object.JobLeased && s.Runner.isAt(event.Run, job.ID) {
		view.State = object.JobRunning
	}
	return view, err
}

// describeJob adds what the caller may read.
func describeJob(s *Service, event index.JobEvent) (view JobView, readable bool, err error) {
	if view, err = viewJob(s, event); err == nil {
		readable, err = s.mayRead(event)
	}
	if job := event.Job; readable {
		if view.InputHash = job.InputHash; job.Code != "" && view.Error == nil {
			view.Error = &object.Error{Code: job.Code, Message: job.Error, Remedy: job.Remedy}
		}
	}
	return view, readable, err
}

func findJob(view index.View, word string) (found index.JobEvent, err error) {
	digits := strings.ToLower(strings.ReplaceAll(word, "-", ""))
	prefix, _ := hex.DecodeString(digits[:len(digits)&^1])
	matches := 0
	for event, err := range ledger(view).Jobs(prefix) {
		if err != nil {
			return found, err
		} else if digits != "" && strings.HasPrefix(hex.EncodeToString(event.Job.ID[:]), digits) {
			found, matches = event, matches+1
		}
	}
	if matches != 1 {
		return found, object.Errorf(object.BadInput, object.CodeNotFound, "%q names %s", word, text.Count(matches, "job")).WithRemedy("give a job's whole ID; `mcl jobs` lists them")
	}
	return found, nil
}

// ShowJob waits so long for a job, and describes it. An agent that names no time waits as long as it can.
func (s *Service) ShowJob(ctx context.Context, word string, wait time.Duration) (view JobView, err error) {
	show := func(s *Service) (err error) {
		view, err = showJobNamed(s, word)
		return err
	}
	if err := inStore(ctx, s, show); err != nil || atRest(view.State) || wait == 0 && !s.Agent {
		return view, err
	}
	if err := await(ctx, s, view.Job, false, wait); err != nil {
		return view, err
	}
	err = inStore(ctx, s, show)
	return view, err
}

func showJobNamed(s *Service, word string) (JobView, error) {
	event, err := findJob(s.View, word)
	if err != nil {
		return JobView{}, err
	}
	view, readable, err := describeJob(s, event)
	switch {
	case err != nil:
	case !atRest(view.State):
		view.Next = "it goes on without you; system.job waits for it"
	case event.Job.Type == SubmitAction && view.State.Final():
		view.Result, err = stepResult(s, event)
	case !readable:
		view.Next = "its answer draws on something restricted, so only a person can read it"
	case !event.Payload.IsZero() && view.State == object.JobSucceeded:
		if view.Result, err = object.LoadFile(ledger(s.View), event.Payload); !json.Valid(view.Result) {
			view.Result = nil
		}
	}
	return view, err
}

func stepResult(s *Service, event index.JobEvent) (json.RawMessage, error) {
	h, err := findRun(s, s.View, event.Run.String())
	if err != nil {
		return nil, err
	}
	outcome, err := h.outcomeOf(s, event.Job.ID)
	if err != nil {
		return nil, err
	}
	return work.MarshalJSON(outcome)
}

// A JobList is some jobs, and the count of all by state.
type JobList struct {
	Counts map[object.JobState]int `json:"counts"`
	Jobs   []JobView               `json:"jobs"`
}

// ListJobs waits so long for the queue to empty, then lists the jobs in a state, or else all that are not over.
func (s *Service) ListJobs(ctx context.Context, state object.JobState, limit int, wait time.Duration) (list JobList, err error) {
	if wait > 0 {
		if err := awaitQueue(ctx, s, wait); err != nil {
			return list, err
		}
	}
	list = JobList{Counts: map[object.JobState]int{}, Jobs: []JobView{}}
	err = inStore(ctx, s, func(s *Service) error {
		for event, err := range ledger(s.View).Jobs(nil) {
			if err != nil {
				return err
			}
			view, _, err := describeJob(s, event)
			if err != nil {
				return err
			}
			if list.Counts[view.State]++; view.State == state || state == "" && !view.State.Final() {
				list.Jobs = append(list.Jobs, view)
			}
		}
		return nil
	})
	slices.SortFunc(list.Jobs, inListOrder)
	list.Jobs = list.Jobs[:min(len(list.Jobs), cmp.Or(limit, 20))]
	return list, err
}

// inListOrder puts finished jobs newest first, and the others as they will run.
func inListOrder(a, b JobView) int {
	if a.State.Final() {
		return cmp.Compare(b.Updated, a.Updated)
	}
	return cmp.Or(cmp.Compare(b.State, a.State), cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.Updated, b.Updated))
}

// awaitQueue waits for each job that this store can run.
func awaitQueue(ctx context.Context, s *Service, wait time.Duration) error {
	limited, stop := context.WithTimeout(ctx, min(wait, cmp.Or(s.Patience, wait)))
	defer stop()
	for {
		var next object.EntityID
		err := inStore(limited, s, func(s *Service) error {
			for event, err := range ledger(s.View).Queue() {
				if err != nil {
					return err
				}
				if view, err := viewJob(s, event); err != nil || !atRest(view.State) {
					next = view.Job
					return err
				}
			}
			return nil
		})
		if err == nil && !next.IsZero() {
			err = await(limited, s, next, false, 0)
		}
		if limited.Err() != nil {
			return ctx.Err()
		} else if err != nil || next.IsZero() {
			return err
		}
	}
}

// alterJob changes a job that is not over.
func alterJob(s *Service, word string, change func(*work.Writer, *history, object.Job) error) (JobView, error) {
	event, err := findJob(s.View, word)
	if err != nil {
		return JobView{}, err
	}
	// An adopted call's run is hidden from the very agent that may want it stopped. The change reads no text.
	caller := s.Caller
	caller.Run, caller.Agent = event.Run.String(), s.Agent && event.Job.Type == SubmitAction
	scribe, err := s.as(caller)
	if err != nil {
		return JobView{}, err
	}
	scribe.Trail = s.Trail
	if _, _, err := changeJob(scribe, event.Job.ID, change); err != nil {
		return JobView{}, err
	}
	s.Runner.wake()
	return showJobNamed(s, event.Job.ID.String())
}

// CancelJob ends a job that is not over, and stops any work on it.
func (s *Service) CancelJob(word string) (JobView, error) {
	return alterJob(s, word, func(w *work.Writer, h *history, job object.Job) error {
		return cmp.Or(h.refuseStranger(s, w.View), h.cancel(w, job, "cancelled by "+s.Actor.Name))
	})
}

// RetryJob queues a blocked job again, with the caller's Lean.
func (s *Service) RetryJob(word string) (JobView, error) {
	return alterJob(s, word, func(w *work.Writer, h *history, job object.Job) error {
		caller, ours, err := work.ReadLocal[work.Caller](w.View, ticketTable, job.ID[:])
		if err != nil || !ours || job.State != object.JobBlocked {
			return cmp.Or(err, error(object.Errorf(object.No, codeNotBlocked, "job %s is not one that was blocked here", job.ID).WithRemedy("`mcl jobs --state blocked` lists them")))
		}
		job.State, job.Attempts, job.Code, job.Error, job.Remedy, caller.Environ = object.JobQueued, 0, "", "", "", s.Environ
		if err := h.append(w, object.Event{Type: object.EventRequested, Job: &job, Note: "retried"}); err != nil {
			return err
		}
		return writeTicket(w, job.ID, caller)
	})
}
