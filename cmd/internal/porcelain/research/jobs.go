package research

import (
	"cmp"
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/runs"
	"github.com/mathclaim/mcl/object"
)

// waiting is for an action that waits for jobs. It opens the store only briefly, so that they can have it.
var waiting = porcelain.Needs{Daemon: true}

func init() {
	porcelain.Register(porcelain.Action{
		Name: "jobs", Aliases: []string{"jobs list"}, MCP: "system.jobs", Needs: waiting,
		Summary: "List the jobs in the queue, and count those that are over",
		Help: `Each step of a run is a job, and so is an agent's call that takes long. Jobs outlive the
daemon: the next one takes them up, and this command starts it. check.jobs in mcl.toml
says how many run at once.`,
		Example: "mcl jobs\nmcl jobs --state failed\nmcl jobs --wait 1h",
	}, func(ctx context.Context, s *porcelain.Session, in listJobsInput) (runs.JobList, error) {
		return s.Runs().ListJobs(ctx, in.State, in.Limit, in.Wait.Duration)
	}, printJobs)
	porcelain.Register(porcelain.Action{
		Name: "jobs show", MCP: "system.job", Needs: waiting,
		Summary: "Wait for a job, and show its result", Example: "mcl jobs show 5b0e7c1a --wait 10m",
		Help: "Over MCP it waits as long as it safely can; at the command line, only for --wait.",
	}, func(ctx context.Context, s *porcelain.Session, in showJobInput) (runs.JobView, error) {
		return s.Runs().ShowJob(ctx, in.Job, in.Wait.Duration)
	}, printJob)
	porcelain.Register(porcelain.Action{
		Name: "jobs cancel", MCP: "research.cancel", Needs: porcelain.LeanWriting, Summary: "Cancel a job", Example: "mcl jobs cancel 5b0e7c1a",
	}, func(_ context.Context, s *porcelain.Session, in jobInput) (runs.JobView, error) {
		return s.Runs().CancelJob(in.Job)
	}, printJob)
	porcelain.Register(porcelain.Action{
		Name: "jobs retry", Needs: porcelain.LeanWriting, Summary: "Queue a blocked job again, with your Lean", Example: "mcl jobs retry 5b0e7c1a",
	}, func(_ context.Context, s *porcelain.Session, in jobInput) (runs.JobView, error) {
		return s.Runs().RetryJob(in.Job)
	}, printJob)
	porcelain.Register(porcelain.Action{
		Name: "jobs adopt", Hidden: true, Needs: waiting,
		Summary: "Make a job of an agent's call that is taking long", Example: "mcl jobs adopt",
	}, func(ctx context.Context, s *porcelain.Session, in adoptInput) (runs.JobView, error) {
		return s.Runs().Adopt(ctx, in.Action, []byte(in.Input))
	}, printJob)
}

type showJobInput struct {
	Job  string        `json:"job" arg:"JOB" help:"the job's ID"`
	Wait work.Duration `json:"wait" help:"how long to wait for it"`
}

type listJobsInput struct {
	State object.JobState `json:"state" help:"only jobs in this state (default: all that are not over)"`
	Limit int             `json:"limit" short:"n" help:"the most to list (default 20)"`
	Wait  work.Duration   `json:"wait" help:"how long to wait for the queue to empty"`
}

type jobInput struct {
	Job string `json:"job" arg:"JOB" help:"the job's ID"`
}

type adoptInput struct {
	Action string `json:"action" help:"the action that was called"`
	Input  string `json:"input" help:"its input, as JSON"`
}

func printJob(p *porcelain.Printer, j runs.JobView) {
	p.Linef("job %s (%s, run %s) is %s after %s", j.Job, j.Type, j.Run, p.Bold(j.State), text.Count(j.Attempts, "attempt"))
	if j.Error != nil {
		p.Linef("%s: %s; %s", j.Error.Code, j.Error.Message, j.Error.Remedy)
	}
	if j.Result != nil {
		p.Block("  ", work.Outline(j.Result))
	}
}

func printJobs(p *porcelain.Printer, l runs.JobList) {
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
