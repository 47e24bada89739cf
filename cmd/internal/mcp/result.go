package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// MaxResult is the most bytes of JSON in an answer. Clients cut or refuse more.
const MaxResult = 20_000

// answer puts the whole result in both places, since clients show one or the other.
func answer(result json.RawMessage, isError bool) *protocol.CallToolResult {
	result = fit(inAgentsTerms(result))
	return &protocol.CallToolResult{
		Content: []protocol.Content{protocol.NewTextContent(string(result))}, RawStructuredContent: result, IsError: isError,
	}
}

// refusal gives the error the shape that --json does, with an example in the agent's own terms.
func refusal(err error, action Action) *protocol.CallToolResult {
	failure := work.AsError(err)
	if action.Action != nil && (strings.HasPrefix(failure.Remedy, "for example: mcl") || strings.HasSuffix(failure.Remedy, "--help")) {
		failure.Remedy = "for example: " + string(action.ExampleCall())
	}
	failure.Remedy = namingActions(failure.Remedy)
	return answer(mustJSON(struct {
		Error *object.Error `json:"error"`
	}{failure}), true)
}

// inAgentsTerms rewrites a result's advice, which is written for the command line.
func inAgentsTerms(result json.RawMessage) json.RawMessage {
	var advice struct{ Next string }
	if !bytes.Contains(result, []byte("`mcl ")) || json.Unmarshal(result, &advice) != nil {
		return result
	}
	field := func(text string) []byte { return append([]byte(`"next":`), mustJSON(text)...) }
	return bytes.Replace(result, field(advice.Next), field(namingActions(advice.Next)), 1)
}

var quotedCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`mcl [^`]+`") })

// namingActions follows each command in a text with its action, or says that it has none.
func namingActions(text string) string {
	return quotedCommand().ReplaceAllStringFunc(text, func(command string) string {
		words := strings.Fields(strings.Trim(command, "`"))[1:]
		for length := min(len(words), 2); length > 0; length-- {
			name := strings.Join(words[:length], " ")
			for _, action := range porcelain.Actions() {
				if action.Name == name || slices.Contains(action.Aliases, name) {
					return command + " (" + cmp.Or(action.MCP, "for a person to run") + ")"
				}
			}
		}
		return command
	})
}

// fit shortens the longest texts and lists of a result until it is small
// enough, and names them in its "cut" field.
func fit(result json.RawMessage) json.RawMessage {
	if len(result) <= MaxResult {
		return result
	}
	var whole map[string]any // any action's result
	decoder := json.NewDecoder(bytes.NewReader(result))
	decoder.UseNumber()
	_ = decoder.Decode(&whole) // what is not an object is cut whole
	for room := MaxResult * 9 / 10; room > 0 && whole != nil; room = room * 3 / 4 {
		shortener := shortener{text: room, items: max(1, room/100)}
		short := shortener.shorten(whole, "").(map[string]any)
		short["cut"] = fmt.Sprintf("over %d bytes, so shortened: %s. Ask for less, with a lower limit or a narrower query",
			MaxResult, strings.Join(shortener.paths, ", "))
		if encoded := mustJSON(short); len(encoded) <= MaxResult {
			return encoded
		}
	}
	return json.RawMessage(`{"cut":"the whole answer; ask for less"}`)
}

type shortener struct {
	text, items int
	paths       []string
}

// minText leaves names, hashes and cursors whole.
const minText = 200

func (s *shortener) shorten(value any, path string) any {
	switch value := value.(type) {
	case string:
		if limit := max(s.text, minText); len(value) > limit {
			s.note(path)
			return strings.ToValidUTF8(value[:limit], "") + "… [cut]"
		}
	case []any:
		if len(value) > s.items {
			s.note(fmt.Sprintf("%s (first %d of %d)", path, s.items, len(value)))
		}
		short := make([]any, min(len(value), s.items))
		for i := range short {
			short[i] = s.shorten(value[i], path+"[]")
		}
		return short
	case map[string]any:
		short := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			short[key] = s.shorten(value[key], strings.TrimPrefix(path+"."+key, "."))
		}
		return short
	}
	return value
}

func (s *shortener) note(path string) {
	if len(s.paths) < 8 && !slices.Contains(s.paths, path) {
		s.paths = append(s.paths, path)
	}
}
