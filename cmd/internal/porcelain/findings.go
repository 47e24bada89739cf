package porcelain

import (
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work/judge"
)

// These keep one early hole, and all that rests on it, from filling the screen.
const (
	maxHoles      = 40
	maxDependents = 4
)

// Findings prints what holds of a whole snapshot, hole by hole.
func (p *Printer) Findings(f *judge.Findings) {
	for _, hole := range f.Holes[:min(len(f.Holes), maxHoles)] {
		kind := p.Bad(hole.Kind)
		if hole.Kind == judge.HoleSorry || hole.Kind == judge.HoleUndecided {
			kind = p.Warn(hole.Kind)
		}
		p.Linef("%s %s %s", kind, hole.Name, p.Dim(hole.Place))
		if hole.Detail != "" {
			p.Block("  ", hole.Detail)
		}
		if shown := hole.Dependents[:min(len(hole.Dependents), maxDependents)]; len(shown) < len(hole.Dependents) {
			p.Linef("  under %s and %d more", strings.Join(shown, ", "), len(hole.Dependents)-len(shown))
		} else if len(shown) > 0 {
			p.Linef("  under %s", strings.Join(shown, ", "))
		}
	}
	if more := len(f.Holes) - maxHoles; more > 0 {
		p.Linef("and %d more, which --json lists", more)
	}
	for _, line := range f.Summary() {
		p.Linef("%s", line)
	}
}
