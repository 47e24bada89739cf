package verify_test

import (
	"fmt"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func ExampleAssess() {
	blocks := object.Blocks{}
	body, _ := object.Save(blocks, &object.Claim{Text: "Every prime number is odd."})
	version := &object.Version{Entity: object.NewEntityID(), Of: object.KindClaim, Name: "prime-odd", Body: body, Actor: object.Actor{Name: "alice"}}
	c, _ := object.Save(blocks, version)
	graph := object.NewCatalog(blocks)
	_ = graph.Add(object.Record{CID: c, Version: version})

	status, _ := verify.Assess(graph, verify.DefaultPolicy(), version.Entity)
	fmt.Println(status.Research)
	fmt.Println(status.Next)
	// Output:
	// not_started
	// state it in Lean with `mcl add prime-odd --lean Statement.lean`
}
