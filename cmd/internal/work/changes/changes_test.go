package changes_test

import (
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/changes"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/decisions"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
)

func TestEachKindOfChangeIsListed(t *testing.T) {
	s := NewStore(t)
	State(t, s, "proved", "theorem t : 1 = 1")
	say := func(name, text string) claims.Added {
		return Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: name, Text: text}))
	}
	gone := say("gone", "Gone.")
	say("reworded", "Old words.")
	Must(releases.Build(t.Context(), Judge(s), releases.Request{Tag: "v1"}))
	if same := Must(changes.Between(t.Context(), s, changes.Request{A: "v1", B: "v1.mclpack", Markdown: true})); !strings.HasPrefix(same.Markdown, "No claim changed.") || !same.Reported {
		t.Errorf("%+v", same)
	}

	Prove(t, s, "proved", "rfl")
	say("reworded", "New words.")
	say("new_one", "New.")
	Must(decisions.Lock(s, "reworded", ""))
	Check(s.Write(func(w *work.Writer) error {
		_, err := w.Put(work.Draft{Entity: gone.Entity, Edit: work.Retract})
		return err
	}))
	markdown := Must(changes.Between(t.Context(), s, changes.Request{A: "v1", Markdown: true})).Markdown
	for _, want := range []string{"→ kernel\\_verified", "### Added\n\n- new\\_one", "### Removed\n\n- gone", "- reworded: its wording\n", "- reworded: locked by alice"} {
		if !strings.Contains(markdown, want) {
			t.Errorf("no %q in:\n%s", want, markdown)
		}
	}
	if !changes.IsSide(s, "v1") || !changes.IsSide(s, ".") || changes.IsSide(s, "proved") {
		t.Error("the sides are the store, packs and releases")
	}
}
