package lean

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/object"
)

func TestAnOldLeanIsRefusedBeforeAnythingIsBuiltOrInstalled(t *testing.T) {
	for version, old := range map[string]bool{"4.25.2": true, "4.9.0": true, "4.3.0-rc1": true, "4.26.0-rc1": false, "4.100.0": false, "4.35.0-nightly-2026-09-01": false} {
		if err := refuseOld(version); object.HasCode(err, codeLeanTooOld) != old {
			t.Errorf("%s: %v", version, err)
		}
	}
	toolchain := coreOnly.Toolchain
	toolchain.Version = "4.25.2"
	if _, err := buildHelper(t.Context(), toolchain, func() { t.Fatal("it began to build") }); !object.HasCode(err, codeLeanTooOld) {
		t.Errorf("got %v", err)
	}
	for name, code := range map[string]string{"v4.25.2": codeLeanTooOld, "leanprover/lean4:v4.9.0": codeLeanTooOld, "--help": CodeNoLean, "4.33": CodeNoLean} {
		_, err := Install(t.Context(), t.TempDir(), variables{"ELAN_TOOLCHAIN": name}.get, nil)
		if !object.HasCode(err, code) || strings.Contains(err.Error(), "no elan") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheWorkflowAndTheManualHaveTheRange(t *testing.T) {
	workflow := string(must(os.ReadFile("../.github/workflows/lean-versions.yml"))(t))
	var minors []int
	for _, release := range regexp.MustCompile(`v4\.\d+`).FindAllString(workflow, -1) {
		minors = append(minors, numbersIn(release)[1])
	}
	oldest, newest := numbersIn(oldestVersion)[1], numbersIn(newestVersion)[1]
	if minors = slices.Compact(minors); len(minors) != newest-oldest+1 || minors[0] != oldest || minors[len(minors)-1] != newest {
		t.Errorf("the workflow tries the versions 4.%d", minors)
	}
	for _, page := range []string{"../README.md", "../docs/judge.md", "../docs/commands.md"} {
		if !strings.Contains(string(must(os.ReadFile(page))(t)), oldestVersion+" to "+newestVersion) {
			t.Errorf("%s does not state the range", page)
		}
	}
}
