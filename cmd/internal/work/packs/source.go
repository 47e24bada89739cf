package packs

import (
	"context"
	"path/filepath"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

// codeNotARelease means that a release was needed, and the pack holds loose objects.
const codeNotARelease = "not_a_release"

// A Source names a release: a pack file, or a tag of this store.
type Source struct {
	Pack work.Path
	Tag  string
}

// WithFile calls use with the release's pack, which for a tag lasts only that long.
func (in Source) WithFile(ctx context.Context, s *work.Store, use func(path string) error) error {
	if (in.Pack == "") == (in.Tag == "") {
		return work.Usagef("%s needs either a pack or the tag of a release in this store", s.Operation)
	}
	if in.Pack != "" {
		return use(string(in.Pack))
	}
	releases, err := RecordedReleases(s.View)
	if err != nil {
		return err
	}
	release, err := Tagged(releases, in.Tag)
	if err != nil {
		return err
	}
	if err := index.EnsureAllButText(s.Workspace.Store); err != nil {
		return err
	}
	return s.Root.WithScratch(func(dir string) error {
		path := filepath.Join(dir, "release"+pack.Extension)
		if _, _, err := (Contents{Roots: []object.CID{release.Manifest, release.Cover}}).WriteFile(ctx, s, s.View, path); err != nil {
			return err
		}
		return use(path)
	})
}

// NotARelease is the error for a pack of loose objects where a release is needed.
func NotARelease(path string) error {
	return object.Errorf(object.BadInput, codeNotARelease, "%s is a pack of loose objects, not a release", path).
		WithObject(path).WithRemedy("check it with `mcl fsck`, or build a release with `mcl release build`")
}
