// Package cli generates mcl's commands from the registry of actions.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mathclaim/mcl/cmd/internal/daemon"
	_ "github.com/mathclaim/mcl/cmd/internal/mcp" // registers `mcl serve`
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/catalog" // registers every action
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// An invocation is one run of the program.
type invocation struct {
	caller  work.Caller
	display porcelain.Display
	dir     string
	actor   string
	exit    int
}

// exitInterrupted is what shells report for Ctrl-C.
const exitInterrupted = 130

// Main runs a command line and returns its exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	run := &invocation{}
	root := run.commands(args)
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return run.exit
	}
	if !errors.As(err, new(*object.Error)) {
		err = object.Errorf(object.BadInput, work.CodeUsage, "%w", err).WithRemedy("see `%s --help`", command.CommandPath())
	}
	// A bad flag stops the parser, perhaps before it reaches --json.
	failure := work.AsError(err)
	report(failure, run.display.JSON || slices.Contains(args, "--json"))
	if ctx.Err() != nil {
		return exitInterrupted
	}
	return int(failure.Class)
}

func report(failure *object.Error, asJSON bool) {
	if asJSON {
		encoded, _ := work.MarshalJSON(struct {
			Error *object.Error `json:"error"`
		}{failure})
		if printJSON(encoded) == nil {
			return
		}
	}
	message := strings.ReplaceAll(strings.TrimSpace(failure.Message), "\n", "\n  ")
	fmt.Fprint(os.Stderr, text.Sanitize(fmt.Sprintf("error: %s [%s]\nremedy: %s\n", message, failure.Code, failure.Remedy)))
}

// printJSON indents for a person, and keeps to one line for a program.
func printJSON(encoded []byte) error {
	if isTerminal(os.Stdout) {
		encoded = porcelain.IndentJSON(encoded)
	}
	_, err := os.Stdout.Write(append(encoded, '\n'))
	return err
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (run *invocation) dispatch(command *cobra.Command, action *porcelain.Action, input any) error {
	encoded, err := json.Marshal(input)
	if err != nil {
		return err
	}
	caller, display := run.caller, run.display
	caller.Environ = os.Environ()
	plain := os.Getenv("TERM") == "dumb"
	display.Screen = isTerminal(os.Stdout)
	display.Color = display.Screen && os.Getenv("NO_COLOR") == "" && !plain
	caller.Interactive = isTerminal(os.Stderr) && !plain
	if takesWriteFlags(action) {
		caller.Actor = findActor(run.actor, caller.Dir)
	}
	router := daemon.NewRouter()
	defer func() { _ = router.Close() }() // every acknowledged write is in the log already
	reply, err := router.Dispatch(command.Context(), porcelain.Request{Caller: caller, Display: display, Action: action.Name, Input: encoded},
		porcelain.Streams{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	if err != nil {
		return err
	}
	run.exit = reply.Exit
	if len(reply.JSON) > 0 && string(reply.JSON) != "null" {
		if err := printJSON(reply.JSON); err != nil {
			return work.AsError(err)
		}
	}
	if reply.Text != "" {
		if _, err := os.Stdout.WriteString(reply.Text); err != nil {
			return work.AsError(err)
		}
	}
	return nil
}
