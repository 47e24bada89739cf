package mcp

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestFitNamesWhatItCut(t *testing.T) {
	whole := mustJSON(struct {
		Goal  string   `json:"goal"`
		Items []string `json:"items"`
		Next  string   `json:"next"`
	}{strings.Repeat("a < é ", 10_000), strings.Fields(strings.Repeat("item ", 10_000)), "cursor"})
	var short struct {
		Goal, Next, Cut string
		Items           []string
	}
	fitted := fit(whole)
	if err := json.Unmarshal(fitted, &short); err != nil || len(fitted) > MaxResult {
		t.Fatalf("%d bytes: %v", len(fitted), err)
	}
	if !strings.Contains(string(fitted), "a < é") || !strings.HasSuffix(short.Goal, "[cut]") || short.Next != "cursor" ||
		!strings.Contains(short.Cut, "goal") || !strings.Contains(short.Cut, "of 10000") {
		t.Errorf("next %q, cut %q", short.Next, short.Cut)
	}
	if small := json.RawMessage(`{"b":1,"a":2}`); string(fit(small)) != string(small) {
		t.Error("a small result was changed")
	}
}

// Each action's example must pass the checks that a real call meets.
func TestExamplesAreValidCalls(t *testing.T) {
	for _, tool := range Tools() {
		for _, action := range tool.Actions {
			read, err := tool.readCall(action.ExampleCall())
			if err == nil {
				err = json.Unmarshal(read.input, action.NewInput())
			}
			if err != nil {
				t.Errorf("%s %s: %v", action.MCP, action.ExampleCall(), err)
			}
		}
	}
}

func TestAdviceNamesActionsAndUsersTextStays(t *testing.T) {
	got := inAgentsTerms([]byte(`{"text":"` + "`mcl check a`" + `","next":"` + "`mcl check a`, then `mcl review a`" + `"}`))
	want := `{"text":"` + "`mcl check a`" + `","next":"` + "`mcl check a` (verify.check), then `mcl review a` (for a person to run)" + `"}`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}
