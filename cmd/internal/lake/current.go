package lake

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/lean"
)

// targetsPerCall keeps a command line within what Windows allows.
const targetsPerCall = 300

// Command prepares the toolchain's own Lake to run in dir.
func Command(ctx context.Context, toolchain lean.Toolchain, dir string, environ []string, args ...string) *exec.Cmd {
	bin := filepath.Join(toolchain.Root, "bin")
	command := exec.CommandContext(ctx, filepath.Join(bin, "lake"), args...)
	command.Dir = dir
	for _, entry := range environ {
		switch name, value, _ := strings.Cut(entry, "="); {
		case strings.EqualFold(name, "PATH"):
			command.Env = append(command.Env, name+"="+bin+string(filepath.ListSeparator)+value)
		case name != "LEAN_PATH" && name != "LEAN_SYSROOT" && name != "GIT_DIR" && name != "GIT_WORK_TREE" && name != "GIT_INDEX_FILE":
			command.Env = append(command.Env, entry)
		}
	}
	// Otherwise a module that Lake finds in its artifact cache is taken out of the build folder.
	command.Env = append(command.Env, "LAKE_RESTORE_ARTIFACTS=true")
	return command
}

// CheckCurrent refuses a build that is missing or older than its sources. Only Lake can tell, and it is asked to build nothing.
func (p *Project) CheckCurrent(ctx context.Context, toolchain lean.Toolchain, environ []string, modules []Module) error {
	if len(modules) == 0 {
		return unbuilt(p.Dir, "the Lake project in %s has no built module", p.Dir)
	}
	// Lake would fetch these, even when it builds nothing.
	for _, pkg := range p.Packages {
		if !exists(pkg.Dir) {
			return unbuilt(p.Dir, "the dependency %s has not been fetched", pkg.Name)
		}
		if head, err := git(ctx, pkg.Checkout, "rev-parse", "HEAD"); pkg.Type != "path" && err == nil && strings.TrimSpace(head) != pkg.Revision {
			return unbuilt(p.Dir, "the dependency %s is not at the revision that %s names", pkg.Name, manifestFile)
		}
	}
	for batch := range slices.Chunk(Names(modules), targetsPerCall) {
		args := []string{"build", "--no-build", "--no-cache", "--log-level=error"}
		for _, name := range batch {
			args = append(args, "+"+name)
		}
		if out, err := Command(ctx, toolchain, p.Dir, environ, args...).CombinedOutput(); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return p.outOfDate(string(out), batch, err)
		}
	}
	return nil
}

func (p *Project) outOfDate(said string, modules []string, cause error) error {
	var stale, own []string
	for line := range strings.Lines(said) {
		if target, ok := strings.CutPrefix(strings.TrimSpace(line), "- "); ok {
			if stale = append(stale, target); slices.Contains(modules, target) {
				own = append(own, "+"+target)
			}
		}
	}
	if len(stale) == 0 {
		return unbuilt(p.Dir, "Lake cannot confirm the project's build (%v): %s", cause, lastLines(said, 5)).
			WithRemedy("run `lake build` in %s; if a module has left the project, `lake clean` first", p.Dir)
	}
	err := unbuilt(p.Dir, "the build of %s is older than its source or its imports", strings.Join(stale[:min(len(stale), 5)], ", "))
	if len(own) > 0 {
		err = err.WithRemedy("run `lake build` in %s; if no default target reaches it, `lake build %s`", p.Dir, strings.Join(own[:min(len(own), 5)], " "))
	}
	return err
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
