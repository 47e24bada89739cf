package lean

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/mathclaim/mcl/object"
)

// Options configure a [Judge].
type Options struct {
	// Jobs is how many files are worked on at once. Zero means one for each core.
	Jobs int
	// MemoryCap bounds the memory that loaded imports keep while no one uses them.
	// Zero means half of the machine's.
	MemoryCap int64
	// NoCache judges identical input afresh.
	NoCache bool
	// Progress, if set, is told of the helper's first build, which takes a while.
	Progress io.Writer
}

// A Judge checks proofs and keeps their imports loaded. It is safe for concurrent use.
type Judge struct {
	options Options
	jobs    chan struct{}
	cache   *cache
	pool    *pool
	helpers *sync.Map // the path of each Toolchain's built helper

	kernels    Kernels
	kernelJobs chan struct{} // our kernel works beside Lean's, so it has places of its own
	libraries  *openLibraries

	// spent, if set, adds up the calls on one file, which then share one limit on CPU time.
	spent *cost
	// lemmas are to be linked into what it checks.
	lemmas []Lemma
}

// A cost is what some calls took.
type cost struct {
	wall, cpu  time.Duration
	heartbeats int64 // of the last worker
}

// metered returns a judge for the calls on one file, which are made in turn.
func (j *Judge) metered() *Judge {
	other := *j
	other.spent = new(cost)
	return &other
}

// unmetered returns a judge for work that may be cached, or that only explains a verdict.
func (j *Judge) unmetered() *Judge {
	other := *j
	other.spent = nil
	return &other
}

// NewJudge returns a judge. It starts nothing until it is used; after that it must be closed.
func NewJudge(options Options) *Judge {
	options.Jobs = cmp.Or(max(options.Jobs, 0), runtime.GOMAXPROCS(0))
	j := &Judge{
		options: options,
		jobs:    make(chan struct{}, options.Jobs),
		pool:    newPool(cmp.Or(max(options.MemoryCap, 0), defaultMemoryCap())),
		helpers: new(sync.Map),

		kernelJobs: make(chan struct{}, options.Jobs),
		libraries:  new(openLibraries),
	}
	if !options.NoCache {
		j.cache = newCache(cacheSize)
	}
	return j
}

// WithJobs returns a judge that works on n files at once, whatever j is doing.
// The two share their loaded imports and their cache, and closing one closes both.
func (j *Judge) WithJobs(n int) *Judge {
	other := *j
	other.jobs, other.kernelJobs = make(chan struct{}, max(n, 1)), make(chan struct{}, max(n, 1))
	return &other
}

// Close cancels the work in hand and ends every process that the judge started.
func (j *Judge) Close() error {
	defer j.libraries.close()
	return j.pool.close()
}

// Isolation names what confines submitted code on this machine, and reports whether that is the full sandbox.
func Isolation() (name string, full bool) {
	best := bestIsolation()
	return best.name, best.full
}

// Prepare builds the helper for a toolchain, if that has not been done. Without
// this call the first use does it, and tells the judge's own Progress.
func (j *Judge) Prepare(ctx context.Context, toolchain Toolchain, progress io.Writer) error {
	_, err := j.helper(ctx, toolchain, progress)
	return err
}

func (j *Judge) helper(ctx context.Context, toolchain Toolchain, progress io.Writer) (string, error) {
	known, _ := j.helpers.Load(toolchain)
	if path, ok := known.(string); ok && exists(path) {
		return path, nil
	}
	if !isRoot(toolchain.Root) {
		return "", object.Errorf(object.Unknown, CodeNoLean, "there is no Lean in %q", toolchain.Root).
			WithRemedy("run `mcl toolchain install`")
	}
	path, err := buildHelper(ctx, toolchain, func() {
		if progress != nil {
			_, _ = fmt.Fprintf(progress, "Building the checker for Lean %s. This happens once.\n", toolchain.Version)
		}
	})
	if err != nil {
		return "", err
	}
	j.helpers.Store(toolchain, path)
	return path, nil
}

// A call is one request to the helper.
type call struct {
	env    Environment
	role   role
	header string // from headerOf for a file, or headerFor for terms
	limits Limits
	name   string // as a module of the helper registered it
	args   any
}

// A receipt says how a call was served.
type receipt struct {
	isolation isolation
	spent     time.Duration
}

// do serves c in a process with c's imports and decodes the answer into result.
// A negative answer or a limit is a *refusal. A worker's answer is untrusted.
func (j *Judge) do(ctx context.Context, c call, result any) (receipt, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(j.pool.ctx, cancel)()
	helper, err := j.helper(ctx, c.env.Toolchain, j.options.Progress)
	if err != nil {
		return receipt{}, err
	}
	if c.role == checker {
		c.env.Options = nil // No verdict on terms may depend on them.
	}
	l := launch{helper: helper, env: c.env, role: c.role, header: c.header}
	r, err := j.serve(ctx, l, c, result)
	if errors.Is(err, errServerLost) {
		r, err = j.serve(ctx, l, c, result)
	}
	if errors.Is(err, errServerLost) {
		err = refuse(object.ReasonUnavailable, "%v", err)
	}
	if refused, ok := errors.AsType[*refusal](err); ok && refused.outOfHeartbeats() {
		refused.Reason = object.ReasonResourceLimit
	}
	return r, err
}

var errServerLost = errors.New("the loaded imports were lost")

func (j *Judge) serve(ctx context.Context, l launch, c call, result any) (receipt, error) {
	s, err := j.pool.acquire(ctx, l)
	if err != nil {
		return receipt{}, err
	}
	defer j.pool.release(s)
	select {
	case j.jobs <- struct{}{}:
		defer func() { <-j.jobs }()
	case <-ctx.Done():
		return receipt{}, ctx.Err()
	}

	limits := c.limits.orDefaults()
	if j.spent != nil && limits.CPU > 0 {
		limits.CPU = max(limits.CPU-j.spent.cpu, time.Nanosecond)
	}
	p, err := j.pool.take(ctx, s)
	if err == nil {
		if err = restrict(p.pid, limits, c.role); err != nil {
			p.stop()
		}
	}
	if err != nil {
		if ctx.Err() != nil {
			return receipt{}, ctx.Err()
		}
		j.pool.retire(s)
		return receipt{}, fmt.Errorf("%w: %v", errServerLost, err) //nolint:errorlint // The cause may be a refusal, which this is not.
	}

	began := time.Now()
	p.checks = c.role == checker
	replied, err := p.exchange(ctx, limits, struct {
		Name string `json:"name"`
		Args any    `json:"args"`
	}{c.name, c.args}, result)
	r := receipt{isolation: s.server.isolation(), spent: time.Since(began)}
	if j.spent != nil {
		j.spent.wall, j.spent.cpu = j.spent.wall+r.spent, j.spent.cpu+p.cpu
		if c.role == worker {
			j.spent.heartbeats = p.heartbeats
		}
	}
	if replied && c.role == checker {
		j.pool.putBack(s, p)
	} else {
		p.stop()
	}
	// Only a submitted file can be blamed for ending its process.
	if refused := (*refusal)(nil); c.role == checker && !replied && errors.As(err, &refused) && refused.Reason == object.ReasonElaborationFailed {
		err = refuse(object.ReasonUnavailable, "the checker ended without an answer")
	}
	return r, err
}

// askChecker serves a request about terms in a checker that has their imports.
func (j *Judge) askChecker(ctx context.Context, env Environment, terms []byte, limits Limits, name string, args, result any) (receipt, error) {
	if len(terms) > maxOutput {
		return receipt{}, refuse(object.ReasonResourceLimit, "the terms are larger than %d MiB", maxOutput>>20)
	}
	imports, err := importsOf(terms)
	if err != nil {
		return receipt{}, err
	}
	return j.do(ctx, call{env: env, role: checker, header: headerFor(imports), limits: limits, name: name, args: args}, result)
}
