package mcp_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/cmd/internal/mcp"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/catalog"
	"github.com/mathclaim/mcl/cmd/internal/work"
)

type args = mcltest.Args

var protocols = []string{"2026-07-28", "2025-11-25", "2025-06-18"}

var promised = map[string]string{
	"system":        "describe health capabilities policy doctor",
	"query":         "search get graph context declaration_lookup failure_search",
	"source":        "propose version cite attach_artifact",
	"claim":         "propose normalize version relate repair review_fidelity",
	"formalization": "propose elaborate version attach_environment compare",
	"research":      "start observe lease submit freeze close",
	"verify":        "check status replay audit clean_build",
	"pedagogy":      "propose link validate review path",
	"release":       "preview build verify publish_metadata export",
}

func TestEveryActionIsOfferedOnce(t *testing.T) {
	for tool, verbs := range promised {
		for verb := range strings.FieldsSeq(verbs) {
			if _, offered := mcp.Find(tool + "." + verb); !offered {
				t.Errorf("%s.%s is not offered", tool, verb)
			}
		}
	}
	for _, action := range porcelain.Actions() {
		if found, _ := mcp.Find(action.MCP); action.MCP != "" && (found.Action != action || action.Needs.Terminal) {
			t.Errorf("%s cannot be reached as %s", action.Name, action.MCP)
		}
	}
}

func TestAFieldHasOneTypeInItsTool(t *testing.T) {
	for _, tool := range mcp.Tools() {
		types := map[string]string{}
		for _, action := range tool.Actions {
			for _, field := range action.Inputs() {
				known, seen := types[field.Name]
				if types[field.Name] = mcp.TypeOf(field); seen && known != types[field.Name] && field.Name != "ref" {
					t.Errorf("%s: %s is both %s and %s", action.MCP, field.Name, known, types[field.Name])
				}
				if slices.Contains([]string{"action", "actor", "key", "path", "file", "refs"}, field.Name) {
					t.Errorf("%s offers the field %s", action.MCP, field.Name)
				}
			}
		}
	}
}

func TestClientsOfEachVersionListAndCall(t *testing.T) {
	user := mcltest.NewStore(t)
	user.Run("add", "less", "1 < 2, and a & b")
	for _, protocol := range protocols {
		agent := mcltest.Connect(t, &sdk.CommandTransport{Command: user.Command("serve")}, protocol)
		if got := agent.InitializeResult().ProtocolVersion; got != protocol {
			t.Errorf("asked for %s, got %s", protocol, got)
		}
		listed, err := agent.ListTools(t.Context(), nil)
		if err != nil || len(listed.Tools) != len(promised) {
			t.Fatalf("%s: %v, %v", protocol, listed, err)
		}
		for _, tool := range listed.Tools {
			checkTool(t, tool)
		}
		answer, err := agent.CallTool(t.Context(), &sdk.CallToolParams{Name: "query", Arguments: args{"action": "get", "ref": "less"}})
		if err != nil || answer.StructuredContent == nil || !strings.Contains(answer.Content[0].(*sdk.TextContent).Text, "1 < 2, and a & b") {
			t.Errorf("%s: %+v, %v", protocol, answer, err)
		}
		read, err := agent.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "mcl://object/less"})
		if err != nil || !strings.Contains(read.Contents[0].Text, "1 < 2") {
			t.Errorf("%s: %+v, %v", protocol, read, err)
		}
		for _, role := range mcp.Role("").Values() {
			prompt, err := agent.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: role, Arguments: map[string]string{"claim": "less", "campaign": "less"}})
			if err != nil || !strings.Contains(prompt.Messages[0].Content.(*sdk.TextContent).Text, `"less"`) {
				t.Errorf("%s: prompt %s: %v", protocol, role, err)
			}
		}
	}
}

func checkTool(t *testing.T, tool *sdk.Tool) {
	schema, _ := work.MarshalJSON(tool.InputSchema)
	if len(schema) >= 4000 || len(tool.Description) >= 1800 {
		t.Errorf("%s has a schema of %d bytes and a description of %d", tool.Name, len(schema), len(tool.Description))
	}
	var flat struct {
		Required   []string
		Properties map[string]struct {
			Type  string
			Items *struct{ Type string }
		}
	}
	if err := json.Unmarshal(schema, &flat); err != nil || !slices.Equal(flat.Required, []string{"action"}) {
		t.Errorf("%s requires %v: %v", tool.Name, flat.Required, err)
	}
	for name, property := range flat.Properties {
		if property.Type == "" || (property.Type == "array") != (property.Items != nil) {
			t.Errorf("%s.%s has no plain type", tool.Name, name)
		}
	}
	if hints := tool.Annotations; hints.ReadOnlyHint != (tool.Name == "system" || tool.Name == "query") || *hints.DestructiveHint || *hints.OpenWorldHint {
		t.Errorf("%s has the annotations %+v", tool.Name, hints)
	}
}

func TestMistakesGetAnExampleAndWritesNeedTheHead(t *testing.T) {
	user := mcltest.NewStore(t)
	agent := user.Agent("bot", "--provider", "acme", "--model", "m1")
	for _, wrong := range []args{{"ref": "a", "txet": "b"}, {"text": "b"}, {"ref": "a", "text": args{"Name": "/a/path"}}, {"ref": "a", "actor": "alice"}, {"ref": "a"}} {
		if remedy := agent.Refused("usage", "claim.propose", wrong); !strings.Contains(remedy, `{"action":"propose","ref":"odd-sum"`) {
			t.Errorf("%v: %s", wrong, remedy)
		}
	}
	agent.Refused("usage", "claim.mark_proved", args{"ref": "a"})

	var first, repeated struct{ CID string }
	sent := args{"ref": "a", "text": "A secret phrase.", "lean": "", "tags": "one", "relation": nil, "ambiguous": false, "idempotency_key": "k"}
	agent.Call(&first, "claim.propose", sent)
	agent.Call(&repeated, "claim.propose", sent)
	if first != repeated {
		t.Errorf("a repeat gave %v, after %v", repeated, first)
	}
	if shown := user.Run("cat-object", first.CID); !strings.Contains(shown, "acme") || !strings.Contains(shown, "m1") || !strings.Contains(shown, "formalizer") {
		t.Errorf("the version does not say who proposed it:\n%s", shown)
	}
	agent.Refused("expect_required", "claim.version", args{"ref": "a", "text": "Second."})
	agent.Call(nil, "claim.version", args{"ref": "a", "text": "Second.", "expect": first.CID})
	if err := agent.Try(nil, "claim.version", args{"ref": "a", "text": "Third.", "expect": first.CID}); err == nil {
		t.Error("a write from an old head went through")
	}

	log, err := os.ReadFile(filepath.Join(user.Dir, ".mcl", "log.jsonl"))
	if err != nil || strings.Contains(string(log), "secret") || !strings.Contains(string(log), first.CID) || !strings.Contains(string(log), `"error_code":"expect_required"`) {
		t.Errorf("%v\n%s", err, log)
	}
}

func TestBadMessagesAreRefusedAndTheServerGoesOn(t *testing.T) {
	user := mcltest.NewStore(t)
	call := `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"claim","arguments":{"action":"propose","ref":"a","text":"%s"}}}` + "\n"
	command := user.Command("serve")
	command.Stdin = strings.NewReader("{\"jsonrpc\n\xff\xfe\n[1]\n" + fmt.Sprintf(call, 1, strings.Repeat("x", mcp.MaxMessage)) + fmt.Sprintf(call, 2, "Small."))
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	var answers []string
	for line := range strings.Lines(string(output)) {
		var answer struct {
			ID     int
			Error  *struct{}
			Result struct{ IsError bool }
		}
		if err := json.Unmarshal([]byte(line), &answer); err != nil {
			t.Fatalf("stdout has %q", line)
		}
		answers = append(answers, fmt.Sprint(answer.ID, answer.Error != nil || answer.Result.IsError))
	}
	if slices.Sort(answers); !slices.Equal(answers, []string{"0 true", "0 true", "0 true", "1 true", "2 false"}) {
		t.Errorf("got %v", answers)
	}
}

type withHeaders map[string]string

func (h withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range h {
		request.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(request)
}

func TestHTTPNeedsTheTokenAndALocalOrigin(t *testing.T) {
	user := mcltest.NewStore(t)
	command := user.Command("serve", "--http", "0")
	stderr, err := command.StderrPipe()
	if err != nil || command.Start() != nil {
		t.Fatal("the server did not start")
	}
	t.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() })
	lines := bufio.NewScanner(stderr)
	lastWord := func() string {
		lines.Scan()
		return lines.Text()[strings.LastIndex(lines.Text(), " ")+1:]
	}
	endpoint, bearer := lastWord(), "Bearer "+lastWord()

	for want, headers := range map[int]withHeaders{
		http.StatusUnauthorized: {"Authorization": "Bearer wrong"},
		http.StatusForbidden:    {"Authorization": bearer, "Origin": "https://example.com"},
	} {
		response, err := (&http.Client{Transport: headers}).Post(endpoint, "application/json", strings.NewReader("{}"))
		if err != nil || response.StatusCode != want {
			t.Fatalf("%v: got %v, %v; want %d", headers, response, err, want)
		}
		_ = response.Body.Close()
	}
	leased := map[string]bool{}
	for _, protocol := range protocols {
		client := &http.Client{Transport: withHeaders{"Authorization": bearer, "Origin": "http://localhost:3000"}}
		agent := mcltest.Connect(t, &sdk.StreamableClientTransport{Endpoint: endpoint, HTTPClient: client}, protocol)
		agent.Call(nil, "claim.propose", args{"ref": "from-" + protocol, "text": "A claim.", "campaign": "shared"})
		var lease struct{ Claim string }
		agent.Call(&lease, "research.lease", args{"type": "formalize"})
		leased[lease.Claim] = true
	}
	if len(leased) != len(protocols) || leased[""] {
		t.Errorf("three clients of one server leased %v", leased)
	}
}

func TestWritesCarryTheRoleThatTheServerWasGiven(t *testing.T) {
	user := mcltest.NewStore(t)
	user.Agent("ada", "--role", "critic").Call(nil, "claim.propose", mcltest.Args{"ref": "twins", "text": "There are infinitely many twin primes."})
	if shown := user.Run("show", "twins", "--json"); !strings.Contains(shown, `"role":"critic"`) {
		t.Errorf("got %s", shown)
	}
}
