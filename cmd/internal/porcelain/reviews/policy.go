package reviews

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/trust"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "policy show", Needs: porcelain.Reading, MCP: "system.policy", Summary: "Show the axioms, kernels, libraries and keys that count here",
		Help: "The text is a policy file, as --policy takes it.", Example: "mcl policy show",
	}, func(_ context.Context, s *porcelain.Session, _ struct{}) (verify.Policy, error) {
		return s.Policy, nil
	}, printPolicy)
	porcelain.Register(porcelain.Action{
		Name: "policy set", Needs: porcelain.Writing, Summary: "Change the axioms, the kernels or the environments that count",
		Help:    "Statuses follow at once: evidence that no longer fits turns stale.",
		Example: "mcl policy set --minimum-kernel 4.33.1\nmcl policy set --kernels lean,mcl\nmcl policy set --axioms propext,Quot.sound",
	}, func(_ context.Context, s *porcelain.Session, in setPolicyInput) (verify.Policy, error) {
		return trust.Set(s.Store, trust.Settings(in))
	}, printPolicy)
	porcelain.Register(porcelain.Action{
		Name: "policy assume", Needs: porcelain.LeanWriting,
		Summary: "Admit a named hypothesis, exactly as a Lean file or the project states it",
		Help:    "A proof may then declare it as an axiom. Its claim is at most conditionally_resolved, and says on what.",
		Example: "mcl policy assume goldbach --lean Goldbach.lean\nmcl policy assume My.riemann\nmcl policy assume goldbach --remove",
	}, func(ctx context.Context, s *porcelain.Session, in assumeInput) (trust.Assumed, error) {
		return trust.Assume(ctx, s.Judge(porcelain.Limits{}), trust.Assumption(in))
	}, printAssumed)
}

type setPolicyInput struct {
	Axioms        []string            `json:"axioms" split:"true" help:"the axioms that proofs may use"`
	MinimumKernel string              `json:"minimum_kernel" help:"the oldest Lean whose verdicts count, or none"`
	Kernels       []object.KernelName `json:"kernels" split:"true" help:"the kernels that must all have accepted a result; lean alone is the default"`
	OwnKernel     trust.OwnKernel     `json:"own_kernel" help:"whether a replay by mcl's kernel counts where there is no Lean"`
	Withdraw      []string            `json:"withdraw" help:"an environment whose evidence should turn stale"`
	Restore       []string            `json:"restore" help:"an environment to count again"`
}

type assumeInput struct {
	Name   string    `json:"name" arg:"AXIOM" help:"its full Lean name"`
	Lean   work.File `json:"lean" help:"a Lean file that states it (default: as the Lake project declares it)"`
	Remove bool      `json:"remove" help:"stop admitting it"`
}

func printPolicy(p *porcelain.Printer, o verify.Policy) {
	text, _ := o.Encode() // it was valid when it was read
	p.Block("", string(text))
}

func printAssumed(p *porcelain.Printer, a trust.Assumed) {
	if a.Removed {
		p.Linef("no longer assuming %s", a.Name)
		return
	}
	p.Linef("assuming %s, as:", a.Name)
	p.Block("  ", a.Rendering)
}
