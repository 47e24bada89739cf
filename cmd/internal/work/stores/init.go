package stores

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Made is a store that was made, or was there already.
type Made struct {
	Path    string   `json:"path"`
	Created bool     `json:"created"`
	Axioms  []string `json:"axioms"`
	// Project is set if the new store is in a Lake project.
	Project *projects.Adopted `json:"project,omitempty"`
}

// Init makes a store in dir, or in the caller's folder. Nil axioms mean the standard three.
func Init(ctx context.Context, s *work.Store, dir string, axioms []string) (Made, error) {
	root := workspace.Root(cmp.Or(dir, s.Dir))
	policy := verify.DefaultPolicy()
	if axioms != nil {
		policy.Axioms = slices.DeleteFunc(axioms, func(name string) bool { return name == "" })
	}
	if err := policy.Validate(); err != nil {
		return Made{}, err
	}
	if root.Exists() {
		existing, err := root.OwnPolicy()
		if err == nil && axioms != nil && !slices.Equal(existing.Axioms, policy.Axioms) {
			err = object.Errorf(object.BadInput, workspace.CodeStoreExists, "there is a store in %s already, with other axioms", root).
				WithRemedy("change them with `mcl policy set --axioms`")
		}
		return Made{string(root), false, existing.Axioms, nil}, err
	}
	out := Made{string(root), true, policy.Axioms, projects.Adopt(ctx, string(root), &policy)}
	if s.DryRun {
		return out, nil
	}
	_, err := workspace.Create(string(root), policy)
	return out, err
}
