package porcelain

import (
	"context"
	"errors"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

// Daemons lets an action at the terminal have a store that a daemon holds.
type Daemons interface {
	// Borrow keeps asking the store's daemon to close it, until done is called.
	Borrow(ctx context.Context, root workspace.Root) (done func())
	Stop(ctx context.Context, root workspace.Root) error
}

// Visit implements [work.Neighbours], for an action that runs at the terminal.
func (s *Session) Visit(ctx context.Context, caller work.Caller, use func(*work.Store) error) error {
	root, err := workspace.Find(caller.Dir)
	if err != nil {
		return err
	}
	defer s.Host.Daemons.Borrow(ctx, root)()
	host := &Host{}
	err = host.Session(ctx, caller, s.Streams, func(there *Session) error { return use(there.Store) })
	return errors.Join(err, host.Close())
}

// StopDaemon implements [work.Neighbours], for an action that runs at the terminal.
func (s *Session) StopDaemon(ctx context.Context, root workspace.Root) error {
	return s.Host.Daemons.Stop(ctx, root)
}
