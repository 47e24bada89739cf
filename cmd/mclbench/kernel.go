package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/lean/kernel"
)

func init() { benchmarks["kernel"] = benchKernel }

// A kernelRun is what `mcl kernel` took on one export.
type kernelRun struct {
	cost
	cpu          time.Duration
	bytes        int64
	declarations int
}

// benchKernel checks every safe declaration of Lean's own library. Below full scale it stops after Init.
func benchKernel(b *bench) error {
	toolchain, err := lean.Find(b.dir, os.Getenv)
	if err != nil {
		return err
	}
	note("cores, Lean", "%d, %s", runtime.GOMAXPROCS(0), toolchain.Version)
	small, err := b.kernelOn(toolchain, "Init")
	if err != nil {
		return err
	}
	peer := b.command(filepath.Join(toolchain.Root, "bin", "leanchecker"), "--fresh", "Init")
	peer.Env = append(peer.Env, "LEAN_SYSROOT="+toolchain.Root)
	theirs, err := measure(peer)
	if err != nil {
		return err
	}
	atLeast("Init: CPU time, against leanchecker --fresh", small.cpu, cpuTime(peer), 7)
	atLeast("Init: wall time, against leanchecker --fresh", small.wall, theirs.wall, 12)
	within("Init: memory", small.peak, 1536<<20)
	if b.scale < 1 {
		return nil
	}
	large, err := b.kernelOn(toolchain, "Init", "Std", "Lean")
	if err != nil {
		return err
	}
	perGiB := func(r kernelRun) time.Duration { return time.Duration(float64(r.cpu) / float64(r.bytes) * (1 << 30)) }
	atMost("CPU time for each GiB: all three / Init", perGiB(large), perGiB(small), 1.25)
	return nil
}

func cpuTime(finished *exec.Cmd) time.Duration {
	return finished.ProcessState.UserTime() + finished.ProcessState.SystemTime()
}

// kernelOn measures the reading and the checking of an export of modules, but not its writing.
func (b *bench) kernelOn(toolchain lean.Toolchain, modules ...string) (run kernelRun, err error) {
	path := b.path("export.ndjson")
	if run.bytes, err = exportModules(toolchain, modules, path); err != nil {
		return run, err
	}
	debug.FreeOSMemory()
	var out bytes.Buffer
	command := b.command("mcl", "kernel", path, "--json")
	command.Stdout = &out
	if run.cost, err = measure(command); err != nil {
		return run, fmt.Errorf("%w%s", err, out.Bytes())
	}
	var answer struct{ Declarations int }
	if err := json.Unmarshal(out.Bytes(), &answer); err != nil {
		return run, err
	}
	run.cpu, run.declarations = cpuTime(command), answer.Declarations
	note(fmt.Sprint(modules, " accepted"), "%d declarations, %d MB: %s of CPU, %s, %d MiB",
		run.declarations, run.bytes/1e6, round(run.cpu), round(run.wall), run.peak>>20)
	return run, nil
}

func exportModules(toolchain lean.Toolchain, modules []string, path string) (size int64, err error) {
	library, err := kernel.OpenLibrary([]kernel.Root{{Dir: filepath.Join(toolchain.Root, "lib", "lean")}}, modules)
	if err != nil {
		return 0, err
	}
	defer library.Close()
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	err = library.Export(context.Background(), file)
	info, statErr := file.Stat()
	if err := errors.Join(err, statErr, file.Close()); err != nil {
		return 0, err
	}
	return info.Size(), nil
}
