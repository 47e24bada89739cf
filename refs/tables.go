package refs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"syscall"

	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/mathclaim/mcl/object"
)

// tableNames lists the files that hold the store's rows.
func (s *Store) tableNames() (names []string, err error) {
	levels, err := s.db.SSTables()
	for _, table := range slices.Concat(levels...) {
		names = append(names, fmt.Sprintf("%s.sst", table.BackingSSTNum))
	}
	return names, err
}

func (s *Store) readTable(ctx context.Context, name string, read func(*sstable.Reader) error) error {
	file, err := s.options.fs.Open(s.options.fs.PathJoin(s.dir, name))
	if err != nil {
		return err
	}
	readable, err := sstable.NewSimpleReadable(file)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	table, err := sstable.NewReader(ctx, readable, s.pebbleOptions().MakeReaderOptions())
	if err != nil {
		_ = readable.Close()
		return err
	}
	return errors.Join(read(table), table.Close())
}

// CheckTables reads every block of every file, those of the indexes too. Damage
// in a row that nothing asks for would otherwise show only when it stops a compaction.
func (s *Store) CheckTables(ctx context.Context) error {
	names, err := s.tableNames()
	for _, name := range names {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			break
		}
		if fault := s.readTable(ctx, name, (*sstable.Reader).ValidateBlockChecksums); fault != nil {
			// A compaction may have just replaced it.
			if now, _ := s.tableNames(); slices.Contains(now, name) {
				err = tableError(fmt.Errorf("%s: %w", name, fault))
			}
		}
	}
	return err
}

// tableError takes a fault for damage unless the system reported it. A file that is gone is damage too.
func tableError(err error) error {
	var errno syscall.Errno
	var known *object.Error
	if err == nil || errors.As(err, &known) || errors.As(err, &errno) && !errors.Is(err, fs.ErrNotExist) {
		return diskError(err)
	}
	return damaged(err)
}

// A mendedFS shows Pebble a store that it can open: with no file of options, and with an empty table for each that is lost.
type mendedFS struct {
	vfs.FS
	hidesLogs bool
	lost      map[string]bool
	blank     vfs.FS
}

const blankTable = "blank"

// blankOut replaces tables of an open store that are gone, or whose index cannot be read. It takes
// effect when the store is next opened, and then there may be more.
func (m *mendedFS) blankOut(ctx context.Context, s *Store) (more bool, err error) {
	if m.blank == nil {
		m.lost, m.blank = map[string]bool{}, vfs.NewMem()
		file, err := m.blank.Create(blankTable, vfs.WriteCategoryUnspecified)
		if err == nil {
			err = sstable.NewWriter(objstorageprovider.NewFileWritable(file), s.pebbleOptions().MakeWriterOptions(0, s.db.TableFormat())).Close()
		}
		if err != nil {
			return false, err
		}
	}
	names, err := s.tableNames()
	if err != nil {
		// Pebble lists no table while one is gone, and names that one only in words.
		var number string
		if _, unread := fmt.Sscanf(err.Error(), "file %s (type sstable)", &number); unread != nil || m.lost[number+".sst"] {
			return false, err
		}
		m.lost[number+".sst"] = true
		return true, ctx.Err()
	}
	for _, name := range names {
		if err := s.readTable(ctx, name, func(table *sstable.Reader) error { _, err := table.Layout(); return err }); errors.Is(err, fs.ErrPermission) {
			return false, diskError(err)
		} else if err != nil {
			m.lost[name] = true
		}
	}
	return false, ctx.Err()
}

func (m *mendedFS) List(dir string) ([]string, error) {
	names, err := m.FS.List(dir)
	return slices.AppendSeq(slices.DeleteFunc(names, func(name string) bool {
		return m.lost[name] || strings.HasPrefix(name, "OPTIONS-") || m.hidesLogs && strings.HasSuffix(name, ".log")
	}), maps.Keys(m.lost)), err
}

func (m *mendedFS) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	if m.lost[m.PathBase(name)] {
		return m.blank.Open(blankTable)
	}
	return m.FS.Open(name, options...)
}
