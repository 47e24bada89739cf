package packs

import (
	"cmp"
	"slices"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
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
