package work

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

// Neighbours reaches stores on this machine that the caller does not hold, and that a daemon may.
type Neighbours interface {
	// Visit calls use with the store that the caller's Dir is in, and closes it afterwards.
	Visit(ctx context.Context, caller Caller, use func(*Store) error) error
	// StopDaemon returns once the store has no daemon.
	StopDaemon(ctx context.Context, root workspace.Root) error
}
