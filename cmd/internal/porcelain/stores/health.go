package stores

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work/runs"
	"github.com/mathclaim/mcl/lean"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "system health", MCP: "system.health", Hidden: true, Needs: porcelain.Reading,
		Summary: "Say quickly whether Lean is here and how busy the queue is", Example: "mcl system health",
	}, quickHealth)
}

type healthResult struct {
	Version string `json:"version"`
	// Lean is its version, or empty if there is none.
	Lean string `json:"lean"`
	runs.Load
}

func quickHealth(_ context.Context, s *porcelain.Session, _ struct{}) (healthResult, error) {
	toolchain, _ := lean.Find(s.Dir, s.Getenv) // doctor says why there is none
	load, err := s.Runs().Load()
	return healthResult{porcelain.Version, toolchain.Version, load}, err
}
