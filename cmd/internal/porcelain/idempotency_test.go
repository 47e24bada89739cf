package porcelain

import (
	"fmt"
	"testing"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

func TestRepliesAreForgottenAfterAMonth(t *testing.T) {
	s, now := NewStore(t), time.Now()
	for i := range 9 {
		made := []object.Time{0, object.TimeOf(now), object.TimeOf(now.Add(-keepReplies - time.Hour))}[i%3]
		Check(s.SaveLocal(work.ReplyTable, fmt.Append(nil, i), remembered{Time: made}))
	}
	for _, want := range []string{"013467", ""} {
		for range 3 {
			Check(s.Workspace.Store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) error { return forgetOld(tx, now) }))
		}
		kept := ""
		for row := range s.View.Local(work.ReplyTable).Scan(nil) {
			kept += string(row.Key)
		}
		if now = now.Add(keepReplies + time.Hour); kept != want {
			t.Errorf("kept %q, want %q", kept, want)
		}
	}
}
