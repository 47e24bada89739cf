package projects_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/changes"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/fsck"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	"github.com/mathclaim/mcl/cmd/internal/work/remotes"
	"github.com/mathclaim/mcl/cmd/internal/work/snapshots"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A repository is a store in a Lake project of one file, under git.
type repository struct {
	*testing.T
	*work.Store
}

const sound = `def double (n : Nat) : Nat := n + n
/-- Doubling twice. -/
theorem low (n : Nat) : double n = n + n := rfl
theorem high : double 1 = 2 := low 1
`

func newRepository(t *testing.T) repository {
	dir := t.TempDir()
	for name, text := range map[string]string{"lakefile.toml": "name = \"p\"\ndefaultTargets = [\"P\"]\n[[lean_lib]]\nname = \"P\"\n", ".gitignore": ".lake\n"} {
		Check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	r := repository{t, NewStoreIn(t, dir)}
	r.git("init", "-b", "main")
	return r
}

func (r repository) git(args ...string) string {
	return strings.TrimSpace(string(Must(exec.Command("git", append([]string{"-C", r.Dir, "-c", "user.name=a", "-c", "user.email=a@example.org"}, args...)...).Output())))
}

// commit builds and commits a source, checks every declaration, and returns the report.
func (r repository) commit(source string) projects.Report {
	Check(os.WriteFile(filepath.Join(r.Dir, "P.lean"), []byte(source), 0o666))
	build(r.T, r.Store)
	r.git("add", "-A")
	r.git("commit", "--allow-empty", "-m", "next")
	return r.check()
}

func (r repository) check() projects.Report {
	return Must(projects.Check(r.Context(), Judge(r.Store), "", true))
}

func (r repository) status(claim string) verify.Status {
	return Must(claims.Status(r.Store, claim)).Status
}

// proveHigh binds every theorem, and has bob review one.
func (r repository) proveHigh() {
	r.commit(sound)
	Must(projects.BindAll(r.Context(), Judge(r.Store), projects.Selection{License: "MIT"}))
	r.check()
	Review(r.T, r.Store, Trust(r.T, r.Store, "bob", verify.Reviewer), "high", true)
	ExpectResearch(r.T, r.Store, "high", verify.Proved)
}

func TestEveryDeclarationIsCheckedWithNothingBound(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	report := r.commit(sound + `axiom cheat : False
theorem a : 1 = 2 := cheat.elim
theorem b : 1 = 2 := a
theorem hole : 2 = 3 := sorry
theorem above : 2 = 3 := hole
theorem native : 10 * 10 = 100 := by native_decide
unsafe def loop : False := loop
`).Whole()
	assuming := slices.DeleteFunc(slices.Clone(report.Assuming), func(name string) bool { return strings.Contains(name, "._native.") })
	if !slices.Equal(assuming, []string{"a", "b", "cheat", "native"}) || !slices.Equal(report.Sorry, []string{"above", "hole"}) || report.Unsafe != 1 || report.ExitCode() != 1 {
		t.Errorf("%+v", report.Findings)
	}
	if hole := report.Holes[0]; hole.Name != "cheat" || hole.Place != "P.lean:5" || !slices.Equal(hole.Dependents, []string{"a", "b"}) || report.Commit != r.git("rev-parse", "HEAD") {
		t.Errorf("%+v at %s", hole, report.Commit)
	}
	if report = r.commit(sound + "theorem hole : 2 = 3 := sorry\n").Whole(); report.ExitCode() != 0 || report.Checked > 1 {
		t.Errorf("sorry is no failure: %+v", report.Findings)
	}
	report = r.commit("import Lean\nopen Lean in\nset_option debug.skipKernelTC true in\nrun_meta addDecl (.thmDecl { name := `bad, levelParams := [], type := .const ``False [], value := .const ``trivial [] })\ntheorem worse : 1 = 2 := bad.elim\n").Whole()
	if !slices.Equal(report.Refused, []string{"bad"}) || !slices.Equal(report.Holes[0].Dependents, []string{"worse"}) || report.ExitCode() != 1 {
		t.Errorf("%+v", report.Findings)
	}
}

func TestStatusIsAsOfTheCurrentSnapshot(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	r.proveHigh()
	for reason, broken := range map[string]string{
		"sorry":           strings.Replace(sound, ":= rfl", ":= sorry", 1),
		"missing_theorem": strings.Replace(sound, "theorem high", "theorem gone", 1),
		"forbidden_axiom": "axiom cheat : False\n" + strings.Replace(sound, ":= rfl", ":= cheat.elim", 1),
		"bad_statement":   "def double (n : Nat) : Nat := sorry\ntheorem high : double 1 = double 1 := rfl\n",
	} {
		held := r.git("rev-parse", "HEAD")
		r.commit(broken)
		r.commit(broken)
		status := r.status("high")
		if status.Research == verify.Proved || status.Broken == nil || status.Broken.Reason != reason || status.Broken.LastHeld.Commit != held || status.Snapshot.Commit != r.git("rev-parse", "HEAD") {
			t.Errorf("%s: it is %s, broken %+v", reason, status.Research, status.Broken)
		}
		if diff := Must(changes.Between(t.Context(), r.Store, changes.Request{A: held})); len(diff.Flipped) == 0 {
			t.Errorf("%s: no claim changed", reason)
		}
		r.commit(strings.Replace(sound, "low 1", "id (low 1)", 1))
		ExpectResearch(t, r.Store, "high", verify.Proved)
	}
	before := Must(changes.Between(t.Context(), r.Store, changes.Request{A: "HEAD"}))
	held := r.git("rev-parse", "HEAD")
	r.commit(strings.Replace(sound, ":= n + n", ":= n + n + 0", 1) + "theorem more : True := trivial\n")
	found := Must(changes.Between(t.Context(), r.Store, changes.Request{A: held})).Declarations
	if len(before.Declarations.Proofs) > 0 || !slices.Equal(found.Definitions, []string{"double"}) || !slices.Equal(found.Affected, []string{"high", "low"}) || !slices.Equal(found.Added, []string{"more"}) {
		t.Errorf("%+v", found)
	}
	if status := r.status("high"); status.Research == verify.Proved || status.Broken != nil {
		t.Errorf("a review outlived its statement: %+v", status)
	}
	if history := Must(snapshots.History(t.Context(), r.Store, "double")); len(history) != 4 || history[0].What != "definition" {
		t.Errorf("%+v", history)
	}
	if collected := Must(packs.Collect(t.Context(), r.Store, true)); collected.Snapshots == 0 || collected.Removed == 0 {
		t.Errorf("%+v", collected)
	}
	r.commit(sound)
	if report := Must(fsck.Store(t.Context(), Judge(r.Store), true)); !report.OK || report.Replay.Accepted != 2 {
		t.Errorf("%+v", report)
	}
	ExpectResearch(t, r.Store, "high", verify.Proved)
}

func TestBranchesDoNotConflict(t *testing.T) {
	t.Parallel()
	main, remote := newRepository(t), t.TempDir()
	main.proveHigh()
	sync := func(r repository) {
		Must(remotes.Push(t.Context(), r.Store, remotes.Transfer{Remote: remote}))
		Must(remotes.Fetch(t.Context(), r.Store, Neighbours{}, remotes.Transfer{Remote: remote}))
	}
	sync(main)
	for name, source := range map[string]string{"zero": strings.Replace(sound, ":= n + n", ":= n + n + 0", 1), "hole": strings.Replace(sound, "double 1 = 2 := low 1", "double 2 = 4 := sorry", 1)} {
		branch := newRepository(t)
		branch.git("switch", "-c", name)
		sync(branch)
		branch.commit(source)
		sync(branch)
	}
	sync(main)
	if status := main.status("high"); status.Research != verify.Proved || status.Conflict {
		t.Errorf("it is %s: %s", status.Research, status.Why(verify.AxisResearch))
	}
	// A store that has never checked anything takes main's word, and can be moved.
	reader := NewStore(t)
	reader.Policy.Keys = append(reader.Policy.Keys, main.Policy.Keys...)
	Must(remotes.Fetch(t.Context(), reader, Neighbours{}, remotes.Transfer{Remote: remote}))
	ExpectResearch(t, reader, "high", verify.Proved)
	Must(snapshots.Switch(reader, "hole"))
	ExpectResearch(t, reader, "high", verify.Active)
}

func TestASelfContainedReleaseReplaysWithNoLean(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	r.proveHigh()
	State(t, r.Store, "filed", "theorem filed (n : Nat) : n < n")
	Must(Judge(r.Store).Check(t.Context(), Must(judge.TargetOf(r.View, "filed")), judge.Attempt{Tactics: "exact fun h => absurd (h 0) (by omega)", Refute: true}))
	path := filepath.Join(t.TempDir(), "v1.mclpack")
	Must(releases.Build(t.Context(), Judge(r.Store), releases.Request{Tag: "v1", Output: work.Path(path), Choice: releases.Choice{Snapshot: true, SelfContained: true}}))

	auditor := NewStore(t)
	auditor.Environ = append(auditor.Environ, "MCL_LEAN="+t.TempDir())
	report := Must(fsck.Pack(t.Context(), Judge(auditor), path, fsck.Options{Replay: true, Policy: work.Path(r.Root.PolicyPath())}))
	if !report.OK || report.Replay.Accepted != 3 || report.Replay.Kernels[object.KernelLean] != 0 || report.Snapshots[0].Replay.Declarations != 3 || report.Claims[1].Research != verify.Proved {
		t.Errorf("%+v", report)
	}
	Must(remotes.Fetch(t.Context(), auditor, Neighbours{}, remotes.Transfer{Remote: path}))
	Must(fsck.Store(t.Context(), Judge(auditor), true))
	auditor.Policy.Keys = append(auditor.Policy.Keys, slices.DeleteFunc(slices.Clone(r.Policy.Keys), func(k verify.TrustedKey) bool { return k.Role != verify.Reviewer })...)
	ExpectResearch(t, auditor, "high", verify.Active)
	auditor.Policy.OwnKernelSuffices = true
	ExpectResearch(t, auditor, "high", verify.Proved)
}

func TestRestrictionFollowsClaimsAndSaysWhatIsShared(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	r.proveHigh()
	var notes strings.Builder
	r.Notes = &notes
	Must(claims.Mark(r.Store, "low", claims.Marking{Marks: claims.Marks{Restricted: true}}))
	if !strings.Contains(notes.String(), "low is restricted, but its declaration is also part of high") {
		t.Errorf("%q", notes.String())
	}
	_, err := releases.Build(t.Context(), Judge(r.Store), releases.Request{Tag: "v1", Choice: releases.Choice{Snapshot: true}})
	Refused(t, string(verify.BlockRestricted), err)
	agent := AsAgent(r.Store, "model")
	if report := Must(projects.Check(t.Context(), Judge(agent), "", false)); len(report.Items) != 1 || Must(snapshots.Named(t.Context(), agent, "HEAD:low")) != nil {
		t.Errorf("an agent is shown what is restricted: %+v", report)
	}
	if !r.status("low").Verification.Checked() {
		t.Error("an agent's check dropped what it could not see")
	}
	key, _ := NewKey(t)
	taken := Must(remotes.TakeDown(t.Context(), r.Store, r.status("high").Statements[0].Results[0].CID.String(), key))
	if len(taken.Spared) != 3 || !Must(fsck.Store(t.Context(), Judge(r.Store), true)).Claims[1].Results[0].Trusted {
		t.Errorf("a takedown broke another proof: %+v", taken)
	}
}

func TestDefinitionsAndWantedProofsCanBeBound(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	const before = "structure ProofWanted (α : Sort u) : Type\ndef f : Nat → Nat\n  | 0 => 0\n  | n + 1 => f n\ninstance : Inhabited (Fin (f 3 + 1)) := ⟨0⟩\n"
	r.commit(before + "/-- It vanishes. -/\nprivate def vanishes (n : Nat) : ProofWanted (f n = 0) := ⟨⟩\n")
	Must(projects.BindAll(t.Context(), Judge(r.Store), projects.Selection{Definitions: true, Globs: []string{"f", "inst*", "vanishes"}}))
	if report := r.check(); report.Wanted != 1 || report.Counts[object.Accepted] != 2 || report.ExitCode() != 0 {
		t.Errorf("%+v", report)
	}
	ExpectResearch(t, r.Store, "vanishes", verify.Open)
	if status := r.status("vanishes"); status.Claim.Text != "It vanishes." || !strings.Contains(status.Statements[0].Body.Rendering, "by these equations") {
		t.Errorf("%q: %s", status.Claim.Text, status.Statements[0].Body.Rendering)
	}
	bob := Trust(t, r.Store, "bob", verify.Reviewer)
	Review(t, r.Store, bob, "vanishes", true)
	Review(t, r.Store, bob, "f", true)
	ExpectResearch(t, r.Store, "f", verify.Proved)
	ExpectResearch(t, r.Store, "vanishes", verify.Open)
	r.commit(before + "theorem vanishes (n : Nat) : f n = 0 := by induction n <;> simp_all [f]\n")
	ExpectResearch(t, r.Store, "vanishes", verify.Proved)
	r.commit(strings.Replace(before, "0 => 0", "0 => 1", 1) + "def Conjecture : Prop := 1 = 2\npartial def spin (n : Nat) : Nat := spin n\n")
	ExpectResearch(t, r.Store, "f", verify.Active)
	for _, name := range []string{"Conjecture", "spin"} {
		_, err := claims.Add(t.Context(), Judge(r.Store), claims.Claim{Ref: name, Text: name, Statement: claims.Statement{Decl: name}})
		Refused(t, lean.CodeBadStatement, err)
	}
}

func TestNoBuiltModuleIsPassedOverInSilence(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	Check(os.Mkdir(filepath.Join(r.Dir, ".generated"), 0o777))
	for name, text := range map[string]string{
		"lakefile.toml":     "name = \"p\"\ndefaultTargets = [\"P\", \"G\"]\n[[lean_lib]]\nname = \"P\"\n[[lean_lib]]\nname = \"G\"\nsrcDir = \".generated\"\n",
		".generated/G.lean": "axiom cheat : False\n",
	} {
		Check(os.WriteFile(filepath.Join(r.Dir, name), []byte(text), 0o666))
	}
	if found := r.commit(sound).All; !slices.Equal(found.Assuming, []string{"cheat"}) {
		t.Errorf("%+v", found)
	}
	Check(os.Remove(filepath.Join(r.Dir, ".generated", "G.lean")))
	if found := r.check().All; !slices.Equal(found.LeftOut, []string{"G"}) {
		t.Errorf("%+v", found)
	}
}

func TestAReleasedSnapshotCanBeTakenDown(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	r.proveHigh()
	Must(releases.Build(t.Context(), Judge(r.Store), releases.Request{Tag: "v1", Output: work.Path(filepath.Join(t.TempDir(), "v1.mclpack")), Choice: releases.Choice{Snapshot: true}}))
	key, _ := NewKey(t)
	remaining := Must(remotes.TakeDown(t.Context(), r.Store, "low", key)).Remaining
	r.commit(strings.Replace(sound, "/-- Doubling twice. -/", "", 1))
	Must(packs.Collect(t.Context(), r.Store, true))
	Must(remotes.TakeDown(t.Context(), r.Store, strings.TrimPrefix(remaining[len(remaining)-1], "snapshot "), key))
	Must(packs.Collect(t.Context(), r.Store, true))
	if r.check(); Stores(r.Store, "Doubling twice") || !Must(fsck.Store(t.Context(), Judge(r.Store), false)).OK {
		t.Error("the docstring is still here, or the store is damaged")
	}
	ExpectResearch(t, r.Store, "high", verify.Proved)
}

func TestClaimsAreListedByDeclarationFileAndAxiom(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	r.commit(sound + "theorem hole : 2 = 3 := sorry\naxiom cheat : False\ntheorem cheated : 1 = 2 := cheat.elim\ntheorem em' (p : Prop) : p ∨ ¬p := Classical.em p\n")
	Must(projects.BindAll(r.Context(), Judge(r.Store), projects.Selection{}))
	r.check()
	for want, filter := range map[string]claims.Filter{
		"hole": {Axiom: "sorry", File: "./P.lean"}, "cheated": {Axiom: "cheat"}, "em'": {Axiom: "Classical.choice"}, "high hole": {Decl: "h*"},
		"high": {Decl: "h*", Verification: verify.KernelVerified}, "": {File: "Q/**"},
	} {
		var names []string
		for _, item := range Must(claims.List(r.Context(), r.Store, filter)).Results {
			names = append(names, item.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%+v lists %q, want %q", filter, got, want)
		}
	}
}
