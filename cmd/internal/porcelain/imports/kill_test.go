package imports_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

func TestAKilledImportIsFinishedByRunningItAgain(t *testing.T) {
	const claims = 13000
	var table strings.Builder
	table.WriteString("name,text\n")
	for i := range claims {
		fmt.Fprintf(&table, "c%d,Claim %[1]d.\n", i)
	}
	user := mcltest.NewStore(t)
	path := user.Write("many.csv", table.String())
	// Each try lives longer than the last, so some die while reading and some while writing.
	for wait := 100 * time.Millisecond; ; wait *= 2 {
		command := user.Command("import", "claims", path)
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		timer := time.AfterFunc(wait, func() { _ = command.Process.Kill() })
		err := command.Wait()
		if inTime := timer.Stop(); inTime && err != nil {
			t.Fatal(err)
		} else if err == nil {
			break
		}
	}
	var stats struct{ Entities map[string]int }
	if user.JSON(&stats, "stats"); stats.Entities["claim"] != claims {
		t.Errorf("the store has %d claims, want %d", stats.Entities["claim"], claims)
	}
	user.Run("fsck")
}
