package mcp_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/verify"
)

func pilotFile(t *testing.T, name string) string {
	content, err := os.ReadFile(filepath.Join(mcltest.Checkout(), "fixtures", "pilots", "b", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

type stepAnswer struct {
	Outcome, Run, State, Job, Reason, Detail string
	Obligations                              []struct{ Name, Statement string }
}

// step submits and, as an agent does, waits for the job if it gets one.
func step(t *testing.T, agent *mcltest.Agent, sent args) (answer stepAnswer) {
	t.Helper()
	agent.Call(&answer, "research.submit", sent)
	for answer.Outcome == "queued" {
		agent.Call(&struct{ Result *stepAnswer }{&answer}, "system.job", args{"job": answer.Job})
	}
	return answer
}

func expectStep(t *testing.T, agent *mcltest.Agent, want string, sent args) stepAnswer {
	t.Helper()
	answer := step(t, agent, sent)
	if answer.Outcome != want {
		t.Fatalf("%v: got %+v, want %s", sent, answer, want)
	}
	return answer
}

func expectIn(t *testing.T, agent *mcltest.Agent, action string, sent args, wanted ...string) {
	t.Helper()
	var answer json.RawMessage
	agent.Call(&answer, action, sent)
	for _, want := range wanted {
		if !strings.Contains(string(answer), want) {
			t.Errorf("%s %v does not have %s:\n%s", action, sent, want, answer)
		}
	}
}

func TestPilotB(t *testing.T) {
	user := mcltest.NewStore(t)
	user.Run("doctor") // builds the helper, if this is its first use
	first, second := user.Agent("first"), user.Agent("second")

	first.Call(nil, "source.propose", args{"ref": "arithmetic", "text": "1 + 3 + … + (2n − 1) = n²", "license": "CC0-1.0"})
	first.Call(nil, "claim.define", args{"ref": "odd-number", "text": "A number of the form 2k + 1."})
	first.Call(nil, "claim.propose", args{
		"ref": "odd-sum", "text": "For every natural number n, the first n odd numbers sum to n².", "source": "arithmetic", "concepts": []string{"odd-number"},
	})
	first.Call(nil, "formalization.propose", args{"ref": "odd-sum", "lean": pilotFile(t, "Statement.lean")})
	expectIn(t, first, "query.context", args{"ref": "odd-sum"}, `"section":"concept"`, `"section":"source"`, "def oddSum")

	var direct, sketched, borrowing struct{ Run string }
	first.Call(&direct, "research.start", args{"ref": "odd-sum"})
	expectStep(t, first, "proof_checked", args{"run": direct.Run, "proof": pilotFile(t, "ByInduction.lean")})

	first.Call(&sketched, "research.start", args{"ref": "odd-sum"})
	holes := expectStep(t, first, "decomposed", args{"run": sketched.Run, "step": "decompose", "proof": pilotFile(t, "Sketch.lean")}).Obligations
	if len(holes) != 2 || !strings.Contains(holes[0].Statement, "(k + 1) ^ 2") {
		t.Fatalf("the holes are %v", holes)
	}
	promotion := args{"run": sketched.Run, "obligation": "o1", "name": "square-step", "text": "Adding the next odd number to a square gives the next square.", "reason": "any induction on squares needs it"}
	first.Refused("no_proof", "research.promote", promotion)
	expectStep(t, first, "failed", args{"run": sketched.Run, "obligation": "o1", "by": "exact absent_lemma"})
	expectStep(t, first, "obligation_checked", args{"run": sketched.Run, "obligation": "o1", "by": "intro k; grind"})
	expectStep(t, first, "proof_checked", args{"run": sketched.Run, "obligation": "o2", "by": "intros; rfl"})
	expectIn(t, first, "query.failure_search", args{"query": "absent_lemma"}, `"name":"odd-sum"`, `"repaired_by"`)
	var status verify.Status
	if first.Call(&status, "verify.status", args{"ref": "odd-sum"}); len(status.Statements[0].Results) != 2 || status.Research != verify.Active {
		t.Fatalf("after two proofs and no review: %+v", status)
	}

	first.Call(nil, "research.promote", promotion)
	promotion["name"] = "square-step-again"
	first.Refused("duplicate", "research.promote", promotion)

	user.Run("add", "squares-grow", "Each square is less than the next.", "--lean", user.Write("Grow.lean", pilotFile(t, "SquaresGrow.lean")), "--campaign", "next")
	var found struct{ Results []struct{ Name string } }
	if second.Call(&found, "query.search", args{"query": "next square odd"}); len(found.Results) == 0 || found.Results[0].Name != "square-step" {
		t.Fatalf("the search found %v", found)
	}
	second.Call(&borrowing, "research.lease", nil)
	expectStep(t, second, "failed", args{"run": borrowing.Run, "by": "have := square_step n; omega"})
	expectStep(t, second, "proof_checked", args{"run": borrowing.Run, "by": "have := square_step n; omega", "uses": []string{found.Results[0].Name, "odd-sum"}})
	expectIn(t, second, "query.graph", args{"walk": "rdeps", "ref": "square-step"}, `"odd-sum"`, `"squares-grow"`)
	if needs := user.Run("graph", "closure", "squares-grow"); strings.Contains(needs, "odd-sum") {
		t.Errorf("a lemma that was offered and not cited became a dependency:\n%s", needs)
	}
	expectIn(t, second, "verify.replay", args{"ref": sketched.Run}, `"agrees":true`, "does_not_establish")

	user.Run("release", "build", "v1", "-o", "v1.mclpack")
	user.Run("fsck", "v1.mclpack")
	user.Run("fsck")
}
