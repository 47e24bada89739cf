package judging

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// CodeUnavailable is the code of the error for an environment that is not on this machine.
const CodeUnavailable = "unavailable"

// An Environment is what a store records of a Lean set-up, with where that set-up is here.
type Environment struct {
	Pinned object.Environment
	Lean   lean.Environment
}

// Current returns the environment of the caller's folder.
func Current(ctx context.Context, s *porcelain.Session) (Environment, error) {
	toolchain, err := Toolchain(ctx, s)
	return Environment{
		Pinned: object.Environment{LeanVersion: toolchain.Version, LeanCommit: toolchain.Commit},
		Lean:   lean.Environment{Toolchain: toolchain},
	}, err
}

// Locate finds a recorded environment on this machine. Builds of one Lean
// version are interchangeable, since the statement hash covers what they define.
func Locate(ctx context.Context, s *porcelain.Session, from object.Getter, recorded object.CID) (Environment, error) {
	pinned, err := object.Load[*object.Environment](from, recorded)
	if err != nil {
		return Environment{}, err
	}
	here, err := Current(ctx, s)
	if err != nil {
		return Environment{}, err
	}
	if pinned.LeanVersion != here.Pinned.LeanVersion || len(pinned.Dependencies) > 0 {
		return Environment{}, object.Errorf(object.Unknown, CodeUnavailable, "it needs Lean %s with %s, and this is Lean %s with none",
			pinned.LeanVersion, porcelain.Count(len(pinned.Dependencies), "library"), here.Pinned.LeanVersion).
			WithRemedy("set MCL_LEAN to that version, or move the statement to this one with `mcl bump`")
	}
	return Environment{*pinned, here.Lean}, nil
}
