package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
)

func init() { benchmarks["project"] = benchProject }

// benchProject measures a built Lake project through the mcl program, or with none given, Std through its packages.
func benchProject(b *bench) error {
	toolchain, err := lean.Find(cmp.Or(b.project, b.dir), os.Getenv)
	if err != nil {
		return err
	}
	note("cores, Lean", "%d, %s", runtime.GOMAXPROCS(0), toolchain.Version)
	if b.project == "" {
		return b.benchStd(toolchain)
	}
	p := &projectRun{bench: b, toolchain: toolchain}
	if err := p.copyProject(); err != nil {
		return err
	}
	defer func() { _, _ = p.mcl("daemon", "stop") }()
	for _, step := range []func() error{p.peers, p.checks, p.packs, p.mend} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

type projectRun struct {
	*bench
	toolchain lean.Toolchain
	copied    *lake.Project
	modules   []lake.Module
	// checker and fresh are what leanchecker takes on the project's modules, and on those with all their imports.
	checker, fresh time.Duration
}

// copyProject leaves the user's own as it is. The dependencies are only read, so they are shared.
func (p *projectRun) copyProject() (err error) {
	source, err := filepath.Abs(p.project)
	if err != nil {
		return err
	}
	err = filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		within, _ := filepath.Rel(source, path)
		switch to := p.path("project", within); {
		case err != nil:
			return err
		case within == ".mcl":
			return fs.SkipDir
		case within == filepath.Join(".lake", "packages"):
			return cmp.Or(os.Symlink(path, to), fs.SkipDir)
		case entry.IsDir():
			return os.MkdirAll(to, 0o777)
		case entry.Type().IsRegular():
			data, err := os.ReadFile(path)
			return cmp.Or(err, os.WriteFile(to, data, 0o777))
		}
		return nil
	})
	if err == nil {
		p.copied, err = lake.Open(p.path("project"))
	}
	if err == nil {
		p.modules = p.copied.Modules()
	}
	return err
}

func (p *projectRun) lake(args ...string) (cost, error) {
	return measure(lake.Command(context.Background(), p.toolchain, p.copied.Dir, os.Environ(), args...))
}

// A reply is what the benchmark reads of any command's answer.
type reply struct {
	wall                  time.Duration
	Declarations, Checked int
	Bytes                 int64
}

func (p *projectRun) mcl(args ...string) (r reply, err error) {
	var out bytes.Buffer
	command := p.command("mcl", append(args, "--json", "-C", p.copied.Dir)...)
	command.Stdout = &out
	took, err := measure(command)
	if r.wall = took.wall; err != nil {
		return r, fmt.Errorf("%w%.2000s", err, out.Bytes())
	}
	err = json.Unmarshal(out.Bytes(), &r)
	return r, err
}

func (p *projectRun) peers() error {
	var roots []string
	for _, m := range p.modules {
		root, _, _ := strings.Cut(m.Name, ".")
		roots = append(roots, root)
	}
	roots = slices.Compact(slices.Sorted(slices.Values(roots)))
	took, err := p.lake(append([]string{"env", "leanchecker"}, roots...)...)
	p.checker = took.wall
	for _, root := range roots {
		if err == nil && slices.Contains(lake.Names(p.modules), root) {
			took, err = p.lake("env", "leanchecker", "--fresh", root)
			p.fresh += took.wall
		}
	}
	return err
}

func (p *projectRun) checks() error {
	// The checker is built once for each Lean, and that is no part of a check.
	for _, args := range [][]string{{"init"}, {"toolchain", "install"}} {
		if _, err := p.mcl(args...); err != nil {
			return err
		}
	}
	first, err := p.mcl("check", "--all")
	if err != nil {
		return err
	}
	note("modules, constants, checked", "%d, %d, %d", len(p.modules), first.Declarations, first.Checked)
	atMost("first check / leanchecker", first.wall, p.checker, 1)
	again, err := p.mcl("check", "--all")
	note("checked with nothing changed", "%d", again.Checked)
	atMost("nothing changed / leanchecker", again.wall, p.checker, 0.03)
	return err
}

func (p *projectRun) packs() error {
	own, err := p.mcl("release", "build", "own", "--snapshot", "-o", p.path("own.mclpack"))
	if err != nil {
		return err
	}
	share("pack / .olean files", own.Bytes, builtSize(p.modules), 0.15)
	whole, err := p.mcl("release", "build", "whole", "--snapshot", "--self-contained", "-o", p.path("whole.mclpack"))
	if err != nil {
		return err
	}
	replay := p.command("mcl", "fsck", p.path("whole.mclpack"), "--replay")
	replay.Env = append(replay.Env, "MCL_LEAN="+p.path("no-lean"))
	took, err := measure(replay)
	note("self-contained pack", "%.1f MB, built in %s, replayed in %d MiB", float64(whole.Bytes)/1e6, round(whole.wall), took.peak>>20)
	atLeast("replay with no Lean, against leanchecker --fresh", took.wall, p.fresh, 8)
	return err
}

func builtSize(modules []lake.Module) (size int64) {
	for _, m := range modules {
		for _, ending := range []string{".olean", ".olean.server", ".olean.private"} {
			if info, err := os.Stat(filepath.Join(m.Dir, filepath.FromSlash(lake.PathOf(m.Name))+ending)); err == nil {
				size += info.Size()
			}
		}
	}
	return size
}

func share(what string, part, whole int64, target float64) {
	ratio := float64(part) / float64(whole)
	report(what, fmt.Sprintf("%.1f MB / %.1f MB = %.1f%%", float64(part)/1e6, float64(whole)/1e6, 100*ratio), fmt.Sprintf("at most %g%%", 100*target), ratio <= target)
}

var tacticProof = regexp.MustCompile(`(?m):= by\n( +)`)

// mend gives a new proof to the theorem on which most others rest, and has Lake build that.
func (p *projectRun) mend() error {
	code, _, err := captureAll(new(snapshot.Memory), p.modules, snapshot.Libraries{})
	if err != nil {
		return err
	}
	defer code.Close()
	for _, theorem := range byDependents(code) {
		where, isWritten := code.Note(snapshot.Constant{Name: theorem.Name(), Declaration: theorem.Declaration})
		path := filepath.Join(p.copied.Dir, theorem.Source())
		source, err := os.ReadFile(path)
		if !isWritten || err != nil {
			continue
		}
		lines := strings.SplitAfter(string(source), "\n")
		command := strings.Join(lines[where.FirstLine-1:where.LastLine], "")
		if at := tacticProof.FindStringSubmatchIndex(command); at != nil {
			command = command[:at[1]] + "have _ := True.intro\n" + command[at[2]:]
			note("the mended proof", "%s, under %d others", theorem.Name(), theorem.dependents)
			return cmp.Or(os.WriteFile(path, []byte(strings.Join(lines[:where.FirstLine-1], "")+command+strings.Join(lines[where.LastLine:], "")), 0o666), p.checkMended())
		}
	}
	return errors.New("the project has no tactic proof to mend")
}

func (p *projectRun) checkMended() error {
	targets := []string{"build"}
	for _, m := range p.modules {
		targets = append(targets, "+"+m.Name)
	}
	before, err := p.mcl("stats")
	if err == nil {
		_, err = p.lake(targets...)
	}
	if err != nil {
		return err
	}
	mended, err := p.mcl("check", "--all")
	if err != nil {
		return err
	}
	after, err := p.mcl("stats")
	note("checked after mending; the store's growth", "%d; %d bytes", mended.Checked, after.Bytes-before.Bytes)
	atMost("after mending / leanchecker", mended.wall, p.checker, 0.1)
	return err
}
