package runs

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// maxAttempts keeps a job that kills its daemon from doing so for ever.
const maxAttempts = 5

// attempt makes one attempt at a job. If it is interrupted, or returns an error, the job stays in the queue.
func (r *Runner) attempt(ctx context.Context, caller work.Caller, run, id object.EntityID) error {
	// The caller's key, head and dry run are for the action, not for the events about it.
	scribe := work.Caller{Dir: caller.Dir, Environ: caller.Environ, Actor: caller.Actor, Run: run.String()}
	var request entry
	var input []byte
	err := r.open(ctx, scribe, func(s *Service) error {
		h, job, err := changeJob(s, id, begin)
		if err != nil || job.State != object.JobLeased {
			return err
		}
		if h.request(job).Step != nil {
			return attemptStep(ctx, s, caller.Agent, h, job)
		}
		request = h.request(job)
		input, err = object.LoadFile(s.View, request.Payload)
		return err
	})
	if err != nil || request.Event == nil {
		return err
	}
	// The action opens the store itself. If it has taken effect already, its key makes it repeat its answer.
	answer := r.host.Call(ctx, caller, request.Job.Type, input)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return r.open(ctx, scribe, func(s *Service) error {
		_, _, err := changeJob(s, id, func(w *work.Writer, h *history, job object.Job) error {
			return cmp.Or(keepSources(w, id, input, answer.Sources), h.finishCall(w, job, answer.JSON, answer.Err))
		})
		return err
	})
}

// changeJob applies a change to a job of the session's run, unless the job is over.
func changeJob(s *Service, id object.EntityID, change func(*work.Writer, *history, object.Job) error) (*history, *object.Job, error) {
	h, err := updateRun(s, s.Run, func(w *work.Writer, h *history) error {
		switch job := h.jobs[id]; {
		case job == nil || h.state == Broken:
			h.jobs[id], h.settled = &object.Job{State: object.JobBlocked}, append(h.settled, id)
			return w.Tx.WriteLocal(ticketTable).Delete(id[:])
		case job.State.Final():
			return nil
		default:
			return change(w, h, *job)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	return h, h.jobs[id], nil
}

func begin(w *work.Writer, h *history, job object.Job) error {
	if job.State == object.JobBlocked {
		return nil
	} else if job.Attempts >= maxAttempts {
		return h.fail(w, job, object.Errorf(object.Unknown, codeInterrupted, "it was interrupted %d times", job.Attempts).WithRemedy("send it again"))
	}
	job.State, job.Attempts, job.Owner = object.JobLeased, job.Attempts+1, fmt.Sprintf("process %d", os.Getpid())
	return h.append(w, object.Event{Type: object.EventAttempted, Job: &job})
}

func attemptStep(ctx context.Context, s *Service, byAgent bool, h *history, job *object.Job) error {
	started := time.Now()
	t, fault := tryStep(ctx, s, byAgent, h, h.request(job).Step)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if fault == nil {
		fault = finish(ctx, s, job.ID, t)
	}
	s.Runner.host.LogStep(s.Store, started, fault)
	if fault == nil {
		return nil
	}
	_, _, err := changeJob(s, job.ID, func(w *work.Writer, h *history, job object.Job) error { return h.fail(w, job, fault) })
	return err
}

// finish records a step. Whoever waits for it hears only once the proofs that waited for its claim are complete.
func finish(ctx context.Context, s *Service, id object.EntityID, t *trial) error {
	var settled []object.EntityID
	h, _, err := changeJob(s, id, func(w *work.Writer, now *history, job object.Job) error {
		err := now.finishStep(w, job, t)
		settled, now.settled = now.settled, nil
		return err
	})
	if err != nil {
		return err
	}
	defer s.Runner.settle(settled...)
	if h.ending == object.EndedWithProof {
		t.s.judge().Complete(ctx, h.claim())
	}
	return nil
}

// tryStep turns a panic into a fault, since no request is there to catch it. An agent's
// step is judged through an agent's view, since Lean's messages quote what it was given.
func tryStep(ctx context.Context, s *Service, byAgent bool, h *history, step *object.Step) (t *trial, fault error) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = object.Errorf(object.Unknown, work.CodeInternal, "mcl failed: %v", cause).WithRemedy("this is a bug in mcl; please report it")
		}
	}()
	asker := s.Caller
	asker.Agent = byAgent
	if s, fault = s.as(asker); fault != nil {
		return nil, fault
	}
	return runTrial(ctx, s, h, step)
}

func withError(job object.Job, state object.JobState, err error) *object.Job {
	failure := work.AsError(err)
	job.State, job.Code, job.Error, job.Remedy = state, failure.Code, text.Shorten(failure.Message, work.MaxNote), text.Shorten(failure.Remedy, work.MaxNote)
	return &job
}

// fail ends a job, and charges nothing.
func (h *history) fail(w *work.Writer, job object.Job, err error) error {
	return h.append(w, object.Event{Type: object.EventFinished, Job: withError(job, object.JobFailed, err)})
}

// finishCall records the answer of an adopted call, and closes the run that was made for it.
func (h *history) finishCall(w *work.Writer, job object.Job, result []byte, failure error) (err error) {
	finished := object.Event{Type: object.EventFinished, Job: &job}
	switch {
	case object.HasCode(failure, lean.CodeNoLean) || object.HasCode(failure, judge.CodeUnavailable):
		return h.append(w, object.Event{Type: object.EventAttempted, Job: withError(job, object.JobBlocked, failure)})
	case failure != nil:
		finished.Job = withError(job, object.JobFailed, failure)
	default:
		job.State = object.JobSucceeded
		if finished.Payload, err = object.SaveFile(w.Tx, result); err != nil {
			return err
		}
	}
	if err := h.append(w, finished); err != nil {
		return err
	}
	return h.append(w, object.Event{Type: object.EventClosed, Ending: object.EndedByRequest})
}
