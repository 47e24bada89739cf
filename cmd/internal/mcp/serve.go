package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"reflect"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/api"
	"github.com/mathclaim/mcl/cmd/internal/daemon"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/presence"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "serve", Summary: "Let agents use this store over MCP, or check proofs over HTTP", Needs: porcelain.Needs{Terminal: true},
		Help: `It speaks on stdin and stdout until its input ends. Everything that the agent
writes is recorded under the name, role, provider and model given here, and the
agent cannot change them. It cannot verify a review, or change trust or policy.

With --http, many agents share one server on this machine. They must send the
header "Authorization: Bearer TOKEN". The token is MCL_TOKEN, or else a new one
that is printed.

With --api it is a checking service for training loops, and needs no store. POST /v1/check takes
the lines of check --batch, POST /v1/try runs a snippet, and /api/check and /verify speak the
protocol of Kimina's server. /openapi.json describes them. If MCL_TOKEN is set, clients must send
it. Any address but loopback needs that, and the full sandbox.`,
		Example: `mcl serve --as night-shift --provider acme --model prover-2
mcl serve --http 7811
mcl serve --api 127.0.0.1:8000 --cpu 20s`,
	}, serve)
}

type serveInput struct {
	As       string        `json:"as" help:"the agent's name (default: agent)"`
	Role     Role          `json:"role" help:"its role (default: the one that fits each action)"`
	Provider string        `json:"provider" help:"who provides its model"`
	Model    string        `json:"model" help:"its model"`
	HTTP     string        `json:"http" help:"serve streamable HTTP on this loopback port, in place of stdio"`
	Compact  bool          `json:"compact" help:"offer only a prover's tools, and leave hashes, IDs and repeats out of the answers"`
	Patience work.Duration `json:"patience" help:"how long a call waits before it returns a job (default: 42s)"`
	api.Flags
}

// defaultPatience keeps every answer within 45 seconds. Some clients give up after 60.
const defaultPatience = 42 * time.Second

const minToken = 16

func (in serveInput) actor() (object.Actor, error) {
	actor := object.ParseActor(cmp.Or(strings.TrimSpace(in.As), "agent"))
	actor.Kind, actor.Role = object.Model, string(in.Role)
	actor.Provider, actor.Model = cmp.Or(in.Provider, "unstated"), cmp.Or(in.Model, "unstated")
	return actor, cmp.Or(object.CheckName(actor.Name), object.CheckName(actor.Provider), object.CheckName(actor.Model))
}

func serve(ctx context.Context, s *porcelain.Session, in serveInput) (done porcelain.Streamed, err error) {
	switch {
	case in.API != "" && !reflect.DeepEqual(in, serveInput{Flags: in.Flags}):
		return done, work.Usagef("--api serves no agent, so it takes none of the flags for MCP")
	case in.API != "":
		return done, api.Serve(ctx, s, in.Flags)
	case !reflect.ValueOf(in.Flags).IsZero():
		return done, work.Usagef("the flags that limit checking go with --api")
	}
	caller := s.Caller
	if caller.Actor, err = in.actor(); err != nil {
		return done, err
	}
	root, err := workspace.Find(s.Dir)
	if err != nil {
		return done, err
	}
	var leave func()
	if caller.Client, leave, err = presence.Attend(root); err != nil {
		return done, err
	}
	defer leave()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if s.Getenv("MCL_NO_DAEMON") == "" {
		go daemon.Keep(ctx, root)
	}
	server := NewServer(ctx, Options{Caller: caller, Dispatch: s.Dispatch, Compact: in.Compact, Patience: cmp.Or(in.Patience.Duration, defaultPatience)})
	if in.HTTP == "" {
		return done, server.ServeStdio(s.Stdin, s.Stdout, s.Stderr)
	}
	return done, serveWeb(s, server, in.HTTP)
}

func serveWeb(s *porcelain.Session, server *Server, address string) error {
	token := cmp.Or(s.Getenv("MCL_TOKEN"), rand.Text())
	if len(token) < minToken {
		return object.Invalidf("MCL_TOKEN has fewer than %d characters", minToken).WithRemedy("choose a longer one, or unset it to be given one")
	}
	listener, err := Listen(address)
	if err != nil {
		return err
	}
	s.Notef("serving MCP at http://%s%s", listener.Addr(), Endpoint)
	if s.Getenv("MCL_TOKEN") == "" {
		s.Notef("clients must send the header Authorization: Bearer %s", token)
	}
	return server.ServeWeb(listener, token)
}
