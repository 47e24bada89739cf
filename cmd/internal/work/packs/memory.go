package packs

import (
	"math"
	"runtime/debug"
)

// softMemoryLimit leaves room within 1 GiB for the database's own cache.
const softMemoryLimit = 768 << 20

// SpareMemory makes the collector work harder on a large pack or store, rather
// than let the heap grow to twice what is in use. GOMEMLIMIT overrides it.
func SpareMemory() (restore func()) {
	if debug.SetMemoryLimit(-1) != math.MaxInt64 {
		return func() {}
	}
	debug.SetMemoryLimit(softMemoryLimit)
	return func() { debug.SetMemoryLimit(math.MaxInt64) }
}
