//go:build !linux

package lean

import "time"

// These systems are not asked about memory, so only time and output are limited there.

func privateMemory(int) int64 { return 0 }

var programStart = time.Now()

// cpuTime counts all time as processor time.
func cpuTime(int) time.Duration { return time.Since(programStart) }

func descendants(int) []int { return nil }

func restrict(int, Limits, role) error { return nil }

func defaultMemoryCap() int64 { return 4 << 30 }
