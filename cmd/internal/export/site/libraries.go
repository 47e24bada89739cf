package site

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// A Library is a script of someone else's that pages need. It is copied from this machine, or else linked.
type Library struct {
	name, npm, flag, script string
	// debian is the folder of Debian's package, if there is one.
	debian string
	pinned libraryLink
}

// A libraryLink says where pages load a library from. The hashes are set for a copy outside the site.
type libraryLink struct{ Base, ScriptHash, StyleHash string }

// KaTeX typesets formulas, and Viz is Graphviz for a browser.
var (
	KaTeX = Library{"KaTeX", "katex", "--katex", "katex.min.js", "/usr/share/javascript/katex", libraryLink{
		Base:       "https://cdn.jsdelivr.net/npm/katex@0.16.22/dist/",
		ScriptHash: "sha384-cMkvdD8LoxVzGF/RPUKAcvmm49FQ0oxwDF3BGKtDXcEc+T1b2N+teh/OJfpU0jr6", //nolint:misspell // a hash
		StyleHash:  "sha384-5TcZemv2l/9On385z///+d7MSYlvIEw9FuZTIdZ14vJLqWphw7e7ZPuOiCHJcFCP",
	}}
	Viz = Library{"Viz.js", "@viz-js/viz", "--viz", "viz-global.js", "", libraryLink{
		Base:       "https://cdn.jsdelivr.net/npm/@viz-js/viz@3.31.0/dist/",
		ScriptHash: "sha384-iX6VK6ib27dxYB4T470zbHOsDDoLewuYvrIgv2B3XXe8kgfKsGMf8QIleFy6VPi4",
	}}
)

// Find returns the folder that holds the library's script: within the named
// install, or if none is named, within Debian's or a global one of npm's.
// It returns "" if none is named and none is found.
func (l Library) Find(named string) (string, error) {
	places := []string{named, filepath.Join(named, "dist")}
	if named == "" {
		places = []string{l.debian}
		for _, prefix := range []string{"/usr/local/lib", "/usr/lib", "/opt/homebrew/lib", filepath.Join(os.Getenv("APPDATA"), "npm")} {
			places = append(places, filepath.Join(prefix, "node_modules", filepath.FromSlash(l.npm), "dist"))
		}
		places = slices.DeleteFunc(places, func(dir string) bool { return !filepath.IsAbs(dir) })
	}
	if at := slices.IndexFunc(places, func(dir string) bool { return exists(filepath.Join(dir, l.script)) }); at >= 0 {
		return places[at], nil
	}
	if named == "" {
		return "", nil
	}
	return "", l.notIn(named)
}

func (l Library) notIn(dir string) error {
	return object.Invalidf("%s does not hold %s and what goes with it", dir, l.script).WithObject(dir).
		WithRemedy("run `npm install %s` and give %s node_modules/%[1]s", l.npm, l.flag)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// install copies a library's script and its other files into a folder of the site.
func (s *site) install(l Library, dir, folder string, others map[string]string) (libraryLink, error) {
	if dir == "" {
		s.folder.Notef("%s is not copied in, so pages load it from %s; for a site with no outside requests, run `npm install %s` and give %s node_modules/%[3]s",
			l.name, l.pinned.Base, l.npm, l.flag)
		return l.pinned, nil
	}
	others[l.script] = filepath.Join(dir, l.script)
	for name, path := range others {
		content, err := os.ReadFile(path)
		if err != nil {
			return libraryLink{}, l.notIn(dir)
		}
		if err := s.folder.WriteFile(folder+name, content); err != nil {
			return libraryLink{}, err
		}
	}
	return libraryLink{Base: folder}, nil
}

func (s *site) installKatex() (err error) {
	dir, files := s.options.Katex, map[string]string{}
	if dir != "" {
		fonts, err := os.ReadDir(filepath.Join(dir, "fonts"))
		script, unread := os.ReadFile(filepath.Join(dir, KaTeX.script))
		if err != nil || unread != nil {
			return KaTeX.notIn(dir)
		}
		s.katexKnows, files["katex.min.css"] = namesIn(script), filepath.Join(dir, "katex.min.css")
		for _, font := range fonts {
			files["fonts/"+font.Name()] = filepath.Join(dir, "fonts", font.Name())
		}
		// Where npm and Debian keep the notice that must go with a copy. Viz.js has its own in its script.
		for _, notice := range []string{"../../doc/libjs-katex/copyright", "../LICENSE"} {
			if path := filepath.Join(dir, filepath.FromSlash(notice)); exists(path) {
				files["LICENSE"] = path
			}
		}
	}
	s.Katex, err = s.install(KaTeX, dir, "katex/", files)
	return err
}

// namesIn finds the commands and environments of KaTeX without running it: its script spells each as a string.
func namesIn(script []byte) map[string]bool {
	names := map[string]bool{}
	for _, m := range regexp.MustCompile(`["'](?:\\(\\[A-Za-z]+)|([A-Za-z]+\*?))["']`).FindAllSubmatch(script, -1) {
		names[string(m[1])+string(m[2])] = true
	}
	return names
}
