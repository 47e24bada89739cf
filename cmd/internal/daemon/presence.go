package daemon

import (
	"crypto/rand"
	"os"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

// Attend gives this process an ID that is [Attending] until leave is called
// or the process dies, whatever happens to the daemon meanwhile.
func Attend(root workspace.Root) (id string, leave func(), err error) {
	id = rand.Text()
	path, err := presencePath(root, id)
	if err != nil {
		return "", nil, err
	}
	lock, err := lockFile(path)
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
	socket, err := socketPath(root)
	return socket + "." + id + ".client", err
}
