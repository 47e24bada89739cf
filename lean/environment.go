package lean

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/zeebo/blake3"

	"github.com/mathclaim/mcl/object"
)

// A Library is a folder of built modules that files may import.
type Library struct {
	Name string
	Dir  string // holds the .olean files
	// Revision must change whenever those files do: loaded imports and cached verdicts are kept by it.
	Revision string
	// Trusted spares the library's declarations their pass through the kernel.
	Trusted bool
	// Own marks the user's own project, which no environment pins. The terms of a
	// [Statement] or a [Verdict] carry what they reach in it, and do not import it.
	Own bool
}

// An Environment is everything that a file may import.
type Environment struct {
	Toolchain Toolchain
	Libraries []Library
	// Options are given to Lean for each file, as by -D. One that the file's imports do not declare is passed over.
	Options []object.Property
}

// Limits bound the work on one file. Building the helper and loading imports are not counted.
type Limits struct {
	Timeout time.Duration // zero means 60 s, or ten times CPU if that is more
	Memory  int64         // bytes of private memory; zero means 4 GiB
	// CPU bounds Lean's processor time, which unlike Timeout does not grow while a check waits its turn. Zero means no bound.
	CPU time.Duration
}

// Fixed limits.
const (
	maxSource    = 16 << 20  // a statement or proof file
	maxOutput    = 256 << 20 // all that a process prints, terms included
	maxScratch   = 256 << 20 // all files in a scratch folder
	maxProcesses = 16        // a worker and the programs it starts
)

func (l Limits) orDefaults() Limits {
	return Limits{Timeout: cmp.Or(max(l.Timeout, 0), max(time.Minute, 10*l.CPU)), Memory: cmp.Or(max(l.Memory, 0), 4<<30), CPU: max(l.CPU, 0)}
}

// after returns what is left of the limits once some time is spent.
func (l Limits) after(spent time.Duration) Limits {
	l = l.orDefaults()
	l.Timeout = max(l.Timeout-spent, time.Nanosecond)
	return l
}

// keyOf digests values that print without ambiguity: texts, numbers and structs of them.
func keyOf(parts ...any) string {
	h := blake3.New()
	for _, part := range parts {
		if data, ok := part.([]byte); ok {
			_, _ = fmt.Fprintf(h, "%d:%s", len(data), data)
		} else {
			_, _ = fmt.Fprintf(h, "%#v;", part)
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:20])
}
