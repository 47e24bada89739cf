package proofs_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/proofs"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func TestASearchRecordsItsHitOrItsMiss(t *testing.T) {
	s := NewStore(t)
	State(t, s, "false", "theorem t (n : Nat) : n * n < 10")
	State(t, s, "true", "theorem t (n : Nat) : n ≤ n * n")
	if hit := Must(proofs.Search(t.Context(), Judge(s), "false", 0)); !hit.Found || hit.Witness != "4" || hit.ExitCode() != 0 {
		t.Errorf("%+v", hit)
	}
	if miss := Must(proofs.Search(t.Context(), Judge(s), "true", 20)); miss.Found || miss.Research != verify.Open {
		t.Errorf("%+v", miss)
	}
	if wrong := Must(proofs.Check(t.Context(), Judge(s), "false", "2", nil, judge.Attempt{})); wrong.Verdict != object.Rejected || !strings.Contains(wrong.Detail, "that 2 refutes t") {
		t.Errorf("%+v", wrong)
	}
	_, err := proofs.Check(t.Context(), Judge(s), "false", "", []string{"1"}, judge.Attempt{Tactics: "rfl"})
	Refused(t, object.CodeInvalid, err)
}

func TestABatchAnswersEveryLineInOrder(t *testing.T) {
	const statement = `"statement": "theorem t : 1 = 1 := sorry"`
	input := strings.Join([]string{
		`{"id": 0, ` + statement + `, "by": "rfl"}`, ``, `{"id": 1, ` + statement + `, "proof": "theorem t : 2 = 2 := rfl"}`,
		`{"id": 2, ` + statement + `}`, `{"id": 3, "statement": 1}`, `not JSON`,
	}, "\r\n")
	var output strings.Builder
	Check(proofs.CheckBatch(t.Context(), Judge(NewStore(t)), strings.NewReader(input), &output, proofs.BatchOptions{Jobs: 2}))
	var got []string
	for line := range strings.Lines(output.String()) {
		var answer struct {
			ID      json.RawMessage
			Verdict string
		}
		Check(json.Unmarshal([]byte(line), &answer))
		got = append(got, string(answer.ID)+" "+answer.Verdict)
	}
	if want := []string{"0 accepted", "1 rejected", "2 undecided", "3 undecided", "null undecided"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAnOfferedProofIsTriedAndThenReplays(t *testing.T) {
	s := NewStore(t)
	j, added := Judge(s), State(t, s, "c", "theorem t (p : Prop) : p ∨ ¬p")
	_, err := proofs.AuditResults(t.Context(), j, "c")
	Refused(t, work.CodeNoResult, err)
	_, err = proofs.CheckOffered(t.Context(), j, "c", false, false)
	Refused(t, work.CodeUsage, err)
	Check(s.Write(func(w *work.Writer) error {
		report := &object.Report{By: "a table", Label: "solved", Proof: Must(object.SaveFile(w.Tx, []byte("theorem t (p : Prop) : p ∨ ¬p := Classical.em p")))}
		_, err := w.PutFact(&object.Evidence{Type: object.EvidenceReport, Result: object.Undecided, Subject: added.Body, Report: report}, added.Entity)
		return err
	}))
	if result := Must(proofs.CheckOffered(t.Context(), j, "c", false, false)); result.Verdict != object.Accepted {
		t.Fatalf("%+v", result)
	}
	if audit := Must(proofs.AuditResults(t.Context(), j, "c")); audit.ExitCode() != 0 || len(audit.Results[0].Axioms) != 3 {
		t.Errorf("%+v", audit)
	}
	if replay := Must(proofs.ReplayResults(t.Context(), j, nil, true)); len(replay.Results) != 0 {
		t.Errorf("nothing is stale: %+v", replay)
	}
	Check(s.ChangePolicy(func(p *verify.Policy) error { p.MinimumKernel = "99.0"; return nil }))
	if replay := Must(proofs.ReplayResults(t.Context(), j, []string{"c"}, true)); replay.ExitCode() != 3 || replay.Results[0].Stale == "" {
		t.Errorf("the same kernel cannot freshen it: %+v", replay)
	}
}

func TestACheckAloneRecordsNothing(t *testing.T) {
	s := NewStore(t)
	result := Must(proofs.CheckAlone(t.Context(), Judge(s), Lean("theorem t : 1 = 2 := sorry"), "", judge.Attempt{Tactics: "decide", Refute: true}))
	for range s.View.Entities(object.KindEvidence) {
		t.Error("there is evidence")
	}
	if result.Verdict != object.Accepted || !result.Refutes {
		t.Errorf("%+v", result)
	}
}
