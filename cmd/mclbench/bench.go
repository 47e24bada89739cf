package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A bench is one benchmark's scratch folder and its ways to measure and report.
type bench struct {
	mcl, dir string
	scale    float64
	// before is an earlier mcl, if the user named one.
	before string
	// repl is the Lean REPL, if the user named one.
	repl string
	// project is the Lake project that the user named, if any.
	project string
}

// size scales a benchmark's full input size.
func (b *bench) size(full int) int { return max(1, int(float64(full)*b.scale)) }

func (b *bench) path(parts ...string) string {
	return filepath.Join(append([]string{b.dir}, parts...)...)
}

// command prepares a program to run in the scratch folder. "mcl" means the one under test.
func (b *bench) command(program string, args ...string) *exec.Cmd {
	if program == "mcl" {
		program = b.mcl
	}
	command := exec.Command(program, args...)
	command.Dir = b.dir
	command.Env = append(os.Environ(), "MCL_ACTOR=bench", "MCL_RUNTIME_DIR="+b.path("run"))
	return command
}

// A cost is what one process took.
type cost struct {
	wall time.Duration
	// peak is the most resident memory, in bytes, where the system tells.
	peak int64
}

// measure runs a command, which must succeed.
func measure(command *exec.Cmd) (cost, error) {
	var stderr bytes.Buffer
	if command.Stderr == nil {
		command.Stderr = &stderr
	}
	forgetPeakMemory()
	started := time.Now()
	if err := command.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", strings.Join(command.Args, " "), err, stderr.Bytes())
	}
	return cost{time.Since(started), peakMemory(command.ProcessState)}, nil
}

// run measures a program in the scratch folder.
func (b *bench) run(program string, args ...string) (cost, error) {
	return measure(b.command(program, args...))
}

// percentile returns the time that this fraction of the samples do not exceed.
func percentile(samples []time.Duration, fraction float64) time.Duration {
	sorted := slices.Sorted(slices.Values(samples))
	return sorted[min(len(sorted)-1, int(fraction*float64(len(sorted))))]
}

// median times work n times.
func median(n int, work func() error) (time.Duration, error) {
	samples := make([]time.Duration, n)
	for i := range samples {
		started := time.Now()
		if err := work(); err != nil {
			return 0, err
		}
		samples[i] = time.Since(started)
	}
	return percentile(samples, 0.5), nil
}

// atMost reports a ratio against the most that it should be.
func atMost(what string, ours, baseline time.Duration, target float64) {
	ratio := float64(ours) / float64(baseline)
	report(what, fmt.Sprintf("%s / %s = %.2fx", round(ours), round(baseline), ratio), fmt.Sprintf("at most %gx", target), ratio <= target)
}

// atLeast reports how many times faster than the baseline ours is.
func atLeast(what string, ours, baseline time.Duration, target float64) {
	ratio := float64(baseline) / float64(ours)
	report(what, fmt.Sprintf("%s against %s = %.1fx faster", round(ours), round(baseline), ratio), fmt.Sprintf("at least %gx", target), ratio >= target)
}

// within reports memory against its limit.
func within(what string, peak, limit int64) {
	report(what, fmt.Sprintf("%d MiB", peak>>20), fmt.Sprintf("at most %d MiB", limit>>20), peak <= limit)
}

// note reports a figure that has no target.
func note(what, format string, args ...any) {
	fmt.Printf("%-52s %s\n", what, fmt.Sprintf(format, args...))
}

func report(what, figure, target string, met bool) {
	verdict := "met"
	if !met {
		verdict = "MISSED"
	}
	note(what, "%-42s %s: %s", figure, target, verdict)
}

// round keeps three significant digits.
func round(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
