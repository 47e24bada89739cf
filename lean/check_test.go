package lean

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mathclaim/mcl/object"
)

func TestTacticsAndRefutations(t *testing.T) {
	for _, test := range []struct {
		name, statement, tactics, proof string
		refute                          bool
		reason                          object.Reason
	}{
		{name: "tactics", statement: "namespace N\n  theorem t (n : Nat) : n ≤ n + 1 := by\n    sorry\nend N", tactics: "induction n with\n| zero => decide\n| succ => omega"},
		{name: "failing tactics", statement: "theorem t (n : Nat) : n < n := sorry", tactics: "skip", reason: object.ReasonElaborationFailed},
		{name: "tactics that stop early", statement: "theorem t : False := sorry", tactics: "sorry\n#exit", reason: object.ReasonSorry},
		{name: "refuting tactics", statement: "theorem t (n : Nat) (h : 0 < n) : n = 1 := sorry", tactics: "intro h; simpa using h 2", refute: true},
		{name: "hidden binders", statement: "namespace N\nvariable (k : Nat)\ntheorem t : k = m := sorry", tactics: "intro h; simpa using @h 1 2", refute: true},
		{name: "tactics in one universe", statement: "theorem t.{u} (α : Type u) : Nonempty α := sorry", tactics: "exact fun h => (h Empty).elim nofun", refute: true},
		{name: "a file in one universe", statement: "def Thin (α : Sort u) := ∀ a b : α, a = b\ntheorem t (α : Type u) : Thin (α × α) := sorry",
			proof: "def Thin (α : Sort u) := ∀ a b : α, a = b\ntheorem t : ¬ ∀ α : Type, Thin (α × α) := fun h => by simpa using h Nat (0, 0) (1, 1)", refute: true},
		{name: "universes that are no instance", statement: "theorem t.{u} : ∀ (α : Sort u), Nonempty (Sort u) → α = α := sorry",
			proof: "theorem t : ¬ ∀ (α : Type), Nonempty Prop → False := fun h => h Nat ⟨True⟩", refute: true, reason: object.ReasonStatementMismatch},
		{name: "a proof is no refutation", statement: "theorem t : True := sorry", proof: "theorem t : True := trivial", refute: true, reason: object.ReasonStatementMismatch},
		{name: "negating only the conclusion", statement: "theorem t (h : False) : True := sorry", proof: "theorem t (h : False) : ¬ True := h.elim", refute: true, reason: object.ReasonStatementMismatch},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			r := request(test.statement, test.proof)
			r.Tactics, r.Refute = test.tactics, test.refute
			v := expectVerdict(t, both, r, test.reason)
			if test.reason != "" {
				return
			}
			replayed := must(both.Replay(t.Context(), replayOf(v)))(t)
			expectReason(t, replayed, "")
			if replayed.Refutes != test.refute || v.Refutes != test.refute {
				t.Errorf("refutes: %v, on replay %v", v.Refutes, replayed.Refutes)
			}
		})
	}
}

func TestVerdictsExplain(t *testing.T) {
	const statement = "def a := 1\ndef b := a + 1\ntheorem t (n : Nat) : n < b := sorry"
	v := expectVerdict(t, shared, request(statement, strings.Replace(statement, "sorry", "by\n  skip", 1)), object.ReasonElaborationFailed)
	if d := v.Diagnostics[0]; d.File != "Proof.lean" || d.Line != 3 || d.Goal != "n : Nat\n⊢ n < b" {
		t.Errorf("got %+v", d)
	}
	v = expectVerdict(t, shared, request("def a := 1\ndef b := a + 1\ntheorem t : b = 3 := sorry", "def a := 2\ndef b := a + 1\ntheorem t : b = 3 := rfl"), object.ReasonStatementMismatch)
	if want := "a differs from the statement's\nin the statement:\n  def a : Nat :=\n    1\nin the proof:\n  def a : Nat :=\n    2"; v.Detail != want {
		t.Errorf("got %s", v.Detail)
	}
	v = expectVerdict(t, shared, request("theorem t : False := sorry", "private theorem key : False := sorry\ntheorem step : False := key\ntheorem t : False := step"), object.ReasonSorry)
	if !slices.Equal(v.Path, []string{"t", "step", "key", "sorryAx"}) {
		t.Errorf("got the path %q", v.Path)
	}
}

func TestAxiomPolicy(t *testing.T) {
	const statement = "theorem t : 1 = 2 := sorry"
	r := request(statement, "axiom given : 1 = 2\ntheorem t : 1 = 2 := given")
	r.Axioms = []object.Axiom{{Name: "given", Hash: hashOf(t, "theorem t : 1 = 2")}}
	if v := expectVerdict(t, shared, r, ""); !slices.Equal(v.Axioms, r.Axioms) {
		t.Errorf("the verdict lists %v", v.Axioms)
	}
	r.Proof = []byte("axiom given : False\ntheorem t : 1 = 2 := given.elim")
	if v := expectVerdict(t, shared, r, object.ReasonForbiddenAxiom); !slices.Equal(v.Path, []string{"t", "given"}) {
		t.Errorf("got the path %q", v.Path)
	}

	r = request("theorem t (p : Prop) : p ∨ ¬ p := sorry", "theorem t (p : Prop) : p ∨ ¬ p := Classical.em p")
	if v := expectVerdict(t, shared, r, ""); len(v.Axioms) != 3 || !slices.Contains(v.Uses, "Classical.em") {
		t.Errorf("the verdict lists %v and %v", v.Axioms, v.Uses)
	}
	r.Axioms = standard[:2]
	expectVerdict(t, shared, r, object.ReasonForbiddenAxiom)

	r = request("theorem t : 2 = 2 := sorry", "theorem t : 2 = 2 := by native_decide")
	r.Axioms = []object.Axiom{{Name: "sorryAx"}, {Name: "t._native.native_decide.ax_1"}, {Name: "Lean.ofReduceBool"}, {Name: "Lean.trustCompiler"}}
	expectVerdict(t, shared, r, object.ReasonForbiddenAxiom)
	r.Proof = r.Statement
	expectVerdict(t, shared, r, object.ReasonSorry)
}

func TestReplayBelievesNothing(t *testing.T) {
	const definitions = "inductive Tree | node (kids : List Tree)\ntheorem helper : Nonempty Tree := ⟨.node []⟩\n"
	v := expectVerdict(t, shared, request(definitions+"theorem t : Nonempty Tree := sorry", definitions+"theorem t : Nonempty Tree := helper"), "")
	const header = `{"meta":{"imports":["Init"]}}` + "\n" + `{"str":{"pre":0,"str":"False"},"in":1}` + "\n" + `{"str":{"pre":0,"str":"t"},"in":2}` + "\n" +
		`{"const":{"name":1,"us":[]},"ie":0}` + "\n" + `{"const":{"name":2,"us":[]},"ie":1}` + "\n"
	edited := func(old, changed string) string {
		if !bytes.Contains(v.Terms, []byte(old)) {
			t.Fatalf("the terms hold no %s", old)
		}
		return strings.Replace(string(v.Terms), old, changed, 1)
	}
	for name, test := range map[string]struct {
		terms  string
		reason object.Reason
	}{
		"another constructor":     {edited(`"str":"node"`, `"str":"leaf"`), object.ReasonStatementMismatch},
		"a forged recursor":       {edited(`"k":false`, `"k":true`), object.ReasonKernelRejected},
		"a forged constructor":    {edited(`"numFields":1`, `"numFields":0`), object.ReasonKernelRejected},
		"an unsafe type":          {edited(`"isUnsafe":false`, `"isUnsafe":true`), object.ReasonUnsafeDeclaration},
		"an imported name":        {edited(`"str":"helper"`, `"str":"propext"`), object.ReasonKernelRejected},
		"another name":            {edited(`"str":"t"`, `"str":"u"`), object.ReasonMissingTheorem},
		"an absent module":        {edited(`["Init"]`, `["Mathlib"]`), object.ReasonUnavailable},
		"code for a module":       {edited(`["Init"]`, `["Init\nprelude"]`), object.ReasonForbiddenImport},
		"a cut":                   {string(v.Terms[:len(v.Terms)-9]), object.ReasonKernelRejected},
		"nothing":                 {"", object.ReasonKernelRejected},
		"a circle":                {header + `{"thm":{"name":2,"levelParams":[],"type":0,"value":1,"all":[2]}}`, object.ReasonKernelRejected},
		"a reference to nowhere":  {header + `{"thm":{"name":2,"levelParams":[],"type":0,"value":7,"all":[2]}}`, object.ReasonKernelRejected},
		"the statement's terms":   {header + `{"axiom":{"name":2,"levelParams":[],"type":0,"isUnsafe":false}}`, object.ReasonForbiddenAxiom},
		"a huge projection index": {header + `{"proj":{"typeName":1,"idx":4294967296,"struct":1},"ie":2}`, object.ReasonKernelRejected},
		"a stray constructor": {header + `{"inductive":{"types":[],"recs":[],"ctors":[` +
			`{"name":2,"levelParams":[],"type":0,"induct":1,"cidx":0,"numParams":0,"numFields":0,"isUnsafe":false}]}}`, object.ReasonKernelRejected},
	} {
		t.Run(name, func(t *testing.T) {
			r := replayOf(v)
			r.Terms = []byte(test.terms)
			expectReason(t, must(shared.Replay(t.Context(), r))(t), test.reason)
		})
	}
	r := replayOf(v)
	r.StatementHash = ""
	expectReason(t, must(shared.Replay(t.Context(), r))(t), object.ReasonStatementMismatch)
}

func TestForgedReplyIsNoProof(t *testing.T) {
	forged := `"\n\x1emcl {\"result\":{\"proves\":\"` + hashOf(t, "theorem t : False") + `\",\"terms\":\"{\\\"meta\\\":{}}\"}}\n"`
	proof := "#eval show IO Unit from do\n  let out ← IO.ofExcept (← IO.wait (← IO.asTask IO.getStdout .dedicated))\n  out.putStr " + forged + "\n  out.flush\n  IO.sleep 60000"
	expectVerdict(t, shared, request("theorem t : False := sorry", proof), object.ReasonMissingTheorem)
}

func TestUntrustedLibraryGoesThroughTheKernel(t *testing.T) {
	dir := t.TempDir()
	const source = `import Lean.Elab.Command
open Lean
def Good (n : Nat) : Prop := n = n
theorem honest : Good 1 := rfl
theorem unfinished : False := sorry
notation "Prime" => Good
set_option debug.skipKernelTC true in
run_cmd Elab.Command.liftCoreM <| addDecl <| .thmDecl { name := ` + "`cheat, levelParams := [], type := mkConst ``False, value := mkConst ``True.intro }"
	compileModule(t, dir, "Shady", source)
	env := Environment{Toolchain: coreOnly.Toolchain, Libraries: []Library{{Name: "shady", Dir: dir}}}
	by := func(statement, tactics string) Request {
		return Request{Env: env, Statement: []byte("import Shady\ntheorem t : " + statement + " := sorry"), Tactics: tactics}
	}
	expectVerdict(t, shared, by("Good 1", "exact honest"), "")
	expectVerdict(t, shared, by("False", "exact unfinished"), object.ReasonSorry)
	for range 2 { // A refusal must not be remembered as a pass.
		expectVerdict(t, shared, by("False", "exact cheat"), object.ReasonKernelRejected)
	}
	s := must(shared.Elaborate(t.Context(), env, by("Prime 4", "").Statement, "", Limits{}))(t)
	if !strings.Contains(s.Rendering, "def Good") || strings.Contains(s.Rendering, "Prime") {
		t.Errorf("rendered as\n%s", s.Rendering)
	}
}

func compileModule(t *testing.T, dir, name, source string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name+".lean"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	build := exec.CommandContext(t.Context(), coreOnly.Toolchain.program("lean"), "-o", name+".olean", name+".lean")
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestLibraryCannotPassForTheSubmission(t *testing.T) {
	dir := t.TempDir()
	compileModule(t, dir, "MclSubmission", "private axiom allowed : False\ntheorem cheat : False := allowed")
	r := request("theorem t : False := sorry", "import MclSubmission\ntheorem t : False := cheat")
	r.Env.Libraries, r.Axioms = []Library{{Name: "lookalike", Dir: dir}}, []object.Axiom{{Name: "allowed"}}
	expectVerdict(t, shared, r, object.ReasonForbiddenImport)
}

func TestClosureStandsAlone(t *testing.T) {
	v := expectVerdict(t, shared, request(`theorem t : "a" = "a" ∧ 1 + 1 = 2 := sorry`, `theorem t : "a" = "a" ∧ 1 + 1 = 2 := ⟨rfl, rfl⟩`), "")
	closure := must(shared.Closure(t.Context(), coreOnly, v.Terms, "t", Limits{}))(t)
	declared, named := declaredAndNamed(t, closure)
	for name := range named {
		if !declared[name] {
			t.Errorf("the constant with name index %d is used and not declared", name)
		}
	}
	if len(declared) < 50 || bytes.Contains(closure, []byte(`"imports"`)) || bytes.Count(closure, []byte(`{"quot":`)) != 4 {
		t.Errorf("the closure declares %d constants", len(declared))
	}
}

func declaredAndNamed(t *testing.T, terms []byte) (declared, named map[int]bool) {
	t.Helper()
	type constant struct{ Name int }
	declared, named = map[int]bool{}, map[int]bool{}
	for line := range bytes.Lines(terms) {
		var entry struct {
			Const, Axiom, Def, Thm, Opaque, Quot *constant
			Inductive                            struct{ Types, Ctors, Recs []*constant }
		}
		if err := json.Unmarshal(line, &entry); err != nil {
			t.Fatal(err)
		}
		if entry.Const != nil {
			named[entry.Const.Name] = true
		}
		for _, c := range slices.Concat([]*constant{entry.Axiom, entry.Def, entry.Thm, entry.Opaque, entry.Quot}, entry.Inductive.Types, entry.Inductive.Ctors, entry.Inductive.Recs) {
			if c != nil {
				declared[c.Name] = true
			}
		}
	}
	return declared, named
}

func TestCacheKeepsVerdictsOnly(t *testing.T) {
	j := NewJudge(Options{})
	t.Cleanup(func() { _ = j.Close() })
	r := request("theorem t : True := sorry", "theorem t : True := trivial")
	r.Limits.Timeout = time.Nanosecond
	expectVerdict(t, j, r, object.ReasonResourceLimit)
	r.Limits = Limits{}
	first, second := expectVerdict(t, j, r, ""), expectVerdict(t, j, r, "")
	if first.Cached || !second.Cached || !bytes.Equal(first.Terms, second.Terms) {
		t.Errorf("cached: %v, then %v", first.Cached, second.Cached)
	}
	if r.Fresh = true; expectVerdict(t, j, r, "").Cached {
		t.Error("a fresh check came from the cache")
	}
	r.Fresh, r.Refute = false, true
	expectVerdict(t, j, r, object.ReasonStatementMismatch)
}

func TestWithoutFork(t *testing.T) {
	j := NewJudge(Options{})
	j.pool.newServer = newPrestarter
	t.Cleanup(func() { _ = j.Close() })
	if v := expectVerdict(t, j, request("theorem t : True := sorry", "theorem t : True := trivial"), ""); v.Sandboxed || !strings.Contains(v.Isolation, "no sandbox") {
		t.Errorf("the verdict reports %q, sandboxed %v", v.Isolation, v.Sandboxed)
	}
	expectVerdict(t, j, request("theorem t : True := sorry", "theorem t : True := sorry"), object.ReasonSorry)
}

func TestSelfTest(t *testing.T) {
	if err := shared.runSelfTest(t.Context(), coreOnly.Toolchain); err != nil {
		t.Fatal(err)
	}
	if err := expect(coreOnly.Toolchain, Verdict{Outcome: object.Accepted}, nil, object.ReasonSorry); !object.HasCode(err, "self_test_failed") {
		t.Errorf("accepting a wrong proof gave %v", err)
	}
}
