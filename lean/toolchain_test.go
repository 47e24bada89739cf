package lean

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/object"
)

type variables map[string]string

func (v variables) get(name string) string { return v[name] }

func TestFind(t *testing.T) {
	actual := coreOnly.Toolchain
	home, project := t.TempDir(), t.TempDir()
	elsewhere, inside := t.TempDir(), filepath.Join(project, "src")
	pin := "leanprover/lean4:v" + actual.Version
	inElan := filepath.Join(home, ".elan", "toolchains", "leanprover--lean4---v"+actual.Version)
	other := t.TempDir()
	if err := errors.Join(os.MkdirAll(filepath.Dir(inElan), 0o700), os.Symlink(actual.Root, inElan), os.Mkdir(inside, 0o700),
		os.WriteFile(filepath.Join(project, "lean-toolchain"), []byte("\uFEFF"+pin+"\r\n"), 0o600),
		os.WriteFile(filepath.Join(other, "lean-toolchain"), []byte("leanprover/lean4:v4.1.0"), 0o600)); err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		dir  string
		env  variables
		root string
	}{
		"MCL_LEAN":                {other, variables{"MCL_LEAN": actual.Root}, actual.Root},
		"a wrong MCL_LEAN":        {elsewhere, variables{"MCL_LEAN": home, "PATH": actual.bin()}, ""},
		"the project's pin":       {inside, variables{"HOME": home, "USERPROFILE": home, "PATH": actual.bin()}, inElan},
		"PATH":                    {elsewhere, variables{"PATH": actual.bin()}, must(filepath.EvalSymlinks(actual.Root))(t)},
		"PATH against the pin":    {other, variables{"PATH": actual.bin()}, ""},
		"nothing in any of those": {elsewhere, variables{}, ""},
	} {
		found, err := Find(test.dir, test.env.get)
		if found.Root != test.root || object.HasCode(err, CodeNoLean) != (test.root == "") || err == nil && found.Version != actual.Version {
			t.Errorf("%s: got %+v, %v", name, found, err)
		}
	}
}

func TestInstallWithNoInstallerNamesTheCommand(t *testing.T) {
	home := t.TempDir()
	_, err := Install(t.Context(), home, variables{"HOME": home}.get, nil)
	var e *object.Error
	if !errors.As(err, &e) || e.Class != object.Unknown || !strings.Contains(e.Remedy, "elan-init") {
		t.Errorf("got %v", err)
	}
	if left := must(os.ReadDir(home))(t); len(left) != 0 {
		t.Errorf("it left %v", left)
	}
}
