package remotes

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/transport"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "clone", Group: porcelain.Share, Attributed: true, Needs: porcelain.Needs{Terminal: true},
		Summary: "Make a store from a release or a remote",
		Help: `SOURCE is a release pack, a remote or another store, as a path or a URL. A remote becomes "origin".
The store appears whole or not at all; run an interrupted clone again to resume it.

Trust never travels. The clone has its own keys and counts no one else's, so a result shows as
proved only after "mcl fsck --replay" has checked it there and "mcl trust add" has named its reviewer.`,
		Example: "mcl clone v1.mclpack audit\nmcl clone lab.example.org:claims claims\nmcl clone https://example.org/claims audit --release v1",
	}, clone)
}

// downloadsFolder waits in the target folder between an interrupted clone and the next.
const downloadsFolder = ".mcl-incoming"

type cloneInput struct {
	Source  string    `json:"source" arg:"SOURCE" help:"a pack, a remote or a store"`
	Dir     work.Path `json:"dir" arg:"DIR" help:"the folder for the new store"`
	Release string    `json:"release" help:"take only the release with this tag from a remote"`
}

type cloneOutput struct {
	Path string `json:"path"`
	fetchOutput
	Claims int `json:"claims"`
	// Evidence is set if there is anything to replay.
	evidence bool
}

func (o cloneOutput) Text(p *porcelain.Printer) {
	p.Linef("cloned %s (%s) into %s", text.Count(o.Claims, "claim"), text.Count(o.Objects, "object"), o.Path)
	o.remarks(p)
	if o.evidence {
		p.Linef("next: its results are only reported until you run `mcl fsck --replay` there")
	}
}

func clone(ctx context.Context, s *porcelain.Session, in cloneInput) (out cloneOutput, err error) {
	if err := transport.CheckLocation(in.Source); err != nil {
		return out, err
	}
	dir := string(in.Dir)
	if out.Path = dir; s.DryRun {
		if workspace.Root(dir).Exists() {
			return out, object.Errorf(object.BadInput, "store_exists", "there is a store in %s already", dir).WithRemedy("choose another folder")
		}
		if dir, err = os.MkdirTemp("", "mcl-clone-"); err != nil {
			return out, err
		}
		defer func() { _ = os.RemoveAll(dir) }()
	}
	_, absent := os.Stat(dir)
	_, err = workspace.CreateFilled(dir, verify.DefaultPolicy(), func(draft workspace.Root) error {
		host := &porcelain.Host{Dispatch: s.Dispatch}
		caller := work.Caller{Dir: string(draft), Environ: s.Environ, Actor: s.Actor, Interactive: s.Interactive}
		err := host.Session(ctx, caller, s.Streams, func(fresh *porcelain.Session) error {
			source := remote{Name: transport.Redact(in.Source), URL: locate(s, in.Source)}
			return out.fill(ctx, fresh, source, in.Release, filepath.Join(dir, downloadsFolder))
		})
		return errors.Join(err, host.Close())
	})
	if err != nil && absent != nil {
		_ = os.Remove(dir) // it stays if it holds downloads to resume
	}
	return out, err
}

func (o *cloneOutput) fill(ctx context.Context, s *porcelain.Session, source remote, release, incoming string) (err error) {
	var in fetchInput
	if release != "" {
		if isPack(source.URL) {
			return object.Invalidf("%s is one pack, so there is no release to choose", source.Name).WithRemedy("leave out --release")
		}
		in.Refspecs = []string{releasePrefix + release}
	}
	// The first search builds the text index, faster than arriving versions would.
	if err := s.Workspace.Store.DeferIndexes(); err != nil {
		return err
	}
	if o.fetchOutput, err = fetchFrom(ctx, s, source, in, incoming); err != nil {
		return err
	}
	for _, err := range s.View.Entities(object.KindClaim) {
		if err != nil {
			return err
		}
		o.Claims++
	}
	for range s.View.Entities(object.KindEvidence) {
		o.evidence = true
		break
	}
	if isPack(source.URL) {
		return nil
	}
	return saveRow(s, remoteTable, defaultRemote, remote{Name: defaultRemote, URL: source.URL})
}
