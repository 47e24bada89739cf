package projects

import (
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Adopted is what a new store learnt of the Lake project around it.
type Adopted struct {
	Dir          string              `json:"dir"`
	Dependencies []object.Dependency `json:"dependencies"`
	// Problem says why the project could not be read.
	Problem string `json:"problem,omitempty"`
}

// Adopt has a new policy trust the pinned dependencies of the Lake project that dir is in. It returns nil if there is none.
func Adopt(ctx context.Context, dir string, policy *verify.Policy) *Adopted {
	adopted := &Adopted{Dir: lake.FindDir(dir), Dependencies: []object.Dependency{}}
	if adopted.Dir == "" {
		return nil
	}
	project, err := lake.Open(adopted.Dir)
	if err != nil {
		adopted.Problem = work.WithRemedy(err)
		return adopted
	}
	adopted.Dependencies = project.Pins(ctx)
	trust(policy, adopted.Dependencies)
	return adopted
}

func trust(policy *verify.Policy, dependencies []object.Dependency) {
	for _, d := range untrusted(*policy, dependencies) {
		policy.TrustedDependencies = append(policy.TrustedDependencies, verify.TrustedDependency{Name: d.Name, Revision: d.Revision})
	}
}

// untrusted returns the dependencies that the policy could trust and does not.
func untrusted(policy verify.Policy, dependencies []object.Dependency) []object.Dependency {
	return slices.DeleteFunc(slices.Clone(dependencies), func(d object.Dependency) bool { return d.Unpinned != "" || policy.TrustsDependency(d) })
}
