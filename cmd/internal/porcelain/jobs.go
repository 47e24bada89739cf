package porcelain

import (
	"context"
	"io"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/runs"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

// Runs returns the service for runs and their jobs. Its runner is shared by all that the host runs.
func (s *Session) Runs() *runs.Service { return &runs.Service{Store: s.Store, Runner: s.Host.runner()} }

// RunJobs works through a store's queue until ctx ends.
func (h *Host) RunJobs(ctx context.Context, root workspace.Root) { h.runner().Serve(ctx, root) }

func (h *Host) runner() *runs.Runner {
	return ServiceOf(h, "jobs", func() *runs.Runner { return runs.NewRunner(jobHost{h}, h.Lasting) })
}

// A jobHost is a [runs.Host].
type jobHost struct{ *Host }

func (h jobHost) Open(ctx context.Context, caller work.Caller, notes io.Writer, use func(*work.Store) error) error {
	return h.Session(ctx, caller, Streams{Stderr: notes}, func(s *Session) error { return use(s.Store) })
}

func (h jobHost) Judge(s *work.Store) *judge.Judge {
	return (&Session{Store: s, Host: h.Host}).Judge(Limits{})
}

func (h jobHost) Call(ctx context.Context, caller work.Caller, action string, input []byte) runs.Answer {
	reply, err := h.Execute(ctx, Request{caller, Display{JSON: true}, action, input}, Streams{})
	return runs.Answer{JSON: reply.JSON, Err: err, Sources: reply.sources}
}

func (h jobHost) LogStep(s *work.Store, started time.Time, fault error) {
	(&Session{Store: s, Host: h.Host, Streams: Streams{Stderr: s.Notes}}).Log("job", started, 0, fault)
}
