// Package judge is the one door to Lean. It alone builds requests for it,
// replays stored terms, and holds the verifier key.
//
// A [Judged] can be made only here, and only from the checker's own answer. So
// whatever the rest of mcl does, the key signs nothing that Lean did not say.
package judge

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Pool is the Lean processes that all judges of one process share.
type Pool struct {
	lean *lean.Judge
	// settled, if set, is the environment of every caller.
	settled atomic.Pointer[Environment]
}

// NewPool returns a pool that starts nothing until it is asked.
func NewPool(config workspace.Config) *Pool {
	return &Pool{lean: lean.NewJudge(lean.Options{Jobs: config.Check.Jobs, MemoryCap: config.Daemon.Memory.Bytes})}
}

// Close ends the processes.
func (p *Pool) Close() error { return p.lean.Close() }

// Limits bound Lean's work on one file. What they leave out comes from mcl.toml.
type Limits struct {
	Timeout work.Duration
	Memory  work.Size
}

// A Judge puts one caller's questions to Lean, under their policy and limits.
type Judge struct {
	store  *work.Store
	lean   *lean.Judge
	policy *verify.Policy
	limits Limits
	pool   *Pool
	// cpu bounds processor time, and longest any time limit.
	cpu, longest time.Duration
	// kernels are those that the caller chose, if any.
	kernels []object.KernelName
	// dir and environ say which Lean and which project are meant.
	dir     string
	environ []string
}

// Judge returns a judge for the caller of a store, which need not be attached.
func (p *Pool) Judge(s *work.Store, limits Limits) *Judge {
	return &Judge{store: s, lean: p.lean, pool: p, policy: &s.Policy, limits: limits, dir: s.Dir, environ: s.Environ}
}

// Store returns the store that the judge reads and records in.
func (j *Judge) Store() *work.Store { return j.store }

// Under returns a judge that takes its axioms and trusted libraries from another policy.
func (j Judge) Under(policy verify.Policy) *Judge {
	j.policy = &policy
	return &j
}

// Generous suits work on built modules, where one theorem may reach a whole library. A flag still decides.
func (j Judge) Generous() *Judge {
	j.limits.Timeout.Duration = cmp.Or(j.limits.Timeout.Duration, 15*time.Minute)
	return &j
}

// Within returns a judge that allows only so much time.
func (j Judge) Within(timeout time.Duration) *Judge {
	j.limits.Timeout.Duration = timeout
	return &j
}

// WithCPU returns a judge that allows a proof only so much processor time. Zero changes nothing.
func (j Judge) WithCPU(limit time.Duration) *Judge {
	j.cpu = cmp.Or(limit, j.cpu)
	return &j
}

// AtMost returns a judge that allows no more time than this, whatever else it is told. Zero sets no bound.
func (j Judge) AtMost(longest time.Duration) *Judge {
	j.longest = longest
	return &j
}

// At returns a judge that looks for Lean and its project from another folder, with further variables set.
func (j Judge) At(dir string, variables ...string) *Judge {
	j.dir, j.environ = dir, slices.Concat(j.environ, variables)
	return &j
}

// WithJobs returns a judge that works on so many files at once.
func (j Judge) WithJobs(n int) *Judge {
	j.lean = j.lean.WithJobs(n)
	return &j
}

// Forgetful returns a judge with processes of its own, which remembers no verdict. Call done to end them.
func (j Judge) Forgetful() (fresh *Judge, done func()) {
	j.lean = lean.NewJudge(lean.Options{NoCache: true, Jobs: 1})
	return &j, func() { _ = j.lean.Close() }
}

func (j *Judge) bounds() lean.Limits {
	configured := j.store.Config.Check
	limits := lean.Limits{Timeout: cmp.Or(j.limits.Timeout, configured.Timeout).Duration, Memory: cmp.Or(j.limits.Memory, configured.Memory).Bytes, CPU: j.cpu}
	if j.longest > 0 && (limits.Timeout > j.longest || limits.Timeout == 0 && limits.CPU > j.longest/10) {
		limits.Timeout = j.longest
	}
	return limits
}

func (j *Judge) getenv(name string) string { return (&work.Caller{Environ: j.environ}).Getenv(name) }

// Toolchain finds the caller's Lean and readies the judge for it.
func (j *Judge) Toolchain(ctx context.Context) (lean.Toolchain, error) {
	toolchain, err := lean.Find(j.dir, j.getenv)
	if err != nil {
		return toolchain, err
	}
	return toolchain, j.lean.Prepare(ctx, toolchain, j.store.Notes)
}

// Install is [Judge.Toolchain] for a machine that may have no Lean yet. It tests what it finds.
// A version, if given, stands in for whatever is asked for here.
func (j *Judge) Install(ctx context.Context, version string) (lean.Toolchain, error) {
	asking := j
	if version != "" {
		asking = j.At(j.dir, "MCL_LEAN=", "ELAN_TOOLCHAIN="+version)
	}
	toolchain, err := lean.Install(ctx, j.dir, asking.getenv, j.store.Notes)
	if used, _ := lean.Find(j.dir, j.getenv); err == nil && used.Version != toolchain.Version {
		j.store.Notef("to use it, write %s in a file lean-toolchain, or set MCL_LEAN to %s", version, toolchain.Root)
	}
	if err == nil {
		err = j.lean.Prepare(ctx, toolchain, j.store.Notes)
	}
	if err != nil {
		return toolchain, err
	}
	return toolchain, j.SelfTest(ctx, toolchain)
}

// SelfTest fails unless the toolchain accepts a true proof and refuses false ones.
func (j *Judge) SelfTest(ctx context.Context, toolchain lean.Toolchain) error {
	return j.lean.SelfTest(ctx, toolchain)
}
