package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mathclaim/mcl/cmd/internal/daemon"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// Instructions is what a client is told on connecting.
const Instructions = `mcl keeps mathematical claims, their Lean 4 statements and the evidence about them.
To work a campaign: research.lease gives you a claim, a run and its context; research.submit sends tactics or a file. Repeat until the run closes, or give up, then lease again.
verify.try runs Lean text or tactics and shows the goals; it records nothing and costs no step.
Search first (query.search, query.declaration_lookup, query.failure_search): a lemma or a failure may be here already.
What you send is an unverified candidate. Only Lean's kernel accepts a proof, and a claim is proved only after a trusted person has reviewed its statement. No tool sets a status.
system.describe explains any tool or action.`

// Options configure a [Server].
type Options struct {
	// Caller is whom every call is made as.
	Caller   work.Caller
	Dispatch porcelain.Dispatcher
	// Patience is how long a call waits before it returns a job.
	Patience time.Duration
	// Compact offers only a prover's tools, and shortens their answers.
	Compact bool
}

// A Server answers MCP requests.
type Server struct {
	Options
	core *server.MCPServer
	// life outlasts the calls, and inputEnded lets those in hand finish.
	life       context.Context
	inputEnded atomic.Bool
}

// NewServer returns a server that works until ctx ends.
func NewServer(ctx context.Context, options Options) *Server {
	s := &Server{Options: options, life: ctx}
	s.Caller.Agent, s.Caller.Interactive = true, false
	instructions, tools := Instructions, Tools()
	if s.Compact {
		instructions, tools = compactInstructions, proverTools()
	}
	s.core = server.NewMCPServer("mcl", porcelain.Version, server.WithInstructions(instructions), server.WithRecovery(),
		server.WithToolCapabilities(false), server.WithPromptCapabilities(false), server.WithResourceCapabilities(false, false))
	for _, tool := range tools {
		offered := protocol.NewToolWithRawSchema(tool.Name, tool.Description(), tool.Schema())
		offered.Annotations = protocol.ToolAnnotation{
			ReadOnlyHint: new(!slices.ContainsFunc(tool.Actions, Action.Writes)), DestructiveHint: new(false), OpenWorldHint: new(false),
		}
		s.core.AddTool(offered, func(ctx context.Context, request protocol.CallToolRequest) (*protocol.CallToolResult, error) {
			return s.callTool(ctx, tool, request), nil
		})
	}
	s.addResources()
	s.addPrompts()
	return s
}

func (s *Server) callTool(ctx context.Context, tool Tool, request protocol.CallToolRequest) *protocol.CallToolResult {
	call, err := tool.readCall(mustJSON(request.GetRawArguments()))
	if err != nil {
		return refusal(err, Action{})
	}
	defer s.reportProgress(ctx, request, call.Action)()
	result, err := s.perform(ctx, call)
	switch {
	case ctx.Err() != nil && !s.inputEnded.Load():
		return protocol.NewToolResultError(unwanted)
	case err != nil:
		return refusal(err, call.Action)
	case s.Compact:
		result = compact(result)
	}
	return answer(result, false)
}

// request makes the call this server's agent's. Each write gets a key, so that it is safe to repeat.
func (s *Server) request(ctx context.Context, c call) porcelain.Request {
	request := porcelain.Request{Caller: s.Caller, Display: porcelain.Display{JSON: true}, Action: c.Name, Input: c.input}
	request.Actor.Role = cmp.Or(request.Actor.Role, string(roleIn(c.Action)))
	request.Patience = s.Patience
	if session := server.ClientSessionFromContext(ctx); session != nil {
		request.Client += "/" + session.SessionID()
	}
	if c.Writes() {
		request.Expect, request.Run, request.DryRun = c.options.Expect, c.options.Run, c.options.DryRun
		request.IdempotencyKey = cmp.Or(c.options.IdempotencyKey, uuid.NewString())
	}
	return request
}

type outcome struct {
	result json.RawMessage
	err    error
}

// ownWait lets an action that waits by itself answer first.
const ownWait = 3 * time.Second

// perform runs a call, and hands it to a durable job if it takes too long.
func (s *Server) perform(ctx context.Context, c call) (json.RawMessage, error) {
	request := s.request(ctx, c)
	work, cancel := context.WithCancel(s.life)
	stopWatching := context.AfterFunc(ctx, func() {
		if !s.inputEnded.Load() {
			cancel()
		}
	})
	defer stopWatching()
	done := make(chan outcome, 1)
	go func() {
		defer cancel()
		result, err := s.dispatch(work, request)
		done <- outcome{result, err}
	}()
	patience := s.Patience
	if _, waits := fieldNamed(c.Inputs(), "wait"); waits {
		patience += ownWait
	}
	select {
	case finished := <-done:
		return finished.result, finished.err
	case <-time.After(patience):
	}
	// A write goes on, and its key makes the job repeat its answer. A read starts over there.
	if request.IdempotencyKey == "" || request.DryRun {
		cancel()
	}
	job := request
	job.Action, job.Input = "jobs adopt", mustJSON(struct {
		Action string `json:"action"`
		Input  string `json:"input"`
	}{request.Action, string(request.Input)})
	job.Agent = false // no agent may name the action itself
	adopting, stop := context.WithTimeout(s.life, 10*time.Second)
	defer stop()
	return s.dispatch(adopting, job)
}

// maxDeaths is how many daemons one call may outlive.
const maxDeaths = 4

func (s *Server) dispatch(ctx context.Context, request porcelain.Request) (json.RawMessage, error) {
	for deaths := 0; ; deaths++ {
		reply, err := s.Dispatch(ctx, request, porcelain.Streams{})
		stopped := object.HasCode(err, daemon.CodeDied) || object.HasCode(err, work.CodeCancelled)
		if !stopped || ctx.Err() != nil || deaths == maxDeaths {
			if len(reply.JSON) == 0 {
				reply.JSON = json.RawMessage("{}")
			}
			return reply.JSON, err
		}
	}
}
