package remotes

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work/remotes"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "merge", Needs: porcelain.Writing,
		Summary: "Choose between edits that were made in two places",
		Help: `With no --pick, lists the conflicts of NAME, or of the whole store, and exits 1 if there are any.
With --pick, records a version that has the chosen head's content and all heads as its parents.
Nothing is lost: the other edit stays in the log. A retraction, restriction or quarantine on
either side is kept.`,
		Example: "mcl merge\nmcl merge odd-sum\nmcl merge odd-sum --pick bafyreih5x2",
	}, func(_ context.Context, s *porcelain.Session, in mergeInput) (remotes.Merged, error) {
		return remotes.Merge(s.Store, in.Ref, in.Pick)
	}, printMerged)
}

type mergeInput struct {
	Ref  string `json:"ref" arg:"[NAME]" help:"the entity in conflict, or the claim whose statement is"`
	Pick string `json:"pick" help:"the CID, or a prefix, of the head to keep"`
}

func printMerged(p *porcelain.Printer, o remotes.Merged) {
	if o.Merged != nil {
		p.Linef("merged %s %s %s", o.Merged.Kind, o.Merged.Record.Label(), p.Dim(o.Merged.CID.Short()))
	} else if len(o.Conflicts) == 0 {
		p.Linef("no conflicts")
	}
	for _, c := range o.Conflicts {
		p.Linef("%s %s %s", p.Bad("conflict:"), c.Kind, p.Bold(c.Name))
		for _, head := range c.Heads {
			p.Linef("  %s  %s  %s", head.CID.Short(), head.Actor, p.Dim(head.Time))
			p.Block("      ", head.Text)
		}
		p.Linef("keep one with `mcl merge %s --pick CID`", verify.ShellWord(c.Name))
	}
}
