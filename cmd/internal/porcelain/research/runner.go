package research

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.InBackground(func(ctx context.Context, host *porcelain.Host, root workspace.Root) { runnerOf(host).serve(ctx, root) })
}

// A runner works through a store's queue. Only one process has the store, so
// a leased job that this runner is not at belongs to one that died.
type runner struct {
	host    *porcelain.Host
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

func runnerOf(host *porcelain.Host) *runner {
	return porcelain.ServiceOf(host, "jobs", func() *runner {
		return &runner{
			host: host, woken: make(chan struct{}, 1), stopped: make(chan struct{}),
			active: map[object.EntityID]activeJob{}, waiters: map[object.EntityID]chan struct{}{},
		}
	})
}

// Close has nothing to do: the work ends with the context that it was given.
func (*runner) Close() error { return nil }

func (r *runner) wake() {
	select {
	case r.woken <- struct{}{}:
	default:
	}
}

// retryPause keeps a store that cannot be written from being tried without rest.
const retryPause = 2 * time.Second

func (r *runner) serve(ctx context.Context, root workspace.Root) {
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
func (r *runner) startDue(ctx context.Context, root workspace.Root, jobs *sync.WaitGroup) (started int, err error) {
	err = r.host.Session(ctx, work.Caller{Dir: string(root)}, porcelain.Streams{}, func(s *porcelain.Session) error {
		slots := cmp.Or(max(s.Config.Check.Jobs, 0), runtime.GOMAXPROCS(0))
		for event, err := range s.View.Queue() {
			if err != nil {
				return err
			}
			caller, ours, err := readTicket(s.View, event.Job.ID)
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
				if attempt(jobCtx, r.host, caller, event.Run, event.Job.ID) != nil {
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
func (r *runner) take(ctx context.Context, run, job object.EntityID, slots int) (_ context.Context, full bool) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if _, busy := r.active[run]; busy || len(r.active) >= slots {
		return nil, len(r.active) >= slots
	}
	ctx, cancel := context.WithCancel(ctx)
	r.active[run] = activeJob{job, cancel}
	return ctx, false
}

func (r *runner) leave(run object.EntityID) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.active[run].cancel()
	delete(r.active, run)
	r.wake()
}

func (r *runner) isAt(run, job object.EntityID) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.active[run].id == job
}

// settle tells whoever waits for these jobs, and stops any work on them.
func (r *runner) settle(jobs ...object.EntityID) {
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

func (r *runner) watch(job object.EntityID) <-chan struct{} {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.waiters[job] == nil {
		r.waiters[job] = make(chan struct{})
	}
	return r.waiters[job]
}

// await returns when a job is at rest, or when the caller has waited long enough. No limit means none.
func await(ctx context.Context, s *porcelain.Session, job object.EntityID, queueOnly bool, limit time.Duration) error {
	r := runnerOf(s.Host)
	if r.wake(); queueOnly {
		return nil
	}
	if !s.Host.Lasting {
		return r.drain(ctx, s.Root)
	}
	settled := r.watch(job)
	err := inStore(ctx, s, func(s *porcelain.Session) error {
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
		return object.Errorf(object.Unknown, "cancelled", "the daemon stopped, and job %s waits for the next", job).
			WithRemedy("see it with `mcl jobs show %s`", job).WithRetry()
	}
	return nil
}

// drain works through the queue where there is no daemon to do so.
func (r *runner) drain(ctx context.Context, root workspace.Root) error {
	for {
		var jobs sync.WaitGroup
		started, err := r.startDue(ctx, root, &jobs)
		if jobs.Wait(); err != nil || started == 0 || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
}
