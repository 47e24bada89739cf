package mcp

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// A call is a tool call that names an action and has only that action's fields.
type call struct {
	Action
	input   json.RawMessage
	options writeOptions
}

func (t Tool) readCall(arguments json.RawMessage) (call, error) {
	var given map[string]json.RawMessage
	var verb string
	if json.Unmarshal(arguments, &given) == nil {
		_ = json.Unmarshal(given["action"], &verb) // anything but a string names no action
	}
	at := slices.Index(t.Verbs(), strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(verb), "-", "_"), t.Name+"."))
	if at < 0 {
		return call{}, t.Actions[0].misuse("%s needs an action, one of: %s", t.Name, strings.Join(t.Verbs(), ", "))
	}
	delete(given, "action")
	return t.Actions[at].readFields(given)
}

func (a Action) readFields(given map[string]json.RawMessage) (call, error) {
	input, options := map[string]json.RawMessage{}, map[string]json.RawMessage{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, into := bytes.TrimSpace(given[name]), input
		// Some clients fill in every field of the schema.
		if slices.Contains([]string{"null", `""`, "[]", "{}", "false", "0"}, string(value)) && !a.readsAsText(name, value) {
			continue
		}
		field, known := fieldNamed(a.Inputs(), name)
		if !known {
			if field, known = fieldNamed(writeFields, name); known && !a.Writes() {
				continue // a read has nothing to guard or repeat
			}
			into = options
		}
		if !known {
			return call{}, a.misuse("%s has no field %.40q; it is %s", a.MCP, name, a.Signature())
		}
		if into[name], known = conform(field, value); !known {
			return call{}, a.misuse("%s must be of type %s", name, TypeOf(field))
		}
	}
	for _, field := range a.Inputs() {
		if field.Required && input[field.Name] == nil {
			return call{}, a.misuse("%s needs %s: %s", a.MCP, field.Name, field.Help)
		}
	}
	read := call{Action: a, input: mustJSON(input)}
	return read, json.Unmarshal(mustJSON(options), &read.options)
}

// readsAsText keeps a 0 or false that stands for text, such as a witness.
func (a Action) readsAsText(name string, value []byte) bool {
	field, known := fieldNamed(a.Inputs(), name)
	return known && field.IsText() && (string(value) == "0" || string(value) == "false")
}

// conform gives a value its field's type, where there is only one way to read it so.
func conform(field porcelain.Field, value json.RawMessage) (json.RawMessage, bool) {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		items = []json.RawMessage{value}
	}
	for i, item := range items {
		var ok bool
		if items[i], ok = conformScalar(scalarType(field), item); !ok {
			return nil, false
		}
	}
	switch {
	case isList(field):
		return mustJSON(items), true
	case len(items) == 1:
		return items[0], true
	}
	return nil, false
}

func conformScalar(wanted string, value json.RawMessage) (json.RawMessage, bool) {
	text := string(value)
	if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") || text == "null" {
		return nil, false
	}
	_ = json.Unmarshal(value, &text) // a number or a boolean stays as it was written
	switch wanted {
	case "boolean":
		return json.RawMessage(text), text == "true" || text == "false"
	case "integer":
		number, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, 64)
		return mustJSON(number), err == nil
	}
	return mustJSON(text), true
}

func (a Action) misuse(format string, args ...any) *object.Error {
	return object.Errorf(object.BadInput, work.CodeUsage, format, args...).WithRemedy("for example: %s", a.ExampleCall())
}
