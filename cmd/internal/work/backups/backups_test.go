package backups_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/backups"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/remotes"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

func storeOf(t *testing.T, count int) *work.Store {
	s, random := NewStore(t), rand.New(rand.NewPCG(1, 1))
	Check(s.Write(func(w *work.Writer) error {
		for i := range count {
			Must(w.Put(work.Draft{Name: fmt.Sprint("c", i), Body: &object.Claim{Text: fmt.Sprintf("The number %x%x is interesting.", random.Uint64(), random.Uint64())}}))
		}
		return nil
	}))
	return s
}

func TestARestoreBringsBackWhatWasBackedUp(t *testing.T) {
	s, ctx, saved := storeOf(t, 1), t.Context(), filepath.Join(t.TempDir(), "saved")
	Check(os.WriteFile(filepath.Join(s.Dir, "mcl.toml"), nil, 0o600))
	s.DryRun = true
	if Must(backups.Backup(ctx, s, saved)).Objects == 0 || workspace.Root(saved).Exists() {
		t.Error("a dry run counted nothing, or left a backup")
	}
	s.DryRun = false
	Must(backups.Backup(ctx, s, saved))
	Must(os.Stat(filepath.Join(saved, "mcl.toml")))
	Must(claims.Add(ctx, Judge(s), claims.Claim{Ref: "later", Text: "After the backup."}))
	restore := func(from string, moveAside bool) (backups.Copied, error) {
		return backups.Restore(ctx, s, Neighbours{}, workspace.Root(from), "", moveAside)
	}
	_, err := restore(t.TempDir(), true)
	Refused(t, work.CodeBadPath, err)
	_, err = restore(saved, false)
	Refused(t, workspace.CodeStoreExists, err)
	_, err = restore(saved, true)
	Refused(t, refs.CodeLocked, err)
	var done backups.Copied
	Reopen(s, func() { done = Must(restore(saved, true)) })
	if Stores(s, "After the backup.") || !Stores(s, "is interesting") || !workspace.Root(done.Replaced).Exists() {
		t.Errorf("the store is not the backup, or the old one is gone: %+v", done)
	}
}

func TestAMigrationKeepsTheOriginal(t *testing.T) {
	s := storeOf(t, 1)
	migrate := func(steps ...func(workspace.Root) error) (backups.Migrated, error) {
		return backups.Migrate(t.Context(), s, Neighbours{}, steps)
	}
	older := func() { Check(os.WriteFile(s.Root.Path("format"), []byte("1\n"), 0o600)) }
	Reopen(s, older, func() {
		if _, err := migrate(func(draft workspace.Root) error { return os.RemoveAll(draft.Path("db")) }); err == nil {
			t.Error("a migration that lost the database passed")
		}
	})
	Must(s.Head("c0"))
	for want, dryRun := range []bool{true, false} {
		s.DryRun = dryRun
		Must(claims.Mark(s, "c0", claims.Marking{Rename: "first"}))
		if format, _ := s.Root.Format(); format != want+1 {
			t.Errorf("the store has format %d after a write with --dry-run=%t", format, dryRun)
		}
	}
	Check(s.Workspace.Close())
	older()
	done := Must(migrate(func(draft workspace.Root) error { return os.WriteFile(draft.Path("migrated"), nil, 0o600) }))
	Must(os.Stat(s.Root.Path("migrated")))
	if format, _ := s.Root.Format(); format != 2 || done.To != 2 {
		t.Errorf("the store has format %d after %+v", format, done)
	}
	s.Workspace.Store = Must(workspace.Open(workspace.Root(done.Backup), false)).Store
	Check(s.Attach(s.Workspace))
	Must(s.Head("c0"))
}

func TestARepairTakesWhatIsDamagedFromARemote(t *testing.T) {
	s, ctx, hub := storeOf(t, 600), t.Context(), t.TempDir()
	Must(remotes.Push(ctx, s, remotes.Transfer{Remote: hub}))
	Reopen(s, func() { Check(backups.Repair(ctx, s, Neighbours{}, nil)) })
	Check(s.Workspace.Store.Compact())
	Reopen(s, func() {
		for _, path := range Must(filepath.Glob(s.Root.Path("db", "*.sst"))) {
			if table := Must(os.ReadFile(path)); len(table) > 50_000 {
				for at := len(table) / 10; at < len(table)*8/10; at += len(table) / 10 {
					table[at] ^= 0xff
				}
				Check(os.WriteFile(path, table, 0o600))
			}
		}
		Refused(t, "unrepairable", backups.Repair(ctx, s, Neighbours{}, nil))
		Check(backups.Repair(ctx, s, Neighbours{}, []string{"nowhere", hub}))
	})
	for i := range 600 {
		Must(s.View.Get(Must(s.Head(fmt.Sprint("c", i))).Body))
	}
}

func TestARepairOutlivesALostFile(t *testing.T) {
	cut := func(path string) error { return os.Truncate(path, 100) }
	for name, harm := range map[string]struct {
		glob string
		do   func(string) error
	}{
		"a truncated table": {"*.sst", cut}, "a missing table": {"*.sst", os.Remove},
		"truncated options": {"OPTIONS-*", cut}, "garbled options": {"OPTIONS-*", func(path string) error { return os.WriteFile(path, []byte("[Options]\n  comparer=x\n"), 0o600) }},
	} {
		t.Run(name, func(t *testing.T) {
			s, other, ctx, hub := storeOf(t, 3), NewStore(t), t.Context(), t.TempDir()
			Must(claims.Add(ctx, Judge(other), claims.Claim{Ref: "theirs", Text: "Fetched."}))
			Must(remotes.Push(ctx, other, remotes.Transfer{Remote: hub}))
			Must(remotes.Fetch(ctx, s, Neighbours{}, remotes.Transfer{Remote: hub}))
			Must(remotes.Push(ctx, s, remotes.Transfer{Remote: hub}))
			Reopen(s)
			Must(claims.Add(ctx, Judge(s), claims.Claim{Ref: "unpushed", Text: "Only here."}))
			Reopen(s, func() {
				Check(harm.do(Must(filepath.Glob(s.Root.Path("db", harm.glob)))[0]))
				if open, err := workspace.Open(s.Root, true); err == nil {
					Check(open.Close())
				} else {
					Refused(t, refs.CodeDamaged, err)
				}
				interrupted, interrupt := context.WithCancel(ctx)
				interrupt()
				Refused(t, work.CodeCancelled, backups.Repair(interrupted, s, Neighbours{}, []string{hub}))
				Check(backups.Repair(ctx, s, Neighbours{}, []string{hub}))
			})
			for _, claim := range []string{"c0", "c2", "theirs", "unpushed"} {
				Must(s.View.Get(Must(s.Head(claim)).Body))
			}
		})
	}
}

func TestARepairKeepsOutWhatWasTakenDown(t *testing.T) {
	s, ctx, hub, earlier := storeOf(t, 2), t.Context(), t.TempDir(), t.TempDir()
	Must(claims.Add(ctx, Judge(s), claims.Claim{Ref: "secret", Text: "A zebra."}))
	Must(backups.Backup(ctx, s, earlier))
	notice := Must(packs.NewTakedown([]object.CID{Must(s.Head("secret")).Body}, Must(s.Root.JournalKey())))
	Check(s.Workspace.Store.Update(refs.UpdateOptions{}, notice.CarryOut))
	Must(remotes.Push(ctx, s, remotes.Transfer{Remote: hub}))
	killed := filepath.Join(s.Dir, ".mcl-damaged-1")
	for _, donors := range [][]string{{earlier, hub}, {hub}} {
		Check(os.MkdirAll(filepath.Join(killed, ".mcl-new-1", ".mcl"), 0o700))
		Reopen(s, func() {
			for _, table := range Must(filepath.Glob(s.Root.Path("db", "*.sst"))) {
				Check(os.Truncate(table, 100))
			}
			Check(backups.Repair(ctx, s, Neighbours{}, donors))
		})
		Must(s.View.Get(Must(s.Head("c1")).Body))
		if _, err := os.Stat(killed); err == nil || Stores(s, "zebra") {
			t.Errorf("from %v, the erased words are back, or a killed repair's folder is still there", donors)
		}
	}
}
