package workspace

import (
	"cmp"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// WriteFile replaces a file whole: a crash leaves the old content or the new.
func WriteFile(path string, content []byte, mode fs.FileMode) error {
	return WriteStream(path, mode, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// WriteStream is [WriteFile] for content that write produces. If write fails, nothing changes.
func WriteStream(path string, mode fs.FileMode, write func(io.Writer) error) error {
	draft := filepath.Join(filepath.Dir(path), ".mcl-"+strconv.FormatUint(rand.Uint64(), 36)+".tmp")
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if pathErr, failed := err.(*fs.PathError); failed { //nolint:errorlint // OpenFile returns exactly this type
		pathErr.Path = path
		return pathErr
	}
	defer func() { _ = os.Remove(draft) }()
	if err := cmp.Or(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	syncDir(filepath.Dir(path))
	return nil
}

// syncDir makes a rename durable. Windows cannot sync a folder, and need not.
func syncDir(dir string) {
	if file, err := os.Open(dir); err == nil {
		_ = file.Sync()
		_ = file.Close()
	}
}
