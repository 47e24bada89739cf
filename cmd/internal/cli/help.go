package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
)

// setHelp makes the help tiered: a few commands at first, the rest by topic, and common flags before rare ones.
func setHelp(root *cobra.Command) {
	standard := root.HelpFunc()
	root.SetHelpFunc(func(command *cobra.Command, args []string) {
		switch {
		case !command.HasParent():
			writeFirstPage(command.OutOrStdout(), command)
		case ActionOf(command) != nil:
			writeCommandHelp(command.OutOrStdout(), command)
		default:
			standard(command, args)
		}
	})
	root.SetHelpCommand(&cobra.Command{
		Use: "help [TOPIC | COMMAND]", Short: "Explain a topic or a command",
		RunE: func(_ *cobra.Command, words []string) error {
			topics := slices.DeleteFunc(slices.Clone(Topics), func(topic Topic) bool {
				return len(words) != 1 || words[0] != topic.Name && words[0] != "all"
			})
			if len(topics) > 0 {
				writeTopics(root.OutOrStdout(), root, topics)
				return nil
			}
			command, rest, _ := root.Find(words)
			if len(rest) > 0 && ActionOf(command) == nil {
				return unknownCommand(command, rest)
			}
			return command.Help()
		},
	})
}

func writeFirstPage(to io.Writer, root *cobra.Command) {
	fmt.Fprintf(to, "%s\nUsage: mcl [-C DIR] [--json] COMMAND    (COMMAND --help shows an example)\n\n", root.Short)
	for _, name := range firstSteps {
		fmt.Fprintf(to, "  %-8s %s\n", name, commandAt(root, []string{name}).Short)
	}
	fmt.Fprintln(to, "\nMore commands: mcl help TOPIC, or mcl help all")
	for _, topic := range Topics {
		fmt.Fprintf(to, "  %-11s %s\n", topic.Name, topic.Title)
	}
}

func writeTopics(to io.Writer, root *cobra.Command, topics []Topic) {
	for _, topic := range topics {
		fmt.Fprintf(to, "%s\n", topic.Title)
		for _, name := range topic.Commands {
			fmt.Fprintf(to, "  %-14s %s\n", name, commandAt(root, []string{name}).Short)
		}
		fmt.Fprintln(to)
	}
	fmt.Fprintln(to, "mcl COMMAND --help shows an example. mcl completion sets up your shell.")
}

func writeCommandHelp(to io.Writer, command *cobra.Command) {
	action := ActionOf(command)
	fmt.Fprintf(to, "%s\n\nUsage:\n  %s\n\nExamples:\n%s\n", command.Long, command.UseLine(), command.Example)
	if command.HasSubCommands() {
		fmt.Fprintln(to, "\nCommands:")
		for _, below := range command.Commands() {
			fmt.Fprintf(to, "  %-14s %s\n", below.Name(), below.Short)
		}
	}
	writeFlags := func(heading string, keep func(*pflag.Flag) bool) {
		chosen := pflag.FlagSet{}
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if flag.Name != "help" && keep(flag) {
				chosen.AddFlag(flag)
			}
		})
		if chosen.HasFlags() {
			fmt.Fprintf(to, "\n%s:\n%s", heading, chosen.FlagUsages())
		}
	}
	isCommon := func(flag *pflag.Flag) bool {
		return IsOwnFlag(action, flag) && (commonFlags[action.Name] == nil || slices.Contains(commonFlags[action.Name], flag.Name))
	}
	writeFlags("Flags", isCommon)
	writeFlags("Rarer flags", func(flag *pflag.Flag) bool { return IsOwnFlag(action, flag) && !isCommon(flag) })
	writeFlags("On every command that writes", func(flag *pflag.Flag) bool { return !IsOwnFlag(action, flag) })
	fmt.Fprintf(to, "\nOn every command:\n%s", command.InheritedFlags().FlagUsages())
}

// IsOwnFlag tells an action's flags from those that all writing commands take.
func IsOwnFlag(action *porcelain.Action, flag *pflag.Flag) bool {
	return slices.ContainsFunc(action.Fields(), func(field porcelain.Field) bool {
		return field.ForCLI && field.Arg == "" && field.Flag == flag.Name
	})
}

// Explanation returns an action's help, with a pointer to each command that it may be taken for.
func Explanation(action *porcelain.Action) string {
	paragraphs := []string{action.Summary + ".", strings.TrimSpace(action.Help)}
	for _, group := range namesakes {
		for _, other := range group {
			if other != action.Name && slices.Contains(group, action.Name) {
				paragraphs = append(paragraphs, fmt.Sprintf("This is not `mcl %s` (%s).", other, porcelain.Lookup(other).Summary))
			}
		}
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(paragraph string) bool { return paragraph == "" }), "\n\n")
}
