//go:build !linux || !(amd64 || arm64)

package lean

import "context"

func newServer(ctx context.Context, l launch) (server, error) { return newPrestarter(ctx, l) }

func bestIsolation() isolation { return new(prestarter).isolation() }
