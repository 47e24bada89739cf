//go:build unix

package olean

import (
	"os"
	"syscall"
)

func mapReadOnly(f *os.File, size int) ([]byte, error) {
	return syscall.Mmap(int(f.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_PRIVATE)
}

func unmap(data []byte) { _ = syscall.Munmap(data) }
