package judge

import (
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// A Shelf is some built modules, with all that they import, in which to look declarations up.
type Shelf struct {
	Imports []string

	judge       *Judge
	environment Environment
}

// Shelf returns those modules of the caller's environment. None means Std, and the top module of each built library.
func (j *Judge) Shelf(ctx context.Context, imports []string) (Shelf, error) {
	environment, err := j.Current(ctx)
	if err != nil || len(imports) > 0 {
		return Shelf{imports, j, environment}, err
	}
	imports = []string{"Std"}
	for _, library := range environment.Lean.Libraries {
		for _, module := range lake.Built(library.Dir) {
			// Other top modules are mostly programs, which each declare main.
			if strings.EqualFold(module.Name, strings.ReplaceAll(library.Name, "-", "")) || library.Own && !strings.Contains(module.Name, ".") && module.Name != "Main" {
				imports = append(imports, module.Name)
			}
		}
	}
	return Shelf{slices.Compact(imports), j, environment}, nil
}

// Find searches the shelf.
func (s Shelf) Find(ctx context.Context, wanted lean.Wanted) (matches, near []lean.Found, err error) {
	wanted.Imports = s.Imports
	return s.judge.lean.Find(ctx, s.environment.Lean, wanted, s.judge.bounds())
}

// Print gives a type to each of those declarations that is on the shelf.
func (s Shelf) Print(ctx context.Context, declarations []*object.Declaration) error {
	return s.judge.lean.Signatures(ctx, s.environment.Lean, s.Imports, declarations, s.judge.bounds())
}
