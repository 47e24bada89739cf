package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
)

// firstSteps orders the everyday commands as a new user meets them.
var firstSteps = []string{"init", "add", "check", "trust", "review", "status", "list", "search", "demo"}

// Groups lists the sections of the help in order.
var Groups = []porcelain.Group{
	porcelain.Everyday, porcelain.Explore, porcelain.Share, porcelain.Families, porcelain.Govern, porcelain.Maintain, porcelain.Plumbing,
}

// GroupOf returns the section of the help that lists a top-level command.
func GroupOf(command *cobra.Command) porcelain.Group {
	if action := ActionOf(command); action != nil && action.Group != "" {
		return action.Group
	}
	if family := porcelain.FamilyOf(command.Name()); family.Group != "" {
		return family.Group
	}
	return porcelain.Maintain
}

// help keeps the top level to one screen: everyday commands explained, the others named.
func help(standard func(*cobra.Command, []string)) func(*cobra.Command, []string) {
	return func(command *cobra.Command, args []string) {
		if command.HasParent() {
			standard(command, args)
			return
		}
		grouped := map[porcelain.Group][]*cobra.Command{}
		for _, child := range command.Commands() {
			if !child.Hidden && child.Name() != "help" {
				grouped[GroupOf(child)] = append(grouped[GroupOf(child)], child)
			}
		}
		var page strings.Builder
		fmt.Fprintf(&page, "%s\nUsage: mcl [-C DIR] [--json] COMMAND    (COMMAND --help shows an example)\n\n", command.Short)
		everyday := grouped[porcelain.Everyday]
		slices.SortStableFunc(everyday, func(a, b *cobra.Command) int { return stepOf(a) - stepOf(b) })
		for _, child := range everyday {
			fmt.Fprintf(&page, "  %-8s %s\n", child.Name(), child.Short)
		}
		page.WriteString("\n")
		for _, group := range Groups[1:] {
			writeNames(&page, group, grouped[group])
		}
		_, _ = fmt.Fprint(command.OutOrStdout(), page.String())
	}
}

func stepOf(command *cobra.Command) int {
	if at := slices.Index(firstSteps, command.Name()); at >= 0 {
		return at
	}
	return len(firstSteps)
}

func writeNames(page *strings.Builder, group porcelain.Group, commands []*cobra.Command) {
	const indent, width = 10, 80
	line := fmt.Sprintf("%-*s", indent-1, group+":")
	for _, command := range commands {
		if len(line)+1+len(command.Name()) > width {
			page.WriteString(line + "\n")
			line = strings.Repeat(" ", indent-1)
		}
		line += " " + command.Name()
	}
	page.WriteString(line + "\n")
}
