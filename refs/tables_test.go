package refs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/mathclaim/mcl/object"
)

// putAndClose writes one table, as a command does.
func putAndClose(dir, text string) error {
	store, err := Open(dir, Options{Create: true})
	if err != nil {
		return err
	}
	err = store.Update(UpdateOptions{}, func(tx *Tx) error {
		return errors.Join(tx.Put(object.NewBlock(object.Raw, []byte(text))), tx.WriteLocal("a").Set([]byte(text), nil), tx.WriteIndex("z").Set([]byte(text), nil))
	})
	return errors.Join(err, store.Close())
}

func onlyTable(t *testing.T, dir string) (path string, content []byte) {
	check(t, putAndClose(dir, "first"))
	paths, _ := filepath.Glob(filepath.Join(dir, "*.sst"))
	content, err := os.ReadFile(paths[0])
	check(t, err)
	return paths[0], content
}

func TestEveryFlippedBitOfATableIsFound(t *testing.T) {
	dir := t.TempDir()
	path, content := onlyTable(t, dir)
	store := mustOpenIn(t, dir)
	defer store.Close()
	check(t, store.CheckTables(t.Context()))
	const footer = 53 // which is mostly padding
	for at := 0; at < len(content)-footer; at += 7 {
		content[at] ^= 4
		check(t, os.WriteFile(path, content, 0o600))
		if err := store.CheckTables(t.Context()); !object.HasCode(err, CodeDamaged) {
			t.Errorf("byte %d of %d: %v", at, len(content), err)
		}
		content[at] ^= 4
	}
}

func TestADamagedTableStopsWritesWithAnError(t *testing.T) {
	dir := t.TempDir()
	path, content := onlyTable(t, dir)
	content[10] ^= 1
	check(t, os.WriteFile(path, content, 0o600))
	// A compaction is the first to read the damage, and Pebble would stall at 24 tables.
	for i := range 40 {
		if store, err := Open(dir, Options{}); err == nil {
			err = store.Update(UpdateOptions{}, func(tx *Tx) error {
				return errors.Join(tx.WriteLocal("a").Set(fmt.Append(nil, i), nil), tx.WriteIndex("z").Set(fmt.Append(nil, i), nil))
			})
			if err = errors.Join(err, store.Close()); err == nil {
				continue
			} else if !object.HasCode(err, CodeDamaged) {
				t.Error(err)
			}
		} else if !object.HasCode(err, CodeDamaged) {
			t.Error(err)
		}
		return
	}
	t.Error("no write was refused")
}

func TestAStoreThatIsSwappedWhileOpenStaysItself(t *testing.T) {
	if runtime.GOOS == "windows" {
		return // An open folder cannot be moved.
	}
	top := t.TempDir()
	here, aside, other := filepath.Join(top, "here"), filepath.Join(top, "aside"), filepath.Join(top, "other")
	check(t, putAndClose(other, "other"))
	store := mustOpenIn(t, here)
	put := func(text string) error {
		return store.Update(UpdateOptions{}, func(tx *Tx) error { return tx.Put(object.NewBlock(object.Raw, []byte(text))) })
	}
	check(t, errors.Join(put("before"), os.Rename(here, aside), os.Rename(other, here), put("after"), store.Compact(), store.Close()))
	for dir, want := range map[string]string{aside: "before after ", here: "other "} {
		store, got := mustOpenIn(t, dir), ""
		for _, text := range []string{"before", "after", "other"} {
			if has, _ := store.Has(object.NewBlock(object.Raw, []byte(text)).CID); has {
				got += text + " "
			}
		}
		if check(t, errors.Join(store.CheckTables(t.Context()), store.Close())); got != want {
			t.Errorf("%s has %q, want %q", dir, got, want)
		}
	}
}

func TestALentStoreComesBackWithWhatWasWritten(t *testing.T) {
	dir, done := t.TempDir(), make(chan struct{})
	store := mustOpenIn(t, dir)
	reader := store.Reader
	go func() {
		defer close(done)
		for object.HasCode(putAndClose(dir, "meanwhile"), CodeLocked) {
			runtime.Gosched()
		}
	}()
	check(t, store.Lend(t.Context(), done))
	if has, err := reader.Has(object.NewBlock(object.Raw, []byte("meanwhile")).CID); !has {
		t.Errorf("what another wrote is not there: %v", err)
	}
	check(t, store.Close())
}
