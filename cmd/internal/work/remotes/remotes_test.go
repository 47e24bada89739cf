package remotes_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	"github.com/mathclaim/mcl/cmd/internal/work/remotes"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

func TestRemotesAreNamedListedAndForgotten(t *testing.T) {
	s := NewStore(t)
	_, err := remotes.Push(t.Context(), s, remotes.Transfer{})
	Refused(t, object.CodeNotFound, err)
	_, err = remotes.Add(s, remotes.Remote{Name: "a/b", URL: "hub"})
	Refused(t, work.CodeUsage, err)
	Must(remotes.Add(s, remotes.Remote{Name: "origin", URL: "hub"}))
	hub := filepath.Join(s.Dir, "hub")
	if listed := Must(remotes.List(s)).Remotes; len(listed) != 1 || listed[0].URL != hub {
		t.Errorf("got %v", listed)
	}
	if got := Must(remotes.Locations(s.View.Reader, []string{"other", "origin"})); !slices.Equal(got, []string{"other", hub}) {
		t.Errorf("got %v", got)
	}
	Must(remotes.Remove(s, "origin"))
	_, err = remotes.Remove(s, "origin")
	Refused(t, object.CodeNotFound, err)
}

func TestACloneComesFromAPackARemoteOrAStore(t *testing.T) {
	s, hub, ctx := NewStore(t), t.TempDir(), t.Context()
	say(t, s, "first", "Words.")
	built := Must(releases.Build(ctx, Judge(s), releases.Request{Tag: "v1"}))
	Must(remotes.Push(ctx, s, remotes.Transfer{Remote: hub}))
	say(t, s, "second", "More words.")
	Must(releases.Build(ctx, Judge(s), releases.Request{Tag: "v2"}))
	Must(remotes.Push(ctx, s, remotes.Transfer{Remote: hub, Refspecs: []string{"refs/**"}}))
	for _, c := range []struct {
		source, release string
		claims          int
	}{{built.Path, "", 1}, {hub, "", 2}, {hub, "v1", 1}, {s.Dir, "", 2}} {
		if got := Must(remotes.Clone(ctx, s, Neighbours{s}, c.source, filepath.Join(t.TempDir(), "new"), c.release)); got.Claims != c.claims {
			t.Errorf("%+v gave %+v", c, got)
		}
	}
	dir := filepath.Join(t.TempDir(), "new")
	_, err := remotes.Clone(ctx, s, Neighbours{}, hub, dir, "v9")
	Refused(t, object.CodeNotFound, err)
	s.DryRun = true
	if Must(remotes.Clone(ctx, s, Neighbours{}, hub, dir, "")).Claims != 2 || workspace.Root(dir).Exists() {
		t.Error("a failed clone or a dry run left a store")
	}
}

func TestEditsInTwoPlacesWaitForAMerge(t *testing.T) {
	alice, bob, hub, ctx := NewStore(t), NewStore(t), remotes.Transfer{Remote: t.TempDir()}, t.Context()
	say(t, alice, "c", "At first.")
	Must(remotes.Push(ctx, alice, hub))
	Must(remotes.Fetch(ctx, bob, nil, hub))
	mine := say(t, alice, "c", "Mine.")
	say(t, bob, "c", "Yours.")
	Must(remotes.Push(ctx, bob, hub))
	if got := Must(remotes.Fetch(ctx, alice, nil, hub)).Conflicts; !slices.Equal(got, []string{"c"}) {
		t.Fatalf("conflicts: %v", got)
	}
	if listed := Must(remotes.Merge(alice, "", "")); listed.ExitCode() != 1 || len(listed.Conflicts[0].Heads) != 2 {
		t.Errorf("got %+v", listed)
	}
	_, err := releases.Build(ctx, Judge(alice), releases.Request{Tag: "v1"})
	Refused(t, object.CodeConflict, err)
	_, err = remotes.Merge(alice, "c", "b")
	Refused(t, object.CodeInvalid, err)
	if merged := Must(remotes.Merge(alice, "c", mine.CID.String())); merged.ExitCode() != 0 || merged.Merged.Body != mine.Body {
		t.Errorf("got %+v", merged)
	}
}

func TestATagMovesOnlyByForce(t *testing.T) {
	alice, bob, hub, ctx := NewStore(t), NewStore(t), remotes.Transfer{Remote: t.TempDir()}, t.Context()
	for i, s := range []*work.Store{alice, bob} {
		head := say(t, s, fmt.Sprint("c", i), "Words.").CID
		Check(s.Write(func(w *work.Writer) error { return w.Tx.SetRef(refs.TagPrefix+"best", head) }))
	}
	Must(remotes.Push(ctx, alice, hub))
	_, err := remotes.Push(ctx, bob, hub)
	Refused(t, object.CodeConflict, err)
	if got := Must(remotes.Fetch(ctx, bob, nil, hub)); len(got.Differing) != 1 || len(got.Refs) != 0 {
		t.Errorf("got %+v", got)
	}
	if hub.Force = true; len(Must(remotes.Fetch(ctx, bob, nil, hub)).Refs) != 1 {
		t.Error("the tag did not move")
	}
}

func TestARemoteThatWentBackwardsIsNoticed(t *testing.T) {
	s, ctx, hub, earlier := NewStore(t), t.Context(), remotes.Transfer{Remote: t.TempDir()}, t.TempDir()
	say(t, s, "first", "Words.")
	Must(remotes.Push(ctx, s, hub))
	Check(os.CopyFS(earlier, os.DirFS(hub.Remote)))
	say(t, s, "second", "More words.")
	Must(remotes.Push(ctx, s, hub))
	Check(cmp.Or(os.RemoveAll(hub.Remote), os.Rename(earlier, hub.Remote)))
	_, err := remotes.Fetch(ctx, s, nil, hub)
	Refused(t, "remote_rewound", err)
	if pushed := Must(remotes.Push(ctx, s, hub)); !pushed.Rewound || pushed.Entries == 0 {
		t.Errorf("got %+v", pushed)
	}
}

func TestATakedownIsCarriedOutOnceItsKeyIsTrusted(t *testing.T) {
	alice, bob, hub, ctx := NewStore(t), NewStore(t), remotes.Transfer{Remote: t.TempDir()}, t.Context()
	say(t, alice, "c", "A zebra.")
	Must(remotes.Push(ctx, alice, hub))
	Must(remotes.Fetch(ctx, bob, Neighbours{}, hub))
	key := Must(alice.Root.JournalKey())
	notice := Must(packs.NewTakedown([]object.CID{Must(alice.Head("c")).Body}, key))
	Check(alice.Workspace.Store.Update(refs.UpdateOptions{}, notice.CarryOut))
	Must(remotes.Push(ctx, alice, hub))
	for i, erased := range []int{0, 0, 1, 0} {
		if i == 2 {
			bob.Policy.Keys = append(bob.Policy.Keys, verify.TrustedKey{Principal: "alice", Role: verify.Reviewer, Key: notice.Signer})
		}
		if got := Must(remotes.Fetch(ctx, bob, Neighbours{}, hub)); len(got.TakenDown) != erased || Stores(bob, "zebra") != (i < 2) {
			t.Errorf("fetch %d gave %+v", i, got)
		}
	}
}

func TestANameGivenTwiceIsReportedByAFetchAndAClone(t *testing.T) {
	alice, bob, hub, ctx := NewStore(t), NewStore(t), remotes.Transfer{Remote: t.TempDir()}, t.Context()
	for name, s := range map[string]*work.Store{"\u2126": alice, "\u03a9": bob} {
		say(t, s, name, "From "+name)
		say(t, s, name, "Again from "+name)
		Check(s.Write(func(w *work.Writer) error {
			_, err := w.Put(work.Draft{Name: "paper", Body: &object.Source{Type: object.SourcePaper, Title: name}})
			return err
		}))
		Must(remotes.Push(ctx, s, hub))
	}
	fetched, cloned := Must(remotes.Fetch(ctx, bob, Neighbours{}, hub)), Must(remotes.Clone(ctx, bob, Neighbours{}, hub.Remote, t.TempDir(), ""))
	if len(fetched.Namesakes) != 2 || len(cloned.Namesakes) != 2 {
		t.Errorf("the fetch reports %v, and the clone %v", fetched.Namesakes, cloned.Namesakes)
	}
}
