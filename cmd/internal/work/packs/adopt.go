package packs

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// Adopt checks a pack and records its versions in the store's own journal.
func Adopt(ctx context.Context, s *work.Store, r *pack.Reader) (Arrived, *pack.Release, error) {
	release, err := releaseOf(r)
	if err != nil {
		return Arrived{}, nil, err
	}
	in := NewIntake(s, r)
	defer in.stage.Discard()
	if err := in.Check(ctx, r.Roots(), release != nil); err != nil {
		return Arrived{}, nil, err
	}
	if err := checkPublisher(s.Policy, release); err != nil || s.DryRun {
		return in.Arrived, release, err
	}
	if err := r.CheckManifest(); err != nil {
		return Arrived{}, nil, err
	}
	if err := in.Store(); err != nil {
		return Arrived{}, nil, err
	}
	if err := adoptVersions(ctx, s, r, in.Versions); err != nil {
		return Arrived{}, nil, err
	}
	if release != nil {
		body := &object.Release{Tag: release.Cover.Tag, Manifest: release.CID, Cover: r.Roots()[1]}
		err = s.Write(func(w *work.Writer) error {
			if heads, err := w.HeadCIDs(ReleaseID(body)); len(heads) > 0 || err != nil {
				return err
			}
			_, err := w.Put(work.Draft{Entity: ReleaseID(body), Name: body.Tag, Body: body})
			return err
		})
	}
	if err == nil {
		err = in.Finish()
	}
	return in.Arrived, release, err
}

// codeWriterNotPermitted means that the policy lists who may write, and none of them signed the pack.
const codeWriterNotPermitted = "writer_not_permitted"

// checkPublisher holds a pack, which has no journal, to the list of permitted writers.
func checkPublisher(policy verify.Policy, release *pack.Release) error {
	var signer object.PublicKey
	if release != nil {
		signer, _ = object.Signer(release.Cover) // fsck has passed it
	}
	if policy.MayWrite(signer) {
		return nil
	}
	return object.Errorf(object.No, codeWriterNotPermitted, "the policy lists who may write here, and none of them signed this pack").
		WithRemedy("get a release signed with --key, and trust that key with `mcl trust add NAME KEY.pub --role writer`")
}

// adoptVersions takes evidence last, so that an interruption leaves no result
// without the reviews that weigh against it.
func adoptVersions(ctx context.Context, s *work.Store, r *pack.Reader, expected int) error {
	progress := s.Progress("recording versions", int64(expected))
	defer progress.Done()
	// One lot is recorded while the next is read.
	recording, ctx := errgroup.WithContext(ctx)
	recording.SetLimit(1)
	var waiting []object.Record
	flush := func() {
		lot := waiting
		waiting = nil
		recording.Go(func() error {
			defer progress.Add(int64(len(lot)))
			return s.Workspace.Store.Update(refs.UpdateOptions{IdempotencyKey: s.IdempotencyKey, Checked: true}, func(tx *refs.Tx) error {
				err := ctx.Err() // Nothing follows a lot that failed.
				for i := 0; i < len(lot) && err == nil; i++ {
					err = tx.Adopt(lot[i])
				}
				return err
			})
		})
	}
	adopt := func(version object.Record) error {
		if waiting = append(waiting, version); len(waiting) == VersionsPerUpdate {
			flush()
		}
		return ctx.Err()
	}
	var evidence []object.CID
	err := r.Versions(ctx, func(version object.Record) error {
		if version.Of != object.KindEvidence {
			return adopt(version)
		}
		evidence = append(evidence, version.CID)
		return nil
	})
	for ; err == nil && len(evidence) > 0; evidence = evidence[1:] {
		var version object.Record
		if version, err = object.LoadRecord(s.View, evidence[0]); err == nil {
			err = adopt(version)
		}
	}
	if err == nil {
		flush()
	}
	return cmp.Or(recording.Wait(), err)
}
