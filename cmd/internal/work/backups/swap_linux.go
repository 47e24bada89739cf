package backups

import "golang.org/x/sys/unix"

// swap exchanges two folders, in one step unless the file system cannot, as NFS cannot.
func swap(live, other string) error {
	if unix.Renameat2(unix.AT_FDCWD, live, unix.AT_FDCWD, other, unix.RENAME_EXCHANGE) == nil {
		return nil
	}
	return swapInSteps(live, other)
}
