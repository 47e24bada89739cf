package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mathclaim/mcl/cmd/internal/cli"
	"github.com/mathclaim/mcl/cmd/internal/mcp"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
)

// A listing is a set of lines. Each is one promise, worded so that a
// compatible change only adds lines.
type listing map[string]bool

func (l listing) add(format string, args ...any) { l[fmt.Sprintf(format, args...)] = true }

func (l listing) bytes() []byte {
	return []byte(strings.Join(slices.Sorted(maps.Keys(l)), "\n") + "\n")
}

// below lists a command and all those under it.
func below(command *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{command}
	for _, child := range command.Commands() {
		all = append(all, below(child)...)
	}
	return all
}

// listCommands lists every command, argument, flag, result field and MCP action.
func listCommands() listing {
	lines := listing{}
	for _, command := range below(cli.Root()) {
		lines.addCommand(command)
	}
	for _, tool := range mcp.Tools() {
		for _, action := range tool.Actions {
			lines.addToolAction(action)
		}
	}
	return lines
}

func (l listing) addCommand(command *cobra.Command) {
	path := command.CommandPath()
	action := cli.ActionOf(command)
	if action != nil && path != "mcl "+action.Name {
		l.add("%s: is mcl %s", path, action.Name)
		return
	}
	l.add("%s: command", path)
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.NoOptDefVal == "" {
			l.add("%s: flag --%s VALUE", path, flag.Name)
		} else {
			l.add("%s: flag --%s", path, flag.Name)
		}
		if flag.Shorthand != "" {
			l.add("%s: flag -%s is --%s", path, flag.Shorthand, flag.Name)
		}
	})
	if action == nil {
		return
	}
	position := 0
	for _, field := range action.Fields() {
		if !field.ForCLI {
			continue
		}
		label := "flag --" + field.Flag
		if field.Arg != "" {
			position++
			label = fmt.Sprintf("argument %d %s", position, field.Name)
			l.add("%s: %s", path, label)
		}
		for _, word := range field.Enum {
			l.add("%s: %s takes %s", path, label, word)
		}
	}
	l.addResult(path, action)
}

func (l listing) addToolAction(action mcp.Action) {
	name := "mcp " + action.MCP
	for _, field := range action.Inputs() {
		l.add("%s: input %s %s", name, field.Name, mcp.TypeOf(field))
		for _, word := range field.Enum {
			if !field.ForCLI || action.Hidden {
				l.add("%s: input %s takes %s", name, field.Name, word)
			}
		}
	}
	if action.Hidden {
		l.add("%s: action", name)
		l.addResult(name, action.Action)
	} else {
		l.add("%s: is mcl %s", name, action.Name)
	}
}

func (l listing) addResult(name string, action *porcelain.Action) {
	l.addFields(name+": result ", new(describer).describe(resultOf(action)))
}

func (l listing) addFields(path string, schema *jsonschema.Schema) {
	if schema.Items != nil {
		l.addValue(path+"[]", schema.Items)
	}
	if schema.AdditionalProperties != nil {
		l.addValue(path+".*", schema.AdditionalProperties)
	}
	for name, property := range schema.Properties {
		l.addValue(path+"."+name, property)
	}
}

// addValue lists only leaves, which imply the objects and lists above them.
func (l listing) addValue(path string, schema *jsonschema.Schema) {
	switch {
	case schema.Items != nil || schema.AdditionalProperties != nil || len(schema.Properties) > 0:
		l.addFields(path, schema)
	case schema.Type != "":
		l.add("%s %s", path, schema.Type)
	case schema.Types != nil:
		l.add("%s %s", path, schema.Types[0])
	default:
		l.add("%s any", path)
	}
}
