package lake

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/mathclaim/mcl/lean"
)

// restoring keeps the checks of one process from each starting a Lake.
var restoring sync.Mutex

// Restore has Lake copy into the build folders the modules that it keeps only in its artifact cache. It builds nothing.
func (p *Project) Restore(ctx context.Context, toolchain lean.Toolchain, environ []string) error {
	restoring.Lock()
	defer restoring.Unlock()
	dirs := []string{p.Dir}
	for _, pkg := range p.Packages {
		dirs = append(dirs, pkg.Dir)
	}
	for _, dir := range dirs {
		cached := onlyCached(dir)
		if len(cached) == 0 {
			continue
		}
		// A dependency may keep the traces of modules that nothing imports any more, and that are simply not built.
		if err := p.CheckCurrent(ctx, toolchain, environ, cached); err != nil && (dir == p.Dir || ctx.Err() != nil) {
			return err
		} else if left := onlyCached(dir); err == nil && len(left) > 0 {
			return unbuilt(p.Dir, "Lake keeps %s in its artifact cache, and does not copy it to the build folder", left[0].Name).
				WithRemedy("set restoreAllArtifacts = true in the lakefile in %s, and run `lake build`", dir)
		}
	}
	return nil
}

// onlyCached lists a package's modules of which Lake has put in place no more than the editor's index.
func onlyCached(packageDir string) []Module {
	var indexed []string
	built := map[string]bool{}
	walk(libraryDir(packageDir), func(file string, _ fs.DirEntry) {
		if path, ok := strings.CutSuffix(file, ".ilean"); ok {
			indexed = append(indexed, path)
		} else if path, ok := strings.CutSuffix(file, ".olean"); ok {
			built[path] = true
		}
	})
	if indexed = slices.DeleteFunc(indexed, func(path string) bool { return built[path] }); len(indexed) == 0 {
		return nil
	}
	var modules []Module
	sources := sourcesIn(packageDir)
	for _, path := range indexed {
		if sources[path] != "" {
			modules = append(modules, Module{Name: nameOf(path)})
		}
	}
	return modules
}
