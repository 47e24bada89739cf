package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// Root returns the whole command tree, for generating documentation.
func Root() *cobra.Command { return new(invocation).commands(nil) }

// commands builds the tree. Only a command whose first word is in args gets
// its flags, since reading every action's input would slow every start.
func (run *invocation) commands(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "mcl",
		Short: "mcl keeps mathematical claims as git keeps code, and derives what is proved.",
		Args:  cobra.ArbitraryArgs, RunE: unknownCommand,
		Version: porcelain.Version, SilenceErrors: true, SilenceUsage: true,
	}
	root.PersistentFlags().StringVarP(&run.dir, "directory", "C", "", "run as if started in `DIR`")
	root.PersistentFlags().BoolVar(&run.display.JSON, "json", false, "print the result as one JSON object")
	for _, action := range porcelain.Actions() {
		if action.Hidden {
			continue
		}
		for _, name := range append([]string{action.Name}, action.Aliases...) {
			words := strings.Fields(name)
			command := commandAt(root, words)
			command.Short, command.Annotations = action.Summary, map[string]string{annotationAction: action.Name}
			if args == nil || slices.Contains(args, words[0]) {
				run.attach(command, action)
			}
		}
	}
	setHelp(root)
	return root
}

const annotationAction = "action"

// ActionOf returns the action that a command runs, or nil for a family's first word.
func ActionOf(command *cobra.Command) *porcelain.Action {
	return porcelain.Lookup(command.Annotations[annotationAction])
}

// commandAt finds or makes the command of those words, and its family.
func commandAt(parent *cobra.Command, words []string) *cobra.Command {
	if len(words) == 0 {
		return parent
	}
	for _, command := range parent.Commands() {
		if command.Name() == words[0] {
			return commandAt(command, words[1:])
		}
	}
	command := &cobra.Command{Use: words[0], Short: families[words[0]], Args: cobra.ArbitraryArgs, RunE: unknownCommand}
	// A mistyped word deserves its suggestion, whatever flags follow it.
	command.FParseErrWhitelist.UnknownFlags = true
	parent.AddCommand(command)
	return commandAt(command, words[1:])
}

func unknownCommand(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return command.Help()
	}
	failure := object.Errorf(object.BadInput, work.CodeUsage, "%s has no command %q", command.CommandPath(), args[0])
	command.SuggestionsMinimumDistance = 2
	if similar := command.SuggestionsFor(args[0]); len(similar) > 0 {
		return failure.WithRemedy("did you mean `%s %s`?", command.CommandPath(), strings.Join(similar, "` or `"+command.CommandPath()+" "))
	}
	return failure.WithRemedy("see `%s --help`", command.CommandPath())
}

// takesWriteFlags is also true for an action at the terminal that writes through another.
func takesWriteFlags(action *porcelain.Action) bool {
	return action.Needs.Store >= porcelain.Writes || action.Attributed
}

func (run *invocation) attach(command *cobra.Command, action *porcelain.Action) {
	command.Long = Explanation(action)
	command.Example = "  " + strings.ReplaceAll(strings.TrimSpace(action.Example), "\n", "\n  ")
	command.FParseErrWhitelist.UnknownFlags = false
	var positional, flagged []*fieldValue
	for _, field := range action.Fields() {
		value := &fieldValue{field: field}
		switch {
		case !field.ForCLI:
		case field.Arg != "":
			command.Use += " " + field.Arg
			positional = append(positional, value)
		default:
			value.addTo(command)
			flagged = append(flagged, value)
		}
	}
	command.Flags().SortFlags = false
	if takesWriteFlags(action) {
		run.addWriteFlags(command)
	}
	command.ValidArgsFunction = run.completeArgument(positional)
	command.RunE = func(command *cobra.Command, args []string) error {
		input := action.NewInput()
		if placer, ok := input.(porcelain.ArgumentPlacer); ok {
			args = placer.PlaceArguments(args, command.Flags().Changed)
		}
		if err := spread(action, positional, args); err != nil {
			return err
		}
		if err := run.settleDir(); err != nil {
			return err
		}
		for _, value := range slices.Concat(positional, flagged) {
			if err := value.store(input, run.caller.Dir); err != nil {
				return work.AsError(err)
			}
		}
		return run.dispatch(command, action, input)
	}
}

func (run *invocation) addWriteFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&run.actor, "actor", "", "write as `NAME` (default: the git identity, else the login)")
	flags.BoolVar(&run.caller.DryRun, "dry-run", false, "show what would happen, and write nothing")
	flags.StringVar(&run.caller.IdempotencyKey, "idempotency-key", "", "repeating the command with this `KEY` repeats only its answer")
	// An action may give these two a meaning of its own.
	if flags.Lookup("run") == nil {
		flags.StringVar(&run.caller.Run, "run", "", "record the write as part of `RUN`")
	}
	if flags.Lookup("expect") == nil {
		flags.StringVar(&run.caller.Expect, "expect", "", "write only if `HEAD` is still the current version")
	}
}

// spread deals the arguments out to the positional fields.
func spread(action *porcelain.Action, positional []*fieldValue, args []string) error {
	for i, value := range positional {
		take := min(len(args), 1)
		if strings.Contains(value.field.Arg, "...") {
			take = max(len(args)-len(positional[i+1:]), 0)
		}
		value.texts, args = args[:take], args[take:]
	}
	if len(args) > 0 {
		return action.UsageError("%s does not take the argument %q; quote text that has spaces", action.Name, args[0])
	}
	return nil
}

func (run *invocation) settleDir() (err error) {
	if run.caller.Dir, err = filepath.Abs(run.dir); err != nil {
		return work.AsError(err)
	}
	if info, err := os.Stat(run.caller.Dir); err != nil || !info.IsDir() {
		return object.Errorf(object.BadInput, work.CodeBadPath, "%s is not a folder", run.caller.Dir).WithRemedy("check the path after -C")
	}
	return nil
}
