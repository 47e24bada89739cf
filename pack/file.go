package pack

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mathclaim/mcl/object"
)

// Open opens a pack file. Close the reader when done.
func Open(path string) (*Reader, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, object.Errorf(object.BadInput, object.CodeNotFound, "there is no file %s", path).
			WithObject(path).WithRemedy("give the path of a %s file", Extension)
	case err != nil:
		return nil, diskFault("opening", err)
	case !info.Mode().IsRegular():
		return nil, notAPack().WithObject(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, diskFault("opening", err)
	}
	r, err := NewReader(file, info.Size())
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	r.closer = file
	return r, nil
}

// WriteFile writes a pack that fill supplies the blocks of. The file appears
// whole and synced, or not at all.
func WriteFile(path string, roots []object.CID, fill func(*Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return object.Invalidf("%s is not a file", path).WithObject(path).WithRemedy("give a file name that ends in %s", Extension)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return diskFault("writing", err)
	}
	partial := filepath.Join(filepath.Dir(path), "."+object.NewEntityID().String()+".partial")
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return diskFault("writing", err)
	}
	defer func() { _, _ = file.Close(), os.Remove(partial) }() // both fail harmlessly after the rename
	w, err := NewWriter(file, roots...)
	if err != nil {
		return err
	}
	if err := fill(w); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return diskFault("writing", err)
	}
	if err := os.Rename(partial, path); err != nil {
		return diskFault("writing", err)
	}
	return nil
}
