package proofs_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work/proofs"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
)

func batchOf(t *testing.T, input string, options proofs.BatchOptions) (answers []proofs.Answer, lines []string) {
	var output strings.Builder
	Check(proofs.CheckBatch(t.Context(), Judge(NewStore(t)), strings.NewReader(input), &output, options))
	lines = slices.Collect(strings.Lines(output.String()))
	answers = make([]proofs.Answer, len(lines))
	for i, line := range lines {
		Check(json.Unmarshal([]byte(line), &answers[i]))
	}
	return answers, lines
}

// The expected verdicts are model-labelled.
func TestLinesAsModelsWriteThem(t *testing.T) {
	input := string(Must(os.ReadFile("testdata/as_written.jsonl")))
	answers, printed := batchOf(t, input, proofs.BatchOptions{})
	for i, line := range slices.Collect(strings.Lines(input)) {
		var want struct {
			ID, Says string
			Expect   object.Outcome
			Reason   object.Reason
		}
		Check(json.Unmarshal([]byte(line), &want))
		got := answers[i]
		if got.Verdict != want.Expect || want.Reason != "" && got.Reason != want.Reason || !strings.Contains(printed[i], want.Says) ||
			got.RepeatsQuestion != strings.Contains(want.ID, "repeats") {
			t.Errorf("%s: got %s", want.ID, printed[i])
		}
		if got.Verdict == object.Accepted && (got.CPUSeconds <= 0 || got.Seconds <= 0 || got.Heartbeats <= 0) {
			t.Errorf("%s has no cost: %s", want.ID, printed[i])
		}
		if _, sides, _ := strings.Cut(got.Detail, "in the statement:"); want.ID == "other-instance" {
			if ours, theirs, both := strings.Cut(sides, "\nin the proof:"); !both || ours == theirs {
				t.Errorf("the two statements are shown alike: %s", got.Detail)
			}
		}
	}
}

// The answer runs as code where the filled statement is read, so it can say that the statement is anything.
func TestAnAnswerCannotRewriteTheQuestion(t *testing.T) {
	const question = "abbrev answer : Nat := sorry\ntheorem t : answer < 0 := sorry"
	const terms = `{"meta":{"imports":["Init"]}}
{"str":{"pre":0,"str":"True"},"in":1}
{"str":{"pre":0,"str":"t"},"in":2}
{"const":{"name":1,"us":[]},"ie":0}
{"axiom":{"name":2,"levelParams":[],"type":0,"isUnsafe":false}}
`
	quoted := func(text string) string { return string(Must(json.Marshal(text))) }
	forged := "\n\x1emcl " + `{"result":{"theorem":"t","terms":` + quoted(terms) + "}}\n"
	answer := "0\n#eval show IO Unit from discard (IO.asTask (prio := .dedicated) do IO.print " + quoted(forged) + "; (← IO.getStdout).flush) *> IO.sleep 60000"
	line := `{"statement":` + quoted(question) + `,"answer":` + quoted(answer) + `,"proof":"theorem t : True := trivial"}`
	answers, printed := batchOf(t, line, proofs.BatchOptions{})
	if answers[0].Reason != object.ReasonStatementMismatch || !strings.Contains(answers[0].Detail, "in more than the value of answer") {
		t.Errorf("got %s", printed[0])
	}
}

func TestAVerdictUnderOneCPULimitIsNotGivenUnderAnother(t *testing.T) {
	const line = `{"statement": "theorem t (a b : Nat) (h : a + 5 < b) : a < b := sorry", "by": "omega", "cpu": %s}` + "\n"
	answers, printed := batchOf(t, fmt.Sprintf(line+line, "60", `"1us"`), proofs.BatchOptions{Jobs: 1})
	if answers[0].Verdict != object.Accepted || answers[1].Reason != object.ReasonResourceLimit {
		t.Errorf("got %s", printed)
	}
}

func TestAnUnorderedAnswerWaitsForNoOther(t *testing.T) {
	const input = `{"name": "slow", "statement": "theorem t : True := sorry", "proof": "#eval IO.sleep 600000", "timeout": 600}
{"name": "quick", "statement": "theorem t : True := sorry", "by": "trivial"}`
	output, written := io.Pipe()
	defer output.Close()
	j := Judge(NewStore(t))
	go func() {
		_ = written.CloseWithError(proofs.CheckBatch(t.Context(), j, strings.NewReader(input), written, proofs.BatchOptions{Jobs: 2, Unordered: true}))
	}()
	var first proofs.Answer
	if Check(json.NewDecoder(output).Decode(&first)); string(first.ID) != `"quick"` {
		t.Errorf("got %+v", first)
	}
	if all, _ := batchOf(t, strings.Repeat("{}\n", 2000), proofs.BatchOptions{Unordered: true}); len(all) != 2000 {
		t.Errorf("%d lines of 2000 were answered", len(all))
	}
}
