package packs

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

// Contents describes a pack to be written from a store.
type Contents struct {
	Roots []object.CID
	// Order lists blocks to write first, so that related ones share a frame.
	Order []object.CID
	// Extra holds blocks that are not in the store.
	Extra          object.Blocks
	WithRestricted bool
	// Banned maps bodies that must be left out to the notices that say so.
	Banned map[object.CID]object.Block
}

type overlay struct {
	Contents
	below object.Getter
}

func (o overlay) Get(c object.CID) ([]byte, error) {
	if _, banned := o.Banned[c]; banned {
		return nil, object.Missing(c)
	}
	if data, found := o.Extra[c]; found {
		return data, nil
	}
	return o.below.Get(c)
}

// Written counts what went into a pack.
type Written struct {
	Objects  int `json:"objects"`
	Withheld int `json:"withheld"`
}

// fill puts the contents into a pack.
func (c Contents) fill(ctx context.Context, s *work.Store, view index.View, w *pack.Writer) (Written, error) {
	view = Whole(view)
	walk := ClosureOf(view, w, c.WithRestricted)
	if walk.From = (overlay{c, view}); c.WithRestricted && len(c.Roots) > 0 {
		if manifest, err := object.Load[*object.Manifest](walk.From, c.Roots[0]); err == nil {
			walk.Restricted = repeatsOutsider(view, walk.From, manifest)
		}
	}
	kept := walk.Notice
	walk.Notice = func(body object.CID) (object.Block, error) {
		if notice, banned := c.Banned[body]; banned {
			return notice, nil
		}
		return kept(body)
	}
	progress := s.Progress("packing", int64(len(c.Order)))
	defer progress.Done()
	for part := range slices.Chunk(slices.Concat(c.Order, c.Roots), 20_000) {
		view.ReadAhead(nil, part)
		if err := walk.Add(ctx, part...); err != nil {
			return Written{}, err
		}
		progress.Add(int64(len(part)))
	}
	if err := PutNotices(s, walk); err != nil {
		return Written{}, err
	}
	return Written{w.Len(), walk.Withheld()}, nil
}

// repeatsOutsider finds the originals that repeat a restricted record which is not in the release.
// Even a release with restricted bodies leaves them out, since no reader of it could know to guard them.
func repeatsOutsider(view index.View, from object.Getter, manifest *object.Manifest) func(object.Block) (bool, error) {
	inside := sync.OnceValue(func() map[object.CID]bool {
		versions := map[object.CID]bool{}
		for version := range object.Listed(from, manifest.Versions) { // the walk reports a missing page
			versions[version] = true
		}
		return versions
	})
	restrictions := object.NewRestrictions(view)
	repeats := view.Repeats(func(version object.Record) (bool, error) {
		if inside()[version.CID] {
			return false, nil
		}
		if erased, err := view.IsWithheld(version.Body); erased || err != nil {
			return true, err
		}
		return restrictions.Covers(version)
	})
	return func(block object.Block) (bool, error) {
		if !IsFile(block) {
			return false, nil
		}
		return repeats(block.CID)
	}
}

// IsFile reports whether a block is a file or a part of one, and no body.
func IsFile(block object.Block) bool {
	kind := object.KindOf(block)
	return kind == "" || kind == object.KindChunks
}

type byteCounter struct{ bytes int64 }

func (c *byteCounter) Write(p []byte) (int, error) {
	c.bytes += int64(len(p))
	return len(p), nil
}

// WriteFile writes the contents as a pack file, and returns its size. A dry run only measures it.
// The view must be from after [index.EnsureAllButText].
func (c Contents) WriteFile(ctx context.Context, s *work.Store, view index.View, path string) (written Written, size int64, err error) {
	if s.DryRun {
		var counter byteCounter
		w, err := pack.NewWriter(&counter, c.Roots...)
		if err != nil {
			return written, 0, err
		}
		written, err = c.fill(ctx, s, view, w)
		err = cmp.Or(err, w.Close())
		return written, counter.bytes, err
	}
	err = pack.WriteFile(path, c.Roots, func(w *pack.Writer) (err error) {
		written, err = c.fill(ctx, s, view, w)
		return err
	})
	if err != nil {
		return written, 0, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return written, 0, err
	}
	return written, info.Size(), nil
}

// PutNotices accounts, with the store's journal key, for what a walk held back.
func PutNotices(s *work.Store, walk *pack.Closure) error {
	if walk.Withheld() == 0 {
		return nil
	}
	key, err := s.Root.JournalKey()
	if err != nil {
		return err
	}
	return walk.PutNotices(key)
}

// Whole undoes what a view hides from an agent. It is for choosing and packing,
// which must tell what is restricted from what is missing, and show no content.
func Whole(view index.View) index.View { return index.View{Reader: view.Reader.Whole()} }
