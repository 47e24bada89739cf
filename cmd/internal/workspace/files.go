package workspace

import (
	"io"
	"io/fs"
	"os"

	"github.com/mathclaim/mcl/pack"
)

// WriteFile replaces a file whole: a crash leaves the old content or the new.
func WriteFile(path string, content []byte, mode fs.FileMode) error {
	return pack.ReplaceFile(path, mode, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// CopyFile is [WriteFile] for a private file whose content comes from a stream.
func CopyFile(path string, from io.Reader) error {
	return pack.ReplaceFile(path, 0o600, func(w io.Writer) error {
		_, err := io.Copy(w, from)
		return err
	})
}

// WithScratch calls use with an empty folder inside the store's own, and then removes it.
func (r Root) WithScratch(use func(dir string) error) error {
	dir, err := os.MkdirTemp(r.Path(), "scratch-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	return use(dir)
}
