package lean

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/object"
)

// toolchainAt makes a folder that is the real Lean under another name.
func toolchainAt(t *testing.T, root string) string {
	actual := coreOnly.Toolchain.Root
	if err := errors.Join(os.MkdirAll(root, 0o700), os.Symlink(filepath.Join(actual, "bin"), filepath.Join(root, "bin")),
		os.Symlink(filepath.Join(actual, "lib"), filepath.Join(root, "lib"))); err != nil {
		t.Fatal(err)
	}
	return root
}

func pinned(t *testing.T, dir, name string) string {
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "lean-toolchain"), []byte(name+"\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestFindAgreesWithElan(t *testing.T) {
	program := os.Getenv("MCL_TEST_ELAN")
	if program == "" && os.Getenv("MCL_TEST_ALL") == "" {
		t.Skip("MCL_TEST_ELAN names no elan")
	}
	home, work := t.TempDir(), must(filepath.EvalSymlinks(t.TempDir()))(t)
	// It runs with no network, since it downloads whatever it lacks.
	elan := func(dir, toolchain string, args ...string) string {
		command := exec.CommandContext(t.Context(), "bwrap", append([]string{"--unshare-net", "--dev-bind", "/", "/", "--", program}, args...)...)
		command.Dir, command.Env = dir, []string{"ELAN_HOME=" + home, "HOME=" + home}
		if toolchain != "" {
			command.Env = append(command.Env, "ELAN_TOOLCHAIN="+toolchain)
		}
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("elan %s: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	for _, name := range []string{"usual", "linked", "overriding", "variable"} {
		elan(work, "", "toolchain", "link", name, toolchainAt(t, filepath.Join(work, "toolchains", name)))
	}
	toolchainAt(t, filepath.Join(home, "toolchains", "stable"))
	toolchainAt(t, filepath.Join(home, "toolchains", "leanprover--lean4---v4.33.0"))
	elan(work, "", "default", "usual")
	overridden := pinned(t, filepath.Join(work, "overridden"), "linked")
	elan(overridden, "", "override", "set", "overriding")
	for want, test := range map[string]struct{ dir, variable string }{
		"usual":                       {work, ""},
		"linked":                      {pinned(t, filepath.Join(overridden, "nearer"), "linked"), ""},
		"overriding":                  {overridden, ""},
		"variable":                    {overridden, "variable"},
		"stable":                      {pinned(t, filepath.Join(work, "channel"), "stable"), ""},
		"leanprover--lean4---v4.33.0": {pinned(t, filepath.Join(work, "release"), "leanprover/lean4:v4.33.0"), ""},
	} {
		found, err := Find(test.dir, variables{"ELAN_HOME": home, "ELAN_TOOLCHAIN": test.variable, "PATH": filepath.Dir(program)}.get)
		if theirs := elan(test.dir, test.variable, "which", "lean"); err != nil || found.program("lean") != theirs || filepath.Base(found.Root) != want {
			t.Errorf("%s: got %s, %v, and elan takes %s", want, found.Root, err, theirs)
		}
	}
}

// Debian's elan is too old for these, so they follow the source of elan 4.2.
func TestFindTakesPathsAndChannels(t *testing.T) {
	home, work := t.TempDir(), must(filepath.EvalSymlinks(t.TempDir()))(t)
	for _, name := range []string{"---v4.9.0", "---v4.33.0", "---v4.34.0-rc2", "---v4.34.0-rc10", "-nightly---nightly-2026-01-31", "-nightly---nightly-2026-02-01"} {
		toolchainAt(t, filepath.Join(home, "toolchains", "leanprover--lean4"+name))
	}
	built := toolchainAt(t, filepath.Join(work, "my build"))
	for name, want := range map[string]string{
		built: "my build", "../my build": "my build", "../absent": "", "absent": "",
		"stable": "leanprover--lean4---v4.33.0", "leanprover/lean4:stable": "leanprover--lean4---v4.33.0", "4.9.0": "leanprover--lean4---v4.9.0",
		"beta": "leanprover--lean4---v4.34.0-rc10", "nightly": "leanprover--lean4-nightly---nightly-2026-02-01",
	} {
		project := pinned(t, filepath.Join(work, "project"), name)
		found, err := Find(filepath.Join(project, "src"), variables{"ELAN_HOME": home}.get)
		if want == "" && !object.HasCode(err, CodeNoLean) || want != "" && filepath.Base(found.Root) != want {
			t.Errorf("%s: got %s, %v", name, found.Root, err)
		}
	}
	project := pinned(t, filepath.Join(work, "project"), "leanprover/lean4:v4.9.0")
	for variable, want := range map[string]string{"": "4.9.0", "v4.33.0": "4.33.0", "linked": "", built: ""} {
		if got := Asked(project, variables{"ELAN_TOOLCHAIN": variable}.get); got != want {
			t.Errorf("with ELAN_TOOLCHAIN=%s, %q is asked for", variable, got)
		}
	}
}
