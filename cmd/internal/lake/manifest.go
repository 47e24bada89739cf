package lake

import (
	"encoding/json"
	"errors"
	"io/fs"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// codeInvalidManifest means that a Lake project's manifest cannot be read.
const codeInvalidManifest = "invalid_manifest"

const (
	manifestFile  = "lake-manifest.json"
	overridesFile = ".lake/package-overrides.json"
	packagesDir   = ".lake/packages"
)

// A manifest is what Lake has resolved. A file of overrides has the same form.
type manifest struct {
	Name        string    `json:"name"`
	PackagesDir string    `json:"packagesDir"`
	Packages    []Package `json:"packages"`
}

func readManifest(file, remedy string) (m manifest, err error) {
	text, err := readText(file)
	if err != nil {
		return m, err
	}
	err = json.Unmarshal(text, &m)
	if err == nil && slices.ContainsFunc(m.Packages, func(p Package) bool { return p.Name == "" || p.Path == "" && p.Revision == "" }) {
		err = errors.New("a package has no name, or neither a revision nor a folder")
	}
	if err != nil {
		return m, object.Errorf(object.BadInput, codeInvalidManifest, "%s cannot be read: %w", file, err).WithRemedy("%s", remedy)
	}
	for i := range m.Packages {
		m.Packages[i].Name = unquoted(m.Packages[i].Name)
	}
	return m, nil
}

// override puts the entries of a file of overrides, if there is one, in place of those with their names.
func (m manifest) override(file string) error {
	overrides, err := readManifest(file, "correct it, or delete it")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, other := range overrides.Packages {
		if i := slices.IndexFunc(m.Packages, func(p Package) bool { return p.Name == other.Name }); i >= 0 {
			// A folder may be just a copy of what the manifest names, and then it is pinned.
			if named := m.Packages[i]; other.Type == "path" && named.SubDir == "" {
				other.URL, other.Revision = named.URL, named.Revision
			}
			m.Packages[i] = other
		}
	}
	return err
}

// Manifest writes the lake-manifest.json of a package that requires these pinned dependencies.
func Manifest(name string, dependencies []object.Dependency) ([]byte, error) {
	type entry struct {
		Name      string `json:"name"`
		Type      string `json:"type"`
		URL       string `json:"url"`
		Revision  string `json:"rev"`
		Asked     string `json:"inputRev"`
		SubDir    string `json:"subDir,omitempty"`
		Inherited bool   `json:"inherited"`
	}
	entries := []entry{}
	for _, d := range dependencies {
		entries = append(entries, entry{Name: nameOf(d.Name), Type: "git", URL: d.URL, Revision: d.Revision, Asked: d.Revision, SubDir: d.SubDir})
	}
	text, err := json.MarshalIndent(struct {
		Version     string  `json:"version"`
		Name        string  `json:"name"`
		LakeDir     string  `json:"lakeDir"`
		PackagesDir string  `json:"packagesDir"`
		Packages    []entry `json:"packages"`
	}{"1.1.0", name, ".lake", packagesDir, entries}, "", "  ")
	return append(text, '\n'), err
}
