//go:build !linux

package backups

var swap = swapInSteps
