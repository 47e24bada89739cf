package packs

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/refs"
)

// ReleaseID returns the entity that records a release. It derives from the
// content, so two stores that use one tag never conflict.
func ReleaseID(release *object.Release) object.EntityID {
	return object.DeriveEntityID(object.KindRelease, release.Tag, release.Manifest.String(), release.Cover.String())
}

// A Recorded is a release as a store remembers it.
type Recorded struct {
	*object.Release
	Head object.Record
}

// RecordedReleases lists the releases that are not retracted, by tag and then newest first.
func RecordedReleases(view index.View) ([]Recorded, error) {
	var releases []Recorded
	for id, err := range view.Entities(object.KindRelease) {
		if err != nil {
			return nil, err
		}
		heads, err := view.Heads(id)
		if err != nil {
			return nil, err
		}
		head, _ := object.Current(heads)
		release, err := object.Load[*object.Release](view, head.Body)
		if err != nil && !object.HasCode(err, object.CodeMissingObject) {
			return nil, err
		}
		if err == nil && !head.Retracted && !release.Cover.IsZero() {
			releases = append(releases, Recorded{release, head})
		}
	}
	slices.SortStableFunc(releases, func(a, b Recorded) int {
		return cmp.Or(cmp.Compare(a.Tag, b.Tag), cmp.Compare(b.Head.Time, a.Head.Time))
	})
	return releases, nil
}

// Tagged returns the one release with that tag.
func Tagged(releases []Recorded, tag string) (Recorded, error) {
	matches := slices.DeleteFunc(slices.Clone(releases), func(r Recorded) bool { return r.Tag != tag })
	if len(matches) == 0 {
		return Recorded{}, object.Errorf(object.BadInput, object.CodeNotFound, "this store has no release %s", tag).
			WithObject(tag).WithRemedy("list them with `mcl show-ref 'refs/release/*'`")
	}
	if slices.ContainsFunc(matches, func(r Recorded) bool { return r.Manifest != matches[0].Manifest }) {
		return Recorded{}, object.Errorf(object.No, object.CodeConflict, "several different releases are tagged %s", tag).
			WithObject(tag).WithRemedy("build it again with `mcl release build --replace`")
	}
	return matches[0], nil
}

// JournalHeads returns the head of every journal in a store.
func JournalHeads(store *refs.Reader) ([]object.JournalHead, error) {
	heads := []object.JournalHead{}
	for ref, err := range store.Refs(refs.JournalPrefix) {
		if err != nil {
			return nil, err
		}
		for _, target := range ref.Targets {
			entry, err := object.Load[*object.JournalEntry](store, target)
			if err != nil {
				return nil, err
			}
			heads = append(heads, object.JournalHead{Journal: entry.Journal, Sequence: entry.Sequence, Entry: object.Mention{CID: target}})
		}
	}
	return heads, nil
}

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

// Fill puts the contents into a pack.
func (c Contents) Fill(ctx context.Context, s *porcelain.Session, view index.View, w *pack.Writer) (Written, error) {
	walk := ClosureOf(view, w)
	walk.From, walk.WithRestricted = overlay{c, view}, c.WithRestricted
	kept := walk.Notice
	walk.Notice = func(body object.CID) (object.Block, error) {
		if notice, banned := c.Banned[body]; banned {
			return notice, nil
		}
		return kept(body)
	}
	progress := s.Progress("packing", int64(len(c.Order)))
	defer progress.Done()
	for part := range slices.Chunk(slices.Concat(c.Order, c.Roots), 1000) {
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

// WriteFile writes the contents as a pack file.
func (c Contents) WriteFile(ctx context.Context, s *porcelain.Session, view index.View, path string) (written Written, err error) {
	err = pack.WriteFile(path, c.Roots, func(w *pack.Writer) (err error) {
		written, err = c.Fill(ctx, s, view, w)
		return err
	})
	return written, err
}

// PutNotices accounts, with the store's journal key, for what a walk held back.
func PutNotices(s *porcelain.Session, walk *pack.Closure) error {
	if walk.Withheld() == 0 {
		return nil
	}
	key, err := s.Root.JournalKey()
	if err != nil {
		return err
	}
	return walk.PutNotices(key)
}
