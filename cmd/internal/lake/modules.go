package lake

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/mathclaim/mcl/lean"
	"github.com/zeebo/blake3"
)

// A Module is one built Lean file.
type Module struct {
	Name string
	// File is its source, from its package's folder.
	File string
	// Dir is the folder of built modules that it is in.
	Dir string
	// Stamp changes when it is built again.
	Stamp string

	path string // its name with slashes
}

var (
	plainWord  = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_']*$`)
	moduleWord = regexp.MustCompile(`«[^»]*»|[^.]+`)
)

// Built lists the modules in a folder of .olean files.
func Built(dir string) []Module {
	var modules []Module
	walk(dir, func(path string, entry fs.DirEntry) {
		// Under the module system a change to a proof touches only the private part.
		stem, isPrivatePart := strings.CutSuffix(path, ".private")
		stem, isModule := strings.CutSuffix(stem, ".olean")
		if !isModule {
			return
		}
		info, err := entry.Info()
		if err != nil {
			return
		}
		stamp := fmt.Sprintf("%d@%d;", info.Size(), info.ModTime().UnixNano())
		if !isPrivatePart {
			modules = append(modules, Module{Name: nameOf(stem), Dir: dir, File: stem + ".lean", Stamp: stamp, path: stem})
		} else if last := len(modules) - 1; last >= 0 && modules[last].path == stem {
			modules[last].Stamp += stamp
		}
	})
	return modules
}

// Digest is a hash of the module's built files.
func (m Module) Digest() (string, error) {
	hash := blake3.New()
	for _, ending := range []string{".olean", ".olean.server", ".olean.private"} {
		part, err := os.Open(filepath.Join(m.Dir, filepath.FromSlash(m.path)+ending))
		if ending != ".olean" && errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return "", err
		}
		_, err = io.Copy(hash, part)
		if err = cmp.Or(err, part.Close()); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// IsBuiltIn reports whether a folder of built modules has that one.
func IsBuiltIn(dir, module string) bool {
	file := filepath.FromSlash(PathOf(module)) + ".olean"
	return filepath.IsLocal(file) && exists(filepath.Join(dir, file))
}

// PathOf turns a module's name into the path of its file, with no extension.
func PathOf(module string) string {
	return unquoted(strings.Join(moduleWord.FindAllString(module, -1), "/"))
}

func nameOf(path string) string {
	parts := strings.Split(path, "/")
	for i, part := range parts {
		if !plainWord.MatchString(part) {
			parts[i] = "«" + part + "»"
		}
	}
	return strings.Join(parts, ".")
}

// walk visits in order the files under dir that are not hidden. What cannot be read holds no module.
func walk(dir string, visit func(path string, entry fs.DirEntry)) {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == dir:
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir():
			visit(filepath.ToSlash(path[len(dir)+1:]), entry)
		}
		return nil
	})
}

// Modules lists the project's own built modules. Lake leaves a build behind
// when its source is deleted or renamed; such a one is no part of the project.
func (p *Project) Modules() []Module {
	modules, _ := p.modulesIn(nil)
	return modules
}

// AllModules is [Project.Modules] with those whose sources lie where only Lake knows. It names the builds that it leaves out.
func (p *Project) AllModules(ctx context.Context, toolchain lean.Toolchain, environ []string) (modules []Module, leftOut []string) {
	if modules, leftOut = p.modulesIn(nil); len(leftOut) == 0 || slices.ContainsFunc(p.Packages, func(pkg Package) bool { return !exists(pkg.Dir) }) {
		return modules, leftOut // Lake would fetch what is missing.
	}
	variables, _ := Command(ctx, toolchain, p.Dir, environ, "env").Output() // Without them, the builds stay left out.
	_, sourcePath, _ := strings.Cut("\n"+string(variables), "\nLEAN_SRC_PATH=")
	sourcePath, _, _ = strings.Cut(sourcePath, "\n")
	return p.modulesIn(filepath.SplitList(strings.TrimSpace(sourcePath)))
}

// sourcesIn finds a package's Lean files by the paths of the modules that they may be.
// A library may keep its sources in a folder of their own, so a module's path is the end of its file's.
func sourcesIn(packageDir string) map[string]string {
	sources := map[string]string{}
	walk(packageDir, func(file string, _ fs.DirEntry) {
		for path, more := strings.CutSuffix(file, ".lean"); more; _, path, more = strings.Cut(path, "/") {
			if known := sources[path]; known == "" || len(file) < len(known) {
				sources[path] = file
			}
		}
	})
	return sources
}

func (p *Project) modulesIn(sourceDirs []string) (modules []Module, leftOut []string) {
	sources := sourcesIn(p.Dir)
	for _, m := range Built(libraryDir(p.Dir)) {
		m.File = sources[m.path]
		for _, dir := range sourceDirs {
			if file := filepath.Join(p.path(dir), filepath.FromSlash(m.path)+".lean"); m.File == "" && exists(file) {
				file, _ = filepath.Rel(p.Dir, file)
				m.File = cmp.Or(filepath.ToSlash(file), m.path+".lean")
			}
		}
		if m.File == "" {
			leftOut = append(leftOut, m.Name)
		} else {
			modules = append(modules, m)
		}
	}
	return modules, leftOut
}

// Matches reports whether a pattern covers the module or one that it lies under.
// In a pattern, * stands for part of one word of a name, and ** for any words.
func (m Module) Matches(pattern string) bool {
	pattern = PathOf(strings.TrimSuffix(strings.TrimSuffix(pattern, ".lean"), ".*"))
	under, _ := doublestar.Match(pattern+"/**", m.path)
	same, _ := doublestar.Match(pattern, m.path)
	return under || same
}

// Names returns the modules' names.
func Names(modules []Module) []string {
	names := make([]string, len(modules))
	for i, m := range modules {
		names[i] = m.Name
	}
	return names
}
