package porcelain

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Caller is who asks for an action, and how. It crosses the daemon's socket.
type Caller struct {
	// Dir is the absolute folder that the command runs in.
	Dir string
	// Environ is the caller's environment. The daemon's own may be older.
	Environ []string
	Actor   object.Actor
	// Agent is set for a call over MCP.
	Agent bool
	// Client tells one MCP connection from another.
	Client string
	// Patience, if set, is the longest that an action should wait for a job.
	Patience time.Duration
	// JSON asks for the result as JSON; otherwise it is rendered as text.
	JSON, Color bool
	// Screen means that stdout is a terminal; Interactive that stderr is, so progress can be redrawn.
	Screen, Interactive bool

	Run, Expect, IdempotencyKey string
	DryRun                      bool
}

// Getenv returns one of the caller's environment variables.
func (c *Caller) Getenv(name string) string {
	for _, entry := range slices.Backward(c.Environ) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// Streams are a caller's standard streams. Only an action that returns
// [Streamed] writes to Stdout; progress and notes go to Stderr.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A Session is one call of an action.
type Session struct {
	Caller
	Streams
	Action *Action
	Host   *Host
	// Root is the store that Dir is in, or "" if there is none.
	Root   workspace.Root
	Config workspace.Config
	// Policy is the store's, or the default for an action that uses no store.
	Policy verify.Policy

	// Workspace and View are set if the action needs the store.
	Workspace *workspace.Workspace
	View      index.View

	// Dispatch, if set, carries the calls that this action makes to wherever they must run.
	Dispatch Dispatcher

	// Trail collects what the log says of this call.
	Trail *Trail

	expectChecked bool
	entitiesMade  int
}

// A Request names an action and gives its input.
type Request struct {
	Caller
	Action string
	// Input is the action's input as JSON.
	Input json.RawMessage
}

// A Reply is an action's result.
type Reply struct {
	// JSON or Text is set, as the caller asked. Both are empty after [Streamed].
	JSON json.RawMessage
	Text string
	Exit int
}

// A Dispatcher runs a request, here or in the daemon. Its errors are [*object.Error].
type Dispatcher func(context.Context, Request, Streams) (Reply, error)

// Call runs another action as the same caller and decodes its result.
func Call[Out any](ctx context.Context, s *Session, action string, input any) (Out, error) {
	var out Out
	encoded, err := json.Marshal(input)
	if err != nil {
		return out, err
	}
	request := Request{s.Caller, action, encoded}
	request.JSON = true
	var reply Reply
	if s.Dispatch != nil && s.Workspace == nil {
		reply, err = s.Dispatch(ctx, request, s.Streams)
	} else {
		reply, err = s.Host.execute(ctx, request, s.Streams, s)
	}
	if err != nil {
		return out, err
	}
	return out, json.Unmarshal(reply.JSON, &out)
}

// Notef tells the user something on stderr.
func (s *Session) Notef(format string, args ...any) {
	_, _ = fmt.Fprintln(s.Stderr, Sanitize(fmt.Sprintf(format, args...)))
}

// Usagef returns a bad-usage error that shows the action's example.
func (s *Session) Usagef(format string, args ...any) error {
	return s.Action.UsageError(format, args...)
}

// Head returns the current version of the entity that word names.
func (s *Session) Head(word string, kinds ...object.Kind) (object.Record, error) {
	head, err := HeadIn(s.View, word, kinds...)
	s.Trail.note(head)
	return head, err
}

// HeadIn is [Session.Head] for any view, such as a [Writer]'s.
func HeadIn(view index.View, word string, kinds ...object.Kind) (object.Record, error) {
	id, err := view.ResolveEntity(word, kinds...)
	if err != nil {
		return object.Record{}, err
	}
	return object.Head(view, id)
}

// Status derives a claim's status under the store's policy.
func (s *Session) Status(claim object.EntityID) (verify.Status, error) {
	return verify.Assess(s.View, s.Policy, claim)
}

// ChangePolicy edits the store's policy. No agent may.
func (s *Session) ChangePolicy(change func(*verify.Policy) error) error {
	if s.Agent {
		return object.Errorf(object.BadInput, "not_for_agents", "an agent cannot change trust or policy").WithRemedy("ask the store's owner")
	}
	policy, err := s.Workspace.ChangePolicy(s.DryRun, change)
	if err == nil {
		s.Policy = policy
	}
	return err
}
