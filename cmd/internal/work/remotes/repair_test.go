package remotes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work/backups"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/remotes"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

func TestARepairGetsBackARefusalThatAStrangerAskedToTakeDown(t *testing.T) {
	for _, noticeSurvives := range []bool{false, true} {
		t.Run(fmt.Sprint(noticeSurvives), func(t *testing.T) {
			s, stranger, ctx, hub, saved := NewStore(t), NewStore(t), t.Context(), remotes.Transfer{Remote: t.TempDir()}, t.TempDir()
			claim := State(t, s, "c", "theorem t : 1 = 1")
			Prove(t, s, "c", "rfl")
			Review(t, As(s, "bob"), Trust(t, s, "bob", verify.Reviewer), "c", true)
			ExpectResearch(t, s, "c", verify.Proved)
			proof := Must(s.Status(claim.Entity)).Statements[0].Results[0]
			refusal := objectTo(t, s, proof, func(e *object.Evidence) {
				e.Result, e.Check.Replays = object.Rejected, object.Mention{CID: proof.Record.Body}
			})
			Must(backups.Backup(ctx, s, saved))
			Must(remotes.Fetch(ctx, stranger, Neighbours{s}, remotes.Transfer{Remote: s.Dir}))
			notice := Must(packs.NewTakedown([]object.CID{refusal.Body}, Must(stranger.Root.JournalKey())))
			Check(stranger.Workspace.Store.Update(refs.UpdateOptions{}, notice.CarryOut))
			Must(remotes.Push(ctx, stranger, hub))

			var tables []string
			Reopen(s, func() { tables = Must(filepath.Glob(s.Root.Path("db", "*.sst"))) })
			if noticeSurvives {
				Must(remotes.Fetch(ctx, s, Neighbours{}, hub))
			}
			Reopen(s, func() {
				for _, table := range tables {
					Check(os.Truncate(table, 100))
				}
				Refused(t, "unrepairable", backups.Repair(ctx, s, Neighbours{}, []string{hub.Remote}))
				Check(backups.Repair(ctx, s, Neighbours{}, []string{hub.Remote, saved}))
			})
			if status := Must(s.Status(claim.Entity)); status.Research == verify.Proved || !Must(s.View.Has(refusal.Body)) {
				t.Errorf("the refusal is gone, and the claim is %s", status.Research)
			}
		})
	}
}
