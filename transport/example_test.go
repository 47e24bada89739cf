package transport_test

import (
	"context"
	"fmt"
	"os"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/transport"
)

func Example() {
	ctx := context.Background()
	folder, _ := os.MkdirTemp("", "remote")
	defer func() { _ = os.RemoveAll(folder) }()
	remote, _ := transport.Dial(ctx, folder, transport.Options{})
	before, _ := remote.State(ctx)

	upload := remote.Upload(ctx)
	claim, _ := object.Save(upload, &object.Claim{Text: "Every prime number is odd"})
	packs, _ := upload.Finish()
	push := transport.Push{Packs: packs, Brings: []object.CID{claim}}
	push.Refs = []transport.Ref{{Name: "refs/tags/first", Target: claim, Generation: before.NextGeneration()}}
	_, _ = remote.Publish(ctx, before, push)

	after, _ := remote.State(ctx)
	fmt.Println(len(after.Heads), after.Refs[0].Name)
	// Output: 1 refs/tags/first
}
