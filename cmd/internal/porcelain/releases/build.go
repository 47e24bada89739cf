package releases

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/packs"
	"github.com/mathclaim/mcl/cmd/internal/sshkey"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/refs"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "release build", MCP: "release.build", Needs: porcelain.Needs{Store: porcelain.Writes},
		Summary: "Write claims and all that bears on them into one pack",
		Help: `You pick claims, or a campaign; with no NAME it takes every claim. It adds every statement,
attempt, review, lesson and retraction about them, and what those need.

A release is named by the CID of its manifest, which holds no time or tag: an unchanged store,
or a clone of the release, gives the same CID. A conflict stops a release.

--public also demands a known licence that allows redistribution, pinned dependencies, and
nothing restricted or quarantined. Otherwise restricted bodies are left out, with a signed notice.`,
		Example: "mcl release build v1 -o v1.mclpack\nmcl release build v1 odd-sum -o v1.mclpack --public --key ~/.ssh/id_ed25519",
	}, build)
	porcelain.Register(porcelain.Action{
		Name: "release preview", MCP: "release.preview", Needs: porcelain.Needs{Store: porcelain.Reads},
		Summary: "Show what a release would hold, and what would stop it",
		Help:    "It writes nothing, and exits 1 if the release could not be built.",
		Example: "mcl release preview --public\nmcl release preview odd-sum",
	}, preview)
}

type buildInput struct {
	Tag string `json:"tag" arg:"TAG" help:"the release's name, such as v1"`
	choice
	Output  work.Path `json:"output" short:"o" help:"the pack to write (default TAG.mclpack)"`
	Key     work.Path `json:"key" help:"sign the release with this SSH key"`
	Replace bool      `json:"replace" only:"cli" help:"retract an earlier, different release with this tag"`
}

// AdjustNeeds implements [porcelain.NeedsAdjuster]: a key may ask for its passphrase.
func (in *buildInput) AdjustNeeds(needs *porcelain.Needs) {
	needs.Terminal = needs.Terminal || in.Key != ""
}

type buildOutput struct {
	Tag  string `json:"tag"`
	Path string `json:"path"`
	contents
	packs.Written
	Bytes  int64  `json:"bytes"`
	Signer string `json:"signer,omitempty"`
}

func (o buildOutput) Text(p *porcelain.Printer) {
	p.Linef("release %s %s", p.Bold(o.Tag), o.CID)
	p.Linef("%s, %s, %s: %s", text.Count(o.Claims, "claim"), text.Count(o.Objects, "object"), humanize.IBytes(uint64(o.Bytes)), o.Path)
	if o.Signer != "" {
		p.Linef("signed by %s", o.Signer)
	}
	if o.Withheld > 0 {
		p.Linef("%s %s left out, with a signed notice", p.Warn("withheld:"), text.Count(o.Withheld, "body"))
	}
	p.Linef("anyone can check it with `mcl fsck FILE --replay`")
}

func (in buildInput) path(s *porcelain.Session) (string, error) {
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

func build(ctx context.Context, s *porcelain.Session, in buildInput) (out buildOutput, err error) {
	defer packs.SpareMemory()()
	out.Tag = in.Tag
	if out.Path, err = in.path(s); err != nil {
		return out, err
	}
	// The empty write refuses a bad --run or --expect before a file is touched.
	if err := cmp.Or(object.CheckName(in.Tag), s.Write(func(*work.Writer) error { return nil })); err != nil {
		return out, err
	}
	var signer ssh.Signer
	if in.Key != "" {
		if signer, err = sshkey.Load(string(in.Key), s.Stdin); err != nil {
			return out, err
		}
	}
	if in.SelfContained {
		if err := contain(ctx, s, in.choice); err != nil {
			return out, err
		}
	}
	b := &building{session: s, in: in, signer: signer}
	err = s.Workspace.Store.View(func(snapshot *refs.Reader) error { return b.write(ctx, index.View{Reader: snapshot}, &out) })
	if err != nil {
		return out, err
	}
	return out, s.Write(b.record)
}

type building struct {
	session *porcelain.Session
	in      buildInput
	signer  ssh.Signer

	plan    *plan
	release object.Release
	// same is an earlier record of this tag and manifest; replaced are those of other manifests.
	same     *packs.Recorded
	replaced []packs.Recorded
}

func (b *building) write(ctx context.Context, view index.View, out *buildOutput) (err error) {
	s := b.session
	if b.plan, err = makePlan(ctx, s, view, b.in.choice); err != nil {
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
	out.Written, out.Bytes, err = writePack(ctx, s, view, whole, out.Path)
	return err
}

type byteCounter struct{ bytes int64 }

func (c *byteCounter) Write(p []byte) (int, error) {
	c.bytes += int64(len(p))
	return len(p), nil
}

// writePack only measures the pack in a dry run.
func writePack(ctx context.Context, s *porcelain.Session, view index.View, whole packs.Contents, path string) (packs.Written, int64, error) {
	if s.DryRun {
		var counter byteCounter
		written, err := streamPack(ctx, s, view, whole, &counter)
		return written, counter.bytes, err
	}
	written, err := whole.WriteFile(ctx, s, view, path)
	if err != nil {
		return written, 0, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return written, 0, err
	}
	return written, info.Size(), nil
}

func streamPack(ctx context.Context, s *porcelain.Session, view index.View, whole packs.Contents, to io.Writer) (packs.Written, error) {
	w, err := pack.NewWriter(to, whole.Roots...)
	if err != nil {
		return packs.Written{}, err
	}
	written, err := whole.Fill(ctx, s, view, w)
	if err != nil {
		return written, err
	}
	return written, w.Close()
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
			return object.Errorf(object.No, "tag_taken", "%s already names the release %s, and this one differs", b.in.Tag, earlier.Manifest.Short()).
				WithObject(earlier.Manifest.String()).WithRemedy("choose a new tag; if the earlier one was never shared, use --replace")
		}
	}
	return err
}

// makeCover keeps the earlier cover if it still holds, so that building again
// gives the same file and records nothing.
func (b *building) makeCover(view index.View) (signedBy object.PublicKey, err error) {
	cover := &object.Cover{Tag: b.in.Tag, Manifest: b.release.Manifest}
	packs.ReportPolicy(cover, b.session.Policy, b.plan.signers, b.plan.takenAsBuilt)
	if b.signer != nil {
		signedBy = object.KeyOf(b.signer.PublicKey())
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
	if b.signer != nil {
		if err := object.Sign(cover, b.signer); err != nil {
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
	draft := work.Draft{Entity: packs.ReleaseID(&b.release), Name: b.in.Tag, Body: &b.release, Merge: true}
	if b.same != nil {
		draft.Entity = b.same.Head.Entity
	}
	draft.Edit = func(v *object.Version) { v.Retracted = false }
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
