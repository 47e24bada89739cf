package research

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

func init() {
	inDaemon := porcelain.Needs{Store: porcelain.Writes, Daemon: true}
	porcelain.Register(porcelain.Action{
		Name: "jobs", Aliases: []string{"jobs list"}, MCP: "system.jobs", Group: porcelain.Maintain, Needs: waiting,
		Summary: "List the jobs in the queue, and count those that are over",
		Help: `Each step of a run is a job, and so is an agent's call that takes long. Jobs outlive the
daemon: the next one takes them up, and this command starts it. check.jobs in mcl.toml
says how many run at once.`,
		Example: "mcl jobs\nmcl jobs --state failed\nmcl jobs --wait 1h",
	}, listJobs)
	porcelain.Register(porcelain.Action{
		Name: "jobs show", MCP: "system.job", Needs: waiting,
		Summary: "Wait for a job, and show its result", Example: "mcl jobs show 5b0e7c1a --wait 10m",
		Help: "Over MCP it waits as long as it safely can; at the command line, only for --wait.",
	}, showJob)
	porcelain.Register(porcelain.Action{
		Name: "jobs cancel", MCP: "research.cancel", Needs: inDaemon, Summary: "Cancel a job", Example: "mcl jobs cancel 5b0e7c1a",
	}, cancelJob)
	porcelain.Register(porcelain.Action{
		Name: "jobs retry", Needs: inDaemon, Summary: "Queue a blocked job again, with your Lean", Example: "mcl jobs retry 5b0e7c1a",
	}, retryJob)
}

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

// Text implements [porcelain.Texter].
func (j JobView) Text(p *porcelain.Printer) {
	p.Linef("job %s (%s, run %s) is %s after %s", j.Job, j.Type, j.Run, p.Bold(j.State), text.Count(j.Attempts, "attempt"))
	if j.Error != nil {
		p.Linef("%s: %s; %s", j.Error.Code, j.Error.Message, j.Error.Remedy)
	}
	if j.Result != nil {
		p.Block("  ", work.Outline(j.Result))
	}
}

func viewJob(s *porcelain.Session, event index.JobEvent) (JobView, error) {
	job := event.Job
	view := JobView{
		Job: job.ID, Type: job.Type, State: job.State, Run: event.Run.String(), Priority: job.Priority,
		Attempts: job.Attempts, Owner: job.Owner, InputHash: job.InputHash, Updated: event.Version.Time,
	}
	if run, err := object.Head(s.View, event.Run); err == nil {
		view.Run = run.Label()
	}
	if job.Code != "" {
		view.Error = &object.Error{Code: job.Code, Message: job.Error, Remedy: job.Remedy}
	}
	if job.State.Final() {
		return view, nil
	}
	_, ours, err := readTicket(s.View, job.ID)
	if !ours {
		view.State, view.Error = object.JobBlocked, &object.Error{Code: "foreign_job", Message: "it is not this store's to run", Remedy: "fetch its outcome, or cancel it"}
	} else if job.State == object.JobLeased && runnerOf(s.Host).isAt(event.Run, job.ID) {
		view.State = object.JobRunning
	}
	return view, err
}

func findJob(view index.View, word string) (found index.JobEvent, err error) {
	digits := strings.ToLower(strings.ReplaceAll(word, "-", ""))
	prefix, _ := hex.DecodeString(digits[:len(digits)&^1])
	matches := 0
	for event, err := range view.Jobs(prefix) {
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

type showJobInput struct {
	Job  string        `json:"job" arg:"JOB" help:"the job's ID"`
	Wait work.Duration `json:"wait" help:"how long to wait for it"`
}

func showJob(ctx context.Context, s *porcelain.Session, in showJobInput) (view JobView, err error) {
	show := func(s *porcelain.Session) (err error) {
		view, err = showJobNamed(s, in.Job)
		return err
	}
	if err := inStore(ctx, s, show); err != nil || atRest(view.State) || in.Wait.Duration == 0 && !s.Agent {
		return view, err
	}
	if err := await(ctx, s, view.Job, false, in.Wait.Duration); err != nil {
		return view, err
	}
	err = inStore(ctx, s, show)
	return view, err
}

func showJobNamed(s *porcelain.Session, word string) (JobView, error) {
	event, err := findJob(s.View, word)
	if err != nil {
		return JobView{}, err
	}
	view, err := viewJob(s, event)
	switch {
	case err != nil:
	case !atRest(view.State):
		view.Next = "it goes on without you; system.job waits for it"
	case event.Job.Type == submitAction && view.State.Final():
		view.Result, err = stepResult(s, event)
	case !event.Payload.IsZero() && view.State == object.JobSucceeded:
		if view.Result, err = object.LoadFile(s.View, event.Payload); !json.Valid(view.Result) {
			view.Result = nil
		}
	}
	return view, err
}

func stepResult(s *porcelain.Session, event index.JobEvent) (json.RawMessage, error) {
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

type listJobsInput struct {
	State object.JobState `json:"state" help:"only jobs in this state (default: all that are not over)"`
	Limit int             `json:"limit" short:"n" help:"the most to list (default 20)"`
	Wait  work.Duration   `json:"wait" help:"how long to wait for the queue to empty"`
}

type jobList struct {
	Counts map[object.JobState]int `json:"counts"`
	Jobs   []JobView               `json:"jobs"`
}

func (l jobList) Text(p *porcelain.Printer) {
	var rows [][]any
	for _, job := range l.Jobs {
		rows = append(rows, []any{job.Job.String()[:8], job.State, job.Type, job.Run, text.Count(job.Attempts, "attempt"), cmp.Or(job.Error, &object.Error{}).Message})
	}
	p.Table(rows)
	var counts []string
	for _, state := range object.JobState("").Values() {
		if count := l.Counts[object.JobState(state)]; count > 0 {
			counts = append(counts, text.Count(count, state+" job"))
		}
	}
	p.Linef("%s", cmp.Or(strings.Join(counts, ", "), "there are no jobs"))
}

func listJobs(ctx context.Context, s *porcelain.Session, in listJobsInput) (list jobList, err error) {
	if in.Wait.Duration > 0 {
		if err := awaitQueue(ctx, s, in); err != nil {
			return list, err
		}
	}
	list = jobList{Counts: map[object.JobState]int{}, Jobs: []JobView{}}
	err = inStore(ctx, s, func(s *porcelain.Session) error {
		for event, err := range s.View.Jobs(nil) {
			if err != nil {
				return err
			}
			view, err := viewJob(s, event)
			if err != nil {
				return err
			}
			if s.Agent && event.Version.Restricted {
				view.Error = nil
			}
			if list.Counts[view.State]++; view.State == in.State || in.State == "" && !view.State.Final() {
				list.Jobs = append(list.Jobs, view)
			}
		}
		return nil
	})
	slices.SortFunc(list.Jobs, inListOrder)
	list.Jobs = list.Jobs[:min(len(list.Jobs), cmp.Or(in.Limit, 20))]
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
func awaitQueue(ctx context.Context, s *porcelain.Session, in listJobsInput) error {
	limited, stop := context.WithTimeout(ctx, min(in.Wait.Duration, cmp.Or(s.Patience, in.Wait.Duration)))
	defer stop()
	for {
		var next object.EntityID
		err := inStore(limited, s, func(s *porcelain.Session) error {
			for event, err := range s.View.Queue() {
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

type jobInput struct {
	Job string `json:"job" arg:"JOB" help:"the job's ID"`
}

// alterJob changes a job that is not over.
func alterJob(s *porcelain.Session, word string, change func(*work.Writer, *history, object.Job) error) (JobView, error) {
	event, err := findJob(s.View, word)
	if err != nil {
		return JobView{}, err
	}
	// An adopted call's run is restricted only to keep it from travelling.
	store, scribe := *s.Store, *s
	scribe.Store = &store
	scribe.Run, scribe.Agent = event.Run.String(), s.Agent && event.Job.Type == submitAction
	if _, _, err := changeJob(&scribe, event.Job.ID, change); err != nil {
		return JobView{}, err
	}
	runnerOf(s.Host).wake()
	return showJobNamed(s, event.Job.ID.String())
}

func cancelJob(_ context.Context, s *porcelain.Session, in jobInput) (JobView, error) {
	return alterJob(s, in.Job, func(w *work.Writer, h *history, job object.Job) error {
		return cmp.Or(h.refuseStranger(s, w.View), h.cancel(w, job, "cancelled by "+s.Actor.Name))
	})
}

func retryJob(_ context.Context, s *porcelain.Session, in jobInput) (JobView, error) {
	return alterJob(s, in.Job, func(w *work.Writer, h *history, job object.Job) error {
		caller, ours, err := readTicket(w.View, job.ID)
		if err != nil || !ours || job.State != object.JobBlocked {
			return cmp.Or(err, error(object.Errorf(object.No, "not_blocked", "job %s is not one that was blocked here", job.ID).WithRemedy("`mcl jobs --state blocked` lists them")))
		}
		job.State, job.Attempts, job.Code, job.Error, job.Remedy, caller.Environ = object.JobQueued, 0, "", "", "", s.Environ
		if err := h.append(w, object.Event{Type: object.EventRequested, Job: &job, Note: "retried"}); err != nil {
			return err
		}
		return writeTicket(w, job.ID, caller)
	})
}
