package lean

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/mathclaim/mcl/object"
)

// codeNoCache means that there is no folder to build the checker in.
const codeNoCache = "no_cache"

// cacheDir returns a folder for built helpers that only this user can write to.
func cacheDir() (string, error) {
	dir := os.Getenv("MCL_CACHE")
	if dir == "" {
		if base, err := os.UserCacheDir(); err == nil && os.MkdirAll(filepath.Join(base, "mcl"), 0o700) == nil {
			return filepath.Join(base, "mcl"), nil
		}
		// Containers often run as a user with no home.
		dir = filepath.Join(os.TempDir(), fmt.Sprintf("mcl-cache-%d", os.Getuid()))
		if err := os.MkdirAll(dir, 0o700); err != nil || !isPrivate(dir) {
			return "", noCache(fmt.Errorf("%s is not this user's alone", dir))
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", noCache(err)
	}
	return filepath.Abs(dir)
}

func noCache(cause error) error {
	return object.Errorf(object.Unknown, codeNoCache, "there is no folder to build the checker in: %w", cause).
		WithRemedy("set MCL_CACHE to a folder that you can write to")
}

// lockFile waits until no other process holds the lock at path.
func lockFile(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, noCache(err)
	}
	type attempt struct {
		unlock func()
		err    error
	}
	got := make(chan attempt)
	go func() {
		unlock, err := lockedfile.MutexAt(path).Lock()
		select {
		case got <- attempt{unlock, err}:
		case <-ctx.Done():
			if err == nil {
				unlock()
			}
		}
	}()
	select {
	case a := <-got:
		if a.err != nil {
			return nil, noCache(a.err)
		}
		return a.unlock, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
