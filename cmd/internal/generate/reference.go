package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mathclaim/mcl/cmd/internal/cli"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
)

const referenceOpening = `# Commands

<!-- Written by "make generate" from the commands' own help. Change that, not this. -->

Exit 0 means yes; 1 no (rejected, corrupt, in conflict); 2 bad usage or input; 3 could not tell (no Lean, a limit hit, a disk fault). [schemas/results](../schemas/results) describes the main results and the error object, whose [codes](#error-codes) are listed last.

`

// reference writes the command reference, by the topics of the help.
func reference() []byte {
	root := cli.Root()
	var page, body strings.Builder
	page.WriteString(referenceOpening)
	written := map[string]bool{}
	for _, topic := range cli.Topics {
		fmt.Fprintf(&body, "\n## %s\n", topic.Title)
		var links []string
		for _, name := range topic.Commands {
			links = append(links, fmt.Sprintf("[%s](#mcl-%[1]s)", name))
			if top, _, _ := root.Find([]string{name}); !written[name] {
				for _, command := range below(top) {
					writeCommand(&body, command)
				}
			}
			written[name] = true
		}
		fmt.Fprintf(&page, "- **%s:** %s\n", topic.Title, strings.Join(links, ", "))
	}
	page.WriteString("\nEvery command takes:\n\n")
	root.PersistentFlags().VisitAll(func(flag *pflag.Flag) { writeFlag(&page, flag) })
	page.WriteString("\nA command marked *writes* also takes:\n\n")
	add, _, _ := root.Find([]string{"add"})
	add.Flags().VisitAll(func(flag *pflag.Flag) {
		if !cli.IsOwnFlag(cli.ActionOf(add), flag) {
			writeFlag(&page, flag)
		}
	})
	return []byte(page.String() + body.String())
}

func writeCommand(page *strings.Builder, command *cobra.Command) {
	action, path := cli.ActionOf(command), command.CommandPath()
	if action != nil && path != "mcl "+action.Name && command.Parent().HasParent() {
		return // an alias is named under its command
	}
	level := "###"
	if command.Parent().HasParent() {
		level = "####"
	}
	fmt.Fprintf(page, "\n%s %s\n\n", level, path)
	switch {
	case action == nil:
		fmt.Fprintf(page, "%s.\n", markdown(command.Short))
		return
	case path != "mcl "+action.Name:
		fmt.Fprintf(page, "Short for `mcl %s`.\n", action.Name)
		return
	}
	fmt.Fprintf(page, "`%s`%s\n\n", path+strings.TrimPrefix(command.Use, command.Name()), marks(action))
	fmt.Fprintf(page, "%s\n\n", markdown(cli.Explanation(action)))
	before := page.Len()
	for _, field := range action.Fields() {
		if field.ForCLI && field.Arg != "" {
			fmt.Fprintf(page, "- `%s`: %s\n", strings.Trim(field.Arg, "[]"), markdown(field.Usage()))
		}
	}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if cli.IsOwnFlag(action, flag) {
			writeFlag(page, flag)
		}
	})
	if page.Len() > before {
		page.WriteString("\n")
	}
	fmt.Fprintf(page, "```sh\n%s\n```\n", strings.TrimSpace(action.Example))
}

func marks(action *porcelain.Action) (text string) {
	if action.Needs.Store >= porcelain.Writes || action.Attributed {
		text += " · *writes*"
	}
	for _, alias := range action.Aliases {
		text += " · also `mcl " + alias + "`"
	}
	if action.MCP != "" {
		text += " · MCP `" + action.MCP + "`"
	}
	return text
}

func writeFlag(page *strings.Builder, flag *pflag.Flag) {
	placeholder, usage := pflag.UnquoteUsage(flag)
	name := strings.TrimSpace("--" + flag.Name + " " + placeholder)
	if flag.Shorthand != "" {
		name = "-" + flag.Shorthand + ", " + name
	}
	fmt.Fprintf(page, "- `%s`: %s\n", name, markdown(usage))
}

var markup = strings.NewReplacer("<", `\<`, "*", `\*`, `\`, `\\`, "$", `\$`)

// markdown keeps help text from reading as markup, but for its code spans.
func markdown(help string) string {
	parts := strings.Split(help, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = markup.Replace(parts[i])
	}
	return strings.Join(parts, "`")
}
