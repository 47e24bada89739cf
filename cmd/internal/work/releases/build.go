// Package releases builds a release from a store, and writes its notes, its citation and its readable form.
package releases

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

// codeTagTaken means that the tag names another release already.
const codeTagTaken = "tag_taken"

// A Request asks for a release.
type Request struct {
	Tag string
	Choice
	// Output is the pack to write; by default it is named after the tag.
	Output work.Path
	// Signer, if set, signs the release.
	Signer ssh.Signer
	// Replace retracts an earlier, different release with this tag.
	Replace bool
}

// A Built is a release that was written.
type Built struct {
	Tag  string `json:"tag"`
	Path string `json:"path"`
	contents
	packs.Written
	Bytes  int64  `json:"bytes"`
	Signer string `json:"signer,omitempty"`
}

func (in Request) path(s *work.Store) (string, error) {
	switch {
	case in.Output == "-":
		return "", work.Usagef("a release is written to a file")
	case in.Output != "":
		return string(in.Output), nil
	case s.Agent: // an agent names no file of the user's
		return s.Root.Path("releases", fileName(in.Tag)+pack.Extension), nil
	}
	return filepath.Join(s.Dir, fileName(in.Tag)+pack.Extension), nil
}

// Build writes a release and records it. Only a self-contained one needs Lean.
func Build(ctx context.Context, j *judge.Judge, in Request) (out Built, err error) {
	s := j.Store()
	defer packs.SpareMemory()()
	out.Tag = in.Tag
	if out.Path, err = in.path(s); err != nil {
		return out, err
	}
	// The empty write refuses a bad --run or --expect before a file is touched.
	if err := cmp.Or(object.CheckName(in.Tag), s.Write(func(*work.Writer) error { return nil })); err != nil {
		return out, err
	}
	if err := index.EnsureAllButText(s.Workspace.Store); err != nil {
		return out, err
	}
	if err := packs.WarnOfSharing(s); err != nil {
		return out, err
	}
	b := &building{store: s, in: in}
	if b.snapshots, err = prepare(ctx, j, in.Choice); err != nil {
		return out, err
	}
	err = s.Snapshot(func(view index.View) error { return b.write(ctx, view, &out) })
	if err != nil {
		return out, err
	}
	return out, s.Write(b.record)
}

type building struct {
	store *work.Store
	in    Request

	plan      *plan
	snapshots []object.EntityID
	release   object.Release
	// same is an earlier record of this tag and manifest; replaced are those of other manifests.
	same     *packs.Recorded
	replaced []packs.Recorded
}

func (b *building) write(ctx context.Context, view index.View, out *Built) (err error) {
	s := b.store
	if b.plan, err = makePlan(ctx, s, view, b.in.Choice, b.snapshots); err != nil {
		return err
	}
	if err := b.plan.refusal(); err != nil {
		return err
	}
	out.contents, b.release = b.plan.contents, object.Release{Tag: b.in.Tag, Manifest: b.plan.CID}
	if err := b.findEarlier(view); err != nil {
		return err
	}
	signedBy, err := b.makeCover(view)
	if err != nil {
		return err
	}
	out.Signer = signedBy.Fingerprint()
	whole := packs.Contents{
		Roots: []object.CID{b.release.Manifest, b.release.Cover}, Order: b.plan.selection.Versions,
		Extra: b.plan.blocks, WithRestricted: b.in.IncludeRestricted,
	}
	out.Written, out.Bytes, err = whole.WriteFile(ctx, s, view, out.Path)
	return err
}

func (b *building) findEarlier(view index.View) error {
	releases, err := packs.RecordedReleases(view)
	for _, earlier := range releases {
		switch {
		case earlier.Tag != b.in.Tag:
		case earlier.Manifest == b.release.Manifest:
			b.same = cmp.Or(b.same, &earlier)
		case b.in.Replace:
			b.replaced = append(b.replaced, earlier)
		default:
			return object.Errorf(object.No, codeTagTaken, "%s already names the release %s, and this one differs", b.in.Tag, earlier.Manifest.Short()).
				WithObject(earlier.Manifest.String()).WithRemedy("choose a new tag; if the earlier one was never shared, use --replace")
		}
	}
	return err
}

// makeCover keeps the earlier cover if it still holds, so that building again
// gives the same file and records nothing.
func (b *building) makeCover(view index.View) (signedBy object.PublicKey, err error) {
	cover := &object.Cover{Tag: b.in.Tag, Manifest: b.release.Manifest}
	packs.ReportPolicy(cover, b.store.Policy, b.plan.signers, b.plan.takenAsBuilt)
	if b.in.Signer != nil {
		signedBy = object.KeyOf(b.in.Signer.PublicKey())
	}
	if b.same != nil {
		if earlier, err := object.Load[*object.Cover](view, b.same.Cover); err == nil {
			earlierSigner, err := object.Signer(earlier)
			earlier.Journals, earlier.Signature = nil, ""
			if err == nil && reflect.DeepEqual(earlier, cover) && (signedBy == "" || signedBy == earlierSigner) {
				b.release.Cover = b.same.Cover
				return earlierSigner, nil
			}
		}
	}
	if cover.Journals, err = packs.JournalHeads(view.Reader); err != nil {
		return "", err
	}
	if b.in.Signer != nil {
		if err := object.Sign(cover, b.in.Signer); err != nil {
			return "", err
		}
	}
	b.release.Cover, err = object.Save(b.plan.blocks, cover)
	return signedBy, err
}

func (b *building) record(w *work.Writer) error {
	for c, data := range b.plan.blocks {
		if err := w.Tx.Put(object.Block{CID: c, Data: data}); err != nil {
			return err
		}
	}
	for _, earlier := range b.replaced {
		if _, err := w.Put(work.Draft{Entity: earlier.Head.Entity, Merge: true, Edit: work.Retract}); err != nil {
			return err
		}
	}
	draft := work.Draft{Entity: packs.ReleaseID(&b.release), Name: b.in.Tag, Body: &b.release, Merge: true, Edit: work.Restore}
	if b.same != nil {
		draft.Entity = b.same.Head.Entity
	}
	_, err := w.Put(draft)
	return err
}

// fileName makes a name safe as one part of a path on any system.
func fileName(name string) string {
	safe := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' || r == '_' || r == '.' {
			return r
		}
		return '_'
	}, name)
	if safe = strings.Trim(safe[:min(len(safe), 80)], ".-"); safe == name && filepath.IsLocal(safe) {
		return name
	}
	digest := object.Sum(object.Raw, []byte(name)).Digest()
	return fmt.Sprintf("%s_%x", safe, digest[:4])
}
