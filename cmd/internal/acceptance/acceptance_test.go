package acceptance

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

func TestEveryScenarioPasses(t *testing.T) {
	stdout, stderr, exit := mcltest.NewUser(t).Try("acceptance", "--all", "--json")
	var got report
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || exit != 0 {
		t.Errorf("exit %d (%v)\n%s", exit, err, stderr)
	}
	for _, scenario := range got.Scenarios {
		mayBeUnchecked := scenario.ID == scenarioBH || scenario.ID == "comparator-stale"
		if scenario.Status == failed || !mayBeUnchecked && (scenario.Status != passed || len(scenario.Evidence) == 0) {
			t.Errorf("%s: %s %s", scenario.ID, scenario.Status, scenario.Why)
		}
	}
	unsealed := strings.Replace(strings.TrimSpace(stdout), got.SHA256, "", 1)
	if fmt.Sprintf("%x", sha256.Sum256([]byte(unsealed))) != got.SHA256 {
		t.Error("the report does not have its hash")
	}
	if got.NotChecked > 0 && !strings.HasPrefix(got.Version, "0.") {
		t.Errorf("the version is %s, with %d items not checked", got.Version, got.NotChecked)
	}
}

func TestStrictFailsOnWhatIsNotChecked(t *testing.T) {
	if stdout, _, exit := mcltest.NewUser(t).Try("acceptance", "hard-cycle", "--strict"); exit != 1 || !strings.Contains(stdout, " 0 failed") {
		t.Errorf("exit %d\n%s", exit, stdout)
	}
}

func TestACleanRunLeavesItsReportAndItsFiles(t *testing.T) {
	user := mcltest.NewUser(t)
	var printed, written report
	user.JSON(&printed, "acceptance", "hard-cycle", "--clean", "--dir", "kept", "--output", "report.json")
	content, _ := os.ReadFile(filepath.Join(user.Dir, "report.json"))
	if err := json.Unmarshal(content, &written); err != nil || !written.Clean || written.SHA256 != printed.SHA256 {
		t.Errorf("the file holds %s (%v)", content, err)
	}
	if kept, _ := os.ReadDir(filepath.Join(user.Dir, "kept")); len(kept) == 0 {
		t.Error("nothing was kept")
	}
}

func TestAnotherFolderDoesNotPassForTheBHFormalization(t *testing.T) {
	if stdout, stderr, exit := mcltest.NewUser(t).Try("acceptance", "--bh", t.TempDir()); exit != 1 || !strings.Contains(stderr+stdout, scenarioBH) {
		t.Errorf("exit %d\n%s%s", exit, stdout, stderr)
	}
}

func TestEveryScenarioShowsARequirement(t *testing.T) {
	var named, defined []string
	for _, needed := range requirements() {
		named = append(named, needed.shownBy...)
	}
	for _, scenario := range scenarios("") {
		defined = append(defined, scenario.name)
	}
	slices.Sort(named)
	if slices.Sort(defined); !slices.Equal(slices.Compact(named), defined) || len(adversarialCases) != 20 {
		t.Errorf("the requirements name %v, and the scenarios are %v", named, defined)
	}
}

// Each break is a change to the source that one scenario must notice.
var breaks = []struct{ scenario, file, old, new string }{
	{"set-proved", "verify/fidelity.go", "!r.Trusted || r.ByAuthor ||", "!r.Trusted ||"},
	{"changed-hypothesis", "verify/verification.go", " || evidence.Check.StatementHash != s.StatementHash:", ":"},
	{"same-head", "cmd/internal/work/expect.go", `if s.Expect == "" || s.expectChecked {`, `if s.Expect != "x" {`},
	{"unpinned", "object/environment.go", "return loose", "return loose[:0]"},
	{"crash", "refs/collect.go", "if !reached[block.CID] {", "if len(reached) == 0 {"},
}

func TestABrokenProductIsNoticed(t *testing.T) {
	user := mcltest.NewUser(t)
	var overlay struct{ Replace map[string]string }
	overlay.Replace = map[string]string{}
	args := []string{"acceptance", "--json", "hard-cycle"}
	for _, b := range breaks {
		path := filepath.Join(mcltest.Checkout(), b.file)
		source, _ := os.ReadFile(path)
		if !strings.Contains(string(source), b.old) {
			t.Fatalf("%s no longer holds %q", b.file, b.old)
		}
		overlay.Replace[path] = user.Write(b.scenario+".go", strings.Replace(string(source), b.old, b.new, 1))
		args = append(args, b.scenario)
	}
	encoded, _ := json.Marshal(overlay)
	broken := filepath.Join(user.Dir, "broken")
	if runtime.GOOS == "windows" {
		broken += ".exe"
	}
	// Nearly all of the program is compiled again, which is quicker with no inlining and no optimiser.
	build := exec.Command("go", "build", "-gcflags=github.com/mathclaim/mcl/...=-N -l -dwarf=false", "-ldflags=-s -w", "-overlay", user.Write("overlay.json", string(encoded)), "-o", broken, "./cmd/mcl")
	build.Dir = mcltest.Checkout()
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	command := user.Command(args...)
	command.Path = broken
	stdout, _ := command.Output()
	var got report
	if err := json.Unmarshal(stdout, &got); err != nil || command.ProcessState.ExitCode() != 1 || len(got.Scenarios) != len(breaks)+1 {
		t.Fatalf("exit %d: %s", command.ProcessState.ExitCode(), stdout)
	}
	for _, scenario := range got.Scenarios {
		if untouched := scenario.ID == "hard-cycle"; untouched != (scenario.Status == passed) {
			t.Errorf("%s: %s %s", scenario.ID, scenario.Status, scenario.Why)
		}
	}
}
