// Package maintenance holds the commands that keep a store safe and small: backup, restore, gc and migrate.
package maintenance

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/backups"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "backup", Needs: porcelain.Needs{Store: porcelain.WritesIfItCan},
		Summary: "Copy the store, while it is in use, and check the copy",
		Help:    "The backup is itself a store. It holds the store's private keys and all that is restricted, so keep it private.",
		Example: "mcl backup ../claims-backup",
	}, func(ctx context.Context, s *porcelain.Session, in backupInput) (backups.Copied, error) {
		return backups.Backup(ctx, s.Store, string(in.Dir))
	}, printCopied)
	porcelain.Register(porcelain.Action{
		Name: "restore", Needs: porcelain.Needs{Terminal: true}, Attributed: true,
		Summary: "Make a store from a backup, and check it",
		Help:    "With --replace, the store that is there is moved aside, never deleted. Fetch afterwards to get what was pushed since the backup.",
		Example: "mcl restore ../claims-backup --replace\nmcl restore ../claims-backup claims",
	}, func(ctx context.Context, s *porcelain.Session, in restoreInput) (backups.Copied, error) {
		return backups.Restore(ctx, s.Store, s, workspace.Root(in.Backup), string(in.Dir), in.Replace)
	}, printCopied)
	porcelain.Register(porcelain.Action{
		// It runs outside the daemon so as to have the store to itself.
		Name: "gc", Needs: porcelain.Needs{Store: porcelain.Writes, Terminal: true},
		Summary: "Remove the objects that nothing reaches",
		Help: `These are what interrupted commands left, and blocks stored by plumbing that no ref points at.
A claim's history is never removed, nor any proof of it. It refuses to run on a store that fails fsck.`,
		Example: "mcl gc --dry-run\nmcl gc\nmcl gc --snapshots",
	}, func(ctx context.Context, s *porcelain.Session, in gcInput) (packs.Collected, error) {
		return packs.Collect(ctx, s.Store, in.Snapshots)
	}, printCollected)
	porcelain.Register(porcelain.Action{
		Name: "migrate", Needs: porcelain.Needs{Terminal: true}, Attributed: true,
		Summary: "Bring a store from an older mcl up to this one's format",
		Help:    "It works on a copy and checks it. The original is kept beside it as the backup. A store from a newer mcl is refused.",
		Example: "mcl migrate",
	}, func(ctx context.Context, s *porcelain.Session, _ struct{}) (backups.Migrated, error) {
		return backups.Migrate(ctx, s.Store, s, backups.Migrations)
	}, printMigrated)
}

type gcInput struct {
	Snapshots bool `json:"snapshots" help:"also drop every snapshot but the current one and those in a release"`
}

type backupInput struct {
	Dir work.Path `json:"dir" arg:"DIR" help:"a folder that holds no store yet"`
}

type restoreInput struct {
	Backup  work.Path `json:"backup" arg:"BACKUP" help:"a folder that mcl backup wrote"`
	Dir     work.Path `json:"dir" arg:"[DIR]" help:"where to make the store (default: here)"`
	Replace bool      `json:"replace" help:"move aside the store that is there"`
}

func printCopied(p *porcelain.Printer, c backups.Copied) {
	p.Linef("copied %s to %s; the copy passes fsck", text.Count(c.Objects, "object"), c.Path)
	if c.Replaced != "" {
		p.Linef("the store that was there is now %s", c.Replaced)
	}
}

func printCollected(p *porcelain.Printer, c packs.Collected) {
	if c.Snapshots > 0 {
		p.Linef("let go of %s; any that is in a release stays", text.Count(c.Snapshots, "old snapshot"))
	}
	p.Linef("removed %s (%s)", text.Count(c.Removed, "unreachable object"), text.Count(c.Bytes, "byte"))
}

func printMigrated(p *porcelain.Printer, m backups.Migrated) {
	if m.From == m.To {
		p.Linef("the store has format %d, which is current", m.To)
		return
	}
	if m.Backup == "" {
		p.Linef("would migrate the store from format %d to %d", m.From, m.To)
		return
	}
	p.Linef("migrated the store from format %d to %d; the original is in %s", m.From, m.To, m.Backup)
}
