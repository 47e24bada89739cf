package refs

import (
	"bytes"
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/sync/errgroup"
)

const (
	// From this size on, writing sorted tables beats going through the log.
	ingestFrom   = 2 << 20
	stagedPrefix = "staged-"
)

// A sortedRun sets keys in order. Runs that are ingested together must not overlap.
type sortedRun func(set func(key, value []byte) error) error

// ingest writes a table for each run and hands them to Pebble, which takes all or none.
func (s *Store) ingest(runs []sortedRun) error {
	defer s.removeStaged()
	var writers errgroup.Group
	writers.SetLimit(max(runtime.GOMAXPROCS(0), 4)) // some wait for the disk
	paths := make([]string, len(runs))
	for i, run := range runs {
		paths[i] = s.options.fs.PathJoin(s.dir, fmt.Sprint(stagedPrefix, i))
		writers.Go(func() error { return s.writeTable(paths[i], run) })
	}
	if err := writers.Wait(); err != nil {
		return err
	}
	return s.db.Ingest(s.health.ctx, paths)
}

func (s *Store) writeTable(path string, run sortedRun) error {
	file, err := s.options.fs.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	table := sstable.NewWriter(objstorageprovider.NewFileWritable(file), s.pebbleOptions().MakeWriterOptions(0, s.db.TableFormat()))
	return cmp.Or(run(table.Set), table.Close())
}

// removeStaged also clears what a crash left, which may be a second link to a live table.
// A spill that is in use loses only its name.
func (s *Store) removeStaged() {
	names, _ := s.options.fs.List(s.dir)
	for _, name := range names {
		if strings.HasPrefix(name, stagedPrefix) {
			_ = s.options.fs.Remove(s.options.fs.PathJoin(s.dir, name))
		}
	}
}

// isWorthIngesting reports whether an update is large, and deletes nothing.
func isWorthIngesting(batch *pebble.Batch) bool {
	for operations := batch.Reader(); batch.Len() >= ingestFrom; {
		kind, _, _, more, err := operations.Next()
		if !more || kind != pebble.InternalKeyKindSet {
			return !more && err == nil
		}
	}
	return false
}

// ingestBatch gives each family of keys a table of its own, so that it overlaps few others.
func (s *Store) ingestBatch(batch *pebble.Batch) error {
	cursor, err := batch.NewBatchOnlyIter(s.health.ctx, nil)
	if err != nil {
		return err
	}
	var runs []sortedRun
	for more := cursor.First(); more; {
		family := bytes.Clone(familyOf(cursor.Key()))
		runs = append(runs, func(set func(key, value []byte) error) error {
			rows, err := batch.NewBatchOnlyIter(s.health.ctx, &pebble.IterOptions{LowerBound: family, UpperBound: prefixEnd(family)})
			if err != nil {
				return err
			}
			for rows.First(); rows.Valid() && err == nil; rows.Next() {
				err = set(rows.Key(), rows.Value())
			}
			return cmp.Or(err, rows.Close())
		})
		more = cursor.SeekGE(prefixEnd(family))
	}
	if err := cursor.Close(); err != nil {
		return err
	}
	return s.ingest(runs)
}

// familyOf returns a key's space, and in an index also the table's name and the byte after it.
func familyOf(key []byte) []byte {
	if end := bytes.IndexByte(key, 0) + 2; key[0] == spaceIndex && end > 1 && end <= len(key) {
		return key[:end]
	}
	return key[:1]
}
