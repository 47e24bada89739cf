package packs_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

func say(t *testing.T, s *work.Store, words string) claims.Added {
	return Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "c", Text: words}))
}

func adopt(t *testing.T, s *work.Store, path string) (packs.Arrived, error) {
	r := Must(pack.Open(path))
	defer r.Close()
	arrived, _, err := packs.Adopt(t.Context(), s, r)
	return arrived, err
}

func TestLooseObjectsAreGarbageUntilTheyAreAdopted(t *testing.T) {
	alice, bob, ctx := NewStore(t), NewStore(t), t.Context()
	claim, path := say(t, alice, "Words."), filepath.Join(t.TempDir(), "loose")
	alice.DryRun = true
	measured := Must(packs.PackObjects(ctx, alice, nil, strings.NewReader("c\r\n"), path, false))
	alice.DryRun = false
	if packed := Must(packs.PackObjects(ctx, alice, []string{"c"}, nil, path, false)); packed != measured || packed.Objects != 2 {
		t.Errorf("measured %+v, and wrote %+v", measured, packed)
	}
	Must(packs.UnpackObjects(ctx, bob, "", bytes.NewReader(Must(os.ReadFile(path)))))
	if removed := Must(packs.Collect(ctx, bob, false)).CIDs; !slices.Contains(removed, claim.Body) {
		t.Errorf("gc removed %v", removed)
	}
	if Must(adopt(t, bob, path)).Versions != 1 || Must(packs.Collect(ctx, bob, false)).Removed != 0 {
		t.Error("what was adopted is not history")
	}
}

func TestALaterReleaseSaysWhatItChanged(t *testing.T) {
	alice, bob := NewStore(t), NewStore(t)
	release := func(tag string) string {
		return Must(releases.Build(t.Context(), Judge(alice), releases.Request{Tag: tag})).Path
	}
	say(t, alice, "Words.")
	Must(adopt(t, bob, release("v1")))
	say(t, alice, "Better words.")
	if got := Must(adopt(t, bob, release("v2"))); !slices.Equal(got.Corrected, []string{"c"}) {
		t.Errorf("got %+v", got)
	}
	Must(claims.Mark(alice, "c", claims.Marking{Marks: claims.Marks{Restricted: true}}))
	Must(claims.Retract(alice, "c", false))
	if got := Must(adopt(t, bob, release("v3"))); !slices.Equal(got.Retracted, []string{"c"}) || got.Withheld == 0 {
		t.Errorf("got %+v", got)
	}
	Check(packs.Source{Tag: "v3"}.WithFile(t.Context(), bob, func(path string) error {
		opened := Must(packs.Open(t.Context(), path, bob.Root.PolicyPath()))
		// Two notices cover the wordings that bob holds, his and alice's, and either may be the one named.
		if withheld := opened.Integrity.Withheld; opened.Reported || len(withheld) != 3 || !strings.Contains(packs.DescribeWithheld(withheld)[0], "(claim): restricted") {
			t.Errorf("got %+v", opened.Integrity)
		}
		return opened.Close()
	}))
	Trust(t, bob, "carol", verify.Writer)
	_, err := adopt(t, bob, release("v4"))
	Refused(t, "writer_not_permitted", err)
}

func TestOnlyATrustedKeysTakedownIsCarriedOut(t *testing.T) {
	s := NewStore(t)
	body := say(t, s, "Words.").Body
	deliver := func(key ssh.Signer) packs.Arrived {
		notice, path := Must(packs.NewTakedown([]object.CID{body}, key)), filepath.Join(t.TempDir(), "notice")
		Check(pack.WriteFile(path, []object.CID{notice.Block.CID}, func(w *pack.Writer) error { return w.Put(notice.Block) }))
		return Must(adopt(t, s, path))
	}
	stranger, _ := NewKey(t)
	if got := deliver(stranger); len(got.TakedownsAsked) != 1 || !Stores(s, "Words.") {
		t.Errorf("got %+v", got)
	}
	if got := deliver(Trust(t, s, "bob", verify.Reviewer)); len(got.TakenDown) != 1 || Stores(s, "Words.") || len(Must(packs.Takedowns(s.View.Reader))) != 1 {
		t.Errorf("got %+v", got)
	}
	if found := Must(packs.CheckStore(t.Context(), s.View.Reader, nil)); found.Err() != nil || len(found.Withheld) != 1 {
		t.Errorf("fsck found %+v", found)
	}
}
