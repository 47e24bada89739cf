package mcp

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
)

// ExampleCall returns arguments that the action accepts, made from the first
// of its command-line examples that has all that an agent needs.
func (a Action) ExampleCall() json.RawMessage {
	var values map[string][]string
	for line := range strings.Lines(strings.TrimSpace(a.Example)) {
		read := a.readExample(line)
		complete := !slices.ContainsFunc(a.Fields(), func(f porcelain.Field) bool {
			return f.ForAgents && f.Required && read[f.Name] == nil || !f.ForAgents && !f.Required && read[f.Name] != nil
		})
		if values == nil || complete {
			values = read
		}
		if complete {
			break
		}
	}
	example := `{"action":` + string(mustJSON(a.Verb))
	for _, field := range a.Inputs() {
		texts := values[field.Name]
		switch {
		case texts == nil && !field.Required:
			continue
		case field.Element() == reflect.TypeFor[work.File]():
			texts = []string{sampleFile(field.Name, texts)}
		case texts == nil && field.Enum != nil:
			texts = field.Enum[:1]
		case texts == nil:
			texts = []string{field.Name}
		}
		if value, ok := conform(field, mustJSON(texts)); ok {
			example += `,"` + field.Name + `":` + string(value)
		}
	}
	return json.RawMessage(example + "}")
}

// sampleFile stands in for a path, since an agent sends the content.
func sampleFile(field string, paths []string) string {
	switch {
	case field == "proof":
		return "theorem two : 1 + 1 = 2 := by decide"
	case len(paths) > 0 && strings.HasSuffix(paths[0], ".lean"):
		return "theorem two : 1 + 1 = 2 := sorry"
	}
	return "the content itself, as text"
}

// readExample returns the values that a command line gives each field.
func (a Action) readExample(line string) map[string][]string {
	words := shellWords(line)
	name := strings.Fields("mcl " + a.Name)
	for _, alias := range a.Aliases {
		if prefix := strings.Fields("mcl " + alias); len(words) >= len(prefix) && slices.Equal(words[:len(prefix)], prefix) {
			name = prefix
		}
	}
	words = words[min(len(name), len(words)):]
	positional := slices.DeleteFunc(slices.Clone(a.Fields()), func(f porcelain.Field) bool { return f.Arg == "" })
	values := map[string][]string{}
	for i := 0; i < len(words); i++ {
		flag, value, joined := strings.Cut(words[i], "=")
		at := slices.IndexFunc(a.Fields(), func(f porcelain.Field) bool { return flag == "--"+f.Flag || flag == "-"+f.Short && f.Short != "" })
		switch {
		case at >= 0:
			field := a.Fields()[at]
			if scalarType(field) == "boolean" {
				value = "true"
			} else if !joined && i+1 < len(words) {
				i++
				value = words[i]
			}
			values[field.Name] = append(values[field.Name], value)
		case strings.HasPrefix(flag, "--"):
			return values // a flag of every command, which comes last
		case len(positional) > 0:
			values[positional[0].Name] = append(values[positional[0].Name], words[i])
			if !isList(positional[0]) {
				positional = positional[1:]
			}
		}
	}
	return values
}

// shellWords splits the first command of a line.
func shellWords(line string) []string {
	var words []string
	for _, word := range regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`).FindAllString(line, -1) {
		if slices.Contains([]string{"#", "|", ">", "<", "&&"}, word) {
			break
		} else if len(word) > 1 && (word[0] == '"' || word[0] == '\'') {
			word = word[1 : len(word)-1]
		}
		words = append(words, word)
	}
	return words
}
