// Command mcl is the Mathematical Claim Engine.
package main

import (
	"os"

	"github.com/mathclaim/mcl/cmd/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
