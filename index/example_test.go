package index_test

import (
	"crypto/ed25519"
	"fmt"
	"os"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

func ExampleView_Resolve() {
	dir, _ := os.MkdirTemp("", "store")
	defer os.RemoveAll(dir)
	_, key, _ := ed25519.GenerateKey(nil)
	journal, _ := ssh.NewSignerFromKey(key)
	store, _ := refs.Open(dir, refs.Options{Create: true, Journal: journal, Indexers: index.Indexers()})
	defer store.Close()

	_ = store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) error {
		body, _ := object.Save(tx, &object.Claim{Text: "Every prime number is odd."})
		_, err := tx.Add(&object.Version{Entity: object.NewEntityID(), Of: object.KindClaim, Name: "prime-odd", Body: body, Actor: object.Actor{Name: "alice"}})
		return err
	})
	view := index.View{Reader: store.Reader}
	target, _ := view.Resolve("prime")
	head, _ := object.Head(view, target.Entity)
	fmt.Println(head.Name)
	// Output: prime-odd
}
