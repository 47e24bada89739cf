// Package refs stores objects and the heads that reach them, in Pebble.
//
// [Store.Update] is atomic: after a crash, all of its objects, its journal
// entry, its refs and its index changes are present, or none are. Once it
// returns nil they are on disk.
//
// Stored does not mean trusted. Package verify decides that.
package refs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/object"
)

// CodeLocked means that another process has the store open.
const CodeLocked = "store_busy"

// Options configure [Open].
type Options struct {
	// Create makes the store if it does not exist.
	Create bool
	// ReadOnly opens faster. The store still opens for writing if an index needs rebuilding.
	ReadOnly bool
	// Journal signs this store's journal. Without it, no version can be recorded.
	Journal  ssh.Signer
	Indexers []Indexer
	// Appended, if set, is told of each new head of this store's journal once it is on disk.
	Appended func(head object.CID)
	// Recording, if set, is called before each update that adds a version is written, and may stop it.
	Recording func() error

	fs vfs.FS
	// lenient opens a store some of whose tables are not as it lists them.
	lenient bool
	// stageLimit is how many bytes a stage holds in memory.
	stageLimit int
	// settleFor, if set, is how long closing may wait for merges.
	settleFor time.Duration
}

// A Store is an open store. It is safe for concurrent use by one process.
type Store struct {
	*Reader
	db       *pebble.DB
	lock     *pebble.Lock
	unlocked bool
	dir      string
	// anchor is nil on Windows, where an open folder cannot be moved.
	anchor  *anchoredFS
	options Options
	health  *health
	written atomic.Bool
	// compacted is set until the manifests have been cleared too.
	compacted atomic.Bool
	indexed   atomic.Bool // every index is up to date
	spills    atomic.Int64

	// writing serializes updates and guards the fields below.
	writing      sync.Mutex
	upToDate     map[string]bool
	unmaintained []string // stored indexes that no indexer here keeps
	withheld     map[object.CID]bool
	closed       bool
	toKeep       map[string]keeping
	// stagedKinds spares an update the reading of the bodies that were staged last.
	stagedKinds map[object.CID]object.Kind
}

// Open opens the store in dir.
func Open(dir string, options Options) (store *Store, err error) {
	options.stageLimit = cmp.Or(options.stageLimit, defaultStageLimit)
	s := &Store{Reader: &Reader{}, dir: dir, options: options, health: newHealth(), toKeep: map[string]keeping{}}
	if options.Create {
		if err := makeDir(cmp.Or(options.fs, vfs.Default), dir); err != nil {
			return nil, diskError(err)
		}
	}
	if options.fs == nil && runtime.GOOS != "windows" {
		if s.anchor, err = anchor(dir); err != nil {
			return nil, diskError(err)
		}
		s.options.fs = s.anchor
	}
	s.options.fs = cmp.Or(s.options.fs, vfs.Default)
	if err := s.take(); err != nil {
		return nil, err
	}
	if s.options.ReadOnly && len(s.upToDate) < len(options.Indexers) && s.isWritable() {
		if err := s.Close(); err != nil {
			return nil, err
		}
		options.ReadOnly = false
		return Open(dir, options)
	}
	if err := s.rebuildOutdated(func(indexer Indexer) bool { return indexer.Eager }); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// take locks and opens the database.
func (s *Store) take() (err error) {
	s.lock, err = pebble.LockDirectory(s.dir, s.options.fs)
	// No one can write through a read-only mount, so a reader needs no lock there.
	if s.unlocked = s.options.ReadOnly && errors.Is(err, syscall.EROFS); s.unlocked {
		s.lock, err = pebble.LockDirectory(s.dir, unlockedFS{s.options.fs})
	}
	if err != nil {
		return lockError(err)
	}
	if err := s.open(); err != nil {
		return errors.Join(err, s.lock.Close())
	}
	if err := s.load(); err != nil {
		return errors.Join(err, s.release())
	}
	return nil
}

func (s *Store) isWritable() bool { return !s.unlocked && s.checkSpace(0) == nil }

// Lend lets other processes have the store until done is closed, and then waits to have it back.
// Nothing may be reading or writing through s meanwhile. After an error, s can only be closed.
func (s *Store) Lend(ctx context.Context, done <-chan struct{}) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	err := s.release()
	<-done
	s.indexed.Store(false)
	for pause := time.Millisecond; err == nil; pause = min(2*pause, 50*time.Millisecond) {
		if s.anchor != nil && !s.anchor.isInPlace() {
			err = diskError(errMoved)
		} else if err = s.take(); err == nil {
			return nil
		} else if object.HasCode(err, CodeLocked) {
			time.Sleep(pause)
			err = ctx.Err()
		}
	}
	s.health.fail(err)
	return err
}

func (s *Store) pebbleOptions() *pebble.Options {
	options := &pebble.Options{
		FS:                      s.health.guard(s.options.fs),
		Lock:                    s.lock,
		ReadOnly:                s.options.ReadOnly,
		ErrorIfNotExists:        !s.options.Create,
		FormatMajorVersion:      pebble.FormatColumnarBlocks,
		CacheSize:               128 << 20,
		MemTableSize:            32 << 20,
		Logger:                  s.health,
		EventListener:           s.health.listener(),
		DisableTableStats:       true,
		DisableConsistencyCheck: s.options.lenient,
		// Each command flushes one small table that spans every key, and merging it
		// rewrites the level below. Keeping that level small keeps the cost of a
		// write from growing with the store.
		LBaseMaxBytes:         1 << 20,
		L0CompactionThreshold: 8,
		L0StopWritesThreshold: 24,
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	options.EnsureDefaults()
	return options
}

func (s *Store) open() error {
	if !s.options.ReadOnly {
		s.removeStaged()
		if err := s.checkSpace(0); err != nil {
			return err
		}
	}
	return s.health.await(func() (err error) {
		if s.db, err = pebble.Open(s.dir, s.pebbleOptions()); err == nil {
			s.kv = s.db
		}
		return tableError(err)
	})
}

// Err returns the disk fault that has stopped the store, if one has.
// Only a new process can open the store after that.
func (s *Store) Err() error { return context.Cause(s.health.ctx) }

// load reads the little state that every update needs.
func (s *Store) load() error {
	s.withheld, s.unmaintained = map[object.CID]bool{}, nil
	for c, err := range s.Withheld() {
		if err != nil {
			return err
		}
		s.withheld[c] = true
	}
	return s.loadIndexState()
}

// Close releases the store.
func (s *Store) Close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.closed {
		return nil
	}
	s.settle()
	if err := s.release(); err != nil {
		return err
	}
	s.closed = true
	if s.keepLast(); s.anchor != nil {
		return s.anchor.root.Close()
	}
	return nil
}

func (s *Store) release() error {
	err := s.health.await(func() error {
		if err := s.flush(); err != nil {
			return err
		}
		if err := s.db.Close(); err != nil || !s.compacted.Swap(false) {
			return err
		}
		return s.forgetOldTables()
	})
	if err != nil {
		return err // Pebble may still be running, so the lock stays until exit
	}
	return s.lock.Close()
}

// forgetOldTables leaves one new manifest. The old ones quote the first and last key
// of every table that there has been, and a key may be a word that was taken down.
func (s *Store) forgetOldTables() error {
	names, err := s.options.fs.List(s.dir)
	if err != nil {
		return err
	}
	db, err := pebble.Open(s.dir, s.pebbleOptions())
	if err != nil {
		return err
	}
	if err := db.Close(); err != nil {
		return err
	}
	now, err := pebble.Peek(s.dir, s.options.fs)
	for _, name := range names {
		if err == nil && strings.HasPrefix(name, "MANIFEST-") && name != s.options.fs.PathBase(now.ManifestFilename) {
			if err = s.options.fs.Remove(s.options.fs.PathJoin(s.dir, name)); errors.Is(err, fs.ErrNotExist) {
				err = nil
			}
		}
	}
	return err
}

// JournalID returns the ID of the journal that this store appends to.
func (s *Store) JournalID() string {
	if s.options.Journal == nil {
		return ""
	}
	return object.JournalID(object.KeyOf(s.options.Journal.PublicKey()))
}

// View calls read with the store as it is now, whatever is written meanwhile.
func (s *Store) View(read func(*Reader) error) error {
	snapshot := s.db.NewSnapshot()
	defer func() { _ = snapshot.Close() }()
	return read(&Reader{kv: snapshot, of: s, held: &heldBlocks{}})
}

// Checkpoint writes a consistent copy of the store to dir, which must not exist.
func (s *Store) Checkpoint(dir string) error {
	return s.health.await(func() error {
		// On a full disk the log is copied as it is.
		if s.checkSpace(int(s.db.Metrics().WAL.Size)) == nil {
			if err := s.db.Flush(); err != nil {
				return err
			}
		}
		return s.db.Checkpoint(dir, pebble.WithFlushedWAL())
	})
}

// Compact rewrites the store's files, so that deleted bytes leave the disk: the last of them when the store is closed.
func (s *Store) Compact() error {
	s.compacted.Store(true)
	return s.health.await(func() error {
		if err := s.db.Flush(); err != nil {
			return err
		}
		return s.db.Compact(s.health.ctx, []byte{0}, []byte{0xff}, true)
	})
}

// FreeSpace returns how many bytes the store's disk has free.
func (s *Store) FreeSpace() (uint64, error) {
	usage, err := s.options.fs.GetDiskUsage(s.dir)
	return usage.AvailBytes, err
}
