package pack

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// ReplaceFile gives a file the content that write produces. A failure or a crash
// leaves the old content or the new, and after success a power cut leaves the new.
// A killed process may leave a draft beside it, named path.*.partial.
func ReplaceFile(path string, mode fs.FileMode, write func(io.Writer) error) error {
	dir, name := filepath.Split(path)
	// The draft's name must fit wherever the file's own does.
	draft := dir + strings.ToValidUTF8(name[:min(len(name), 200)], "") + "." + object.NewEntityID().String() + ".partial"
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return &fs.PathError{Op: "open", Path: path, Err: errors.Unwrap(err)}
	}
	defer func() { _ = os.Remove(draft) }()
	if err := cmp.Or(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	SyncFolder(filepath.Dir(path))
	return nil
}

// SyncFolder makes a folder's new names survive a power cut. Windows cannot sync a folder, and need not.
func SyncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
}
