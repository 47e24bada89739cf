package exports_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/ingest/comparator"
	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/exports"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
)

// packageOf proves the theorem t of a statement, which lacks only its ":= sorry", and exports it.
func packageOf(t *testing.T, s *work.Store, name, statement, proof string) (dir string, err error) {
	Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: name, Text: name, Statement: claims.Statement{Lean: Lean(statement + " := sorry"), Theorem: "t"}}))
	if result := Must(Judge(s).Check(t.Context(), Must(judge.TargetOf(s.View, name)), judge.Attempt{Proof: Lean(proof)})); result.Verdict != object.Accepted {
		t.Fatalf("%s: %+v", name, result)
	}
	built := Must(releases.Build(t.Context(), Judge(s), releases.Request{Tag: name}))
	result, err := exports.Comparator(t.Context(), exports.Request{Pack: work.Path(built.Path), Output: work.Path(t.TempDir())}, []string{name})
	return result.Folder, err
}

// compare asks the real Comparator if it is installed, and otherwise applies its rule to what Lake builds.
func compare(t *testing.T, s *work.Store, dir string) {
	t.Helper()
	manifest := Must(os.ReadFile(filepath.Join(dir, "lake-manifest.json")))
	config := Must(comparator.ParseConfig(string(Must(os.ReadFile(filepath.Join(dir, "config.json"))))))
	steps := [][]string{{"build", "--no-ansi", "Solution", "Challenge"}, {"env", "lean", "--run", Must(filepath.Abs("testdata/Compare.lean")), config.Theorems[0]}}
	if _, err := exec.LookPath("comparator"); err == nil {
		if run := Must(projects.RunComparator(t.Context(), s, dir, false)); run.ExitCode() != 0 {
			t.Fatal(run.Log)
		}
		steps = nil
	}
	for _, args := range steps {
		if said, err := lake.Command(t.Context(), Must(Judge(s).Toolchain(t.Context())), dir, s.Environ, args...).CombinedOutput(); err != nil || strings.Contains(string(said), "manifest") {
			t.Fatalf("%v\n%s", err, said)
		}
	}
	if now := Must(os.ReadFile(filepath.Join(dir, "lake-manifest.json"))); string(now) != string(manifest) {
		t.Errorf("Lake wrote the manifest again, which Comparator's sandbox forbids:\n%s", now)
	}
}

func isRestated(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "Proof.lean"))
	return err == nil
}

func TestAProofIsRestatedJustWhereItsNamesWouldDiffer(t *testing.T) {
	s := NewStore(t)
	const (
		matching = "def f : Nat → Nat\n  | 0 => 0\n  | n + 1 => n\n"
		earlier  = "def g : Nat → Bool\n  | 0 => true\n  | _ + 1 => false\n"
	)
	for name, test := range map[string]struct {
		statement, proof string
		restated         bool
	}{
		"binders":   {matching + "theorem t [Inhabited Nat] (a : Nat) : f (a + 1) = a", matching + earlier + "theorem t [Inhabited Nat] (b : Nat) : f (b + 1) = b := rfl", false},
		"instance":  {"instance : Add Bool := ⟨or⟩\ntheorem t : true + true = true", "instance : Add Bool := ⟨or⟩\ntheorem t : true + true = true := rfl", true},
		"private":   {"private def a := 1\ntheorem t : a = 1", "private def a := 1\ntheorem t : a = 1 := rfl", true},
		"matcher":   {matching + "theorem t : f 1 = 0", earlier + matching + "theorem t : f 1 = 0 := rfl", true},
		"universes": {"theorem t.{u} (α : Sort u) : α = α", "theorem t.{v} (α : Sort v) : α = α := rfl", true},
	} {
		dir := Must(packageOf(t, s, name, test.statement, test.proof))
		if isRestated(dir) != test.restated || !test.restated && string(Must(os.ReadFile(filepath.Join(dir, "Solution.lean")))) != test.proof {
			t.Errorf("%s: it should be restated: %v", name, test.restated)
		}
	}
	_, err := packageOf(t, s, "definition", "def t : 2 = 2", "theorem t : 2 = 2 := rfl")
	Refused(t, "nothing_to_export", err)
}

func TestARestatedProofIsAsComparatorWantsIt(t *testing.T) {
	const definitions = `
instance : Add Bool := ⟨or⟩
public structure Box (α : Type u) where
  private mk ::
  item : α
inductive Tree | node (children : List Tree)
opaque secret : Nat
private def fib : Nat → Nat
  | 0 => 0
  | 1 => 1
  | n + 2 => fib (n + 1) + fib n
def halve (n : Nat) : Nat := if n < 2 then 0 else halve (n - 2) + 1
def last : Fin 3 := ⟨2, by decide⟩
`
	const claim = " (b : Box α) (c : Box β) (x : Tree) :\n    b = ⟨b.item⟩ ∧ c = c ∧ x = x ∧ secret = secret ∧ true + true = true ∧ fib 90 + 1 > fib 90 ∧ halve 1 = 0 ∧ last.val = 2"
	s := NewStore(t)
	compare(t, s, Must(packageOf(t, s, "all",
		"module"+definitions+"theorem t.{u, v} {α : Type u} {β : Type v}"+claim,
		"module\ndef earlier : Nat → Bool\n  | 0 => true\n  | 1 => true\n  | _ + 2 => false"+definitions+
			"structure Own where\n  n : Nat\n  less : n < n + 1\ninductive Rose | node (children : List Rose)\n"+
			"theorem same (x : Tree) : x = x := Tree.rec_1 (motive_1 := fun _ => True) (motive_2 := fun _ => x = x) (fun _ _ => trivial) rfl (fun _ _ _ h => h) []\n"+
			"theorem rose (r : Rose) : 2 = 2 := by cases r; rfl\n"+
			"theorem t.{q, p} {α : Type p} {β : Type q}"+claim+" :=\n"+
			"  ⟨rfl, rfl, same x, rfl, rfl, (Own.mk (fib 90) (Nat.lt_succ_self _)).less, by simp [halve], rose (.node [])⟩")))
}

func TestAPackageHasItsProjectsOptionsAndLibraries(t *testing.T) {
	library, project := t.TempDir(), t.TempDir()
	Check(os.Mkdir(filepath.Join(library, "inner"), 0o700))
	for path, text := range map[string]string{
		filepath.Join(library, "inner", "lakefile.lean"): "import Lake\nopen Lake DSL\npackage «my-dep»\nlean_lib Dep",
		filepath.Join(library, "inner", "Dep.lean"):      "def size := 600",
		filepath.Join(project, "lakefile.toml"): "name = \"p\"\nleanOptions.maxRecDepth = 20000\n" +
			"[[require]]\nname = \"my-dep\"\ngit = \"" + filepath.ToSlash(library) + "\"\nsubDir = \"inner\"\n",
	} {
		Check(os.WriteFile(path, []byte(text), 0o600))
	}
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "first"}} {
		Check(exec.CommandContext(t.Context(), "git", append([]string{"-C", library}, args...)...).Run())
	}
	s := NewStoreIn(t, project)
	Check(lake.Command(t.Context(), Must(Judge(s).Toolchain(t.Context())), project, s.Environ, "build", "Dep").Run())
	const statement = "import Dep\ntheorem t : (List.range size).length = 600"
	dir := Must(packageOf(t, s, "deep", statement, statement+" := by decide"))
	if compare(t, s, dir); isRestated(dir) {
		t.Error("it was restated for no reason")
	}
}
