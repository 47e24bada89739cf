package refs

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// An anchoredFS reaches a store's files through its folder as that was opened. Pebble goes by
// path, and so would write one store's tables into another that has been moved into its place.
type anchoredFS struct {
	vfs.FS
	dir  string
	root *os.Root
}

func anchor(dir string) (*anchoredFS, error) {
	root, err := os.OpenRoot(dir)
	return &anchoredFS{vfs.Default, filepath.Clean(dir), root}, err
}

// within is false for a path elsewhere, as in a checkpoint.
func (a *anchoredFS) within(name string) (string, bool) {
	if name = filepath.Clean(name); name == a.dir {
		return ".", true
	}
	return strings.CutPrefix(name, a.dir+string(filepath.Separator))
}

// isInPlace reports whether the folder's path still leads to it.
func (a *anchoredFS) isInPlace() bool {
	opened, _ := a.root.Stat(".")
	named, _ := os.Stat(a.dir)
	return os.SameFile(opened, named)
}

// isDeleted reports whether the store's files are gone, so that nothing more can be saved there.
func (a *anchoredFS) isDeleted() bool {
	_, err := a.root.Stat("LOCK")
	return errors.Is(err, fs.ErrNotExist) && !a.isInPlace()
}

func (a *anchoredFS) open(name string, flags int) (vfs.File, error) {
	open := os.OpenFile
	if inner, is := a.within(name); is {
		open, name = a.root.OpenFile, inner
	}
	file, err := open(name, flags, 0o666)
	if err != nil {
		return nil, err
	}
	return plainFile{file}, nil
}

// Create replaces a file and does not empty it, since a checkpoint may share it.
func (a *anchoredFS) Create(name string, _ vfs.DiskWriteCategory) (vfs.File, error) {
	if err := a.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return a.open(name, os.O_RDWR|os.O_CREATE|os.O_EXCL)
}

func (a *anchoredFS) Open(name string, _ ...vfs.OpenOption) (vfs.File, error) {
	return a.open(name, os.O_RDONLY)
}

func (a *anchoredFS) OpenDir(name string) (vfs.File, error) { return a.open(name, os.O_RDONLY) }

func (a *anchoredFS) OpenReadWrite(name string, _ vfs.DiskWriteCategory, _ ...vfs.OpenOption) (vfs.File, error) {
	return a.open(name, os.O_RDWR|os.O_CREATE)
}

func (a *anchoredFS) ReuseForWrite(from, to string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if err := a.Rename(from, to); err != nil {
		return nil, err
	}
	return a.OpenReadWrite(to, category)
}

func (a *anchoredFS) Remove(name string) error {
	if inner, is := a.within(name); is {
		return a.root.Remove(inner)
	}
	return os.Remove(name)
}

func (a *anchoredFS) MkdirAll(name string, mode fs.FileMode) error {
	if inner, is := a.within(name); is {
		return a.root.MkdirAll(inner, mode)
	}
	return os.MkdirAll(name, mode)
}

func (a *anchoredFS) Rename(from, to string) error { return a.join(a.root.Rename, os.Rename, from, to) }
func (a *anchoredFS) Link(from, to string) error   { return a.join(a.root.Link, os.Link, from, to) }

func (a *anchoredFS) join(inside, byPath func(from, to string) error, from, to string) error {
	innerFrom, hasFrom := a.within(from)
	innerTo, hasTo := a.within(to)
	if hasFrom && hasTo {
		return inside(innerFrom, innerTo)
	} else if (hasFrom || hasTo) && !a.isInPlace() {
		return errMoved
	}
	return byPath(from, to)
}

var errMoved = errors.New("its folder was moved meanwhile")

func (a *anchoredFS) List(name string) ([]string, error) {
	dir, err := a.OpenDir(name)
	if err != nil {
		return nil, err
	}
	names, err := dir.(plainFile).Readdirnames(-1)
	return names, cmp.Or(err, dir.Close())
}

func (a *anchoredFS) Stat(name string) (vfs.FileInfo, error) {
	if inner, is := a.within(name); is {
		return withDevice(a.root.Stat(inner))
	}
	return a.FS.Stat(name)
}

// A plainFile reserves no space ahead: Pebble would take 35 MB for each log, however little it holds.
type plainFile struct{ *os.File }

func (plainFile) Preallocate(_, _ int64) error  { return nil }
func (plainFile) Prefetch(_, _ int64) error     { return nil }
func (plainFile) SyncTo(int64) (bool, error)    { return false, nil }
func (f plainFile) SyncData() error             { return f.Sync() }
func (f plainFile) Stat() (vfs.FileInfo, error) { return withDevice(f.File.Stat()) }

type fileInfo struct{ fs.FileInfo }

func (fileInfo) DeviceID() vfs.DeviceID { return vfs.DeviceID{} }

func withDevice(info fs.FileInfo, err error) (vfs.FileInfo, error) {
	if err != nil {
		return nil, err
	}
	return fileInfo{info}, nil
}
