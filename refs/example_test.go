package refs_test

import (
	"fmt"
	"os"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

func Example() {
	dir, _ := os.MkdirTemp("", "store")
	defer os.RemoveAll(dir)
	store, _ := refs.Open(dir, refs.Options{Create: true})
	defer store.Close()

	// The file and its ref are written together or not at all.
	_ = store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) error {
		file, err := object.SaveFile(tx, []byte("a note"))
		if err != nil {
			return err
		}
		return tx.SetRef("refs/user/note", file)
	})
	targets, _ := store.Ref("refs/user/note")
	content, _ := object.LoadFile(store, targets[0])
	fmt.Println(string(content))
	// Output: a note
}
