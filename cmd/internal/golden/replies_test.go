package golden

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// An exchange is a command, or an MCP call, with what a release answered.
type exchange struct {
	Command   string       `json:"command,omitempty"`
	MCP       string       `json:"mcp,omitempty"`
	Arguments mcltest.Args `json:"arguments,omitempty"`
	Exit      int          `json:"exit,omitempty"`
	Reply     document     `json:"reply"`
}

var questions = []exchange{
	{Command: "status prime-odd"},
	{Command: "status prime-odd-repaired"},
	{Command: "status twin-primes"},
	{Command: "status draft"},
	{Command: "status no-such-claim"},
	{Command: "stats"},
	{Command: "list"},
	{Command: "search twin"},
	{Command: "log prime-odd-repaired"},
	{Command: "show remark"},
	{Command: "hash-object Statement.lean"},
	{Command: "cat-object --part body prime-odd"},
	{Command: "show-ref refs/claim/*"},
	{Command: "rev-parse v1"},
	{Command: "fsck"},
	{Command: "fsck v1.mclpack"},
	{Command: "release build v1 -o again.mclpack"},
	{Command: "check --statement Repaired.lean RepairedProof.lean"},
	{Command: "check --statement Repaired.lean RepairedAttempt.lean"},
	{MCP: "verify.status", Arguments: mcltest.Args{"ref": "prime-odd-repaired"}},
	{MCP: "verify.status", Arguments: mcltest.Args{"ref": "no-such-claim"}},
	{MCP: "query.search", Arguments: mcltest.Args{"query": "twin"}},
	{MCP: "query.get", Arguments: mcltest.Args{"ref": "twin-primes"}},
	{MCP: "query.graph", Arguments: mcltest.Args{"walk": "closure", "ref": "prime-odd-repaired"}},
	{MCP: "research.campaigns"},
	{MCP: "pedagogy.validate"},
}

var projectQuestions = []exchange{
	{Command: "status odd-sum"},
	{Command: "why odd-sum"},
	{Command: "checkout"},
	{Command: "show HEAD:square_step"},
	{Command: "log HEAD:square_step"},
	{Command: "list --file Squares.lean"},
	{Command: "fsck v1.mclpack --replay --kernels mcl"},
	{Command: "try Repaired.lean"},
	{MCP: "verify.status", Arguments: mcltest.Args{"ref": "odd-sum"}},
}

// converse puts the questions, in order, to a fresh copy of the golden store.
func (f format) converse(t *testing.T, asked []exchange) []exchange {
	user := f.unpack(t)
	agent := user.Agent("test-agent")
	answered := slices.Clone(asked)
	for i := range answered {
		e := &answered[i]
		if e.Reply = nil; e.MCP == "" {
			e.Reply, e.Exit = try(t, user, strings.Fields(e.Command)...)
			continue
		}
		var refusal *object.Error
		if err := agent.Try(&e.Reply, e.MCP, e.Arguments); errors.As(err, &refusal) {
			e.Reply = document{"error": viewOf(t, refusal)}
		} else {
			must(t, err)
		}
	}
	return answered
}

// anyValue stands in a golden reply for a value that depends on the machine or the moment.
const anyValue = "<any>"

// local names the fields that hold such values.
var local = []string{"path", "policy", "isolation", "bytes"}

func (f format) recordReplies(t *testing.T) {
	answered := f.converse(t, f.questions)
	for _, e := range answered {
		maskLocal(e.Reply)
	}
	encoded, err := work.MarshalJSON(answered)
	must(t, err)
	must(t, os.WriteFile(f.path(repliesFile), append(porcelain.IndentJSON(encoded), '\n'), 0o666))
}

func maskLocal(reply document) {
	for name := range reply {
		if slices.Contains(local, name) {
			reply[name] = anyValue
		}
	}
}

var prose = regexp.MustCompile(`\.(message|remedy|next|detail|why|reasons\[\d+\]\.text)$`)

// losses lists what a reply had and no longer has. A new field is no loss.
func losses(path string, had, has any) (lost []string) {
	switch had := had.(type) {
	case document:
		fields, _ := has.(document)
		for name, value := range had {
			if now, present := fields[name]; present {
				lost = append(lost, losses(path+"."+name, value, now)...)
			} else {
				lost = append(lost, path+"."+name+" is gone")
			}
		}
		return lost
	case []any:
		if items, ok := has.([]any); ok && len(items) == len(had) {
			for i := range had {
				lost = append(lost, losses(fmt.Sprintf("%s[%d]", path, i), had[i], items[i])...)
			}
			return lost
		}
	default:
		// Wording that is meant for people may be improved.
		if _, isText := has.(string); had == anyValue || had == has || isText && prose.MatchString(path) {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %v and is now %v", path, had, has)}
}

func TestEveryFieldOfTheRepliesKeepsItsValue(t *testing.T) {
	inEachFormat(t, func(t *testing.T, f format) {
		text, err := os.ReadFile(f.path(repliesFile))
		must(t, err)
		var recorded []exchange
		must(t, json.Unmarshal(text, &recorded))
		if len(recorded) != len(f.questions) {
			t.Fatalf("%d replies are recorded, of %d", len(recorded), len(f.questions))
		}
		for i, now := range f.converse(t, recorded) {
			was := recorded[i]
			for _, loss := range append(losses("exit", was.Exit, now.Exit), losses("", was.Reply, now.Reply)...) {
				t.Errorf("%s%s: %s", was.Command, was.MCP, loss)
			}
		}
	})
}

func TestOnlyAdditionsAreNoLoss(t *testing.T) {
	had := document{"a": []any{document{"b": "x"}}, "c": anyValue}
	for text, wanted := range map[string]int{
		`{"a": [{"b": "x", "new": 1}], "c": 2}`: 0,
		`{"a": [{"b": "y"}], "c": 2}`:           1,
		`{"a": [{}], "c": 2}`:                   1,
		`{"a": []}`:                             2,
	} {
		if lost := losses("", had, viewOf(t, json.RawMessage(text))); len(lost) != wanted {
			t.Errorf("%s: %q", text, lost)
		}
	}
}
