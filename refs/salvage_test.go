package refs

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/mathclaim/mcl/object"
)

func mustOpenIn(t *testing.T, dir string) *Store {
	store, err := Open(dir, Options{Create: true})
	check(t, err)
	return store
}

func flipIn(t *testing.T, pattern string, words []byte) {
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		check(t, err)
		if at := bytes.Index(content, words); at >= 0 {
			content[at] ^= 1
			check(t, os.WriteFile(path, content, 0o600))
			return
		}
	}
	t.Fatalf("no file holds %x", words)
}

func TestSalvageLosesOnlyWhatIsNearTheDamage(t *testing.T) {
	dir := t.TempDir()
	old, gone := mustOpenIn(t, dir), object.NewBlock(object.Raw, []byte("taken down"))
	var blocks []object.Block
	check(t, old.Update(UpdateOptions{}, func(tx *Tx) (err error) {
		for i := range 5000 {
			blocks = append(blocks, object.NewBlock(object.Raw, fmt.Append(nil, object.NewBlock(object.Raw, fmt.Append(nil, i)).CID)))
			err = errors.Join(err, tx.Put(blocks[i]))
		}
		return errors.Join(err, tx.Withhold(gone.CID))
	}))
	check(t, errors.Join(old.Compact(), old.Close()))
	for _, block := range blocks[:2] {
		flipIn(t, filepath.Join(dir, "*.sst"), block.CID.Bytes()[12:28])
	}

	store := mustOpenIn(t, t.TempDir())
	defer store.Close()
	found, err := store.Salvage(dir)
	check(t, err)
	lost := 0
	for _, block := range blocks {
		if kept, _ := store.Has(block.CID); !kept {
			lost++
		}
	}
	// A block of a table holds a few hundred of these.
	if found.Damage == 0 || lost < 2 || lost > 800 {
		t.Errorf("%d objects were lost in %d places", lost, found.Damage)
	}
	check(t, store.Update(UpdateOptions{}, func(tx *Tx) error { return tx.Put(gone) }))
	if back, _ := store.Has(gone.CID); back {
		t.Error("a takedown was forgotten")
	}
}
