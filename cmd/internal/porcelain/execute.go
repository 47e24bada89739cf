package porcelain

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"runtime/debug"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
)

// Execute runs a request in this process. It is a [Dispatcher].
func (h *Host) Execute(ctx context.Context, request Request, streams Streams) (Reply, error) {
	return h.execute(ctx, request, streams, nil)
}

// execute shares the open store of parent, the action that made this call, if any.
func (h *Host) execute(ctx context.Context, request Request, streams Streams, parent *Session) (reply Reply, err error) {
	s, started := h.newSession(request.Caller, streams), time.Now()
	s.Display = request.Display
	if parent != nil {
		s.Trail = parent.Trail
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = object.Errorf(object.Unknown, work.CodeInternal, "mcl failed: %v\n%s", cause, debug.Stack()).
				WithRemedy("this is a bug in mcl; please report it with this message")
		}
		if usage := (*object.Error)(nil); errors.As(err, &usage) && usage.Code == work.CodeUsage && usage.Remedy == "" && s.Action != nil {
			err = s.Action.UsageError("%s", err.Error())
		}
		if err != nil {
			err = work.AsError(err)
		}
		s.Log(request.Action, started, reply.Exit, err)
		reply.sources = s.Trail.Sources()
	}()
	action, input, err := request.Decode()
	if err != nil {
		return Reply{}, err
	}
	if request.Agent && action.MCP == "" && parent == nil {
		return Reply{}, object.Errorf(object.BadInput, work.CodeNotForAgents, "an agent cannot run %s", action.Name).WithRemedy("ask a person to run it")
	}
	s.Action, s.Operation = action, action.Name
	if err := action.CheckInput(s, input); err != nil {
		return Reply{}, err
	}
	needs := action.NeedsFor(input)
	release, err := s.open(ctx, needs.Store, parent)
	if err != nil {
		return Reply{}, err
	}
	defer release()
	if s.Workspace != nil && parent == nil {
		if err := s.Workspace.CheckJournal(); object.HasCode(err, workspace.CodeLostWrites) {
			s.Notef("warning: this store has lost writes that it had confirmed, so what it shows may be wrong; `mcl fsck` says what to do")
		}
	}
	s.Alone = needs.Terminal && parent == nil && !h.Lasting
	run := func() (any, error) { return action.run(ctx, s, input) }
	if needs.Store >= Writes && !s.Workspace.ReadOnly && s.IdempotencyKey != "" && !s.DryRun && (parent == nil || parent.Workspace == nil) {
		return s.once(request, run)
	}
	out, err := run()
	if err != nil {
		return Reply{}, err
	}
	return s.render(out, s.JSON, !s.JSON)
}

// Decode finds the request's action and reads its input, refusing unknown fields.
func (r Request) Decode() (*Action, any, error) {
	action := Lookup(r.Action)
	if action == nil {
		return nil, nil, object.Errorf(object.BadInput, work.CodeUsage, "there is no action %q", r.Action).WithRemedy("see `mcl --help`")
	}
	input := action.NewInput()
	if len(r.Input) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(r.Input))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(input); err != nil {
			return nil, nil, action.UsageError("%s: %s", action.Name, strings.TrimPrefix(err.Error(), "json: "))
		}
	}
	return action, input, nil
}

func (h *Host) newSession(caller work.Caller, streams Streams) *Session {
	streams.Stdin = cmp.Or[io.Reader](streams.Stdin, strings.NewReader(""))
	streams.Stdout, streams.Stderr = cmp.Or(streams.Stdout, io.Discard), cmp.Or(streams.Stderr, io.Discard)
	return &Session{Store: work.NewStore(caller, streams.Stderr), Streams: streams, Host: h, Dispatch: h.Dispatch}
}

// Session calls use with a session on the store that the caller's Dir is in.
// It serves work that no request is waiting for, and a store that was just made.
func (h *Host) Session(ctx context.Context, caller work.Caller, streams Streams, use func(*Session) error) error {
	s := h.newSession(caller, streams)
	s.Action = &Action{}
	release, err := s.open(ctx, WritesIfItCan, nil)
	if err != nil {
		return err
	}
	defer release()
	return use(s)
}

func (s *Session) open(ctx context.Context, access Access, parent *Session) (release func(), err error) {
	release = func() {}
	if s.Root, err = workspace.Find(s.Dir); err != nil && access != NoStore {
		return nil, err
	}
	if s.Config, err = s.Root.Config(); err != nil || access == NoStore {
		return release, err
	}
	var opened *workspace.Workspace
	if parent != nil && parent.Workspace != nil {
		opened = parent.Workspace
	} else if opened, release, err = s.Host.acquire(ctx, s, access); err != nil {
		return nil, err
	}
	if err := s.Attach(opened); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func (s *Session) render(out any, asJSON, asText bool) (reply Reply, err error) {
	if exiter, ok := out.(Exiter); ok {
		reply.Exit = exiter.ExitCode()
	}
	if _, streamed := out.(Streamed); streamed {
		return reply, nil
	}
	if asJSON {
		if reply.JSON, err = work.MarshalJSON(out); err != nil {
			return Reply{}, err
		}
		if s.DryRun && bytes.HasPrefix(reply.JSON, []byte(`{"`)) && !bytes.Contains(reply.JSON, []byte(`"dry_run":`)) {
			reply.JSON = append([]byte(`{"dry_run":true,`), reply.JSON[1:]...)
		}
	}
	if asText {
		printer := Printer{color: s.Color}
		if s.Action.print != nil {
			s.Action.print(&printer, out)
		} else {
			printer.Block("", work.Outline(out))
		}
		if s.DryRun {
			printer.Linef("dry run: nothing was written")
		}
		reply.Text = printer.String()
	}
	return reply, nil
}

// IndentJSON lays JSON out for a person at a terminal.
func IndentJSON(encoded []byte) []byte {
	var indented bytes.Buffer
	if json.Indent(&indented, encoded, "", "  ") != nil {
		return encoded
	}
	return []byte(text.Sanitize(indented.String()))
}
