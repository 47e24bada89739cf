package refs

import (
	"errors"
	"io"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// makeDir syncs the parent too, or a crash could lose the whole new store.
func makeDir(fs vfs.FS, dir string) error {
	if err := fs.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return syncParent(fs, dir)
}

func syncParent(fs vfs.FS, path string) error {
	parent, err := fs.OpenDir(fs.PathDir(path))
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}

// orderedFS syncs the folder before Pebble makes the marker that names its new
// manifest. Otherwise a power cut can keep the marker and lose the manifest,
// on a file system that reorders the two.
type orderedFS struct{ vfs.FS }

func (fs orderedFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if strings.HasPrefix(fs.PathBase(name), "marker.") {
		if err := syncParent(fs.FS, name); err != nil {
			return nil, err
		}
	}
	return fs.FS.Create(name, category)
}

// An unlockedFS grants every lock, and takes none.
type unlockedFS struct{ vfs.FS }

func (unlockedFS) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }
