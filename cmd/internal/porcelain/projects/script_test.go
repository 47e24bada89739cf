package projects_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/lean"
)

func TestMain(m *testing.M) {
	toolchain, err := lean.Find(".", os.Getenv)
	if err == nil {
		// The scripts run Lake as a user would.
		err = os.Setenv("PATH", os.Getenv("PATH")+string(filepath.ListSeparator)+filepath.Join(toolchain.Root, "bin"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "these tests need Lean:", err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func TestScripts(t *testing.T) { mcltest.Scripts(t, "testdata/script") }
