// Package judging connects the judge to the store. It is the only user of the
// verifier key, so evidence is signed only for verdicts that the judge gave.
package judging

import (
	"cmp"
	"context"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/lean"
)

// Limits are the flags that bound Lean's work. Embed them in an action's input.
type Limits struct {
	Timeout porcelain.Duration `json:"timeout,omitzero" help:"time allowed for one file (default 60s)"`
	Memory  porcelain.Size     `json:"memory,omitzero" only:"cli" help:"private memory allowed for one file (default 4GiB)"`
}

// For fills in what the flags leave out from mcl.toml.
func (l Limits) For(s *porcelain.Session) lean.Limits {
	return lean.Limits{
		Timeout: cmp.Or(l.Timeout, s.Config.Check.Timeout).Duration,
		Memory:  cmp.Or(l.Memory, s.Config.Check.Memory).Bytes,
	}
}

// Generous suits work on built modules, where one theorem may reach a whole library. A flag still decides.
func (l Limits) Generous() Limits {
	l.Timeout.Duration = cmp.Or(l.Timeout.Duration, 15*time.Minute)
	return l
}

// Judge returns the judge that all of this process's actions share.
func Judge(s *porcelain.Session) *lean.Judge {
	return porcelain.ServiceOf(s.Host, "judge", func() *lean.Judge {
		return lean.NewJudge(lean.Options{Jobs: s.Config.Check.Jobs, MemoryCap: s.Config.Daemon.Memory.Bytes})
	})
}

// Toolchain finds the caller's Lean and readies the judge for it.
func Toolchain(ctx context.Context, s *porcelain.Session) (lean.Toolchain, error) {
	toolchain, err := lean.Find(s.Dir, s.Getenv)
	if err != nil {
		return toolchain, err
	}
	return toolchain, Judge(s).Prepare(ctx, toolchain, s.Stderr)
}
