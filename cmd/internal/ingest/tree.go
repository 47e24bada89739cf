package ingest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// A Tree is the files that an import may read. No path or link leads out of it.
type Tree struct {
	// FS gives files that can seek.
	FS fs.FS
	// Dir is the root's place on disk.
	Dir string
	// File is set if the user named one file; the root is then its folder.
	File string

	root  io.Closer
	mount *mount
}

// OpenTree opens a file or a folder.
func OpenTree(path string) (*Tree, error) {
	real, err := filepath.EvalSymlinks(path)
	if err == nil {
		real, err = filepath.Abs(real)
	}
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(real)
	}
	if err != nil {
		return nil, unreadable(path, err)
	}
	tree := &Tree{Dir: real}
	if !info.IsDir() {
		tree.Dir, tree.File = filepath.Dir(real), filepath.Base(real)
	}
	root, err := os.OpenRoot(tree.Dir)
	if err != nil {
		return nil, unreadable(path, err)
	}
	tree.FS, tree.root = root.FS(), root
	return tree, nil
}

// Close releases the root.
func (t *Tree) Close() error {
	if t.mount != nil {
		return errors.Join(t.root.Close(), t.mount.project.Close())
	}
	return t.root.Close()
}

// codeOutsideRoot means that a path or a link leads out of the folder being imported.
const codeOutsideRoot = "outside_root"

func unreadable(path string, err error) *object.Error {
	if errors.Is(err, fs.ErrNotExist) {
		return object.Errorf(object.BadInput, object.CodeNotFound, "there is no file or folder %s", path).
			WithObject(path).WithRemedy("check the path")
	}
	// The os package does not export the error for a path that leaves a root.
	if errors.Is(err, fs.ErrInvalid) || strings.Contains(err.Error(), "escapes from parent") {
		return object.Errorf(object.BadInput, codeOutsideRoot, "%s leads outside the folder being imported", path).
			WithObject(path).WithRemedy("import a folder that holds both files, and keep links relative")
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return object.Invalidf("cannot read %s: %w", path, err).WithObject(path).WithRemedy("check the file and its permissions")
}

// open opens a regular file. Opening a pipe would wait for ever.
func (t *Tree) open(path string) (io.ReadSeekCloser, error) {
	info, err := fs.Stat(t.FS, path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	if !info.Mode().IsRegular() {
		return nil, object.Invalidf("%s is not a regular file", path).WithRemedy("save its content to a file")
	}
	file, err := t.FS.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	return file.(io.ReadSeekCloser), nil
}

// list returns the files in order, without hidden folders such as .git and .lake.
func (t *Tree) list(warn func(string)) (files []string, passed int) {
	if t.File != "" {
		return []string{t.File}, 0
	}
	_ = fs.WalkDir(t.FS, ".", func(path string, entry fs.DirEntry, err error) error { // errors become warnings
		if err != nil {
			warn("skipped: " + unreadable(path, err).Message)
			passed++
			return nil
		}
		hidden := path != "." && strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() {
			if hidden || entry.Name() == "node_modules" || entry.Name() == "lake-packages" {
				return fs.SkipDir
			}
			return nil
		}
		regular := entry.Type().IsRegular()
		if !regular && !hidden {
			info, err := fs.Stat(t.FS, path)
			if regular = err == nil && info.Mode().IsRegular(); err != nil {
				warn("skipped: " + unreadable(path, err).Message)
			}
		}
		if regular && !hidden {
			files = append(files, path)
		} else {
			passed++
		}
		return nil
	})
	return files, passed
}
