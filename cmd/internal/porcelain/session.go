package porcelain

import (
	"context"
	"encoding/json"
	"io"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
)

// Display is how a caller wants a result.
type Display struct {
	// JSON asks for it as JSON; otherwise it is rendered as text.
	JSON, Color bool
	// Screen means that stdout is a terminal.
	Screen bool
}

// Streams are a caller's standard streams. Only an action that returns
// [Streamed] writes to Stdout; progress and notes go to Stderr.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A Session is one call of an action. A family passes its Store, or its Judge, on to a service.
type Session struct {
	*work.Store
	Display
	Streams
	Action *Action
	Host   *Host
	// Dispatch, if set, carries the calls that this action makes to wherever they must run.
	Dispatch Dispatcher
}

// JudgeService names the host's [judge.Pool].
const JudgeService = "judge"

// Judge returns the judge for this call. Its Lean processes are shared by all that the host runs.
func (s *Session) Judge(limits Limits) *judge.Judge {
	pool := ServiceOf(s.Host, JudgeService, func() *judge.Pool { return judge.NewPool(s.Config) })
	return pool.Judge(s.Store, judge.Limits(limits))
}

// A Request names an action and gives its input.
type Request struct {
	work.Caller
	Display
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

	// sources are those of [work.Trail.Sources], and are set even beside an error.
	sources []object.CID
}

// A Dispatcher runs a request, here or in the daemon. Its errors are [*object.Error].
type Dispatcher func(context.Context, Request, Streams) (Reply, error)

// A Step is a registered action, for another action that must have it run elsewhere, as one at the terminal does.
type Step[In, Out any] struct{ name string }

// Call runs the step as the same caller.
func (step Step[In, Out]) Call(ctx context.Context, s *Session, input In) (Out, error) {
	var out Out
	encoded, err := json.Marshal(input)
	if err != nil {
		return out, err
	}
	request := Request{s.Caller, s.Display, step.name, encoded}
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
