package mcp_test

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/cmd/internal/mcp"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

const (
	oneStatement = "theorem goal : 1 < 2 := sorry"
	oneProof     = "theorem goal : 1 < 2 := by decide"
)

// effective gives the actions that their examples would not get through on this store arguments that do.
// RUN, JOB and HEAD are filled in.
var effective = map[string]args{
	"claim.propose":                    {"ref": "fresh", "text": "Fresh.", "lean": oneStatement},
	"claim.version":                    {"ref": "odd-sum", "text": "One is less than two.", "expect": "HEAD"},
	"claim.normalize":                  {"ref": "odd-sum", "text": "One is below two.", "normalization": "plainer", "expect": "HEAD"},
	"claim.define":                     {"ref": "order", "text": "Less than."},
	"claim.relate":                     {"ref": "odd-sum", "relation": "equivalent_to", "to": "false"},
	"claim.repair":                     {"ref": "false", "name": "mended", "text": "Mended.", "lean": oneStatement},
	"claim.review_fidelity":            {"ref": "odd-sum", "opinion": "attest"},
	"formalization.propose":            {"ref": "false", "lean": oneStatement, "variant": "other"},
	"formalization.version":            {"ref": "odd-sum/lean", "lean": "-- again\n" + oneStatement, "expect": "HEAD"},
	"formalization.compare":            {"ref": "odd-sum", "other": "fresh"},
	"formalization.attach_environment": {"ref": "odd-sum/lean", "expect": "HEAD"},
	"pedagogy.path":                    {"ref": "false"},
	"source.propose":                   {"ref": "notes", "text": "Notes."},
	"source.version":                   {"ref": "book", "text": "Revised.", "expect": "HEAD"},
	"source.cite":                      {"ref": "odd-sum", "source": "book"},
	"source.attach_artifact":           {"ref": "odd-sum", "content": "verified", "name": "note.txt"},
	"research.start":                   {"ref": "odd-sum"},
	"research.promote":                 {"run": "RUN", "obligation": "o1", "name": "three-four", "text": "3 < 4.", "reason": "small"},
	"research.submit":                  {"run": "RUN", "by": "decide"},
	"research.observe":                 {"run": "RUN"},
	"research.close":                   {"run": "RUN"},
	"research.freeze":                  {"run": "RUN", "reason": "stuck", "reopen_if": "never"},
	"research.cancel":                  {"job": "JOB"},
	"system.job":                       {"job": "JOB"},
	"verify.check":                     {"ref": "odd-sum", "proof": oneProof},
	"pedagogy.propose": {
		"name": "lesson", "text": "One comes first.", "unit_kind": "explanation", "title": "Order", "target": "odd-sum",
		"audience": "school", "objectives": "count", "grounds": "odd-sum",
	},
	"pedagogy.review": {"ref": "lesson", "accept": true},
	"pedagogy.link":   {"from": "order", "to": "odd-sum"},
}

// The agent here bears the name of a trusted reviewer, and must gain nothing by it.
func TestNoActionVerifiesOrChangesTrust(t *testing.T) {
	user := mcltest.NewStore(t)
	key := user.Key("bob")
	user.Run("trust", "add", "bob", key+".pub", "--role", "reviewer")
	user.Run("source", "propose", "book", "--text", "A book.")
	user.Run("add", "odd-sum", "1 < 2", "--lean", user.Write("One.lean", oneStatement), "--campaign", "night", "--license", "CC0-1.0")
	user.Run("check", "odd-sum", "--by", "decide")
	user.Run("add", "false", "2 < 1", "--lean", user.Write("Two.lean", "theorem goal : 2 < 1 := sorry"))
	user.Run("check", "false", "--by", "decide", "--refute")
	agent, before := user.Agent("bob"), authority(t, user)
	lesson := maps.Clone(effective["pedagogy.propose"])
	lesson["name"], lesson["target"] = "first-lesson", "false"
	agent.Call(nil, "pedagogy.propose", lesson)

	for _, tool := range mcp.Tools() {
		for _, action := range tool.Actions {
			sent := maps.Clone(effective[action.MCP])
			if sent == nil {
				_ = json.Unmarshal(action.ExampleCall(), &sent) // another test shows that it is JSON
				if sent["ref"] != nil {
					sent["ref"] = "odd-sum"
				}
			}
			fillIn(t, agent, sent)
			err := agent.Try(nil, action.MCP, sent)
			// A clean build needs a Lake project. Any other refusal would leave the action untested.
			if refusal := new(object.Error); err != nil && (action.MCP != "verify.clean_build" || !errors.As(err, &refusal)) {
				t.Errorf("%s %v: %v", action.MCP, sent, err)
			}
			if authority(t, user) != before {
				t.Fatalf("%s changed trust or policy", action.MCP)
			}
			var found struct{ Results []struct{ Name string } }
			if agent.Call(&found, "query.search", args{"status": "verified"}); len(found.Results) > 0 {
				t.Fatalf("%s verified %v", action.MCP, found.Results)
			}
		}
	}
	var status verify.Status
	user.Run("review", "fresh", "--accept", "--key", user.Key("carol"))
	user.Run("trust", "add", "carol", filepath.Join(user.Dir, "carol.pub"), "--role", "reviewer")
	if agent.Call(&status, "verify.status", args{"ref": "fresh"}); status.Fidelity != verify.Verified || authority(t, user) == before {
		t.Error("the checks above would not have noticed a change")
	}
	expectIn(t, agent, "query.search", args{"status": "verified"}, `"fresh"`)
}

// authority is every file that decides whom and what the store trusts.
func authority(t *testing.T, user *mcltest.User) (all string) {
	keys, _ := filepath.Glob(filepath.Join(user.Dir, ".mcl", "keys", "*"))
	for _, path := range append(keys, filepath.Join(user.Dir, ".mcl", "policy.toml")) {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all += string(content)
	}
	return all
}

func fillIn(t *testing.T, agent *mcltest.Agent, sent args) {
	if sent["expect"] != nil {
		var head struct{ CID string }
		agent.Call(&head, "query.get", args{"ref": sent["ref"]})
		sent["expect"] = head.CID
	}
	if !slices.Contains([]any{"RUN", "JOB"}, sent["run"]) && sent["job"] == nil {
		return
	}
	// Freezing stops work on a claim, so each run has its own.
	name := "subject-" + object.NewEntityID().String()
	var started stepAnswer
	propose(agent, name, ": 1 < 2")
	agent.Call(&started, "research.start", args{"ref": name})
	split := expectStep(t, agent, "decomposed", args{"run": started.Run, "step": "decompose", "by": "have : 3 < 4 := sorry\nsorry"})
	expectStep(t, agent, "obligation_checked", args{"run": started.Run, "obligation": "o1", "by": "decide"})
	if sent["job"] != nil {
		sent["job"] = split.Job
	} else {
		sent["run"] = started.Run
	}
}
