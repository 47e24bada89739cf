package runs

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
)

// A Runner works through a store's queue. Only one process has the store, so
// a leased job that this runner is not at belongs to one that died.
type Runner struct {
	// Lasting is set in the daemon.
	Lasting bool

	host    Host
	woken   chan struct{}
	stopped chan struct{}

	lock sync.Mutex
	// active maps each run to its job in hand. A run's steps go one at a time, since each builds on the last.
	active  map[object.EntityID]activeJob
	waiters map[object.EntityID]chan struct{}
}

type activeJob struct {
	id     object.EntityID
	cancel context.CancelFunc
}

// NewRunner returns a runner. If its host lasts, that must call [Runner.Serve]; otherwise whoever waits for a job does the work.
func NewRunner(host Host, lasting bool) *Runner {
	return &Runner{
		host: host, Lasting: lasting, woken: make(chan struct{}, 1), stopped: make(chan struct{}),
		active: map[object.EntityID]activeJob{}, waiters: map[object.EntityID]chan struct{}{},
	}
}

func (r *Runner) open(ctx context.Context, caller work.Caller, use func(*Service) error) error {
	return r.host.Open(ctx, caller, io.Discard, func(s *work.Store) error { return use(&Service{s, r}) })
}

// Close has nothing to do: the work ends with the context that it was given.
func (*Runner) Close() error { return nil }

func (r *Runner) wake() {
	select {
	case r.woken <- struct{}{}:
	default:
	}
}

// retryPause keeps a store that cannot be written from being tried without rest.
const retryPause = 2 * time.Second

// Serve starts each job as it comes due, until ctx ends.
func (r *Runner) Serve(ctx context.Context, root workspace.Root) {
	var jobs sync.WaitGroup
	defer close(r.stopped)
	defer jobs.Wait()
	for {
		var retry <-chan time.Time
		if _, err := r.startDue(ctx, root, &jobs); err != nil {
			retry = time.After(retryPause)
		}
		select {
		case <-ctx.Done():
			return
		case <-r.woken:
		case <-retry:
		}
	}
}

// startDue starts jobs from the head of the queue while there is room.
func (r *Runner) startDue(ctx context.Context, root workspace.Root, jobs *sync.WaitGroup) (started int, err error) {
	err = r.open(ctx, work.Caller{Dir: string(root)}, func(s *Service) error {
		slots := cmp.Or(max(s.Config.Check.Jobs, 0), runtime.GOMAXPROCS(0))
		for event, err := range s.View.Queue() {
			if err != nil {
				return err
			}
			caller, ours, err := work.ReadLocal[work.Caller](s.View, ticketTable, event.Job.ID[:])
			if err != nil {
				return err
			} else if !ours || event.Job.State == object.JobBlocked {
				continue
			}
			jobCtx, full := r.take(ctx, event.Run, event.Job.ID, slots)
			if full {
				break
			} else if jobCtx == nil {
				continue
			}
			started++
			caller.Dir = string(root) // the store may have moved since
			release := r.host.Hold()
			jobs.Go(func() {
				defer release()
				defer r.leave(event.Run)
				if r.attempt(jobCtx, caller, event.Run, event.Job.ID) != nil {
					select {
					case <-jobCtx.Done():
					case <-time.After(retryPause):
					}
				}
			})
		}
		return nil
	})
	return started, err
}

// take gives a job its context, or nil if its run is busy or every slot is.
func (r *Runner) take(ctx context.Context, run, job object.EntityID, slots int) (_ context.Context, full bool) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if _, busy := r.active[run]; busy || len(r.active) >= slots {
		return nil, len(r.active) >= slots
	}
	ctx, cancel := context.WithCancel(ctx)
	r.active[run] = activeJob{job, cancel}
	return ctx, false
}

func (r *Runner) leave(run object.EntityID) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.active[run].cancel()
	delete(r.active, run)
	r.wake()
}

func (r *Runner) isAt(run, job object.EntityID) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.active[run].id == job
}

// settle tells whoever waits for these jobs, and stops any work on them.
func (r *Runner) settle(jobs ...object.EntityID) {
	r.lock.Lock()
	defer r.lock.Unlock()
	for _, job := range jobs {
		if waiter := r.waiters[job]; waiter != nil {
			close(waiter)
			delete(r.waiters, job)
		}
		for _, active := range r.active {
			if active.id == job {
				active.cancel()
			}
		}
	}
}

func (r *Runner) watch(job object.EntityID) <-chan struct{} {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.waiters[job] == nil {
		r.waiters[job] = make(chan struct{})
	}
	return r.waiters[job]
}

// await returns when a job is at rest, or when the caller has waited long enough. No limit means none.
func await(ctx context.Context, s *Service, job object.EntityID, queueOnly bool, limit time.Duration) error {
	r := s.Runner
	if r.wake(); queueOnly {
		return nil
	}
	if !r.Lasting {
		return r.drain(ctx, s.Root)
	}
	settled := r.watch(job)
	err := inStore(ctx, s, func(s *Service) error {
		event, found, err := jobByID(s.View, job)
		if !found || atRest(event.Job.State) {
			r.settle(job)
		}
		return err
	})
	if err != nil {
		return err
	}
	var timeout <-chan time.Time
	if limit = min(cmp.Or(limit, s.Patience), cmp.Or(s.Patience, limit)); limit > 0 {
		timeout = time.After(limit)
	}
	select {
	case <-settled:
	case <-timeout:
	case <-ctx.Done():
		return ctx.Err()
	case <-r.stopped:
		return object.Errorf(object.Unknown, work.CodeCancelled, "the daemon stopped, and job %s waits for the next", job).
			WithRemedy("see it with `mcl jobs show %s`", job).WithRetry()
	}
	return nil
}

// drain works through the queue where there is no daemon to do so.
func (r *Runner) drain(ctx context.Context, root workspace.Root) error {
	for {
		var jobs sync.WaitGroup
		started, err := r.startDue(ctx, root, &jobs)
		if jobs.Wait(); err != nil || started == 0 || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
}
