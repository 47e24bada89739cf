package remotes

import (
	"context"
	"os"
	"path/filepath"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/transport"
	"github.com/mathclaim/mcl/verify"
)

// downloadsFolder waits in the target folder between an interrupted clone and the next.
const downloadsFolder = ".mcl-incoming"

// A Cloned is a store that was just made.
type Cloned struct {
	Path string `json:"path"`
	Fetched
	Claims int `json:"claims"`
	// HasEvidence is set if there is anything to replay.
	HasEvidence bool `json:"-"`
}

// Clone makes a store in dir from a pack, a remote or a store, or from just one release of a remote.
func Clone(ctx context.Context, s *work.Store, near work.Neighbours, location, dir, release string) (out Cloned, err error) {
	if err := transport.CheckLocation(location); err != nil {
		return out, err
	}
	if out.Path = dir; s.DryRun {
		if workspace.Root(dir).Exists() {
			return out, object.Errorf(object.BadInput, workspace.CodeStoreExists, "there is a store in %s already", dir).WithRemedy("choose another folder")
		}
		if dir, err = os.MkdirTemp("", "mcl-clone-"); err != nil {
			return out, err
		}
		defer func() { _ = os.RemoveAll(dir) }()
	}
	_, absent := os.Stat(dir)
	_, err = workspace.CreateFilled(dir, verify.DefaultPolicy(), func(draft workspace.Root) error {
		caller := work.Caller{Dir: string(draft), Environ: s.Environ, Actor: s.Actor, Interactive: s.Interactive}
		return near.Visit(ctx, caller, func(fresh *work.Store) error {
			source := Remote{Name: transport.Redact(location), URL: locate(s, location)}
			return out.fill(ctx, fresh, near, source, release, filepath.Join(dir, downloadsFolder))
		})
	})
	if err != nil && absent != nil {
		_ = os.Remove(dir) // it stays if it holds downloads to resume
	}
	return out, err
}

func (o *Cloned) fill(ctx context.Context, s *work.Store, near work.Neighbours, source Remote, release, incoming string) (err error) {
	var in Transfer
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
	if o.Fetched, err = fetchFrom(ctx, s, near, source, in, incoming); err != nil {
		return err
	}
	for _, err := range s.View.Entities(object.KindClaim) {
		if err != nil {
			return err
		}
		o.Claims++
	}
	for range s.View.Entities(object.KindEvidence) {
		o.HasEvidence = true
		break
	}
	if o.isPack {
		return nil
	}
	return s.SaveLocal(remoteTable, []byte(defaultRemote), Remote{Name: defaultRemote, URL: source.URL})
}
