package mcltest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mathclaim/mcl/object"
)

// An Agent is the official MCP SDK's client, connected to a real `mcl serve`.
type Agent struct {
	*sdk.ClientSession
	// Server is the process, if it is on stdio.
	Server *os.Process
	t      testing.TB
}

// Args are a tool call's fields, beside its action.
type Args map[string]any

// Agent starts `mcl serve --as name` with any further flags.
func (u *User) Agent(name string, flags ...string) *Agent {
	u.t.Helper()
	command := u.Command(append([]string{"serve", "--as", name}, flags...)...)
	command.Stderr = os.Stderr
	agent := Connect(u.t, &sdk.CommandTransport{Command: command}, "")
	agent.Server = command.Process
	return agent
}

// Connect speaks one version of the protocol, or the SDK's latest for "".
func Connect(t testing.TB, transport sdk.Transport, protocol string) *Agent {
	t.Helper()
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &Agent{ClientSession: session, t: t}
}

// Try calls "tool.action" and decodes the answer into result, which may be nil.
// A refusal is an [*object.Error].
func (a *Agent) Try(result any, action string, args Args) error {
	tool, verb, _ := strings.Cut(action, ".")
	sent := Args{"action": verb}
	for name, value := range args {
		sent[name] = value
	}
	answer, err := a.CallTool(a.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: sent})
	if err != nil {
		return err
	}
	text := []byte(answer.Content[0].(*sdk.TextContent).Text)
	if answer.IsError {
		var refusal struct{ Error *object.Error }
		if err := json.Unmarshal(text, &refusal); err != nil || refusal.Error == nil {
			return fmt.Errorf("an error of no known shape: %s", text)
		}
		return refusal.Error
	} else if result == nil {
		return nil
	}
	return json.Unmarshal(text, result)
}

// Call is [Agent.Try] for a call that must succeed.
func (a *Agent) Call(result any, action string, args Args) {
	a.t.Helper()
	if err := a.Try(result, action, args); err != nil {
		a.t.Fatalf("%s %v: %v", action, args, err)
	}
}

// Refused makes a call that must fail with that code, and returns the remedy.
func (a *Agent) Refused(code, action string, args Args) (remedy string) {
	a.t.Helper()
	err := a.Try(nil, action, args)
	refusal, _ := err.(*object.Error) //nolint:errorlint // Try wraps nothing
	if refusal == nil || refusal.Code != code {
		a.t.Fatalf("%s %v: got %#v, want the error %s", action, args, err, code)
	}
	return refusal.Remedy
}
