package imports_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

func wantCounts(t *testing.T, what string, got map[string]int, want string) {
	t.Helper()
	for pair := range strings.FieldsSeq(want) {
		if unit, n, _ := strings.Cut(pair, "="); strconv.Itoa(got[unit]) != n {
			t.Errorf("%s: %s is %d, want %s", what, unit, got[unit], n)
		}
	}
}

// The figures were counted from the published files by other programs.
var published = []struct{ format, path, counts string }{
	{"blueprint", "blueprint/pfr", `nodes=218 theorems=15 lemmas=145 propositions=10 corollaries=18 definitions=30 unlabelled=0 proofs=188
		uses=497 unresolved=0 statement_edges=73 proof_edges=424 edges=497 with_lean=212 leanok_statements=218 leanok_proofs=188`},
	{"blueprint", "blueprint/FLT", `nodes=241 theorems=73 lemmas=91 propositions=2 corollaries=22 definitions=53 unlabelled=8 proofs=178
		uses=291 unresolved=12 statement_edges=191 proof_edges=88 edges=277 with_lean=178 leanok_statements=165 leanok_proofs=98`},
	{"claims", "minif2f/proofnet.jsonl", "claims=371 statements=371"},
	{"claims", "minif2f/minif2f.jsonl", "claims=488 statements=488"},
	{"bibtex", "blueprint/FLT", "entries=22"},
	{"latex", "arxiv/papers", "theorems=7 lemmas=3 propositions=16 corollaries=1 definitions=5 proofs=12"},
	{"arxiv", "arxiv", "papers=3 records=11 error_responses=1"},
	{"oeis", "oeis", "sequences=12 terms=583"},
	{"proof-search", "proof-search", `episodes=344 outcome_kernel_verified=337 outcome_gave_up=3 outcome_in_progress=3 outcome_budget_exhausted=1
		problems=340 statement_hashes=331 summaries=227 training_files=223 dossiers=233 episodes_with_3_files=94 episodes_with_2_files=163
		episodes_with_1_files=75 episodes_with_0_files=12 training_records=275 action_solve_kernel_pass=218 action_solve_kernel_fail=42
		action_solve_no_outcome=4 action_submit_module_kernel_fail=6 action_decompose=3 action_give_up=2 episodes_with_a_family=331
		training_files_verified_after_a_failure=20 training_files_with_native_decide=85 summary_statement_hashes_recomputed=227 import_hashes_recomputed=233`},
	{"erdos", "erdosproblems", `problems=1217 status_open=608 status_proved=330 status_disproved=132 status_solved=94 status_falsifiable=27
		status_decidable=9 status_verifiable=7 status_not_disprovable=4 status_not_provable=3 status_independent=3
		formalized_solutions=210 formalized_statements=605`},
	{"mathcorpus", "mathcorpus", `packets=229 status_kernel_verified=209 status_failed_attempt=18 status_empirical_only=2 kind_concept=186
		kind_theorem=25 kind_negative_example=18 eligibility_public_train=195 eligibility_negative_example_only=18 eligibility_quarantined=14
		eligibility_private_audit_only=2 fidelity_attested=217 fidelity_verified=1 fidelity_absent=11 packet_hashes_recomputed=229
		statement_hashes_recomputed=209 step_hashes_recomputed=2 catalog_records=43`},
	{"mcip", "mathcorpus", "bundles=7 records=37 catalog_records=43 record_hashes_recomputed=80 quarantined=0"},
}

func TestPublishedFilesImportWithTheirCountsAndProveNothing(t *testing.T) {
	data, user := mcltest.Data(t), mcltest.NewStore(t)
	for _, source := range published {
		var result ingest.Result
		user.JSON(&result, "import", source.format, filepath.Join(data, source.path))
		wantCounts(t, source.path, result.Counts, source.counts)
	}
	before := user.Run("stats", "--json")
	var stats struct{ Research map[string]int }
	user.JSON(&stats, "stats")
	wantCounts(t, "claims", stats.Research, "proved=0 disproved=0 conditionally_resolved=0 ambiguous=0")
	user.Run("fsck")
	refs := user.Run("show-ref")
	for _, source := range published {
		if out := user.Run("import", source.format, filepath.Join(data, source.path)); !strings.Contains(out, "nothing changed") {
			t.Errorf("importing %s again:\n%s", source.path, out)
		}
	}
	if user.Run("show-ref") != refs || user.Run("stats", "--json") != before {
		t.Error("a second import changed the store")
	}
}
