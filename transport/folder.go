package transport

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

// codeInvalidRemote means that that location cannot be a remote.
const codeInvalidRemote = "invalid_remote"

type folder string

func folderDialer(path string) dialer {
	return func(context.Context, Options) (files, error) {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return nil, object.Errorf(object.BadInput, codeInvalidRemote, "%s is a file, and a remote is a folder", path).
				WithObject(path).WithRemedy("give a folder, or the name of one that does not exist yet")
		}
		return folder(path), nil
	}
}

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) open(_ context.Context, name string, offset int64) (io.ReadCloser, error) {
	file, err := os.Open(f.path(name))
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (f folder) put(ctx context.Context, name string, content io.ReadSeeker, _ int64) error {
	path := f.path(name)
	if err := errors.Join(ctx.Err(), makeFolders(filepath.Dir(path))); err != nil {
		return err
	}
	return pack.ReplaceFile(path, 0o666, func(file io.Writer) error {
		_, err := io.Copy(file, content)
		return err
	})
}

func makeFolders(path string) error {
	if _, err := os.Stat(path); err == nil || filepath.Dir(path) == path {
		return err
	}
	if err := makeFolders(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	pack.SyncFolder(filepath.Dir(path)) // or a head could outlive its packs
	return nil
}

func (f folder) list(_ context.Context, dir string) ([]string, error) {
	entries, err := os.ReadDir(f.path(dir))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, unlessAbsent(err)
}

func (f folder) remove(_ context.Context, name string) error {
	return unlessAbsent(os.Remove(f.path(name)))
}

func (folder) Close() error { return nil }

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
