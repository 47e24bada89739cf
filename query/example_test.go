package query_test

import (
	"fmt"

	"github.com/mathclaim/mcl/query"
)

func ExampleFlags() {
	for _, flag := range query.Flags("Every increasing sequence is injective.") {
		fmt.Printf("%s: %s\n", flag.Quote, flag.Question)
	}
	// Output: increasing: strictly, or may values repeat?
}
