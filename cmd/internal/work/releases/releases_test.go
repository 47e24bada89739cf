package releases_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func build(t *testing.T, s *work.Store, in releases.Request) (releases.Built, error) {
	return releases.Build(t.Context(), Judge(s), in)
}

func TestATagNamesOneRelease(t *testing.T) {
	s := NewStore(t)
	_, err := build(t, s, releases.Request{Tag: "v1"})
	Refused(t, object.CodeNotFound, err)
	Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "c", Text: "Words."}))
	key, _ := NewKey(t)
	first := Must(build(t, s, releases.Request{Tag: "v1", Signer: key}))
	file := Must(os.ReadFile(first.Path))
	if again := Must(build(t, s, releases.Request{Tag: "v1"})); again.Signer != first.Signer || !bytes.Equal(file, Must(os.ReadFile(again.Path))) {
		t.Error("building again gave another file")
	}
	_, err = build(t, s, releases.Request{Tag: "v2", Choice: releases.Choice{Public: true}})
	Refused(t, string(verify.BlockUnknownLicense), err)
	Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "c", Text: "Other words."}))
	_, err = build(t, s, releases.Request{Tag: "v1"})
	Refused(t, "tag_taken", err)
	replaced := Must(build(t, s, releases.Request{Tag: "v1", Replace: true}))
	if now := Must(packs.Tagged(Must(packs.RecordedReleases(s.View)), "v1")); now.Manifest != replaced.CID {
		t.Errorf("v1 is %s, want %s", now.Manifest, replaced.CID)
	}
}

func TestAReleaseIsDescribedAndUnpacked(t *testing.T) {
	s, ctx := NewStore(t), t.Context()
	State(t, s, "sum", "theorem t : 1 + 1 = 2")
	State(t, s, "wrong", "theorem t : 1 = 2")
	earlier := Must(build(t, s, releases.Request{Tag: "v1"}))
	Prove(t, s, "sum", "rfl")
	Review(t, As(s, "bob"), Trust(t, s, "bob", verify.Reviewer), "sum", true)
	Must(claims.Retract(s, "wrong", false))
	s = As(s, "alice")
	if preview := Must(releases.Preview(ctx, s, releases.Choice{Names: []string{"sum"}, Profile: object.ProfilePublication})); preview.ExitCode() != 1 ||
		preview.Blockers[0].Code != verify.BlockNoCleanBuild || preview.Research[verify.Proved] != 1 {
		t.Errorf("got %+v", preview)
	}
	Must(build(t, s, releases.Request{Tag: "v2", Choice: releases.Choice{Public: true, SelfContained: true}}))
	v2, dir := packs.Source{Tag: "v2"}, t.TempDir()
	notes := Must(releases.WriteNotes(ctx, s, v2, work.Path(earlier.Path), "")).Markdown
	for _, want := range []string{"sum: active → proved", "wrong: retracted"} {
		if !strings.Contains(notes, want) {
			t.Errorf("no %q in\n%s", want, notes)
		}
	}
	if got := Must(releases.WriteMetadata(ctx, s, v2, "Sums", t.TempDir())); !strings.Contains(got.Citation, "title: Sums") || !strings.Contains(got.Disclosure, "bob") {
		t.Errorf("got %+v", got)
	}
	Must(releases.Unpack(ctx, s, v2, "", dir))
	for _, file := range []string{"replay/claims/sum/Statement.lean", "replay/claims/sum/Proof.lean", "replay/release.mclpack"} {
		if !slices.Contains(Holding(dir, "1 + 1 = 2"), filepath.Join(dir, file)) {
			t.Errorf("%s lacks the theorem", file)
		}
	}
}
