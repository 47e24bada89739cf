// Package runs records work on a claim: runs, their leases and steps, the queue
// of jobs that judges those steps, and a campaign's report on them.
//
// A run's state is never stored: it is folded from the run's chain of events.
// Each step is a durable job, whose outcome is written in one update with its
// evidence, so a step takes effect once however often the daemon dies.
package runs

import (
	"context"
	"io"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
)

// A Service is one caller's hold on a store and its queue. The methods that wait
// for a job need no attached store: they open it briefly, so that jobs can have it.
type Service struct {
	*work.Store
	Runner *Runner
}

// A Host is the process that a [Runner] works in.
type Host interface {
	// Open attaches the store that the caller's Dir is in, for as long as use runs.
	Open(ctx context.Context, caller work.Caller, notes io.Writer, use func(*work.Store) error) error
	Judge(*work.Store) *judge.Judge
	// Call carries out a call that was adopted.
	Call(ctx context.Context, caller work.Caller, action string, input []byte) Answer
	// Hold keeps the process up until release is called.
	Hold() (release func())
	LogStep(s *work.Store, started time.Time, fault error)
}

// An Answer is what came of a call, with its [work.Trail.Sources].
type Answer struct {
	JSON    []byte
	Err     error
	Sources []object.CID
}

func (s *Service) judge() *judge.Judge { return s.Runner.host.Judge(s.Store) }

func (s *Service) as(caller work.Caller) (*Service, error) {
	store, err := s.As(caller)
	return &Service{store, s.Runner}, err
}

// inStore opens the store for a part of some work that holds none.
func inStore(ctx context.Context, s *Service, use func(*Service) error) error {
	return s.Runner.host.Open(ctx, s.Caller, s.Notes, func(inner *work.Store) error {
		inner.Operation, inner.Trail = s.Operation, s.Trail
		return use(&Service{inner, s.Runner})
	})
}

const (
	// codeRunNotOpen means that the run takes no more steps.
	codeRunNotOpen = "run_not_open"
	// codeBudgetSpent means that the steps in the run's queue use up its budget.
	codeBudgetSpent = "budget_spent"
	// codeFrozen means that no run may start on the claim until a person reopens it.
	codeFrozen = "frozen"
	// codeLeaseHeld means that another agent is working on the claim.
	codeLeaseHeld = "lease_held"
	// codeDuplicate means that a claim or a library theorem has that statement already.
	codeDuplicate = "duplicate"
	// codeNotBlocked means that only a job that was blocked here can be retried.
	codeNotBlocked = "not_blocked"
	// codeForeignJob means that the job came from another store, and is not run here.
	codeForeignJob = "foreign_job"
	// codeInterrupted means that the job's daemon died on every attempt at it.
	codeInterrupted = "interrupted"
)
