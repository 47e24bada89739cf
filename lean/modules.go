package lean

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A moduleSet holds the paths of modules, such as "A/B". An entry that ends in a slash stands for all that lie under it.
type moduleSet []string

func (s moduleSet) has(module string) bool {
	path := pathOf(module)
	top, _, _ := strings.Cut(path, "/")
	return slices.Contains(s, path) || path != top && slices.Contains(s, top+"/")
}

var moduleWord = regexp.MustCompile(`«[^»]*»|[^.]+`)

func pathOf(module string) string {
	words := moduleWord.FindAllString(module, -1)
	for i, word := range words {
		words[i] = strings.TrimSuffix(strings.TrimPrefix(word, "«"), "»")
	}
	return strings.Join(words, "/")
}

// A shelf is a folder of built modules, with the first parts of their names.
type shelf struct {
	dir  string
	tops []string
}

// shelves lists the toolchain and then each library. A module belongs to the first that has its file.
func (e Environment) shelves() []shelf {
	var shelves []shelf
	for _, library := range append([]Library{{Dir: e.Toolchain.lib()}}, e.Libraries...) {
		s := shelf{dir: library.Dir}
		entries, _ := os.ReadDir(library.Dir) // A library that is not built has no modules.
		for _, entry := range entries {
			if top, isModule := strings.CutSuffix(entry.Name(), ".olean"); (isModule || entry.IsDir()) && !slices.Contains(s.tops, top) {
				s.tops = append(s.tops, top)
			}
		}
		shelves = append(shelves, s)
	}
	return shelves
}

func anyHas(shelves []shelf, top string) bool {
	return slices.ContainsFunc(shelves, func(s shelf) bool { return slices.Contains(s.tops, top) })
}

// under lists the shelf's modules whose names start with top, but for those that an earlier shelf has.
func (s shelf) under(top string, earlier []shelf) (paths []string) {
	add := func(file string) {
		isThere := func(s shelf) bool { return exists(filepath.Join(s.dir, filepath.FromSlash(file))) }
		if path, isModule := strings.CutSuffix(file, ".olean"); isModule && isThere(s) && !slices.ContainsFunc(earlier, isThere) {
			paths = append(paths, path)
		}
	}
	add(top + ".olean")
	_ = fs.WalkDir(os.DirFS(s.dir), top, func(file string, _ fs.DirEntry, _ error) error { // What cannot be read holds no module.
		add(file)
		return nil
	})
	return paths
}

func isOwn(l Library) bool { return l.Own }

// roots returns the modules of the chosen libraries.
func (e Environment) roots(chosen func(Library) bool) moduleSet {
	set := moduleSet{}
	if !slices.ContainsFunc(e.Libraries, chosen) {
		return set
	}
	shelves := e.shelves()
	for i, library := range e.Libraries {
		if !chosen(library) {
			continue
		}
		earlier, s, later := shelves[:i+1], shelves[i+1], shelves[i+2:]
		for _, top := range s.tops {
			if anyHas(earlier, top) || anyHas(later, top) {
				set = append(set, s.under(top, earlier)...)
			} else {
				set = append(set, top, top+"/")
			}
		}
	}
	return set
}

// strays lists the modules that Lean would not find by itself: it looks only in the first library that has the first part of a name.
func (e Environment) strays() (paths []string) {
	shelves := e.shelves()
	for i, s := range shelves {
		for _, top := range s.tops {
			if anyHas(shelves[:i], top) {
				paths = append(paths, s.under(top, shelves[:i])...)
			}
		}
	}
	return paths
}
