package object_test

import (
	"fmt"

	"github.com/mathclaim/mcl/object"
)

func Example() {
	blocks := object.Blocks{}
	c, _ := object.Save(blocks, &object.Claim{Text: "Every prime number is odd."})
	claim, _ := object.Load[*object.Claim](blocks, c)
	fmt.Println(c.Codec() == object.DagCBOR, claim.Text)
	// Output: true Every prime number is odd.
}
