package projects

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// BlueprintWarnings holds the imported blueprints against the Lake project around the caller, and records nothing.
func BlueprintWarnings(ctx context.Context, j *judge.Judge) []string {
	if lake.FindDir(j.Store().Dir) == "" || j.Store().DryRun {
		return []string{}
	}
	findings, err := blueprintFindings(ctx, j)
	if err != nil {
		return []string{"the blueprint was not compared with the Lean project: " + work.WithRemedy(err) + ", then `mcl check`"}
	}
	warnings := []string{}
	for _, finding := range findings {
		warnings = append(warnings, finding.String())
	}
	return warnings
}

func blueprintFindings(ctx context.Context, j *judge.Judge) ([]blueprint.Finding, error) {
	b, err := openBuild(ctx, j)
	if err != nil {
		return nil, err
	}
	all, err := readBindings(j.Store().View)
	if err != nil {
		return nil, err
	}
	p := &pass{build: b}
	if err := p.look(ctx, all); err != nil {
		return nil, err
	}
	return p.compareBlueprints(ctx)
}

func (p *pass) compareBlueprints(ctx context.Context) ([]blueprint.Finding, error) {
	if p.Project == nil {
		return nil, nil
	}
	progress := p.store.Progress("comparing the blueprint", 0)
	defer progress.Done()
	return blueprint.Compare(p.store.View, func(name string) (_ blueprint.Declaration, err error) {
		found := p.found.Found[name]
		if len(found) != 1 {
			return blueprint.Declaration{Found: len(found) > 0, Uses: p.found.Uses[name]}, nil
		}
		progress.Add(1)
		d := blueprint.Declaration{Found: true, Uses: p.found.Uses[found[0].Name]}
		switch item, judged := p.verdicts[name]; {
		case !judged || item.Verdict == object.Undecided:
			d.Blocker, err = p.blocker(ctx, found[0])
		case len(item.Path) > 1:
			d.Blocker = describePath(item.Path)
		default:
			d.Blocker = item.Detail
		}
		d.Proved = d.Blocker == ""
		d.Judged = p.isOwn(found[0].Module) || !d.Proved
		return d, err
	})
}

// blocker says what keeps the kernel from accepting a declaration under the policy's axioms, or "".
func (b *build) blocker(ctx context.Context, d lean.Declaration) (string, error) {
	var axioms []string
	for _, axiom := range b.store.Policy.Allowlist() {
		axioms = append(axioms, axiom.Name)
	}
	obstacles, err := b.judge.Obstacles(ctx, b.Environment, d, axioms)
	if len(obstacles.Paths) == 0 {
		return obstacles.Refusal, err
	}
	var path []string
	for _, place := range obstacles.Paths[0] {
		path = append(path, place.Name)
	}
	return describePath(path), nil
}

// SorryAxiom is what sorry stands for.
const SorryAxiom = "sorryAx"

func describePath(path []string) string {
	return "it rests on " + Spoken(path[len(path)-1]) + " (" + strings.Join(path, " → ") + ")"
}

// Spoken names an assumption as people do.
func Spoken(assumption string) string {
	if assumption == SorryAxiom {
		return "sorry"
	}
	return assumption
}
