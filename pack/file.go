package pack

import (
	"errors"
	"io"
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
	var failure error
	err := ReplaceFile(path, 0o666, func(file io.Writer) error {
		var w *Writer
		if w, failure = NewWriter(file, roots...); failure == nil {
			if failure = fill(w); failure == nil {
				failure = w.Close()
			}
		}
		return failure
	})
	if failure == nil && err != nil {
		return diskFault("writing", err)
	}
	return failure
}
