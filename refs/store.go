// Package refs stores objects and the heads that reach them, in Pebble.
//
// [Store.Update] is atomic: after a crash, all of its objects, its journal
// entry, its refs and its index changes are present, or none are. Once it
// returns nil they are on disk.
//
// Stored does not mean trusted. Package verify decides that.
package refs

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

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
}

// A Store is an open store. It is safe for concurrent use by one process.
type Store struct {
	*Reader
	db      *pebble.DB
	lock    *pebble.Lock
	dir     string
	options Options
	health  *health
	written atomic.Bool
	indexed atomic.Bool // every index is up to date

	// writing serializes updates and guards the fields below.
	writing      sync.Mutex
	upToDate     map[string]bool
	unmaintained []string // stored indexes that no indexer here keeps
	withheld     map[object.CID]bool
}

// Open opens the store in dir.
func Open(dir string, options Options) (store *Store, err error) {
	if options.fs == nil {
		options.fs = vfs.Default
	}
	s := &Store{dir: dir, options: options, health: newHealth()}
	if options.Create {
		if err := makeDir(options.fs, dir); err != nil {
			return nil, diskError(err)
		}
	}
	if s.lock, err = pebble.LockDirectory(dir, options.fs); err != nil {
		return nil, lockError(err)
	}
	if err := s.open(); err != nil {
		return nil, errors.Join(err, s.lock.Close())
	}
	if err := s.load(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if s.options.ReadOnly && len(s.upToDate) < len(options.Indexers) {
		if err := s.Close(); err != nil {
			return nil, err
		}
		options.ReadOnly = false
		return Open(dir, options)
	}
	if err := s.rebuildOutdated(true); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) pebbleOptions() *pebble.Options {
	options := &pebble.Options{
		FS:                 s.health.guard(s.options.fs),
		Lock:               s.lock,
		ReadOnly:           s.options.ReadOnly,
		ErrorIfNotExists:   !s.options.Create,
		FormatMajorVersion: pebble.FormatColumnarBlocks,
		CacheSize:          128 << 20,
		MemTableSize:       32 << 20,
		Logger:             s.health,
		EventListener:      s.health.listener(),
		DisableTableStats:  true,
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
			s.Reader = &Reader{kv: s.db}
		}
		return err
	})
}

// Err returns the disk fault that has stopped the store, if one has.
// Only a new process can open the store after that.
func (s *Store) Err() error { return context.Cause(s.health.ctx) }

// load reads the little state that every update needs.
func (s *Store) load() error {
	s.withheld = map[object.CID]bool{}
	for row, err := range s.rows([]byte{spaceWithheld}, nil) {
		if err != nil {
			return err
		}
		s.withheld[cidOf(row.Key)] = true
	}
	return s.loadIndexState()
}

// Close releases the store.
func (s *Store) Close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	err := s.health.await(func() error {
		// Tables are checksummed throughout, while damage at the end of the
		// log looks like a crash and silently drops writes.
		if s.written.Load() {
			if err := s.db.Flush(); err != nil {
				return err
			}
		}
		return s.db.Close()
	})
	if err != nil {
		return err // Pebble may still be running, so the lock stays until exit
	}
	return s.lock.Close()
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
	return read(&Reader{kv: snapshot})
}

// Checkpoint writes a consistent copy of the store to dir, which must not exist.
func (s *Store) Checkpoint(dir string) error {
	return s.health.await(func() error {
		if err := s.db.Flush(); err != nil {
			return err
		}
		return s.db.Checkpoint(dir, pebble.WithFlushedWAL())
	})
}

// Compact rewrites the store's files, so that deleted bytes leave the disk.
func (s *Store) Compact() error {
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
