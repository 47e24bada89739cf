package daemon

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/presence"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

const (
	defaultIdleExit = 10 * time.Minute
	// idleClose is how soon a quiet store is flushed and closed, so that it is safe to copy.
	idleClose = 3 * time.Second
)

// A Status describes a store's daemon.
type Status struct {
	Running bool   `json:"running"`
	PID     int    `json:"pid,omitempty"`
	Version string `json:"version,omitempty"`
	// Store is empty for the daemon that serves checks without a store.
	Store    string `json:"store,omitempty"`
	Socket   string `json:"socket,omitempty"`
	Uptime   string `json:"uptime,omitempty"`
	Requests int64  `json:"requests,omitempty"`
}

type server struct {
	root     workspace.Root
	socket   string
	host     *porcelain.Host
	started  time.Time
	requests atomic.Int64
	// drain stops accepting and lets requests finish; abort cancels them too.
	drain, abort context.CancelFunc
	draining     <-chan struct{}
}

// Serve is a store's daemon. It returns when it is stopped or has long been
// idle, and at once if the store has a daemon already.
func Serve(ctx context.Context, root workspace.Root) error {
	socket, err := presence.SocketPath(root)
	if err != nil {
		return err
	}
	lock, err := presence.Lock(socket + ".lock")
	if lock == nil {
		return err
	}
	defer func() { _, _ = os.Remove(lock.Name()), lock.Close() }()
	_ = os.Remove(socket) // left by a daemon that was killed
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	s := &server{root: root, socket: socket, host: &porcelain.Host{Lasting: true}, started: time.Now()}
	ctx, s.abort = context.WithCancel(ctx)
	defer s.abort()
	accepting, drain := context.WithCancel(ctx)
	s.drain, s.draining = drain, accepting.Done()
	context.AfterFunc(accepting, func() { _ = listener.Close() })

	s.host.Hold()()
	var work sync.WaitGroup
	work.Go(s.watch)
	if root != "" {
		work.Go(func() { s.host.RunJobs(accepting, root) })
	}
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			break
		} else if err != nil {
			time.Sleep(50 * time.Millisecond) // out of descriptors, until a request ends
			continue
		}
		work.Go(func() { s.handle(ctx, newConnection(conn)) })
	}
	work.Wait()
	return s.host.Close()
}

// watch ends the daemon once no one needs it or can reach it.
func (s *server) watch() {
	config, _ := s.root.Config() // a bad mcl.toml is reported by each command
	limit := cmp.Or(config.Daemon.Idle.Duration, defaultIdleExit)
	for {
		select {
		case <-s.draining:
			return
		case <-time.After(min(limit, 500*time.Millisecond)):
		}
		_, socketErr := os.Stat(s.socket)
		switch idle := s.host.Idle(); {
		case s.root != "" && !s.root.Exists() || s.host.Failed():
			s.abort()
		case idle > limit || socketErr != nil:
			s.drain()
		case idle > idleClose:
			_ = s.host.CloseStores() // every acknowledged write is in the log already
		}
	}
}

func (s *server) handle(ctx context.Context, c *connection) {
	defer func() { _ = c.Close() }()
	var greeting hello
	_ = c.SetReadDeadline(time.Now().Add(time.Minute))
	if c.decoder.Decode(&greeting) != nil {
		return
	}
	_ = c.SetReadDeadline(time.Time{})
	answer := frame{Done: true}
	switch greeting.Operation {
	case opStop:
		s.abort()
		fallthrough
	case opStatus:
		answer.Status = Status{
			true, os.Getpid(), porcelain.Version, string(s.root), s.socket, time.Since(s.started).Round(time.Second).String(), s.requests.Load(),
		}
	case opYield:
		_ = s.host.CloseStores()
	case opRun, opHold:
		if greeting.Build != build() {
			s.drain()
			answer.OtherBuild = true
		} else if c.send(frame{Accepted: true}) == nil {
			answer = s.run(ctx, c, greeting)
		}
	}
	_ = c.send(answer)
}

func (s *server) run(ctx context.Context, c *connection, greeting hello) frame {
	defer s.host.Hold()()
	// A client that has stopped reading must not keep a stopped daemon alive.
	defer context.AfterFunc(ctx, func() { _ = c.SetDeadline(time.Now().Add(2 * time.Second)) })()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	inputs := make(chan input, 1)
	go func() {
		defer cancel()
		defer close(inputs)
		for {
			var next input
			if c.decoder.Decode(&next) != nil {
				return
			}
			inputs <- next
		}
	}()
	if greeting.Operation == opHold {
		select {
		case <-ctx.Done():
		case <-s.draining:
		}
		return frame{Done: true}
	}
	s.requests.Add(1)
	reply, err := s.host.Execute(ctx, greeting.Request, porcelain.Streams{
		Stdin: &inputReader{connection: c, inputs: inputs}, Stdout: frameWriter{c, false}, Stderr: frameWriter{c, true},
	})
	answer := frame{Done: true, Reply: reply}
	if err != nil {
		answer.Error = work.AsError(err)
	}
	return answer
}
