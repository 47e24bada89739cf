package daemon

import (
	"context"
	"errors"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// A Router runs each request where it can run: in the store's daemon if there
// is one or the request calls for one, and otherwise in this process.
type Router struct{ local *porcelain.Host }

// NewRouter returns a router. Close it to release what it ran locally.
func NewRouter() *Router {
	router := &Router{&porcelain.Host{Daemons: daemons{}}}
	router.local.Dispatch = router.Dispatch
	return router
}

// Close releases the store and any Lean that this process started.
func (r *Router) Close() error { return r.local.Close() }

// Dispatch is a [porcelain.Dispatcher]. With MCL_NO_DAEMON set it starts no daemon.
func (r *Router) Dispatch(ctx context.Context, request porcelain.Request, streams porcelain.Streams) (porcelain.Reply, error) {
	action, input, err := request.Decode()
	if err != nil {
		return porcelain.Reply{}, err
	}
	needs := action.NeedsFor(input)
	root, err := workspace.Find(request.Dir)
	switch {
	case err != nil && needs.Store != porcelain.NoStore:
		return porcelain.Reply{}, work.AsError(err)
	case needs.Store == porcelain.NoStore && (needs.Terminal || !needs.Daemon):
		return r.local.Execute(ctx, request, streams)
	case needs.Terminal:
		return r.runHere(ctx, root, request, streams)
	}
	mayStart := request.Getenv("MCL_NO_DAEMON") == ""
	greeting := hello{Operation: opRun, Request: request}
	answer, err := exchange(ctx, root, greeting, streams)
	if errors.Is(err, errAbsent) && mayStart {
		if !needs.Daemon && !request.Agent {
			if reply, err := r.tryHere(ctx, request, streams); !object.HasCode(err, refs.CodeLocked) {
				return reply, err
			}
		}
		// Commands that compete for the store do far better through one owner than by taking turns at the lock.
		answer, err = exchangeOrStart(ctx, root, greeting, streams)
	}
	switch {
	case errors.Is(err, errAbsent):
		return r.runHere(ctx, root, request, streams)
	case err != nil:
		return porcelain.Reply{}, work.AsError(err)
	}
	return answer.Reply, nil
}

// tryHere runs a request only if the store is free.
func (r *Router) tryHere(ctx context.Context, request porcelain.Request, streams porcelain.Streams) (porcelain.Reply, error) {
	host := &porcelain.Host{Impatient: true}
	reply, err := host.Execute(ctx, request, streams)
	_ = host.Close() // every acknowledged write is in the log already
	return reply, err
}

// runHere waits for the store, and asks any daemon to let go of it meanwhile.
func (r *Router) runHere(ctx context.Context, root workspace.Root, request porcelain.Request, streams porcelain.Streams) (porcelain.Reply, error) {
	defer func() { _ = r.local.CloseStores() }()
	if root != "" {
		defer Borrow(ctx, root)()
	}
	return r.local.Execute(ctx, request, streams)
}

// Borrow keeps asking a store's daemon to close the store, until done is called.
func Borrow(ctx context.Context, root workspace.Root) (done func()) {
	ctx, done = context.WithCancel(ctx)
	go func() {
		for ctx.Err() == nil {
			_, _ = exchange(ctx, root, hello{Operation: opYield}, porcelain.Streams{})
			time.Sleep(100 * time.Millisecond)
		}
	}()
	return done
}

// daemons implements [porcelain.Daemons].
type daemons struct{}

func (daemons) Borrow(ctx context.Context, root workspace.Root) func() { return Borrow(ctx, root) }

func (daemons) Stop(ctx context.Context, root workspace.Root) error {
	_, err := Stop(ctx, root)
	return err
}
