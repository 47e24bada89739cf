// Package mcp offers the registry's actions to agents over the Model Context
// Protocol. It decides nothing: each tool call becomes the same request that
// the CLI sends, marked as an agent's.
package mcp

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
)

// A Tool is a family of actions behind one flat schema.
type Tool struct {
	Name, Summary string
	Actions       []Action
	isCompact     bool
}

// An Action is one value of a tool's "action" field.
type Action struct {
	Tool, Verb string
	*porcelain.Action
	// only, if set, names the fields that it keeps in the compact mode.
	only []string
}

var families = []Tool{
	{Name: "system", Summary: "Learn how mcl works and whether it is well. Start with describe."},
	{Name: "query", Summary: "Find and read claims, Lean declarations and earlier failures. Search before you construct."},
	{Name: "source", Summary: "Record the papers, books and files that claims come from."},
	{Name: "claim", Summary: "Propose and relate mathematical claims, in words. What you send is an unverified candidate."},
	{Name: "formalization", Summary: "State a claim in Lean: a file whose theorem ends in sorry. Only a person's review says that it is faithful."},
	{Name: "research", Summary: "Prove claims in recorded runs. The loop is two calls: lease, then submit until the run closes."},
	{Name: "verify", Summary: "Have Lean's kernel judge a proof, and read what the evidence establishes. A rejected proof is a normal result."},
	{Name: "pedagogy", Summary: "Write lessons about claims and plan routes through them."},
	{Name: "release", Summary: "Gather claims with their evidence into packs that others can audit."},
}

// Tools lists the tools that have actions.
var Tools = sync.OnceValue(func() []Tool {
	var tools []Tool
	for _, tool := range families {
		for _, action := range porcelain.Actions() {
			if name, verb, _ := strings.Cut(action.MCP, "."); name == tool.Name {
				tool.Actions = append(tool.Actions, Action{Tool: name, Verb: verb, Action: action})
			}
		}
		slices.SortFunc(tool.Actions, func(a, b Action) int { return cmp.Compare(a.Verb, b.Verb) })
		if len(tool.Actions) > 0 {
			tools = append(tools, tool)
		}
	}
	return tools
})

// Writes reports whether the action changes the store.
func (a Action) Writes() bool { return a.Needs.Store >= porcelain.Writes || a.Attributed }

// Inputs lists the action's own fields that an agent may send.
func (a Action) Inputs() []porcelain.Field {
	return slices.DeleteFunc(slices.Clone(a.Fields()), func(f porcelain.Field) bool {
		return !f.ForAgents || a.only != nil && !slices.Contains(a.only, f.Name)
	})
}

// writeOptions are what every write takes beside its own fields.
type writeOptions struct {
	Expect         string `json:"expect"`
	IdempotencyKey string `json:"idempotency_key"`
	Run            string `json:"run"`
	DryRun         bool   `json:"dry_run"`
}

var writeFields = []porcelain.Field{
	{Name: "expect", Type: reflect.TypeFor[string](), Help: "the head cid you read; needed to change what exists"},
	{Name: "idempotency_key", Type: reflect.TypeFor[string](), Help: "a repeat with this key only repeats the answer"},
	{Name: "run", Type: reflect.TypeFor[string](), Help: "the run that this is part of"},
	{Name: "dry_run", Type: reflect.TypeFor[bool](), Help: "write nothing"},
}

func fieldNamed(fields []porcelain.Field, name string) (porcelain.Field, bool) {
	if at := slices.IndexFunc(fields, func(f porcelain.Field) bool { return f.Name == name }); at >= 0 {
		return fields[at], true
	}
	return porcelain.Field{}, false
}

// Signature lists the action's fields, the optional ones with a question mark.
func (a Action) Signature() string {
	var names []string
	for _, field := range a.Inputs() {
		if field.Required {
			names = append(names, field.Name)
		} else {
			names = append(names, field.Name+"?")
		}
	}
	return a.Verb + "(" + strings.Join(names, ", ") + ")"
}

// Verbs lists the values of the tool's "action" field.
func (t Tool) Verbs() []string {
	verbs := make([]string, len(t.Actions))
	for i, action := range t.Actions {
		verbs[i] = action.Verb
	}
	return verbs
}

// Description has one line for each action.
func (t Tool) Description() string {
	lines := []string{t.Summary}
	for _, action := range t.Actions {
		lines = append(lines, action.Signature()+": "+action.Summary)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// A property has one plain type, since some clients drop a tool with anything richer.
type property struct {
	Type        string    `json:"type"`
	Items       *property `json:"items,omitempty"`
	Enum        []string  `json:"enum,omitempty"`
	Description string    `json:"description,omitempty"`
}

func scalarType(field porcelain.Field) string {
	switch {
	case field.IsText():
		return "string"
	case field.Element().Kind() == reflect.Bool:
		return "boolean"
	}
	return "integer"
}

func isList(field porcelain.Field) bool { return field.Type.Kind() == reflect.Slice }

// TypeOf names a field's type for a reader.
func TypeOf(field porcelain.Field) string {
	if isList(field) {
		return "list of " + scalarType(field) + "s"
	}
	return scalarType(field)
}

// maxEnum keeps long lists of values out of schemas. An error or system.describe gives them.
const maxEnum = 12

// propertyOf describes a field from each of its uses in one tool.
func propertyOf(uses []porcelain.Field) property {
	common := slices.MaxFunc(uses, func(a, b porcelain.Field) int { return sharingHelp(uses, a) - sharingHelp(uses, b) })
	item := property{Type: scalarType(common)}
	if len(common.Enum) <= maxEnum && !slices.ContainsFunc(uses, func(f porcelain.Field) bool { return !slices.Equal(f.Enum, common.Enum) }) {
		item.Enum = common.Enum
	}
	if slices.ContainsFunc(uses, isList) {
		return property{Type: "array", Items: &item, Description: common.Help}
	}
	item.Description = common.Help
	return item
}

func sharingHelp(uses []porcelain.Field, field porcelain.Field) (count int) {
	for _, use := range uses {
		if use.Help == field.Help {
			count++
		}
	}
	return count
}

// Schema returns the tool's input schema. Only "action" is required there; each call is checked against its action.
func (t Tool) Schema() json.RawMessage {
	uses := map[string][]porcelain.Field{}
	for _, action := range t.Actions {
		for _, field := range action.Inputs() {
			uses[field.Name] = append(uses[field.Name], field)
		}
	}
	for _, field := range writeFields {
		if uses[field.Name] == nil && !t.isCompact && slices.ContainsFunc(t.Actions, Action.Writes) {
			uses[field.Name] = []porcelain.Field{field}
		}
	}
	properties := map[string]property{"action": {Type: "string", Enum: t.Verbs()}}
	for name, fields := range uses {
		properties[name] = propertyOf(fields)
	}
	if _, named := properties["ref"]; named {
		properties["ref"] = property{Type: "string", Description: "the name, ID or hash of what to act on"}
	}
	return mustJSON(struct {
		Type       string              `json:"type"`
		Properties map[string]property `json:"properties"`
		Required   []string            `json:"required"`
	}{"object", properties, []string{"action"}})
}

// mustJSON encodes a value that is made of strings, numbers and valid JSON.
func mustJSON(value any) json.RawMessage {
	encoded, err := work.MarshalJSON(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
