package projects_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

func writeFiles(dir string, files map[string]string) {
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		Check(os.MkdirAll(filepath.Dir(path), 0o700))
		Check(os.WriteFile(path, []byte(text), 0o600))
	}
}

// repositoryWith returns the folder of a new git repository that has committed these files.
func repositoryWith(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	writeFiles(dir, files)
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "first"}} {
		Check(exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, args...)...).Run())
	}
	return filepath.ToSlash(dir)
}

func builtProject(t *testing.T, files map[string]string, variables ...string) *work.Store {
	dir := t.TempDir()
	writeFiles(dir, files)
	s := NewStoreIn(t, dir)
	s.Environ = append(s.Environ, variables...)
	buildAsAUser(t, s)
	return s
}

// buildAsAUser runs Lake with none of the variables that mcl gives it.
func buildAsAUser(t *testing.T, s *work.Store) {
	command := exec.CommandContext(t.Context(), filepath.Join(Must(Judge(s).Toolchain(t.Context())).Root, "bin", "lake"), "build")
	command.Dir, command.Env = s.Dir, s.Environ
	if said, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
}

func try(t *testing.T, j *judge.Judge, name, tactics string) judge.Result {
	return Must(j.Check(t.Context(), Must(judge.TargetOf(j.Store().View, name)), judge.Attempt{Tactics: tactics}))
}

func TestTheLakefilesOptionsApplyAndAreRecorded(t *testing.T) {
	const lakefile = "name = \"p\"\ndefaultTargets = [\"P\"]\n[[lean_lib]]\nname = \"P\"\n"
	s := builtProject(t, map[string]string{"lakefile.toml": lakefile, "P.lean": "theorem built : 1 = 1 := rfl"})
	ctx, j := t.Context(), Judge(s)
	Must(claims.Add(ctx, j, claims.Claim{Ref: "built", Text: "One is one.", Statement: claims.Statement{Decl: "built"}}))
	State(t, s, "deep", "theorem deep : (List.range 600).length = 600")
	if result := try(t, j, "deep", "decide"); result.Verdict != object.Rejected {
		t.Fatalf("with no options: %+v", result)
	}

	writeFiles(s.Dir, map[string]string{"lakefile.toml": lakefile + "[leanOptions]\nmaxRecDepth = 20000\nautoImplicit = false\nweak.linter.absent = true\n"})
	buildAsAUser(t, s)
	if report := Must(projects.Check(ctx, j, "built", false)); report.ExitCode() != 0 {
		t.Errorf("options are nothing to what is built: %+v", report)
	}
	if bumped := Must(projects.Bump(ctx, j, nil, false)); len(bumped.Moves) != 3 || bumped.Moves[2] != (projects.Move{Name: "option maxRecDepth", To: "20000"}) {
		t.Errorf("%+v", bumped.Moves)
	}
	if result := try(t, j, "deep", "decide"); result.Verdict != object.Accepted {
		t.Errorf("with the options: %+v", result)
	}
	_, err := j.Elaborate(ctx, Lean("theorem typo (n : Nat) : n = m := sorry"), "")
	Refused(t, lean.CodeBadStatement, err)
	if result := try(t, j.At(t.TempDir()), "deep", "exact of_decide_eq_true (by decide)"); result.Verdict != object.Accepted {
		t.Errorf("away from the lakefile: %+v", result)
	}
}

func TestModulesInLakesArtifactCacheAreRestored(t *testing.T) {
	s := builtProject(t, map[string]string{
		"lakefile.toml":     "name = \"p\"\ndefaultTargets = [\"P\"]\nenableArtifactCache = true\n[[require]]\nname = \"dep\"\npath = \"dep\"\n[[lean_lib]]\nname = \"P\"\n",
		"dep/lakefile.toml": "name = \"dep\"\n[[lean_lib]]\nname = \"Dep\"\n", "dep/Dep.lean": "def one := 1",
		"P.lean": "import Dep\ndef two := one + 1\ntheorem built : two = 2 := rfl",
	}, "LAKE_CACHE_DIR="+t.TempDir())
	for _, dir := range []string{".lake", "dep/.lake"} {
		Check(os.RemoveAll(filepath.Join(s.Dir, dir)))
	}
	buildAsAUser(t, s)
	if _, err := os.Stat(filepath.Join(s.Dir, ".lake/build/lib/lean/P.olean")); err == nil {
		t.Fatal("Lake has restored the module by itself, so this tests nothing")
	}
	State(t, s, "filed", "import P\ntheorem filed : two = one + 1")
	if result := try(t, Judge(s), "filed", "rfl"); result.Verdict != object.Accepted {
		t.Errorf("%+v", result)
	}

	// When Lake is asked whether the build is current, it may take another from its cache.
	Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "built", Text: "Two is two.", Statement: claims.Statement{Decl: "built"}}))
	proved := string(Must(os.ReadFile(filepath.Join(s.Dir, "P.lean"))))
	writeFiles(s.Dir, map[string]string{"P.lean": strings.Replace(proved, "rfl", "sorry", 1)})
	buildAsAUser(t, s)
	for _, step := range []struct {
		source string
		holes  int
	}{{proved, 0}, {strings.Replace(proved, "rfl", "sorry", 1), 1}} {
		writeFiles(s.Dir, map[string]string{"P.lean": step.source})
		if report := Must(projects.Check(t.Context(), Judge(s), "built", false)); report.Breaks["sorry"] != step.holes || report.Counts[object.Accepted] != 1-step.holes {
			t.Errorf("%q: %+v", step.source, report)
		}
	}
}

func TestPackagesShareANamespaceAndOneIsOverridden(t *testing.T) {
	library := func(name, module string) string {
		return "name = \"" + name + "\"\ndefaultTargets = [\"L" + name + "\"]\n[[lean_lib]]\nname = \"L" + name + "\"\nroots = [\"" + module + "\"]\n"
	}
	first := repositoryWith(t, map[string]string{"lakefile.toml": library("first", "A.First"), "A/First.lean": "def one := 1"})
	second := repositoryWith(t, map[string]string{"lakefile.toml": library("second", "A.Second"), "A/Second.lean": "def unused := 0"})
	s := builtProject(t, map[string]string{
		"lakefile.toml": library("p", "A.«1.2»") + "[[require]]\nname = \"first\"\ngit = \"" + first + "\"\n[[require]]\nname = \"second\"\ngit = \"" + second + "\"\n",
		"A/1.2.lean":    "import A.First",
	})
	other := t.TempDir()
	writeFiles(other, map[string]string{
		"lakefile.toml": library("second", "A.Second"),
		"A/Second.lean": "module\n@[expose] public def two := 2\nmacro \"finish\" : tactic => `(tactic| rfl)",
	})
	writeFiles(s.Dir, map[string]string{
		".lake/package-overrides.json": `{"schemaVersion": "1.1.0", "packages": [{"name": "second", "type": "path", "inherited": false, "dir": "` + filepath.ToSlash(other) + `"}]}`,
		"A/1.2.lean":                   "import A.First\nimport A.Second\ndef three := one + two\ntheorem built : three = 3 := rfl",
	})
	buildAsAUser(t, s)

	ctx, j := t.Context(), Judge(s)
	pinned := Must(j.Current(ctx)).Pinned
	if loose := pinned.Unpinned(); len(loose) != 1 || loose[0].Name != "second" {
		t.Errorf("%+v", pinned)
	}
	Must(claims.Add(ctx, j, claims.Claim{Ref: "built", Text: "Three is three.", Statement: claims.Statement{Decl: "built", Module: "A.«1.2»"}}))
	filed := State(t, s, "filed", "import A.«1.2»\ntheorem filed : three = two + one")
	if result := try(t, j, "filed", "finish"); result.Verdict != object.Accepted || len(result.Kernels) != 2 || result.Kernels[1].Result != object.Accepted {
		t.Errorf("%+v", result)
	}
	if report := Must(projects.Check(ctx, j, "", true)); report.ExitCode() != 0 || report.Counts[object.Accepted] == 0 {
		t.Errorf("%+v", report)
	}
	// The terms carry what they need of the project's own part of the namespace, and import the rest.
	Check(os.RemoveAll(filepath.Join(s.Dir, ".lake", "build")))
	replayed := Must(j.Replay(ctx, s.View, judge.ResultsOf(Must(s.Status(filed.Entity))), judge.ReplayOptions{}))
	if len(replayed) != 1 || replayed[0].Verdict.Outcome != object.Accepted {
		t.Errorf("%+v", replayed)
	}
}
