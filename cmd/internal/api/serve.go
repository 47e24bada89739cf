// Package api is the checking service: the batch judge over HTTP, for training loops.
//
// It holds no store and keeps nothing between requests but caches, so any number of
// servers give the same answers. Each piece of work is an action of the registry.
package api

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"runtime"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// Flags are the part of `mcl serve` that sets up the service.
type Flags struct {
	API   string `json:"api" help:"serve proof checking over HTTP at HOST:PORT, in place of MCP; it needs no store"`
	Jobs  int    `json:"jobs" help:"with --api, how many proofs to work on at once (default: one for each core)"`
	Queue int    `json:"queue" help:"with --api, how many proofs may be waiting or in hand (default 4096)"`
	porcelain.ScoringFlags
}

// Limits of the service. The manual states them.
const (
	defaultQueue = 4096
	maxJobs      = 1024
	maxBody      = 32 << 20
	// maxHeld bounds the bodies of all requests in hand.
	maxHeld = 512 << 20
	// longest is the most time that a client can ask for, unless --timeout is more.
	longest = 10 * time.Minute
	// patience is how long a client may take to send a request, or to take an answer.
	patience = time.Minute
	// grace is how long the requests in hand may take once the server is told to stop.
	grace    = 30 * time.Second
	minToken = 16
)

// Codes that only the service gives.
const (
	// codeBusy means that the checking service's queue is full.
	codeBusy = "busy"
	// codeUnauthorized means that a request to the checking service lacks its token, or came from a web page.
	codeUnauthorized = "unauthorized"
	// codeCannotListen means that the checking service cannot, or may not, listen at that address.
	codeCannotListen = "cannot_listen"
)

// Serve answers requests until ctx ends, and then finishes those in hand.
func Serve(ctx context.Context, s *porcelain.Session, flags Flags) error {
	token := s.Getenv("MCL_TOKEN")
	isolation, sandboxed := lean.Isolation()
	address, err := permittedAddress(flags.API, token, sandboxed)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return object.Errorf(object.BadInput, codeCannotListen, "%w", err).WithRemedy("give a free port, or 0 for any")
	}
	defer listener.Close()
	service, err := newService(ctx, s, flags, token)
	if err != nil {
		return err
	}
	s.Notef("checking proofs at http://%s (Lean %s, %d at once, isolation: %s)", listener.Addr(), service.lean, service.jobs, isolation)
	web := &http.Server{Handler: service.routes(), ReadHeaderTimeout: patience, IdleTimeout: 10 * time.Minute, MaxHeaderBytes: 64 << 10}
	stopped := make(chan struct{})
	defer context.AfterFunc(ctx, func() {
		defer close(stopped)
		limit, cancel := context.WithTimeout(context.Background(), grace)
		defer cancel()
		if web.Shutdown(limit) != nil {
			_ = web.Close()
		}
	})()
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	<-stopped
	return nil
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// permittedAddress returns where to listen. Whoever can reach the service can run code here.
func permittedAddress(written, token string, sandboxed bool) (string, error) {
	host, port, err := net.SplitHostPort(written)
	if err != nil {
		host, port = "", written
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	switch {
	case token != "" && len(token) < minToken:
		return "", object.Invalidf("MCL_TOKEN has fewer than %d characters", minToken).WithRemedy("choose a longer one")
	case isLoopback(host):
	case token == "":
		return "", object.Errorf(object.BadInput, codeCannotListen, "other machines could reach %s, so it needs a token", host).
			WithRemedy("set MCL_TOKEN to a secret of %d characters or more, or serve on 127.0.0.1", minToken)
	case !sandboxed:
		return "", object.Errorf(object.BadInput, codeCannotListen, "other machines could reach %s, and this one lacks the full sandbox", host).
			WithRemedy("serve from Linux with Landlock or bubblewrap, or on 127.0.0.1")
	}
	return net.JoinHostPort(host, port), nil
}

// A service answers the routes.
type service struct {
	host    *porcelain.Host
	caller  work.Caller
	scoring porcelain.ScoringFlags
	longest time.Duration
	token   string
	lean    string
	jobs    int
	queue   *queue
	metrics metrics
}

func newService(ctx context.Context, s *porcelain.Session, flags Flags, token string) (*service, error) {
	if flags.Jobs > maxJobs {
		return nil, work.Usagef("--jobs can be at most %d", maxJobs)
	}
	// The first judge of a host sets how many files they all work on at once.
	s.Config.Check.Jobs = cmp.Or(flags.Jobs, s.Config.Check.Jobs, runtime.GOMAXPROCS(0))
	j, err := s.Judge(flags.Limits).WithKernels(flags.Kernels)
	if err != nil {
		return nil, err
	}
	environment, err := j.Settle(ctx)
	if err != nil {
		return nil, err
	}
	return &service{
		host: s.Host, caller: work.Caller{Dir: s.Dir, Environ: s.Environ}, scoring: flags.ScoringFlags, token: token,
		longest: max(longest, flags.Timeout.Duration, s.Config.Check.Timeout.Duration), lean: environment.Pinned.LeanVersion,
		jobs: s.Config.Check.Jobs, queue: newQueue(cmp.Or(flags.Queue, defaultQueue), s.Config.Check.Jobs),
	}, nil
}

// call runs an action in this process, as a command would.
func (s *service) call(ctx context.Context, action string, input any) (porcelain.Reply, error) {
	encoded, err := work.MarshalJSON(input)
	if err != nil {
		return porcelain.Reply{}, err
	}
	return s.host.Execute(ctx, porcelain.Request{Caller: s.caller, Display: porcelain.Display{JSON: true}, Action: action, Input: encoded}, porcelain.Streams{})
}

// input is that of a step on one piece of text.
func (s *service) input(text []byte) porcelain.ServedInput {
	return porcelain.ServedInput{Text: work.File{Data: text}, Longest: work.Duration{Duration: s.longest}, ScoringFlags: s.scoring}
}

// timeout is the time that a client gets if it asks for so many seconds, where 0 asks for the usual.
func (s *service) timeout(seconds float64, usual time.Duration) work.Duration {
	if seconds <= 0 {
		return work.Duration{Duration: usual}
	}
	return work.Duration{Duration: max(time.Duration(min(seconds, s.longest.Seconds())*float64(time.Second)), time.Nanosecond)}
}
