package daemon

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "daemon status", Summary: "Show whether this store's daemon is running", Example: "mcl daemon status",
		Help: "Outside a store, it shows the daemon that serves checks without one.",
	}, func(ctx context.Context, s *porcelain.Session, _ struct{}) (Status, error) {
		return Inspect(ctx, s.Root)
	}, printStatus)
	porcelain.Register(porcelain.Action{
		Name: "daemon stop", Summary: "Stop this store's daemon", Example: "mcl daemon stop",
		Help: "Requests in progress are cancelled. Queued jobs go on when it next starts.",
	}, func(ctx context.Context, s *porcelain.Session, _ struct{}) (daemonStopped, error) {
		was, err := Stop(ctx, s.Root)
		return daemonStopped{was.Running, was.PID}, err
	}, printStopped)
	porcelain.Register(porcelain.Action{
		Name: "daemon run", Summary: "Run the daemon in the foreground", Example: "mcl daemon run --store .",
		Help: "Commands start the daemon by themselves when they need it.",
	}, runDaemon)
}

func printStatus(p *porcelain.Printer, d Status) {
	if !d.Running {
		p.Linef("the daemon is not running")
		return
	}
	p.Linef("the daemon is running: process %d, mcl %s, up %s, %s served", d.PID, d.Version, d.Uptime, text.Count(d.Requests, "request"))
}

type daemonStopped struct {
	Stopped bool `json:"stopped"`
	PID     int  `json:"pid,omitempty"`
}

func printStopped(p *porcelain.Printer, d daemonStopped) {
	if d.Stopped {
		p.Linef("stopped the daemon, process %d", d.PID)
	} else {
		p.Linef("the daemon is not running")
	}
}

type runDaemonInput struct {
	Store work.Path `json:"store" help:"the store to serve (default: none, for checks that need no store)"`
}

func runDaemon(ctx context.Context, _ *porcelain.Session, in runDaemonInput) (_ porcelain.Streamed, err error) {
	var root workspace.Root
	if in.Store != "" {
		if root, err = workspace.Find(string(in.Store)); err != nil {
			return porcelain.Streamed{}, err
		}
	}
	return porcelain.Streamed{}, Serve(ctx, root)
}
