package lean_test

import (
	"context"
	"fmt"
	"os"

	"github.com/mathclaim/mcl/lean"
)

func ExampleJudge_Check() {
	toolchain, err := lean.Find(".", os.Getenv)
	if err != nil {
		panic(err)
	}
	judge := lean.NewJudge(lean.Options{})
	defer judge.Close()

	for _, proof := range []string{"Nat.le_succ n", "by admit"} {
		verdict, err := judge.Check(context.Background(), lean.Request{
			Env:       lean.Environment{Toolchain: toolchain},
			Statement: []byte("theorem grows (n : Nat) : n ≤ n + 1 := sorry"),
			Proof:     []byte("theorem grows (n : Nat) : n ≤ n + 1 := " + proof),
		})
		if err != nil {
			panic(err)
		}
		fmt.Println(verdict.Outcome, verdict.Path)
	}
	// Output:
	// accepted []
	// rejected [grows sorryAx]
}
