// Package stores holds the commands that make a store and describe it.
package stores

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/cmd/internal/work/stores"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "init", Attributed: true,
		Summary: "Make a store in this folder",
		Help: `The store lives in .mcl, with its own keys and trust policy. Running init again changes nothing.

In a built Lake project it trusts the dependencies at the revisions that the manifest pins:
their declarations are taken as built. The project's own always go through the kernel.

An axiom beyond propext, Quot.sound and Classical.choice is bound to its statement when a
proof first uses it, and makes that result conditional.`,
		Example: "mcl init\nmcl init constructive --axioms propext,Quot.sound",
	}, func(ctx context.Context, s *porcelain.Session, in initInput) (stores.Made, error) {
		return stores.Init(ctx, s.Store, string(in.Dir), in.Axioms)
	}, printMade)
	porcelain.Register(porcelain.Action{
		Name: "stats", Needs: porcelain.Reading, Summary: "Count the entities, and the claims by status", Example: "mcl stats",
	}, func(ctx context.Context, s *porcelain.Session, _ struct{}) (stores.Stats, error) {
		return stores.Count(ctx, s.Store)
	}, printStats)
	porcelain.Register(porcelain.Action{
		Name: "version", Summary: "Print mcl's version and the formats that it writes", Example: "mcl version",
	}, func(context.Context, *porcelain.Session, struct{}) (versionOutput, error) {
		return versionOutput{porcelain.Version, workspace.Format, object.Schema, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}, nil
	}, printVersion)
}

type initInput struct {
	Dir    work.Path `json:"dir" arg:"[DIR]" help:"where to make it"`
	Axioms []string  `json:"axioms" split:"true" help:"the axioms that proofs may use (default propext,Quot.sound,Classical.choice)"`
}

func printMade(p *porcelain.Printer, o stores.Made) {
	if !o.Created {
		p.Linef("there is a store in %s already", o.Path)
		return
	}
	p.Linef("made a store in %s", o.Path)
	if o.Project != nil {
		printAdopted(p, *o.Project)
		return
	}
	p.Linef(`next: mcl add NAME "informal text" --lean Statement.lean`)
}

func printAdopted(p *porcelain.Printer, a projects.Adopted) {
	if a.Problem != "" {
		p.Linef("%s: %s", p.Warn("note"), a.Problem)
		p.Linef("next: once it is built, `mcl bump --trust` trusts its dependencies")
		return
	}
	for _, d := range a.Dependencies {
		if d.Unpinned == "" {
			p.Linef("pinned and trusted %s", judge.DescribeDependency(d))
		} else {
			p.Linef("%s: %s, which blocks a public release", p.Warn("note"), judge.DescribeDependency(d))
		}
	}
	p.Linef(`next: mcl import blueprint blueprint, or mcl add NAME "informal text" --decl My.theorem; then mcl check`)
}

type versionOutput struct {
	Version  string `json:"version"`
	Format   int    `json:"format"`
	Schema   int    `json:"schema"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func printVersion(p *porcelain.Printer, o versionOutput) {
	p.Linef("mcl %s (store format %d, schema %d; %s, %s)", o.Version, o.Format, o.Schema, o.Go, o.Platform)
}

func printStats(p *porcelain.Printer, o stores.Stats) {
	var rows [][]any
	for _, kind := range slices.Sorted(maps.Keys(o.Entities)) {
		if o.Entities[kind] > 0 || kind == object.KindClaim {
			rows = append(rows, []any{kind, o.Entities[kind]})
		}
		for _, research := range slices.Sorted(maps.Keys(o.Research)) {
			if kind == object.KindClaim && o.Research[research] > 0 {
				rows = append(rows, []any{"· " + string(research), o.Research[research]})
			}
		}
	}
	p.Table(rows)
	p.Linef("%s, %s", text.Count(o.Objects, "object"), text.Count(o.Bytes, "byte"))
}
