package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
)

func helpOn(t *testing.T, args ...string) string {
	var page strings.Builder
	root := new(invocation).commands(args)
	root.SetOut(&page)
	root.SetArgs(args)
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestTheFirstPageFitsOneScreen(t *testing.T) {
	page := helpOn(t, "--help")
	lines := strings.Split(strings.TrimSuffix(page, "\n"), "\n")
	if len(lines) > 24 || page != helpOn(t, "help") {
		t.Errorf("the help has %d lines:\n%s", len(lines), page)
	}
	for _, line := range lines {
		if utf8.RuneCountInString(line) > 80 {
			t.Errorf("over 80 columns: %s", line)
		}
	}
}

func TestTheTopicsExplainEveryCommand(t *testing.T) {
	all, listed := helpOn(t, "help", "all"), slices.Clone(firstSteps)
	for _, topic := range Topics {
		if listed = append(listed, topic.Commands...); !strings.HasPrefix(helpOn(t, "help", topic.Name), topic.Title) {
			t.Errorf("there is no page on %s", topic.Name)
		}
	}
	for _, command := range Root().Commands() {
		if command.Short == "" || !strings.Contains(all, fmt.Sprintf("  %-14s %s\n", command.Name(), command.Short)) {
			t.Errorf("no topic explains %s", command.Name())
		}
		listed = slices.DeleteFunc(listed, func(name string) bool { return name == command.Name() })
	}
	if len(listed) > 0 {
		t.Errorf("the help lists %v, which are no commands", listed)
	}
}

func TestACommandsHelpShowsEveryFlagAndTheCommonOnesFirst(t *testing.T) {
	for _, action := range porcelain.Actions() {
		if action.Hidden {
			continue
		}
		page, flags := helpOn(t, append([]string{"help"}, strings.Fields(action.Name)...)...), 0
		first, _, _ := strings.Cut(page[strings.LastIndex(page, "Examples:"):], "Rarer flags:")
		for _, field := range action.Fields() {
			if field.ForCLI && field.Arg == "" {
				if flags++; !strings.Contains(page, " --"+field.Flag+" ") {
					t.Errorf("the help of %s leaves out --%s", action.Name, field.Flag)
				}
			}
		}
		for _, common := range commonFlags[action.Name] {
			if !strings.Contains(first, " --"+common+" ") {
				t.Errorf("%s does not show --%s first", action.Name, common)
			}
		}
		if flags > 10 && commonFlags[action.Name] == nil {
			t.Errorf("%s has %d flags: say which are common", action.Name, flags)
		}
	}
	if page := helpOn(t, "verify", "audit", "--help"); !strings.Contains(page, "This is not `mcl audit`") {
		t.Errorf("no word of its namesake:\n%s", page)
	}
}

func TestEveryCommandHasASummaryAndExamplesThatParse(t *testing.T) {
	for _, action := range porcelain.Actions() {
		if action.Summary == "" && (!action.Hidden || action.MCP != "") {
			t.Errorf("%s has no summary", action.Name)
		}
		if action.Hidden {
			continue
		}
		shown := false
		for _, args := range commandLines(action.Example) {
			command, err := parse(args)
			if err != nil {
				t.Errorf("%s: the example %q: %v", action.Name, args, err)
			}
			shown = shown || err == nil && ActionOf(command) == action
		}
		if !shown {
			t.Errorf("no example of %s runs it", action.Name)
		}
	}
}

func TestAWrongExampleDoesNotParse(t *testing.T) {
	for _, example := range []string{
		"mcl stauts x", "mcl trust ad bob", "mcl status x --verbosely", "mcl status x y", "mcl status", "mcl trust add bob bob.pub --role king",
	} {
		if _, err := parse(commandLines(example)[0]); err == nil {
			t.Errorf("%q parsed", example)
		}
	}
}

var (
	shellWord = regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'])+|\n`)
	quotes    = strings.NewReplacer(`"`, "", "'", "")
)

// commandLines returns the arguments of each run of mcl in some shell text.
func commandLines(script string) (lines [][]string) {
	var words []string
	for _, word := range shellWord.FindAllString(strings.ReplaceAll(script, "\\\n", " ")+"\n", -1) {
		if !slices.Contains([]string{"\n", "|", "&&", "<", ">", "#"}, word) {
			words = append(words, quotes.Replace(word))
			continue
		}
		if at := slices.Index(words, "mcl"); at >= 0 {
			lines = append(lines, words[at+1:])
		}
		words = nil
	}
	return lines
}

// parse does what running a command line would, short of reading its files and acting.
func parse(args []string) (*cobra.Command, error) {
	command, rest, err := new(invocation).commands(args).Find(args)
	if err != nil {
		return nil, err
	}
	action := ActionOf(command)
	if action == nil {
		return nil, unknownCommand(command, append(rest, ""))
	}
	if err := command.ParseFlags(rest); err != nil {
		return nil, err
	}
	input, arguments := action.NewInput(), command.Flags().Args()
	if placer, ok := input.(porcelain.ArgumentPlacer); ok {
		arguments = placer.PlaceArguments(arguments, command.Flags().Changed)
	}
	var positional, flagged []*fieldValue
	for _, field := range action.Fields() {
		if field.ForCLI && field.Arg != "" {
			positional = append(positional, &fieldValue{field: field})
		} else if field.ForCLI {
			flagged = append(flagged, command.Flags().Lookup(field.Flag).Value.(*fieldValue))
		}
	}
	if err := spread(action, positional, arguments); err != nil {
		return nil, err
	}
	for _, value := range slices.Concat(positional, flagged) {
		if file, ok := value.field.In(input).Addr().Interface().(*work.File); ok {
			file.Name = strings.Join(value.texts, "")
		} else if value.Type() != "FILE" {
			if err := value.store(input, "."); err != nil {
				return nil, err
			}
		}
	}
	return command, action.CheckInput(&porcelain.Session{Store: &work.Store{}}, input)
}
