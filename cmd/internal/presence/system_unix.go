//go:build unix

package presence

import (
	"os"
	"syscall"
)

// TempDir ignores TMPDIR where it can: every shell must find the same socket.
func TempDir() string {
	const writable = 2
	if syscall.Access("/tmp", writable) == nil {
		return "/tmp"
	}
	return os.TempDir()
}

func isPrivate(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && info.IsDir() && int(stat.Uid) == os.Getuid() && info.Mode().Perm()&0o077 == 0
}

// Detached starts a process that outlives its parent's terminal.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// tryLock takes a lock that lasts until the file is closed or the process dies.
func tryLock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}
