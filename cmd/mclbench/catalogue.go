package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/mathclaim/mcl/lean"
)

func init() { benchmarks["catalogue"] = benchCatalogue }

// bareWalk visits the constants in every type and value. The visit is Lean's own compiled code; only the loop is interpreted.
// It counts by module, as a catalogue does: several modules may each generate the same lemma.
const bareWalk = `import Lean.Environment
import Lean.Util.FoldConsts
open Lean
def main (roots : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  let env ← importModules (roots.toArray.map ({ module := ·.toName })) {} (leakEnv := true)
  let uses := env.constants.map₁.fold (init := 0) fun n _ info =>
    n + info.type.getUsedConstants.size + ((info.value? (allowOpaque := true)).map (·.getUsedConstants.size)).getD 0
  IO.println s!"{env.header.moduleData.foldl (· + ·.constNames.size) 0} {uses}"
`

// benchCatalogue compares importing the toolchain, indexes included, with a bare walk of its terms. At a small scale it takes Init alone.
func benchCatalogue(b *bench) error {
	toolchain, err := lean.Find(b.dir, os.Getenv)
	if err != nil {
		return err
	}
	roots := []string{"Init", "Std", "Lean"}
	if b.scale < 1 {
		roots = roots[:1]
	}
	if err := os.WriteFile(b.path("Walk.lean"), []byte(bareWalk), 0o600); err != nil {
		return err
	}
	var walked, imported strings.Builder
	walk := b.command(filepath.Join(toolchain.Root, "bin", "lean"), append([]string{"--run", "Walk.lean"}, roots...)...)
	walk.Env, walk.Stdout = append(walk.Env, "LEAN_SYSROOT="+toolchain.Root), &walked
	baseline, err := measure(walk)
	if err != nil {
		return err
	}
	defer func() { _, _ = b.run("mcl", "daemon", "stop") }()
	// The first check builds the helper and starts the daemon, which a user does once.
	for _, args := range [][]string{{"init"}, {"check"}} {
		if _, err := b.run("mcl", args...); err != nil {
			return err
		}
	}
	peak, err := b.watchDaemon()
	if err != nil {
		return err
	}
	command := b.command("mcl", append([]string{"import", "lean", "--json", toolchain.Root}, roots...)...)
	command.Stdout = &imported
	ours, err := measure(command)
	memory := peak()
	var result struct{ Counts struct{ Declarations int } }
	if err := errors.Join(err, json.Unmarshal([]byte(imported.String()), &result)); err != nil {
		return err
	}
	constants, _, _ := strings.Cut(walked.String(), " ")
	if strconv.Itoa(result.Counts.Declarations) != constants {
		return fmt.Errorf("%d declarations were catalogued, and Lean has %s", result.Counts.Declarations, constants)
	}
	atMost(fmt.Sprintf("catalogue %s constants / bare walk", constants), ours.wall, baseline.wall, 3)
	if runtime.GOOS == "linux" {
		within("catalogue: private memory of mcl and Lean", memory, 4<<30)
	}
	return nil
}

// watchDaemon samples the memory of the daemon and its helpers until peak is called.
func (b *bench) watchDaemon() (peak func() int64, err error) {
	daemon, err := b.ask("daemon", "status")
	if err != nil {
		return nil, err
	}
	result := make(chan int64)
	go func() {
		for most := int64(0); ; {
			most = max(most, familyMemory(strconv.Itoa(daemon.PID)))
			select {
			case result <- most:
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	}()
	return func() int64 { return <-result }, nil
}
