// Package doctor holds the commands that say whether mcl can work here.
package doctor

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work/health"
	"github.com/mathclaim/mcl/cmd/internal/work/runs"
	"github.com/mathclaim/mcl/lean"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "doctor", MCP: "system.doctor",
		Summary: "Check Lean, the sandbox and the store, and say what to mend",
		Help:    "It exits 1 if a check fails. A warning is something that you can work with. `mcl fsck` reads every object.",
		Example: "mcl doctor",
	}, func(ctx context.Context, s *porcelain.Session, _ struct{}) (health.Diagnosis, error) {
		return health.Diagnose(ctx, s.Judge(porcelain.Limits{}), func() (health.Diagnosis, error) { return checkStore.Call(ctx, s, struct{}{}) })
	}, printDiagnosis)
	porcelain.Register(porcelain.Action{
		Name: "system health", MCP: "system.health", Hidden: true, Needs: porcelain.Reading,
		Summary: "Say quickly whether Lean is here and how busy the queue is", Example: "mcl system health",
	}, quickHealth)
}

// checkStore is the part of doctor that needs the store, which may not open.
var checkStore = porcelain.Register(porcelain.Action{Name: "doctor-store", Hidden: true, Needs: porcelain.Writing},
	func(ctx context.Context, s *porcelain.Session, _ struct{}) (health.Diagnosis, error) {
		return health.CheckStore(ctx, s.Judge(porcelain.Limits{}), s.Runs()), nil
	})

func printDiagnosis(p *porcelain.Printer, d health.Diagnosis) {
	styles := map[health.Severity]func(any) porcelain.Styled{health.OK: p.Good, health.Warning: p.Warn, health.Failed: p.Bad}
	for _, check := range d.Checks {
		p.Linef("%-8s %-13s %s", styles[check.Status](check.Status), check.Name, check.Detail)
		if check.Remedy != "" {
			p.Linef("%23s%s", "", p.Dim(check.Remedy))
		}
	}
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
