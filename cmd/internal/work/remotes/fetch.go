package remotes

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/snapshots"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/transport"
	"github.com/mathclaim/mcl/verify"
)

// Fetched is what a fetch brought.
type Fetched struct {
	Remote string `json:"remote"`
	packs.Arrived
	Bytes int64    `json:"bytes"`
	Refs  []string `json:"refs"`
	// Refused lists the journals of writers that the policy does not permit.
	Refused []string `json:"refused"`
	// Differing lists the tags that were left as this store has them.
	Differing []string `json:"differing"`
	Rewound   bool     `json:"rewound"`

	isPack bool
}

func newFetchOutput(name string) Fetched {
	return Fetched{Remote: name, Arrived: packs.NothingArrived(), Refs: []string{}, Refused: []string{}, Differing: []string{}}
}

// Fetch checks and brings in what a remote, a pack or another store has and this store lacks.
func Fetch(ctx context.Context, s *work.Store, near work.Neighbours, in Transfer) (Fetched, error) {
	done, err := takeTurn(ctx, s)
	if err != nil {
		return Fetched{}, err
	}
	defer done()
	source, err := resolve(s, in.Remote)
	if err != nil {
		return Fetched{}, err
	}
	out, err := fetchFrom(ctx, s, near, source, in, s.Root.Path(packs.IncomingFolder))
	if err != nil {
		return out, err
	}
	obeyed, err := packs.ObeyWaiting(s)
	out.Add(obeyed)
	return out, err
}

// fetchFrom keeps its downloads in incoming only while there is a transfer to resume.
func fetchFrom(ctx context.Context, s *work.Store, near work.Neighbours, source Remote, in Transfer, incoming string) (out Fetched, err error) {
	defer packs.SpareMemory()()
	defer func() {
		if !resumable(err) {
			_ = os.RemoveAll(incoming)
		}
	}()
	defer func() {
		if s.Workspace.Store.Err() == nil {
			err = cmp.Or(err, snapshots.Adopt(s))
		}
	}()
	specs, err := parseRefspecs(in.Refspecs)
	if err != nil {
		return out, err
	}
	out = newFetchOutput(source.Name)
	if out.isPack = isPack(source.URL); out.isPack {
		err = out.takePackAt(ctx, s, source.URL, incoming)
		return out, err
	}
	isStore := transport.IsFolder(source.URL) && workspace.Root(source.URL).Exists()
	if isStore {
		if source.URL, err = serveStore(ctx, s, near, source.URL, in.Refspecs, incoming); err != nil {
			return out, err
		}
	}
	v, err := connect(ctx, s, source)
	if err == nil {
		defer v.end()
	}
	// A signed or a shortened address does not say that it is a pack's.
	if (err != nil || len(v.state.Heads) == 0) && s.Workspace.Store.Err() == nil && transport.ServesPack(ctx, source.URL, transportOptions(ctx, s, nil)) {
		out.isPack = true
		err = out.takePackAt(ctx, s, source.URL, incoming)
		return out, err
	} else if err != nil {
		return out, err
	}
	f := &fetching{visit: v, in: in, specs: specs, incoming: incoming, out: &out}
	if err := f.run(ctx); err != nil || isStore {
		return out, err
	}
	return out, v.remember(f.shared)
}

func resumable(err error) bool {
	return object.HasCode(err, transport.CodeUnreachable) || errors.Is(err, context.Canceled)
}

func isPack(location string) bool {
	if info, err := os.Stat(location); err == nil && transport.IsFolder(location) {
		return !info.IsDir()
	}
	return transport.IsPack(location)
}

// Download brings the pack at a URL into dir, and returns its path.
func Download(ctx context.Context, s *work.Store, location, dir string) (string, error) {
	progress := s.Progress("bytes transferred", 0)
	defer progress.Done()
	return transport.DownloadPack(ctx, location, dir, transportOptions(ctx, s, progress.Add))
}

func (o *Fetched) takePackAt(ctx context.Context, s *work.Store, location, incoming string) (err error) {
	if !transport.IsFolder(location) {
		if location, err = Download(ctx, s, location, incoming); err != nil {
			return err
		}
	}
	return o.takePack(ctx, s, location, object.CID{})
}

// takePack adopts a pack, which must have that cover unless it is zero.
func (o *Fetched) takePack(ctx context.Context, s *work.Store, path string, cover object.CID) error {
	r, err := pack.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	if roots := r.Roots(); !cover.IsZero() && (len(roots) != 2 || roots[1] != cover) {
		return object.Errorf(object.No, object.CodeCorrupt, "%s serves another pack than the release it lists", o.Remote).
			WithRemedy("ask its publisher to push the release again with --all")
	}
	arrived, release, err := packs.Adopt(ctx, s, r)
	if err != nil {
		return err
	}
	o.Add(arrived)
	if o.Bytes += r.Size(); release != nil && arrived.Versions > 0 {
		o.Refs = append(o.Refs, "release "+release.Cover.Tag+" "+release.CID.String())
	}
	return nil
}

// serveStore has another store on this machine push into a scratch folder,
// since only one process can read a store.
func serveStore(ctx context.Context, s *work.Store, near work.Neighbours, root string, globs []string, incoming string) (string, error) {
	scratch := filepath.Join(incoming, "store")
	if same, _ := filepath.EvalSymlinks(root); same == string(s.Root) {
		return "", object.Invalidf("%s is this store", root).WithRemedy("name another one")
	}
	if err := os.RemoveAll(scratch); err != nil {
		return "", err
	}
	return scratch, s.Away(ctx, func() error {
		return near.Visit(ctx, work.Caller{Dir: root, Environ: s.Environ, Actor: s.Actor}, func(owner *work.Store) error {
			_, err := Push(ctx, owner, Transfer{Remote: scratch, Refspecs: globs})
			return err
		})
	})
}

type fetching struct {
	*visit
	in       Transfer
	specs    refspecs
	incoming string
	out      *Fetched

	// heads and refs are wanted and not here yet; shared are the heads that are here afterwards.
	heads, shared  []object.JournalHead
	refs, releases []transport.Ref
	matched        bool
}

func (f *fetching) run(ctx context.Context) error {
	if f.out.Rewound = f.rewound; f.rewound && !f.in.Force {
		return object.Errorf(object.No, codeRewound, "%s has gone backwards: it lacks a push that it had before", f.remote.Name).
			WithObject(f.String()).WithRemedy("nothing here is lost; `mcl push` restores what this store has, and `mcl fetch --force` accepts the remote as it is")
	}
	if len(f.state.Heads) == 0 {
		return object.Errorf(object.BadInput, object.CodeNotFound, "there is no mcl remote at %s", f).
			WithObject(f.String()).WithRemedy("check the address, or have someone push there first")
	}
	if err := errors.Join(f.chooseJournals(), f.chooseRefs()); err != nil {
		return err
	}
	if len(f.in.Refspecs) > 0 && !f.matched {
		return nothingMatches(f.in.Refspecs, "there")
	}
	if err := f.takePushes(ctx); err != nil {
		return err
	}
	f.out.Bytes = f.moved
	for _, release := range f.releases {
		path, err := f.DownloadRelease(ctx, strings.TrimPrefix(release.Name, releasePrefix), f.incoming)
		if err != nil {
			return err
		}
		if err := f.out.takePack(ctx, f.store, path, release.Target); err != nil {
			return err
		}
	}
	return nil
}

func (f *fetching) mayWrite(journal string) bool {
	policy := f.store.Policy
	return policy.MayWrite("") || journal == f.store.Workspace.Store.JournalID() ||
		slices.ContainsFunc(policy.Keys, func(k verify.TrustedKey) bool { return k.Role == verify.Writer && object.JournalID(k.Key) == journal })
}

func (f *fetching) chooseJournals() error {
	for _, head := range f.state.Journals {
		if !f.specs.match(refs.JournalPrefix + head.Journal) {
			continue
		}
		f.matched = true
		switch here, err := f.store.View.HasEntry(head.Entry.CID); {
		case err != nil:
			return err
		case here:
			f.shared = append(f.shared, head)
		case f.mayWrite(head.Journal):
			f.heads, f.shared = append(f.heads, head), append(f.shared, head)
		default:
			f.out.Refused = append(f.out.Refused, head.Journal)
		}
	}
	return nil
}

func (f *fetching) chooseRefs() error {
	// A remote that holds only releases has nothing else to give.
	onlyReleases := len(f.in.Refspecs) == 0 && len(f.state.Journals) == 0
	for _, ref := range f.state.Refs {
		isRelease := strings.HasPrefix(ref.Name, releasePrefix)
		if !f.specs.match(ref.Name) && (!isRelease || !onlyReleases) {
			continue
		}
		if f.matched = true; isRelease {
			f.releases = append(f.releases, ref)
			continue
		}
		if err := refs.CheckRefName(ref.Name); err != nil {
			return err
		}
		switch here, err := f.store.View.Ref(ref.Name); {
		case err != nil:
			return err
		case slices.Contains(here, ref.Target):
		case len(here) == 0 || f.in.Force:
			f.refs = append(f.refs, ref)
		default:
			f.out.Differing = append(f.out.Differing, ref.Name)
		}
	}
	return nil
}

// codeRewound means that the remote lacks a push that it had before.
const codeRewound = "remote_rewound"
