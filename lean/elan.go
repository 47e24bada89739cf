package lean

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mathclaim/mcl/object/plaintext"
)

// elan is what Lean's version manager has on disk. The program is never asked, since it downloads what it lacks.
type elan struct {
	home      string
	Default   string            `toml:"default_toolchain"`
	Overrides map[string]string `toml:"overrides"`
}

func openElan(getenv func(string) string) elan {
	e := elan{home: folderFrom(getenv, "ELAN_HOME", ".elan")}
	if text, err := os.ReadFile(filepath.Join(e.home, "settings.toml")); err == nil && e.home != "" {
		_ = toml.Unmarshal(plaintext.Decode(text), &e) // With settings that it cannot read, elan chooses nothing either.
	}
	return e
}

// A pin is a toolchain as someone asked for it: a release, a channel, a linked name or a path.
type pin struct {
	name string
	by   string // who asked
	dir  string // where a relative path starts
}

// pinFor returns what is asked for in dir, in elan's order: ELAN_TOOLCHAIN, then the nearest override or lean-toolchain file.
func (e elan) pinFor(dir string, getenv func(string) string) pin {
	dir, err := filepath.Abs(dir)
	if name := getenv("ELAN_TOOLCHAIN"); name != "" {
		return pin{name, "ELAN_TOOLCHAIN", dir}
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for ; err == nil; dir = filepath.Dir(dir) {
		if name := e.Overrides[dir]; name != "" {
			return pin{name, "elan's override for " + dir, dir}
		}
		text, _ := os.ReadFile(filepath.Join(dir, "lean-toolchain"))
		if name, _, _ := strings.Cut(strings.TrimSpace(string(plaintext.Decode(text))), "\n"); name != "" {
			return pin{strings.TrimSpace(name), "lean-toolchain", dir}
		}
		if filepath.Dir(dir) == dir {
			break
		}
	}
	return pin{}
}

func (p pin) isPath() bool { return filepath.IsAbs(p.name) || strings.HasPrefix(p.name, ".") }

// roots lists the folders where elan would have the toolchain, the likeliest first.
func (e elan) roots(p pin) (roots []string) {
	switch {
	case p.name == "":
		return nil
	case filepath.IsAbs(p.name):
		return []string{p.name}
	case p.dir != "":
		roots = []string{filepath.Join(p.dir, p.name)}
	}
	if e.home == "" || p.isPath() {
		return roots
	}
	// A linked toolchain has its name as it is, and so has a channel in an older elan.
	installed, full := filepath.Join(e.home, "toolchains"), elanName(p.name)
	roots = append(roots, filepath.Join(installed, elanFolder.Replace(p.name)), filepath.Join(installed, elanFolder.Replace(full)))
	origin, channel, _ := strings.Cut(full, ":")
	entries, _ := os.ReadDir(installed)
	var releases []string
	for _, entry := range entries {
		if release, ok := strings.CutPrefix(entry.Name(), elanFolder.Replace(origin+":")); ok && isOfChannel(release, channel) {
			releases = append(releases, entry.Name())
		}
	}
	// Away from the network, a channel is its newest release that is installed.
	slices.SortFunc(releases, func(a, b string) int { return slices.Compare(numbersIn(b), numbersIn(a)) })
	for _, release := range releases {
		roots = append(roots, filepath.Join(installed, release))
	}
	return roots
}

var elanFolder = strings.NewReplacer("/", "--", `\`, "--", ":", "---")

func isOfChannel(release, channel string) bool {
	version, isNumbered := strings.CutPrefix(release, "v")
	return channel == "stable" && isNumbered && releaseNumber.MatchString(version) ||
		channel == "beta" && isNumbered && strings.Contains(version, "-rc") ||
		channel == "nightly" && strings.HasPrefix(release, "nightly-")
}

// elanName spells a release or a channel in full, as elan does.
func elanName(name string) string {
	origin, release, found := strings.Cut(name, ":")
	if !found {
		origin, release = "leanprover/lean4", versionOf(name)
	}
	if strings.HasPrefix(release, "4.") {
		release = "v" + release
	}
	if origin == "leanprover/lean4" && strings.HasPrefix(release, "nightly") {
		origin += "-nightly"
	}
	return origin + ":" + release
}
