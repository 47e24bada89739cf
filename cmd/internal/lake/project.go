// Package lake reads a Lake project as Lake left it: what it pins, what it has
// built and whether that build is current. It never downloads anything.
package lake

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// CodeUnbuilt means that `lake build` has to run first.
const CodeUnbuilt = "unbuilt_project"

// A Project is a Lake package with its dependencies.
type Project struct {
	Name, Dir string
	Packages  []Package
}

// A Package is one entry of a manifest.
type Package struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	URL      string `json:"url"`
	Revision string `json:"rev"`
	SubDir   string `json:"subDir"`
	Path     string `json:"dir"`

	// Checkout is its repository, and Dir the package within that.
	Checkout string `json:"-"`
	Dir      string `json:"-"`
}

// FindDir returns the folder of the project that dir is in, or "" if there is none.
func FindDir(dir string) string {
	// A dependency's folder belongs to the project that fetched it.
	separator := string(filepath.Separator)
	dir, _, _ = strings.Cut(dir+separator, separator+".lake"+separator)
	for dir = filepath.Clean(dir); ; dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, "lakefile.toml")) || exists(filepath.Join(dir, "lakefile.lean")) {
			return dir
		}
		if filepath.Dir(dir) == dir {
			return ""
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func unbuilt(dir, format string, args ...any) *object.Error {
	return object.Errorf(object.Unknown, CodeUnbuilt, format, args...).WithRemedy("run `lake build` in %s", dir)
}

// Open reads the manifest of the project in dir, with its overrides.
func Open(dir string) (*Project, error) {
	manifest, err := readManifest(filepath.Join(dir, manifestFile), "restore it from version control, or delete it and run `lake update`")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, unbuilt(dir, "the Lake project in %s has not been built: it has no %s", dir, manifestFile)
	} else if err != nil {
		return nil, err
	}
	if err := manifest.override(filepath.Join(dir, filepath.FromSlash(overridesFile))); err != nil {
		return nil, err
	}
	p := &Project{Name: cmp.Or(unquoted(manifest.Name), filepath.Base(dir)), Dir: dir, Packages: manifest.Packages}
	for i := range p.Packages {
		pkg := &p.Packages[i]
		if pkg.Checkout = p.path(pkg.Path); pkg.Type != "path" {
			pkg.Checkout = filepath.Join(p.path(cmp.Or(manifest.PackagesDir, packagesDir)), pkg.Name)
		}
		pkg.Dir = filepath.Join(pkg.Checkout, filepath.FromSlash(pkg.SubDir))
	}
	return p, nil
}

func (p *Project) path(written string) string {
	if filepath.IsAbs(written) {
		return written
	}
	return filepath.Join(p.Dir, filepath.FromSlash(written))
}

func readText(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	return plaintext.Decode(text), err
}

func unquoted(name string) string { return strings.NewReplacer("«", "", "»", "").Replace(name) }

// CheckToolchain refuses a Lean other than the release that is asked for in dir.
func CheckToolchain(dir string, toolchain lean.Toolchain, getenv func(string) string) error {
	version := lean.Asked(dir, getenv)
	if version == "" || version == toolchain.Version {
		return nil
	}
	return object.Errorf(object.Unknown, lean.CodeNoLean, "the project in %s asks for Lean %s, but %s is Lean %s", dir, version, toolchain.Root, toolchain.Version).
		WithRemedy("point MCL_LEAN at Lean %s, or unset it and run `mcl toolchain install`", version)
}

// libraryDir is where Lake puts a package's built modules. Before Lean 4.18 it was one level up.
func libraryDir(packageDir string) string {
	lib := filepath.Join(packageDir, ".lake", "build", "lib")
	if exists(lib) && !exists(filepath.Join(lib, "lean")) {
		return lib
	}
	return filepath.Join(lib, "lean")
}
