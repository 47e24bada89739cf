package projects

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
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
	defer b.close()
	all, err := readBindings(j.Store().View)
	if err == nil {
		err = b.capture(ctx, all.modules(), true)
	}
	if err != nil {
		return nil, err
	}
	return (&pass{build: b}).compareBlueprints(ctx, all)
}

func (p *pass) compareBlueprints(ctx context.Context, all bindings) ([]blueprint.Finding, error) {
	if p.Project == nil {
		return nil, nil
	}
	names := slices.Collect(maps.Keys(all.defined))
	for _, target := range all.declared {
		if origin := target.Formalization.Origin; origin != nil && origin.Format == blueprint.Format.Name {
			names = append(names, target.Body.Theorem)
		}
	}
	named := map[*snapshot.Declaration][]string{}
	for _, name := range names {
		for _, constant := range p.code.Find(name) {
			named[constant.Declaration] = append(named[constant.Declaration], name)
		}
	}
	roots := slices.Collect(maps.Keys(named))
	if err := p.code.Link(ctx, roots...); err != nil {
		return nil, err
	}
	if err := p.code.Check(ctx, slices.DeleteFunc(roots, func(d *snapshot.Declaration) bool { return p.code.Screen(d, false) != nil })...); err != nil {
		return nil, err
	}
	return blueprint.Compare(p.store.View, func(name string) (blueprint.Declaration, error) {
		found := p.code.Find(name)
		d := blueprint.Declaration{Found: len(found) > 0}
		if len(found) != 1 {
			return d, nil
		}
		for _, used := range found[0].Uses() {
			if d.Uses = append(d.Uses, named[used]...); used.IsStored() && named[used] == nil {
				d.Uses = append(d.Uses, used.Name())
			}
		}
		if named[found[0].Declaration] != nil {
			d.Blocker = p.blocker(found[0].Declaration)
			d.Proved = d.Blocker == ""
			d.Inherited = !d.Proved && !found[0].IsWanted() && !p.hasOwnHole(found[0].Declaration, named)
			d.Judged = found[0].IsStored() || !d.Proved
		}
		return d, nil
	})
}

// hasOwnHole reports whether something holds a declaration back short of the others that are named.
func (b *build) hasOwnHole(root *snapshot.Declaration, named map[*snapshot.Declaration][]string) bool {
	seen := map[*snapshot.Declaration]bool{}
	for pending := []*snapshot.Declaration{root}; len(pending) > 0; pending = pending[1:] {
		d := pending[0]
		if seen[d] || d != root && named[d] != nil {
			continue
		}
		if d.Fault() != nil || slices.Contains(d.Assumes(), d) && b.code.Screen(d, false) != nil {
			return true
		}
		seen[d], pending = true, append(pending, d.Next()...)
	}
	return false
}

// blocker says what keeps the kernel from accepting a declaration under the policy's axioms, or "". If none does, it must have been checked.
func (b *build) blocker(d *snapshot.Declaration) string {
	refusal := b.code.Screen(d, false)
	if refusal == nil {
		refusal = judge.Refusal(d)
	}
	switch {
	case d.IsWanted():
		return "its proof is still wanted"
	case refusal == nil:
		return ""
	case len(refusal.Path) > 0:
		return describePath(refusal.Path)
	}
	return refusal.Detail
}

// SorryAxiom is what sorry stands for.
const SorryAxiom = snapshot.Sorry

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
