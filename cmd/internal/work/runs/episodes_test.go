package runs_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/exports"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/proofs"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	"github.com/mathclaim/mcl/cmd/internal/work/runs"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
)

type row struct {
	ID, Name, Statement, Theorem, Proof, Chosen, Rejected, By, Outcome string
	FailedProof                                                        string `json:"failed_proof"`
	Reward, Cost                                                       int
	Diagnostics                                                        []string
}

func lastLine(file string) string {
	return strings.TrimSpace(file[strings.LastIndex(strings.TrimSpace(file), "\n")+1:])
}

// tasksOf releases a store, and returns what reads one family of its tasks.
func tasksOf(t *testing.T, s *work.Store) func(family string) string {
	pack, folder := Must(releases.Build(t.Context(), Judge(s), releases.Request{Tag: "v1"})).Path, t.TempDir()
	Must(exports.Tasks(t.Context(), exports.Request{Pack: work.Path(pack), Output: work.Path(folder)}, "2000-01-01", ""))
	return func(family string) string {
		content, _ := os.ReadFile(filepath.Join(folder, family, "heldout.jsonl")) // An empty family has no file.
		return string(content)
	}
}

func TestAnUndecidedAttemptIsNoFailureAndPartsOneFromItsRepair(t *testing.T) {
	h := newHost(t)
	State(t, h.store, "goal", "theorem goal : 1 ≤ 2")
	Must(proofs.Check(t.Context(), Judge(h.store), "goal", "", nil, judge.Attempt{Tactics: "exact zebra"}))
	Must(proofs.Check(t.Context(), Judge(h.store), "goal", "", nil, judge.Attempt{Proof: Lean("set_option maxHeartbeats 1\ntheorem goal : 1 ≤ 2 := by grind")}))
	Prove(t, h.store, "goal", "decide")
	tasks := tasksOf(t, h.store)
	if repairs, pairs := tasks("proof_repair"), tasks("preference"); repairs != "" || strings.Count(pairs, "\n") != 1 || !strings.Contains(pairs, "zebra") {
		t.Errorf("got the repairs %s and the pairs %s", repairs, pairs)
	}
}

func TestRunsAreExportedAsEpisodes(t *testing.T) {
	h, ctx := newHost(t), t.Context()
	for name, statement := range map[string]string{"split": "1 < 2 ∧ 2 < 3", "direct": "3 < 4", "searched": "4 ≤ 4", "citing": "3 ≤ 4", "unsolved": "5 < 6"} {
		State(t, h.store, name, "theorem "+name+"_claim : "+statement)
	}
	run := h.start("split").Run
	h.step(t, run, runs.Move{Step: object.StepDecompose, By: "exact ⟨sorry, sorry⟩", Cost: 7}, runs.Decomposed)
	h.step(t, run, runs.Move{Obligation: "o1", By: "exact zebra"}, runs.Failed)
	h.step(t, run, runs.Move{Obligation: "o1", By: "omega"}, runs.ObligationChecked)
	h.step(t, run, runs.Move{Obligation: "o2", By: "decide"}, runs.ProofChecked)
	run, other := h.start("direct").Run, h.start("direct").Run
	h.step(t, run, runs.Move{By: "exact first"}, runs.Failed)
	h.step(t, run, runs.Move{By: "exact second"}, runs.Failed)
	h.step(t, other, runs.Move{By: "exact elsewhere"}, runs.Failed)
	h.step(t, run, runs.Move{By: "decide -- no exact?"}, runs.ProofChecked)
	h.step(t, other, runs.Move{Step: object.StepGiveUp}, runs.GaveUp)
	Prove(t, h.store, "searched", "exact?")
	Must(proofs.Check(ctx, Judge(h.store), "citing", "", nil, judge.Attempt{Tactics: "exact Nat.le_of_lt direct_claim"}, "direct"))

	tasks, ids := tasksOf(t, h.store), map[string]bool{}
	expect := func(family string, brief func(row) string, want ...string) {
		var got []string
		for line := range strings.Lines(tasks(family)) {
			var r row
			if Check(json.Unmarshal([]byte(line), &r)); ids[r.ID] {
				t.Errorf("two records are %s", r.ID)
			}
			ids[r.ID], got = true, append(got, brief(r))
			if family == "obligation" && Must(proofs.CheckAlone(ctx, Judge(h.store), Lean(r.Statement), r.Theorem, judge.Attempt{Proof: Lean(r.Proof)})).Verdict != object.Accepted {
				t.Errorf("the judge does not accept %+v", r)
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s has %q", family, got)
		}
	}
	const good = "decide -- no exact?"
	expect("prompt", func(r row) string { return r.Name }, "unsolved")
	expect("proof_generation", func(r row) string { return lastLine(r.Proof) }, good)
	expect("obligation", func(r row) string { return r.Theorem + " " + lastLine(r.Proof) }, "hole_1 omega", "hole_2 decide")
	expect("proof_repair", func(r row) string { return lastLine(r.FailedProof) + ", " + lastLine(r.Proof) }, "exact second, "+good, "exact zebra, omega")
	expect("preference", func(r row) string { return lastLine(r.Rejected) + ", " + lastLine(r.Chosen) },
		"exact elsewhere, "+good, "exact first, "+good, "exact second, "+good, "exact zebra, omega")
	expect("step", func(r row) string {
		return fmt.Sprintln(r.Theorem, r.By, r.Outcome, r.Reward, r.Cost, len(r.Diagnostics))
	}, "direct_claim  gave_up 0 0 0\n", "direct_claim "+good+" accepted 1 0 0\n", "direct_claim exact elsewhere rejected 0 0 1\n",
		"direct_claim exact first rejected 0 0 1\n", "direct_claim exact second rejected 0 0 1\n", "hole_1 exact zebra rejected 0 0 1\n",
		"hole_1 omega accepted 1 0 0\n", "hole_2 decide accepted 1 0 0\n", "split_claim exact ⟨sorry, sorry⟩ decomposed 0 7 0\n")
}
