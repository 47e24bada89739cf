// Package diff holds the command that compares two releases or two objects.
package diff

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/changes"
	"github.com/mathclaim/mcl/cmd/internal/work/inspect"
	"github.com/mathclaim/mcl/cmd/internal/work/scope"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "diff", Needs: porcelain.Reading, DocumentedResult: changes.Changes{},
		Summary: "Show what changed between two releases, two snapshots or two objects",
		Help: `A and B are each a release's tag, a .mclpack file, or "." for this store, which is also the
default for B. It lists flipped verdicts, added, removed and reworded claims, and new decisions.
A side may also be a commit, a branch or a snapshot that was checked here. Where both snapshots
are at hand it lists the changed statements and definitions too, apart from the changed proofs.

Any other names are objects, and it shows their text as a patch. One such name is compared with its parent.`,
		Example: "mcl diff v1\nmcl diff main HEAD\nmcl diff v1.mclpack v2.mclpack --markdown\nmcl diff odd-sum/lean odd-sum/integers",
	}, func(ctx context.Context, s *porcelain.Session, in diffInput) (any, error) {
		switch {
		case changes.IsSide(s.Store, in.A), in.B != "" && changes.IsSide(s.Store, in.B):
			return changes.Between(ctx, s.Store, changes.Request(in))
		case in.Markdown || in.Policy != "":
			return nil, work.Usagef("%s is no release and no pack", in.A)
		}
		return inspect.DiffObjects(s.View, in.A, in.B)
	}, printDiff)
}

type diffInput struct {
	A        string    `json:"a" arg:"A" help:"the older side"`
	B        string    `json:"b" arg:"[B]" help:"the newer side"`
	Markdown bool      `json:"markdown" help:"write Markdown, for a pull request"`
	Policy   work.Path `json:"policy" help:"weigh both sides under this policy file"`
}

// AdjustNeeds implements [porcelain.NeedsAdjuster].
func (in *diffInput) AdjustNeeds(needs *porcelain.Needs) {
	if scope.IsPackName(in.A) && scope.IsPackName(in.B) {
		needs.Store = porcelain.NoStore
	}
}

func printDiff(p *porcelain.Printer, result any) {
	c, ofClaims := result.(changes.Changes)
	if !ofClaims {
		p.Block("", result.(inspect.ObjectDiff).Patch)
		return
	}
	if c.Markdown != "" {
		p.Block("", c.Markdown)
		return
	}
	sections, notes := c.Sections()
	for _, s := range sections {
		p.Linef("%s", p.Bold(s.Heading))
		for _, line := range s.Lines {
			p.Linef("  %s", line)
		}
	}
	p.Block("", strings.Join(notes, "\n"))
}
