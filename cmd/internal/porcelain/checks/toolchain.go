package checks

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "toolchain install", Summary: "Find Lean, or install it, and test it", Example: "mcl toolchain install\nmcl toolchain install 4.33.0",
		Help: `With no VERSION, it looks at MCL_LEAN, then at what elan would take here (ELAN_TOOLCHAIN, an override
or the project's lean-toolchain), then at the PATH. If that Lean is missing, it installs it with elan,
or else with micromamba, mamba or conda. It changes no shell file.

mcl is written for Lean 4.26 to 4.36, and has been run on 4.33.0 alone.`,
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

type toolchainInput struct {
	Version string `json:"version,omitempty" arg:"[VERSION]" help:"a release such as 4.33.0, or a name that elan knows (default: the one that is asked for here)"`
}

func installToolchain(ctx context.Context, s *porcelain.Session, in toolchainInput) (toolchainOutput, error) {
	toolchain, err := s.Judge(porcelain.Limits{}).Install(ctx, in.Version)
	return toolchainOutput{toolchain.Root, toolchain.Version, verify.KernelWarning(toolchain.Version)}, err
}
