package remotes

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/packs"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/transport"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "fetch", Group: porcelain.Share, Needs: transfers,
		Summary: "Bring in what a remote has and this store lacks",
		Help: `REMOTE is a name from "mcl remote add", a URL, a folder, another store, or a release pack.
Everything is checked before any ref moves, and nothing is run. Results that arrive are only
reported until "mcl fsck --replay" checks them here. Run an interrupted fetch again to resume it.

An entity that was edited in two places is listed as a conflict, for "mcl merge".
A REFSPEC is a glob over refs/journals/, refs/tags/, refs/user/ or refs/releases/.`,
		Example: "mcl fetch origin\nmcl fetch ../hub 'refs/releases/v2'\nmcl fetch https://example.org/v2.mclpack",
	}, fetch)
}

type fetchInput struct {
	Remote   string   `json:"remote" arg:"[REMOTE]" help:"where from (default origin)"`
	Refspecs []string `json:"refspecs" arg:"[REFSPEC...]" help:"globs over the refs to bring"`
	All      bool     `json:"all" help:"read every pack again: brings back lost objects, and bodies that were once withheld"`
	Force    bool     `json:"force" help:"accept a remote that has gone backwards, and tags that it has elsewhere"`
}

type fetchOutput struct {
	Remote string `json:"remote"`
	packs.Arrived
	Bytes int64    `json:"bytes"`
	Refs  []string `json:"refs"`
	// Refused lists the journals of writers that the policy does not permit.
	Refused []string `json:"refused"`
	// Differing lists the tags that were left as this store has them.
	Differing []string `json:"differing"`
	Rewound   bool     `json:"rewound"`
}

func newFetchOutput(name string) fetchOutput {
	return fetchOutput{Remote: name, Arrived: packs.NothingArrived(), Refs: []string{}, Refused: []string{}, Differing: []string{}}
}

func (o fetchOutput) Text(p *porcelain.Printer) {
	if o.Versions+len(o.Refs) == 0 {
		p.Linef("nothing new from %s", o.Remote)
	} else {
		p.Linef("fetched %s (%s) from %s", text.Count(o.Versions, "new version"), humanize.IBytes(uint64(o.Bytes)), o.Remote)
	}
	o.remarks(p)
}

func (o fetchOutput) remarks(p *porcelain.Printer) {
	for _, name := range o.Refs {
		p.Linef("  %s", name)
	}
	o.Remarks(p)
	for _, journal := range o.Refused {
		p.Linef("%s journal %s, whose key the policy does not list as a writer", p.Warn("left out:"), journal)
	}
	for _, name := range o.Differing {
		p.Linef("%s %s differs there; take theirs with --force", p.Warn("left as it is:"), name)
	}
	if o.Rewound {
		p.Linef("%s %s had gone backwards; `mcl push` restores what this store has", p.Warn("warning:"), o.Remote)
	}
}

func fetch(ctx context.Context, s *porcelain.Session, in fetchInput) (fetchOutput, error) {
	source, err := resolve(s, in.Remote)
	if err != nil {
		return fetchOutput{}, err
	}
	return fetchFrom(ctx, s, source, in, s.Root.Path(packs.IncomingFolder))
}

// fetchFrom keeps its downloads in incoming only while there is a transfer to resume.
func fetchFrom(ctx context.Context, s *porcelain.Session, source remote, in fetchInput, incoming string) (out fetchOutput, err error) {
	defer packs.SpareMemory()()
	defer func() {
		if !resumable(err) {
			_ = os.RemoveAll(incoming)
		}
	}()
	specs, err := parseRefspecs(s, in.Refspecs)
	if err != nil {
		return out, err
	}
	out = newFetchOutput(source.Name)
	if isPack(source.URL) {
		err = out.takePackAt(ctx, s, source.URL, incoming)
		return out, err
	}
	isStore := transport.IsFolder(source.URL) && workspace.Root(source.URL).Exists()
	if isStore {
		if source.URL, err = serveStore(ctx, s, source.URL, in.Refspecs, incoming); err != nil {
			return out, err
		}
	}
	v, err := connect(ctx, s, source)
	if err != nil {
		return out, err
	}
	defer v.end()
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

func (o *fetchOutput) takePackAt(ctx context.Context, s *porcelain.Session, location, incoming string) (err error) {
	if !transport.IsFolder(location) {
		progress := s.Progress("bytes transferred", 0)
		location, err = transport.DownloadPack(ctx, location, incoming, transportOptions(s, progress.Add))
		if progress.Done(); err != nil {
			return err
		}
	}
	return o.takePack(ctx, s, location, object.CID{})
}

// takePack adopts a pack, which must have that cover unless it is zero.
func (o *fetchOutput) takePack(ctx context.Context, s *porcelain.Session, path string, cover object.CID) error {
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
func serveStore(ctx context.Context, s *porcelain.Session, root string, globs []string, incoming string) (string, error) {
	scratch := filepath.Join(incoming, "store")
	if same, _ := filepath.EvalSymlinks(root); same == string(s.Root) {
		return "", object.Invalidf("%s is this store", root).WithRemedy("name another one")
	}
	if err := os.RemoveAll(scratch); err != nil {
		return "", err
	}
	owner := &porcelain.Session{
		Store:   work.NewStore(work.Caller{Dir: root, Environ: s.Environ, Actor: s.Actor}, s.Stderr),
		Streams: s.Streams, Host: s.Host, Dispatch: s.Dispatch,
	}
	_, err := porcelain.Call[pushOutput](ctx, owner, "push", pushInput{Remote: scratch, Refspecs: globs})
	return scratch, err
}

type fetching struct {
	*visit
	in       fetchInput
	specs    refspecs
	incoming string
	out      *fetchOutput

	// heads and refs are wanted and not here yet; shared are the heads that are here afterwards.
	heads, shared  []object.JournalHead
	refs, releases []transport.Ref
	matched        bool
}

func (f *fetching) run(ctx context.Context) error {
	if f.out.Rewound = f.rewound; f.rewound && !f.in.Force {
		return object.Errorf(object.No, "remote_rewound", "%s has gone backwards: it lacks a push that it had before", f.remote.Name).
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
		if err := f.out.takePack(ctx, f.session, path, release.Target); err != nil {
			return err
		}
	}
	return nil
}

func (f *fetching) mayWrite(journal string) bool {
	policy := f.session.Policy
	return policy.MayWrite("") || journal == f.session.Workspace.Store.JournalID() ||
		slices.ContainsFunc(policy.Keys, func(k verify.TrustedKey) bool { return k.Role == verify.Writer && object.JournalID(k.Key) == journal })
}

func (f *fetching) chooseJournals() error {
	for _, head := range f.state.Journals {
		if !f.specs.match(refs.JournalPrefix + head.Journal) {
			continue
		}
		f.matched = true
		switch here, err := f.session.View.HasEntry(head.Entry.CID); {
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
		switch here, err := f.session.View.Ref(ref.Name); {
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
