package presence

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// TempDir is within the user's own profile on Windows.
func TempDir() string { return os.TempDir() }

func isPrivate(info os.FileInfo) bool { return info.IsDir() }

// Detached starts a process that outlives its parent's terminal.
func Detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// tryLock takes a lock that lasts until the file is closed or the process dies.
func tryLock(file *os.File) bool {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	return windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, new(windows.Overlapped)) == nil
}
