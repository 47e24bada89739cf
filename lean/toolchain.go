package lean

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/mathclaim/mcl/object"
)

// A Toolchain is an installed Lean.
type Toolchain struct {
	Root    string // the folder that holds bin and lib
	Version string // such as "4.33.0"
	Commit  string
}

// CodeNoLean means that no suitable Lean is installed.
const CodeNoLean = "no_lean"

// Find returns the toolchain to use in dir: the one that MCL_LEAN names, else the one that elan would
// take there (by ELAN_TOOLCHAIN, an override or the nearest lean-toolchain file), else the one on PATH,
// else the one that [Install] put in place. It installs nothing.
func Find(dir string, getenv func(string) string) (Toolchain, error) {
	if root := getenv("MCL_LEAN"); root != "" {
		toolchain, ok := inspect(root)
		if !ok {
			return Toolchain{}, object.Errorf(object.Unknown, CodeNoLean, "MCL_LEAN is %s, where there is no working Lean", root).
				WithRemedy("set it to the folder that holds bin/lean (`lean --print-prefix` prints it), or unset it")
		}
		return toolchain, nil
	}
	elan := openElan(getenv)
	asked := elan.pinFor(dir, getenv)
	for _, root := range elan.roots(asked) {
		if toolchain, ok := inspect(root); ok {
			return toolchain, nil
		}
	}
	onPath, isProxy := rootOnPath(getenv)
	others := []string{onPath, completedInstall(asked.name, getenv)}
	if asked.name == "" {
		usual := elan.roots(pin{name: elan.Default})
		if others = append(others, elan.roots(pin{name: testedVersion})...); isProxy {
			others = append(usual, others...)
		} else {
			others = append(others, usual...)
		}
	}
	for _, root := range others {
		if toolchain, ok := inspect(root); ok && (asked.name == "" || toolchain.Version == versionOf(asked.name)) {
			return toolchain, nil
		}
	}
	return Toolchain{}, asked.missing()
}

func (p pin) missing() error {
	const remedy = "run `mcl toolchain install`, or set MCL_LEAN to a toolchain's folder"
	switch {
	case p.name == "":
		return object.Errorf(object.Unknown, CodeNoLean, "Lean is not installed").WithRemedy(remedy)
	case p.isPath():
		return object.Errorf(object.Unknown, CodeNoLean, "%s asks for the folder %s, where there is no working Lean", p.by, p.name).
			WithRemedy("name the folder that holds bin/lean")
	}
	return object.Errorf(object.Unknown, CodeNoLean, "%s asks for %s, which is not installed", p.by, p.name).WithRemedy(remedy)
}

// Asked returns the release that is asked for in dir, such as "4.33.0", as [Find] would read it without MCL_LEAN.
// It returns "" if that is none, a channel, a linked toolchain or a path.
func Asked(dir string, getenv func(string) string) string {
	asked := openElan(getenv).pinFor(dir, getenv)
	if version := versionOf(asked.name); asked.name != "" && !asked.isPath() && strings.HasPrefix(version, "4.") {
		return version
	}
	return ""
}

func homeDir(getenv func(string) string) string {
	if runtime.GOOS == "windows" {
		return getenv("USERPROFILE")
	}
	return getenv("HOME")
}

// folderFrom returns the folder that a variable names, or its usual place in the home folder.
func folderFrom(getenv func(string) string, variable string, usual ...string) string {
	if dir := getenv(variable); dir != "" {
		return dir
	}
	if home := homeDir(getenv); home != "" {
		return filepath.Join(home, filepath.Join(usual...))
	}
	return ""
}

func executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// lookPath searches the caller's PATH, which need not be this process's.
func lookPath(name string, getenv func(string) string) string {
	for _, dir := range filepath.SplitList(getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	return ""
}

// rootOnPath returns the toolchain of the lean on PATH, unless that is elan's proxy, which would start a download.
func rootOnPath(getenv func(string) string) (root string, isProxy bool) {
	lean := lookPath("lean", getenv)
	resolved, err := filepath.EvalSymlinks(lean)
	if lean == "" || err != nil {
		return "", false
	}
	if root := filepath.Dir(filepath.Dir(resolved)); isRoot(root) {
		return root, false
	}
	own, _ := os.Stat(lean)
	if manager, err := os.Stat(filepath.Join(filepath.Dir(lean), executable("elan"))); err == nil && own != nil && own.Size() == manager.Size() {
		return "", true // Each proxy is a link to elan, or a copy of it.
	}
	root, _ = briefOutput(lean, "--print-prefix")
	return root, false
}

func isRoot(root string) bool {
	_, err := os.Stat(filepath.Join(root, "lib", "lean", "Init.olean"))
	return root != "" && err == nil
}

func briefOutput(program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = os.TempDir()
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

var (
	versionLine = regexp.MustCompile(`version ([^\s,)]+)(?:.*commit ([0-9a-f]+))?`)
	inspected   sync.Map // by binaryID, since starting Lean is slow
)

type binaryID struct {
	path     string
	modified time.Time
}

func inspect(root string) (Toolchain, bool) {
	if !isRoot(root) {
		return Toolchain{}, false
	}
	root, err := filepath.Abs(root)
	if err != nil {
		return Toolchain{}, false
	}
	toolchain := Toolchain{Root: root}
	info, err := os.Stat(toolchain.program("lean"))
	if err != nil {
		return Toolchain{}, false
	}
	id := binaryID{root, info.ModTime()}
	if known, ok := inspected.Load(id); ok {
		toolchain, ok = known.(Toolchain)
		return toolchain, ok
	}
	out, err := briefOutput(toolchain.program("lean"), "--version")
	match := versionLine.FindStringSubmatch(out)
	if err != nil || match == nil {
		return Toolchain{}, false
	}
	toolchain.Version, toolchain.Commit = match[1], match[2]
	inspected.Store(id, toolchain)
	return toolchain, true
}

func (t Toolchain) bin() string { return filepath.Join(t.Root, "bin") }

func (t Toolchain) lib() string { return filepath.Join(t.Root, "lib", "lean") }

func (t Toolchain) program(name string) string { return filepath.Join(t.bin(), executable(name)) }
