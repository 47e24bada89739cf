package refs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/mathclaim/mcl/object"
)

const (
	// codeDiskFull means that the disk is full.
	codeDiskFull = "disk_full"
	// codeDiskFault means that the store or a temporary file could not be read or written.
	codeDiskFault = "disk_fault"
)

// health turns Pebble's ways of failing into errors. Left alone, Pebble exits
// the process on a failed log write or a damaged table, and retries a failed
// flush for ever.
type health struct {
	ctx  context.Context // cancelled, with the fault as its cause, once the store is unusable
	fail context.CancelCauseFunc
}

func newHealth() *health {
	ctx, fail := context.WithCancelCause(context.Background())
	return &health{ctx, fail}
}

func (*health) Infof(string, ...any)  {}
func (*health) Errorf(string, ...any) {}

func (h *health) Fatalf(format string, args ...any) { h.halt(fmt.Errorf(format, args...)) }

// halt never returns to Pebble, which cannot go on safely. To the files on
// disk this is a crash, and they are built to survive one.
func (h *health) halt(cause error) {
	h.fail(diskError(cause))
	select {}
}

// guard halts at the first write that finds the disk full.
func (h *health) guard(fs vfs.FS) vfs.FS {
	return vfs.OnDiskFull(orderedFS{fs}, func() { h.halt(syscall.ENOSPC) })
}

func (h *health) listener() *pebble.EventListener {
	return &pebble.EventListener{
		// The read that met the damage returns it as an error.
		DataCorruption: func(pebble.DataCorruptionInfo) {},
		// Pebble would try again for ever, until the tables that pile up meanwhile stop every write.
		CompactionEnd: func(info pebble.CompactionInfo) {
			if info.Err != nil && isDiskFault(info.Err) {
				h.fail(tableError(info.Err))
			}
		},
		FlushEnd: func(info pebble.FlushInfo) {
			if info.Err != nil && !strings.Contains(info.Err.Error(), "empty table") {
				h.fail(diskError(info.Err))
			}
		},
	}
}

func (h *health) recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case error:
		if !isDiskFault(cause) {
			panic(cause)
		}
		*err = diskError(cause)
		h.fail(*err)
	default:
		panic(cause)
	}
}

// await runs a call that could block for ever once the disk has failed.
func (h *health) await(call func() error) error {
	if h.ctx.Err() != nil {
		return context.Cause(h.ctx)
	}
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer h.recover(&err)
		err = diskError(call())
	}()
	select {
	case err := <-done:
		return err
	case <-h.ctx.Done():
		return context.Cause(h.ctx)
	}
}

func isDiskFault(err error) bool {
	var errno syscall.Errno
	return errors.As(err, &errno) || pebble.IsCorruptionError(err)
}

func diskFull(cause error) error {
	return object.Errorf(object.Unknown, codeDiskFull, "the disk that holds the store is full: %w", cause).
		WithRemedy("free some space and run the command again; what was acknowledged is safe").WithRetry()
}

func diskError(err error) error {
	var known *object.Error
	switch {
	case err == nil || errors.As(err, &known):
		return err
	case errors.Is(err, syscall.ENOSPC) || strings.Contains(err.Error(), "no space left"):
		return diskFull(err)
	case pebble.IsCorruptionError(err):
		return damaged(err)
	case errors.Is(err, syscall.EROFS):
		return object.Errorf(object.Unknown, codeDiskFault, "the store is on a read-only disk: %w", err).
			WithRemedy("copy it to one that can be written, with `mcl backup`")
	}
	return object.Errorf(object.Unknown, codeDiskFault, "the store could not be read or written: %w", err).
		WithRemedy("check the disk and the folder's permissions, then run `mcl fsck`")
}

func damaged(err error) error {
	return object.Errorf(object.No, CodeDamaged, "the store's files are damaged: %s", firstLine(err)).
		WithRemedy("run `mcl fsck --repair`, or `mcl restore` a backup")
}

// CodeDamaged means that the store's files are damaged.
const CodeDamaged = "store_damaged"

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// lockError tells a lock that is held from a lock file that cannot be made.
func lockError(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.As(err, new(*fs.PathError)) {
		return diskError(err)
	}
	return object.Errorf(object.Unknown, CodeLocked, "another process has the store open: %w", err).
		WithRemedy("try again when it has finished").WithRetry()
}
