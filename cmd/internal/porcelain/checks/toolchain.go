package checks

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "toolchain install", Summary: "Find Lean, or install it, and test it", Example: "mcl toolchain install",
		Help: `It looks at MCL_LEAN, the project's lean-toolchain and PATH. If there is no Lean, it installs one
with elan, or else with micromamba, mamba or conda. It changes no shell file.`,
	}, installToolchain, printToolchain)
}

type toolchainOutput struct {
	Root    string `json:"root"`
	Version string `json:"version"`
	Warning string `json:"warning,omitempty"`
}

func printToolchain(p *porcelain.Printer, o toolchainOutput) {
	p.Linef("Lean %s in %s passed its self-test", o.Version, o.Root)
	if o.Warning != "" {
		p.Linef("%s: %s", p.Warn("note"), o.Warning)
	}
}

func installToolchain(ctx context.Context, s *porcelain.Session, _ struct{}) (toolchainOutput, error) {
	toolchain, err := s.Judge(porcelain.Limits{}).Install(ctx)
	return toolchainOutput{toolchain.Root, toolchain.Version, verify.KernelWarning(toolchain.Version)}, err
}
