// Command mclbench measures mcl against what people use now. Each figure is a
// ratio of two things measured in the same run, so it carries across machines.
//
//	mclbench [-mcl PROGRAM] [-before PROGRAM] [-repl PROGRAM] [-scale FRACTION] [NAME...]
//	mclbench project [DIR]
package main

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// benchmarks holds each benchmark by name. Each file adds its own from init.
var benchmarks = map[string]func(*bench) error{}

func main() {
	program := flag.String("mcl", "", "the mcl program (default: the one beside mclbench, else on the PATH)")
	repl := flag.String("repl", "", "the absolute path of a built leanprover-community/repl, for judge-repl")
	before := flag.String("before", "", "the absolute path of an earlier mcl, for status")
	scale := flag.Float64("scale", 1, "shrink every input by this factor, for a quick trial")
	alone := flag.String("snapshot", "", "check these parts of Lean's library and end, as the benchmark project has it do")
	flag.Parse()
	b, names := bench{mcl: cmp.Or(*program, findProgram()), before: *before, repl: *repl, scale: *scale}, flag.Args()
	if len(names) == 2 && names[0] == "project" && benchmarks[names[1]] == nil {
		b.project, names = names[1], names[:1]
	}
	run := func() error { return runAll(b, names) }
	if *alone != "" {
		run = func() error { return checkSnapshot(strings.Split(*alone, ",")) }
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "mclbench:", err)
		os.Exit(1)
	}
}

func findProgram() string {
	self, _ := os.Executable()
	if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), "mcl")); err == nil {
		return beside
	}
	return "mcl"
}

func runAll(b bench, names []string) error {
	program, err := exec.LookPath(b.mcl)
	if err != nil {
		return err
	}
	if b.mcl, err = filepath.Abs(program); err != nil {
		return err
	}
	all := slices.Sorted(maps.Keys(benchmarks))
	if len(names) == 0 {
		names = all
	}
	for _, name := range names {
		if benchmarks[name] == nil {
			return fmt.Errorf("there is no benchmark %q; there are %v", name, all)
		}
	}
	for _, name := range names {
		fmt.Println("##", name)
		if err := runOne(benchmarks[name], b); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func runOne(benchmark func(*bench) error, b bench) error {
	dir, err := os.MkdirTemp("", "mclbench-")
	if err != nil {
		return err
	}
	// The daemons exit when their sockets go.
	defer func() { _ = os.RemoveAll(dir) }()
	b.dir = dir
	return benchmark(&b)
}
