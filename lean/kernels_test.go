package lean

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/lean/kernel"
	"github.com/mathclaim/mcl/object"
)

var (
	ours   = []object.KernelName{object.KernelMcl}
	asking = shared.WithKernels(Kernels{Ask: ours})
	both   = shared.WithKernels(Kernels{Demand: ours})
)

func expectAnswers(t *testing.T, v Verdict, want string) {
	t.Helper()
	var got []string
	for _, a := range v.Kernels {
		got = append(got, string(a.Name)+" "+string(a.Result))
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("the answers are %+v, want %s", v.Kernels, want)
	}
}

func TestVerdictNamesItsKernels(t *testing.T) {
	r := request("theorem t (n : Nat) : n < n + 1 := sorry", "theorem t (n : Nat) : n < n + 1 := by omega")
	expectAnswers(t, expectVerdict(t, shared, r, ""), "")
	v := expectVerdict(t, asking, r, "")
	expectAnswers(t, v, "lean accepted, mcl accepted")
	s := must(shared.Elaborate(t.Context(), coreOnly, r.Statement, "", Limits{}))(t)
	if meaning := must(shared.MeaningHash(t.Context(), coreOnly, s, Limits{}))(t); meaning == "" || v.MeaningHash != meaning {
		t.Errorf("the verdict has the meaning hash %q, and the statement %q", v.MeaningHash, meaning)
	}
}

func TestOurKernelRefusesWhatLeanAccepts(t *testing.T) {
	const file = "inductive T | a\ntheorem t : T.a = T.a := "
	replay := replayOf(expectVerdict(t, both, request(file+"sorry", file+"rfl"), ""))
	// Lean's checker derives this flag afresh, and does not compare it with the claimed one.
	replay.Terms = bytes.Replace(replay.Terms, []byte(`"isReflexive":false`), []byte(`"isReflexive":true`), 1)
	expectReason(t, must(shared.Replay(t.Context(), replay))(t), "")
	v := must(asking.Replay(t.Context(), replay))(t)
	expectReason(t, v, object.ReasonKernelsDisagree)
	expectAnswers(t, v, "lean accepted, mcl rejected")
	if !strings.Contains(v.Detail, "mcl: rejected: T") || !strings.Contains(v.Detail, "--kernels lean") || v.Terms != nil {
		t.Errorf("the verdict says %q, and has %d bytes of terms", v.Detail, len(v.Terms))
	}
}

func TestOurKernelAcceptsWhatLeanRefuses(t *testing.T) {
	// Lean does not see that these two universes are equal.
	r := request("theorem t : True := sorry", `import Lean
open Lean
set_option debug.skipKernelTC true in
run_cmd Elab.Command.liftCoreM do
  let (u, v) := (Level.param `+"`u, Level.param `v"+`)
  addDecl <| .defnDecl { name := `+"`d, levelParams := [`u, `v]"+`, hints := .abbrev, safety := .safe
                         type := .sort (.succ (.imax u v)), value := .sort (.max (.imax u v) v) }
theorem t : True := let _ := d.{0, 0}; trivial`)
	expectVerdict(t, shared, r, object.ReasonKernelRejected)
	expectAnswers(t, expectVerdict(t, asking, r, object.ReasonKernelsDisagree), "lean rejected, mcl accepted")
}

func TestOurLimitLeavesLeansVerdict(t *testing.T) {
	// The power has more bits than our kernel computes.
	const file = "theorem t : Nat.beq (Nat.mod (Nat.pow 65536 8388608) 2) 0 = true := "
	r := request(file+"sorry", file+"by decide +kernel")
	v := expectVerdict(t, asking, r, "")
	expectAnswers(t, v, "lean accepted, mcl undecided")
	if v.Kernels[1].Detail == "" || v.MeaningHash == "" {
		t.Errorf("the verdict says %q, and has the meaning hash %q", v.Kernels[1].Detail, v.MeaningHash)
	}
	expectAnswers(t, expectVerdict(t, both, r, object.ReasonUnavailable), "lean accepted, mcl undecided")
}

func TestOurKernelChecksUntrustedLibraries(t *testing.T) {
	dir := t.TempDir()
	compileModule(t, dir, "Shady", `import Lean
open Lean
theorem honest (p : Prop) : p ∨ ¬ p := Classical.em p
set_option debug.skipKernelTC true in
run_cmd Elab.Command.liftCoreM <| addDecl <| .thmDecl { name := `+"`cheat, levelParams := [], type := mkConst ``False, value := mkConst ``True.intro }")
	for _, trusted := range []bool{false, true} {
		env := Environment{Toolchain: coreOnly.Toolchain, Libraries: []Library{{Name: "shady", Dir: dir, Trusted: trusted}}}
		library := must(kernel.OpenLibrary(must(env.searchPath())(t), []string{"Shady"}))(t)
		defer library.Close()
		for range 2 { // A refusal must not be remembered as a pass.
			found := must(library.CheckTheorem(t.Context(), importing([]string{"Shady"}), "cheat", kernel.Options{}))(t)
			if accepted := found.Report.Outcome == object.Accepted; accepted != trusted {
				t.Errorf("trusted %v: %+v", trusted, found.Report)
			}
		}
		found := must(library.CheckTheorem(t.Context(), importing([]string{"Shady"}), "honest", kernel.Options{}))(t)
		if len(found.Axioms) != 3 || found.Axioms[0].Name != "Classical.choice" {
			t.Errorf("trusted %v: the axioms are %v", trusted, found.Axioms)
		}
	}
}

// Lean's own checker is the reference, on statements that reach much of its library.
func TestStatementHashAgreesOnTheLibrary(t *testing.T) {
	terms := importing([]string{"Lean"})
	names := strings.Fields(string(must(os.ReadFile("testdata/library-sample.txt"))(t)))
	for _, name := range names {
		d := must(shared.describe(t.Context(), coreOnly, terms, name, Limits{}, false))(t)
		states, _, err := shared.hashes(t.Context(), coreOnly, terms, name, Limits{})
		if err != nil || states.Statement != d.Hash || states.Meaning == "" {
			t.Errorf("%s: Lean gives %s, and we %+v, %v", name, d.Hash, states, err)
		}
	}
	if len(names) < 100 {
		t.Errorf("the sample has only %d theorems", len(names))
	}
}

func TestShippedCheckers(t *testing.T) {
	r := request("theorem t : True := sorry", "theorem t : True := trivial")
	for _, checker := range shipped {
		names := []object.KernelName{checker.name}
		if exists(coreOnly.Toolchain.program(string(checker.name))) {
			expectAnswers(t, expectVerdict(t, shared.WithKernels(Kernels{Demand: names}), r, ""), "lean accepted, "+string(checker.name)+" accepted")
			continue
		}
		expectAnswers(t, expectVerdict(t, shared.WithKernels(Kernels{Ask: names}), r, ""), "lean accepted, "+string(checker.name)+" undecided")
		if v := expectVerdict(t, shared.WithKernels(Kernels{Demand: names}), r, object.ReasonUnavailable); !strings.Contains(v.Detail, "from 4.35 on") {
			t.Errorf("the verdict says %q", v.Detail)
		}
	}
}

// Every toolchain has lean itself, which stands for a checker here.
func TestCheckerIsJudgedByItsExitStatus(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "Outside.lean")
	if err := os.WriteFile(outside, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	files := [][2]string{{"Good.lean", ""}, {"Bad.lean", "example : False := trivial"}, {"Odd.lean", "#eval (IO.Process.exit 2 : IO Unit)"}}
	want := map[string]object.Outcome{"Good.lean": object.Accepted, "Bad.lean": object.Rejected, "Odd.lean": object.Undecided}
	if _, sandboxed := Isolation(); sandboxed {
		want[outside] = object.Rejected
	}
	for file, outcome := range want {
		got, said, err := shared.runChecker(t.Context(), coreOnly, run{coreOnly.Toolchain.program("lean"), []string{"-j1", file}, files}, Limits{})
		if got != outcome || err != nil || (said == "") != (outcome == object.Accepted) {
			t.Errorf("%s: got %s, %q, %v", file, got, said, err)
		}
	}
}

func TestClosureIsWhatOtherKernelsRead(t *testing.T) {
	const file = `private theorem t : "a" ++ "b" = "ab" ∧ ∀ n : Nat, (have k := n; k) < n + 1 := `
	v := expectVerdict(t, both, request(file+"sorry", file+"⟨by decide, fun n => by show n < n + 1; omega⟩"), "")
	closure := must(shared.Closure(t.Context(), coreOnly, v.Terms, "t", Limits{}))(t)
	var last kernel.Result
	report := must(kernel.CheckExport(t.Context(), bytes.NewReader(closure), kernel.Options{Jobs: 1, Progress: func(r kernel.Result) { last = r }}))(t)
	if report.Outcome != object.Accepted || last.Name != "t" {
		t.Errorf("the last declaration is %s: %+v", last.Name, report)
	}
	if slices.ContainsFunc([]string{`"nondep":true`, `"mdata"`}, func(s string) bool { return bytes.Contains(closure, []byte(s)) }) {
		t.Error("the closure is not normalised")
	}
}
