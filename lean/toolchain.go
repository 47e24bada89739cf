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
	"github.com/mathclaim/mcl/object/plaintext"
)

// A Toolchain is an installed Lean.
type Toolchain struct {
	Root    string // the folder that holds bin and lib
	Version string // such as "4.33.0"
	Commit  string
}

// CodeNoLean means that no suitable Lean is installed.
const CodeNoLean = "no_lean"

// testedVersion is what [Install] provides when no project asks for another.
const testedVersion = "4.33.0"

// Find returns the toolchain to use in dir: the one that MCL_LEAN names, else
// the one in the nearest lean-toolchain file, else the one on PATH, else the one
// that [Install] put in place. It installs nothing.
func Find(dir string, getenv func(string) string) (Toolchain, error) {
	if root := getenv("MCL_LEAN"); root != "" {
		toolchain, ok := inspect(root)
		if !ok {
			return Toolchain{}, object.Errorf(object.Unknown, CodeNoLean, "MCL_LEAN is %s, where there is no working Lean", root).
				WithRemedy("set it to the folder that holds bin/lean (`lean --print-prefix` prints it), or unset it")
		}
		return toolchain, nil
	}
	pin := pinnedToolchain(dir)
	if pin != "" {
		if toolchain, ok := inspect(elanRoot(pin, getenv)); ok {
			return toolchain, nil
		}
	}
	for _, root := range []string{rootOnPath(pin != "", getenv), completedInstall(pin, getenv), elanRoot(elanName(""), getenv)} {
		if toolchain, ok := inspect(root); ok && (pin == "" || toolchain.Version == versionOf(pin)) {
			return toolchain, nil
		}
	}
	missing := object.Errorf(object.Unknown, CodeNoLean, "Lean is not installed")
	if pin != "" {
		missing = object.Errorf(object.Unknown, CodeNoLean, "lean-toolchain asks for %s, which is not installed", pin)
	}
	return Toolchain{}, missing.WithRemedy("run `mcl toolchain install`, or set MCL_LEAN to a toolchain's folder")
}

// pinnedToolchain reads the nearest lean-toolchain file at or above dir.
func pinnedToolchain(dir string) string {
	dir, err := filepath.Abs(dir)
	for err == nil {
		if text, err := os.ReadFile(filepath.Join(dir, "lean-toolchain")); err == nil {
			if words := strings.Fields(string(plaintext.Decode(text))); len(words) > 0 {
				return words[0]
			}
		}
		if filepath.Dir(dir) == dir {
			break
		}
		dir = filepath.Dir(dir)
	}
	return ""
}

// versionOf turns "leanprover/lean4:v4.33.0" into "4.33.0".
func versionOf(pin string) string {
	if pin == "" {
		return testedVersion
	}
	return strings.TrimPrefix(pin[strings.LastIndex(pin, ":")+1:], "v")
}

// elanName spells a pin in full, as elan does.
func elanName(pin string) string {
	origin, release, found := strings.Cut(pin, ":")
	if !found {
		origin, release = "leanprover/lean4", versionOf(pin)
	}
	if strings.HasPrefix(release, "4.") {
		release = "v" + release
	}
	if origin == "leanprover/lean4" && strings.HasPrefix(release, "nightly-") {
		origin += "-nightly"
	}
	return origin + ":" + release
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

func elanRoot(pin string, getenv func(string) string) string {
	home := folderFrom(getenv, "ELAN_HOME", ".elan")
	if home == "" {
		return ""
	}
	return filepath.Join(home, "toolchains", strings.NewReplacer("/", "--", `\`, "--", ":", "---").Replace(elanName(pin)))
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

func rootOnPath(pinned bool, getenv func(string) string) string {
	lean := lookPath("lean", getenv)
	if lean == "" {
		return ""
	}
	if resolved, err := filepath.EvalSymlinks(lean); err == nil && isRoot(filepath.Dir(filepath.Dir(resolved))) {
		return filepath.Dir(filepath.Dir(resolved))
	}
	if pinned {
		return "" // This is a proxy such as elan's, which would start a download.
	}
	prefix, _ := briefOutput(lean, "--print-prefix")
	return prefix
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
