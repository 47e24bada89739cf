package ingest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Mount lets an import also read one folder of the project around it, such as what a build generated.
// Its files go by their paths in that project, and are not among those that the import lists.
func (t *Tree) Mount(project, folder string) error {
	root, err := os.OpenRoot(project)
	if err != nil {
		return unreadable(project, err)
	}
	t.mount = &mount{t.FS, root, folder + "/"}
	t.FS = t.mount
	return nil
}

type mount struct {
	tree    fs.FS
	project *os.Root
	prefix  string
}

func (m *mount) holder(name string) fs.FS {
	if strings.HasPrefix(name, m.prefix) {
		return m.project.FS()
	}
	return m.tree
}

func (m *mount) Open(name string) (fs.File, error) { return m.holder(name).Open(name) }

// Stat keeps [fs.Stat] from opening the file, which for a pipe would wait for ever.
func (m *mount) Stat(name string) (fs.FileInfo, error) { return fs.Stat(m.holder(name), name) }

// Resolve returns the tree's name for a path that is absolute, or starts at the root. It is false if that leads outside.
func (t *Tree) Resolve(path string) (name string, inside bool) {
	if path = filepath.FromSlash(path); !filepath.IsAbs(path) {
		path = filepath.Join(t.Dir, path)
	} else if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		path = filepath.Join(folder, filepath.Base(path))
	}
	if name, inside = within(t.Dir, path); inside || t.mount == nil {
		return name, inside
	}
	name, inside = within(t.mount.project.Name(), path)
	return name, inside && strings.HasPrefix(name, t.mount.prefix)
}

func within(dir, path string) (string, bool) {
	name, err := filepath.Rel(dir, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}
