//go:build !linux

package lean

// These systems are not asked about memory, so only time and output are limited there.

func privateMemory(int) int64 { return 0 }

func descendants(int) []int { return nil }

func restrict(int, Limits, role) error { return nil }

func defaultMemoryCap() int64 { return 4 << 30 }
