package daemon

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// tempDir is within the user's own profile on Windows.
func tempDir() string { return os.TempDir() }

func isPrivate(info os.FileInfo) bool { return info.IsDir() }

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// tryLock takes a lock that lasts until the file is closed or the process dies.
func tryLock(file *os.File) bool {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	return windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, new(windows.Overlapped)) == nil
}
