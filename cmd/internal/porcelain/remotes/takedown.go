package remotes

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/sshkey"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/remotes"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "takedown", Needs: transfers,
		Summary: "Erase a body from this store and its remotes, for good",
		Help: `NAME is an entity, for the bodies of all its versions, or the CID of one version, body or file.
The files that those bodies hold go too, and so do the imported originals that repeat them.
A signed notice takes their place, so fsck calls them withheld and no fetch or push brings them back.
This cannot be undone: try --dry-run first.

Each named remote that can be written is rewritten now, and any other at your next push to it.
A clone erases its copy when it fetches, if it trusts the key that signed. Names, authors and
times stay, as do backups and pack files. To withdraw a claim and keep it, use "mcl retract".`,
		Example: "mcl takedown leaked-paper --key ~/.ssh/id_ed25519",
	}, takedown, printTakenDown)
}

type takedownInput struct {
	Ref string    `json:"ref" arg:"NAME" help:"what to erase"`
	Key work.Path `json:"key" help:"sign the notice with this SSH key (default: the store's journal key)"`
}

func takedown(ctx context.Context, s *porcelain.Session, in takedownInput) (remotes.TakenDown, error) {
	key, err := s.Root.JournalKey()
	if in.Key != "" {
		key, err = sshkey.Load(string(in.Key), s.Stdin)
	}
	if err != nil {
		return remotes.TakenDown{}, err
	}
	return remotes.TakeDown(ctx, s.Store, in.Ref, key)
}

func printTakenDown(p *porcelain.Printer, o remotes.TakenDown) {
	p.Linef("erased %s from this store", text.Count(len(o.Erased), "object"))
	for _, c := range o.Erased[:min(len(o.Erased), 20)] {
		p.Linef("  %s", c)
	}
	if len(o.Originals) > 0 {
		p.Linef("that includes %s of imported originals that repeat it; other records in them keep their own text", text.Count(len(o.Originals), "object"))
	}
	for _, name := range o.Shared {
		p.Linef("%s %s held some of that too", p.Warn("shared:"), name)
	}
	for _, name := range o.Remaining {
		p.Linef("%s %s may repeat it, and needs a takedown of its own", p.Warn("stays:"), name)
	}
	if len(o.Spared) > 0 {
		p.Linef("%s %s kept, since the current snapshot or another proof has them too; --json lists them, and each can be taken down by its CID", p.Warn("shared:"), text.Count(len(o.Spared), "declaration"))
	}
	printKept(p, o.Kept)
	for _, r := range o.Remotes {
		switch {
		case r.Failure != nil:
			p.Linef("%s: %s %s; run the takedown again", r.Name, p.Bad("not erased:"), r.Failure.Message)
		case r.ReadOnly:
			p.Linef("%s: %s it cannot be written from here", r.Name, p.Warn("not erased:"))
		default:
			p.Linef("%s: rewrote %s", r.Name, text.Count(r.Rewritten, "pack"))
		}
	}
}

func printKept(p *porcelain.Printer, evidence []object.CID) {
	for _, body := range evidence {
		p.Linef("%s the evidence %s is a kernel's refusal or one side of a conflict, so only its files are erased", p.Warn("kept:"), body.Short())
	}
}
