package site

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// A katexLink says where pages load KaTeX from. The hashes are set for a copy outside the site.
type katexLink struct{ Base, ScriptHash, StyleHash string }

var pinnedKatex = katexLink{
	Base:       "https://cdn.jsdelivr.net/npm/katex@0.16.22/dist/",
	ScriptHash: "sha384-cMkvdD8LoxVzGF/RPUKAcvmm49FQ0oxwDF3BGKtDXcEc+T1b2N+teh/OJfpU0jr6", //nolint:misspell // a hash
	StyleHash:  "sha384-5TcZemv2l/9On385z///+d7MSYlvIEw9FuZTIdZ14vJLqWphw7e7ZPuOiCHJcFCP",
}

// FindKatex returns the folder that holds katex.min.js: within the named
// install, or if none is named, within Debian's or a global one of npm's.
// It returns "" if none is named and none is found.
func FindKatex(named string) (string, error) {
	places := []string{named, filepath.Join(named, "dist")}
	if named == "" {
		places = []string{"/usr/share/javascript/katex"}
		for _, prefix := range []string{"/usr/local/lib", "/usr/lib", "/opt/homebrew/lib", filepath.Join(os.Getenv("APPDATA"), "npm")} {
			if filepath.IsAbs(prefix) {
				places = append(places, filepath.Join(prefix, "node_modules", "katex", "dist"))
			}
		}
	}
	if at := slices.IndexFunc(places, func(dir string) bool { return exists(filepath.Join(dir, "katex.min.js")) }); at >= 0 {
		return places[at], nil
	}
	if named == "" {
		return "", nil
	}
	return "", notKatex(named)
}

func notKatex(dir string) error {
	return object.Invalidf("%s does not hold katex.min.js, katex.min.css and fonts", dir).WithObject(dir).
		WithRemedy("run `npm install katex` and give --katex node_modules/katex")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (s *site) installKatex(dir string) error {
	if dir == "" {
		s.Katex = pinnedKatex
		s.folder.Notef("KaTeX is not copied in, so pages load it from %s; for a site with no outside requests, install libjs-katex or give --katex", pinnedKatex.Base)
		return nil
	}
	fonts, err := os.ReadDir(filepath.Join(dir, "fonts"))
	if err != nil {
		return notKatex(dir)
	}
	files := map[string]string{"katex.min.js": filepath.Join(dir, "katex.min.js"), "katex.min.css": filepath.Join(dir, "katex.min.css")}
	for _, font := range fonts {
		files["fonts/"+font.Name()] = filepath.Join(dir, "fonts", font.Name())
	}
	// Where npm and Debian keep the notice that must go with a copy.
	for _, notice := range []string{"../../doc/libjs-katex/copyright", "../LICENSE"} {
		if path := filepath.Join(dir, filepath.FromSlash(notice)); exists(path) {
			files["LICENSE"] = path
		}
	}
	for name, path := range files {
		content, err := os.ReadFile(path)
		if err != nil {
			return notKatex(dir)
		}
		if err := s.folder.WriteFile("katex/"+name, content); err != nil {
			return err
		}
	}
	return nil
}
