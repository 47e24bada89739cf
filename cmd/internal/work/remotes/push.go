package remotes

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/transport"
)

// A Transfer asks for a push or a fetch.
type Transfer struct {
	// Remote is a name, a URL or a folder; "" means origin.
	Remote   string
	Refspecs []string
	// All assumes nothing of what the other side has. Force moves a ref that it has elsewhere.
	All, Force bool
}

// Pushed is what a push sent.
type Pushed struct {
	Remote   string   `json:"remote"`
	UpToDate bool     `json:"up_to_date"`
	Entries  int      `json:"entries"`
	Objects  int      `json:"objects"`
	Bytes    int64    `json:"bytes"`
	Withheld int      `json:"withheld"`
	Refs     []string `json:"refs"`
	// Rewritten counts the remote's packs that a takedown changed.
	Rewritten int  `json:"rewritten"`
	Rewound   bool `json:"rewound"`
}

func checkPushTarget(r Remote) error {
	if transport.IsPack(r.URL) {
		return object.Invalidf("%s is a pack, which cannot be pushed to", r.Name).WithRemedy("write one with `mcl release build`, or name another remote")
	}
	if transport.IsFolder(r.URL) && (workspace.Root(r.URL).Exists() || filepath.Base(r.URL) == workspace.DirName) {
		return object.Invalidf("%s is a store, and only its owner writes to it", r.Name).
			WithRemedy("push to a plain folder that both can reach, or fetch from this store over there")
	}
	return nil
}

// Push sends what a remote lacks.
func Push(ctx context.Context, s *work.Store, in Transfer) (Pushed, error) {
	defer packs.SpareMemory()()
	specs, err := parseRefspecs(in.Refspecs)
	if err != nil {
		return Pushed{}, err
	}
	done, err := takeTurn(ctx, s)
	if err != nil {
		return Pushed{}, err
	}
	defer done()
	target, err := resolve(s, in.Remote)
	if err != nil {
		return Pushed{}, err
	}
	if err := cmp.Or(checkPushTarget(target), packs.WarnOfSharing(s)); err != nil {
		return Pushed{}, err
	}
	v, err := connect(ctx, s, target)
	if err != nil {
		return Pushed{}, err
	}
	defer v.end()
	p := &pushing{visit: v, in: in, specs: specs, out: Pushed{Remote: target.Name, Refs: []string{}, Rewound: v.rewound}}
	err = p.run(ctx)
	return p.out, err
}

type pushing struct {
	*visit
	in       Transfer
	specs    refspecs
	out      Pushed
	record   transport.Push
	releases []packs.Recorded
	matched  bool
}

func (p *pushing) run(ctx context.Context) error {
	if err := p.CheckWritable(); err != nil {
		return err
	}
	plan, err := planJournals(p.visit, p.specs, p.in.All)
	if err != nil {
		return err
	}
	p.record.Journals, p.out.Entries = plan.heads, len(plan.entries)
	if err := p.planRefs(); err != nil {
		return err
	}
	if len(p.in.Refspecs) > 0 && !p.matched && len(plan.shared) == 0 {
		return nothingMatches(p.in.Refspecs, "here")
	}
	if p.record.Takedowns, p.out.Rewritten, err = p.purge(ctx); err != nil {
		return err
	}
	p.out.UpToDate = len(plan.entries)+len(p.record.Refs)+len(p.record.Takedowns) == 0 && len(p.state.Heads) > 0
	if !p.out.UpToDate {
		if err := p.send(ctx, plan); err != nil {
			return err
		}
	}
	switch {
	case p.store.DryRun:
		return nil
	case p.out.UpToDate:
		err = p.Advertise(ctx) // an interrupted push may not have got this far
	default:
		p.state, err = p.Publish(ctx, p.state, p.record)
	}
	if err != nil {
		return err
	}
	return p.remember(plan.shared)
}

func (p *pushing) planRefs() error {
	for _, prefix := range []string{refs.TagPrefix, refs.UserPrefix} {
		for ref, err := range p.store.View.Refs(prefix) {
			if err != nil {
				return err
			}
			if _, err := p.planRef(ref.Name, ref.Targets[0]); err != nil {
				return err
			}
		}
	}
	if len(p.in.Refspecs) == 0 {
		return nil
	}
	releases, err := packs.RecordedReleases(p.store.View)
	if err != nil {
		return err
	}
	for i, release := range releases {
		if i > 0 && releases[i-1].Tag == release.Tag || !p.specs.match(releasePrefix+release.Tag) {
			continue
		}
		if _, err := packs.Tagged(releases, release.Tag); err != nil {
			return err
		}
		if send, err := p.planRef(releasePrefix+release.Tag, release.Cover); err != nil {
			return err
		} else if send {
			p.releases = append(p.releases, release)
		}
	}
	return nil
}

func (p *pushing) planRef(name string, target object.CID) (send bool, err error) {
	there, exists := p.state.Ref(name)
	if !p.specs.match(name) && (!p.in.All || there.Target != target) {
		return false, nil
	}
	if p.matched = true; there.Target == target && !p.in.All {
		return false, nil
	}
	if exists && there.Target != target && !p.in.Force {
		return false, object.Errorf(object.No, object.CodeConflict, "%s has %s at %s, and this store has it at %s", p.remote.Name, name, there.Target.Short(), target.Short()).
			WithObject(name).WithRemedy("move it there with --force, or push without it: `mcl push REMOTE 'refs/journals/*'`")
	}
	p.record.Refs = append(p.record.Refs, transport.Ref{Name: name, Target: target, Generation: p.state.NextGeneration()})
	p.out.Refs = append(p.out.Refs, name)
	return true, nil
}

func (p *pushing) send(ctx context.Context, plan *journalPlan) error {
	s := p.store
	if err := index.EnsureAllButText(s.Workspace.Store); err != nil {
		return err
	}
	upload := p.Upload(ctx)
	upload.Overwrite, upload.DryRun = p.in.All, s.DryRun
	roots := slices.Clone(plan.entries)
	p.record.Brings = slices.Clone(plan.tips)
	for _, ref := range p.record.Refs {
		if !strings.HasPrefix(ref.Name, releasePrefix) {
			roots, p.record.Brings = append(roots, ref.Target), append(p.record.Brings, ref.Target)
		}
	}
	banned, err := p.takenDown(ctx)
	if err != nil {
		return err
	}
	there, err := plan.alreadyThere(ctx, roots[len(plan.entries):])
	if err != nil {
		return err
	}
	walk := packs.ClosureOf(s.View, upload, p.remote.Restricted)
	walk.Skip = func(c object.CID) bool { return there[c] || banned[c].Data != nil }
	if err := walk.Add(ctx, roots...); err != nil {
		return err
	}
	if err := packs.PutNotices(s, walk); err != nil {
		return err
	}
	if p.record.Packs, err = upload.Finish(); err != nil {
		return err
	}
	p.record.Gaps = walk.Withheld()+len(banned) > 0
	p.record.Whole = p.in.All && plan.coversRemote && p.coversRefs()
	p.out.Objects, p.out.Bytes, p.out.Withheld = upload.Len(), upload.Sent(), walk.Withheld()
	for _, release := range p.releases {
		if err := p.sendRelease(ctx, release, banned); err != nil {
			return err
		}
	}
	return nil
}

func (p *pushing) coversRefs() bool {
	return !slices.ContainsFunc(p.state.Refs, func(ref transport.Ref) bool {
		return !strings.HasPrefix(ref.Name, releasePrefix) && !slices.Contains(p.out.Refs, ref.Name)
	})
}

func (p *pushing) sendRelease(ctx context.Context, release packs.Recorded, banned map[object.CID]object.Block) error {
	s := p.store
	return s.Root.WithScratch(func(dir string) error {
		path := filepath.Join(dir, "release"+pack.Extension)
		contents := packs.Contents{Roots: []object.CID{release.Manifest, release.Cover}, WithRestricted: p.remote.Restricted, Banned: banned}
		written, _, err := contents.WriteFile(ctx, s, s.View, path)
		if p.out.Objects, p.out.Withheld = p.out.Objects+written.Objects, p.out.Withheld+written.Withheld; err != nil || s.DryRun {
			return err
		}
		size, err := p.PutRelease(ctx, release.Tag, path)
		p.out.Bytes += size
		return err
	})
}

// takenDown maps each body that the remote has had removed, or is about to, to its notice.
func (p *pushing) takenDown(ctx context.Context) (map[object.CID]object.Block, error) {
	banned := map[object.CID]object.Block{}
	for _, id := range slices.Concat(p.state.Takedowns, p.record.Takedowns) {
		block, err := p.notice(ctx, id)
		if err != nil {
			return nil, err
		}
		notice, err := packs.ReadNotice(block)
		if err != nil {
			return nil, err
		}
		for _, body := range notice.Bodies {
			banned[body.CID] = block
		}
	}
	return banned, nil
}

func (v *visit) notice(ctx context.Context, id object.CID) (object.Block, error) {
	if block, kept, err := packs.KeptNotice(v.store.View.Reader, id); kept || err != nil {
		return block, err
	}
	return v.Notice(ctx, id)
}

// purge carries out on the remote the takedowns that it has not had yet.
func (v *visit) purge(ctx context.Context) (notices []object.CID, rewritten int, err error) {
	if notices, err = packs.Takedowns(v.store.View.Reader); err != nil {
		return nil, 0, err
	}
	notices = slices.DeleteFunc(notices, func(id object.CID) bool { return slices.Contains(v.state.Takedowns, id) })
	if len(notices) == 0 || v.store.DryRun {
		return notices, 0, nil
	}
	blocks := make([]object.Block, len(notices))
	for i, id := range notices {
		if blocks[i], err = v.notice(ctx, id); err != nil {
			return nil, 0, err
		}
	}
	err = v.store.Root.WithScratch(func(dir string) (err error) {
		rewritten, err = v.Purge(ctx, blocks, dir)
		return err
	})
	return notices, rewritten, err
}
