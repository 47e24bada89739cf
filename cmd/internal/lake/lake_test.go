package lake

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mathclaim/mcl/object"
)

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestPins(t *testing.T) {
	dir := folderWith(t, map[string]string{
		"lakefile.toml": "", ".lake/packages/copied/lakefile.toml": "",
		manifestFile: "\ufeff" + `{"name": "«my-app»", "packages": [
			{"name": "near", "type": "path", "dir": "../near"},
			{"name": "«far-off»", "type": "git", "url": "https://alice:secret@example.com/far", "rev": "abc", "subDir": null},
			{"name": "copied", "type": "git", "url": "https://example.com/copied", "rev": "def"}]}` + "\r\n",
	})
	if found := FindDir(filepath.Join(dir, ".lake", "packages", "copied")); found != dir {
		t.Fatalf("a dependency's folder belongs to %s, not %s", dir, found)
	}
	p, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	want := []object.Dependency{
		{Name: "copied", URL: "https://example.com/copied", Revision: "def", Unpinned: "git cannot tell which revision its folder holds"},
		{Name: "far-off", URL: "https://example.com/far", Revision: "abc"},
		{Name: "near", Unpinned: "it is a folder, not a revision of a repository"},
	}
	if got := p.Pins(t.Context()); p.Name != "my-app" || !slices.Equal(got, want) {
		t.Fatalf("%s pins %+v", p.Name, got)
	}
}

func TestBrokenManifest(t *testing.T) {
	for _, text := range []string{"", `{"packages": [`, `{"packages": [{"name": "dep"}]}`} {
		if _, err := Open(folderWith(t, map[string]string{manifestFile: text})); !object.HasCode(err, "invalid_manifest") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestModulesNeedTheirSources(t *testing.T) {
	const lib = ".lake/build/lib/lean/"
	p := &Project{Dir: folderWith(t, map[string]string{
		"src/A/B.lean": "", "src/A/1st.lean": "", lib + "A/B.olean": "", lib + "A/B.olean.private": "", lib + "A/1st.olean": "", lib + "A/Deleted.olean": "",
	})}
	modules := p.Modules()
	if got := Names(modules); !slices.Equal(got, []string{"A.«1st»", "A.B"}) || modules[1].File != "src/A/B.lean" {
		t.Fatalf("got %+v", modules)
	}
	for pattern, want := range map[string]bool{"A": true, "A.*": true, "A.B": true, "**.B": true, "A/B.lean": true, "B": false, "A.B.C": false} {
		if modules[1].Matches(pattern) != want {
			t.Errorf("%s should give %v", pattern, want)
		}
	}
}

func TestImportsIn(t *testing.T) {
	got := ImportsIn([]byte("\ufeffimport A -- why\r\n/-\nimport Hidden\n-/\npublic meta import all B.C\n"))
	if !slices.Equal(got, []string{"A", "B.C"}) {
		t.Fatalf("got %q", got)
	}
}

func TestOverrides(t *testing.T) {
	commit := func(dir string) string {
		for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "first"}} {
			if _, err := git(t.Context(), dir, args...); err != nil {
				t.Fatal(err)
			}
		}
		state, _ := inspect(t.Context(), dir)
		return state.revision
	}
	copied := folderWith(t, map[string]string{"Dep.lean": ""})
	revision := commit(copied)
	dir := folderWith(t, map[string]string{
		".gitignore": ".lake", overridesFile: "", manifestFile: `{"packages": [{"name": "dep", "type": "git", "url": "u", "rev": "` + revision + `"}]}`,
	})
	commit(dir)
	if _, err := Open(dir); !object.HasCode(err, codeInvalidManifest) {
		t.Errorf("an empty file: %v", err)
	}
	folder := func(dir string) string { return `"type": "path", "dir": "` + filepath.ToSlash(dir) + `"` }
	for name, test := range map[string]struct {
		entry  string
		want   object.Dependency
		refuse string
	}{
		"a copy":         {folder(copied), object.Dependency{Name: "dep", URL: "u", Revision: revision}, ""},
		"another folder": {folder(dir), object.Dependency{Name: "dep", URL: "u", Revision: revision, Unpinned: "its folder holds another revision than the manifest names"}, CodeUnbuilt},
		"a fork":         {`"type": "git", "url": "fork", "rev": "abc"`, object.Dependency{Name: "dep", URL: "fork", Revision: "abc"}, codeUncommitted},
	} {
		text := `{"packages": [{"name": "unused", "type": "path", "dir": "."}, {"name": "dep", ` + test.entry + `}]}`
		if err := os.WriteFile(filepath.Join(dir, overridesFile), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		p, err := Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		if got := p.Pins(t.Context()); !slices.Equal(got, []object.Dependency{test.want}) {
			t.Errorf("%s: pins %+v", name, got)
		}
		if _, _, err := p.CleanCopy(t.Context(), t.TempDir()); (err == nil) != (test.refuse == "") || err != nil && !object.HasCode(err, test.refuse) {
			t.Errorf("%s: a clean copy gives %v", name, err)
		}
	}
}
