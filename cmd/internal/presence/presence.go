// Package presence tells which processes serve a store, by sockets and locks in a
// private folder. A lock ends with its process, however that dies.
package presence

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
)

// Attend gives this process an ID that is [Attending] until leave is called
// or the process dies, whatever happens to the daemon meanwhile.
func Attend(root workspace.Root) (id string, leave func(), err error) {
	id = rand.Text()
	path, err := presencePath(root, id)
	if err != nil {
		return "", nil, err
	}
	lock, err := Lock(path)
	if lock == nil {
		return "", func() {}, err // a disk without locks: leases only expire
	}
	return id, func() { _, _ = lock.Close(), os.Remove(path) }, nil
}

// Attending reports whether the process behind a caller's Client is still there, or might be.
func Attending(root workspace.Root, client string) bool {
	id, _, _ := strings.Cut(client, "/")
	path, err := presencePath(root, id)
	if id == "" || err != nil {
		return true
	}
	lock, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return !os.IsNotExist(err)
	}
	gone := tryLock(lock)
	if _ = lock.Close(); gone {
		_ = os.Remove(path)
	}
	return !gone
}

func presencePath(root workspace.Root, id string) (string, error) {
	socket, err := SocketPath(root)
	return socket + "." + id + ".client", err
}

// maxRuntimeDir keeps a socket's path within the 104 bytes that macOS allows.
const maxRuntimeDir = 70

// SocketPath returns where the daemon of a store listens. The empty root has
// a daemon too, for checks that need no store. The socket is not in the
// store, whose path may be too long or on a network disk.
func SocketPath(root workspace.Root) (string, error) {
	dir := os.Getenv("MCL_RUNTIME_DIR")
	if dir == "" || len(dir) > maxRuntimeDir {
		dir = filepath.Join(TempDir(), fmt.Sprintf("mcl-%d", os.Getuid()))
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if info, err := os.Lstat(dir); err != nil || !isPrivate(info) {
		return "", object.Errorf(object.Unknown, codeUnsafeRuntimeDir, "%s is not a folder of yours alone", dir).
			WithRemedy("set MCL_RUNTIME_DIR to one that is")
	}
	sum := sha256.Sum256([]byte(root))
	return filepath.Join(dir, hex.EncodeToString(sum[:10])+".sock"), nil
}

// Lock returns nil if another process holds the lock.
func Lock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if tryLock(file) {
		// The last holder removes the file, so this one may no longer be the lock.
		held, _ := file.Stat()
		if named, err := os.Stat(path); err == nil && os.SameFile(held, named) {
			return file, nil
		}
	}
	return nil, file.Close()
}

// codeUnsafeRuntimeDir means that others can reach the folder that holds the daemon's socket.
const codeUnsafeRuntimeDir = "unsafe_runtime_dir"
