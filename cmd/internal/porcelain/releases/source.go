package releases

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/packs"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

// A source names a release: a pack file, or a tag of this store.
type source struct {
	Pack work.Path `json:"pack" arg:"[PACK]" help:"the release's pack"`
	Tag  string    `json:"tag" help:"the release's name, such as v1"`
}

// AdjustNeeds implements [porcelain.NeedsAdjuster].
func (in *source) AdjustNeeds(needs *porcelain.Needs) {
	if in.Tag != "" {
		needs.Store = porcelain.Reads
	}
}

// file returns the release's pack, which for a tag lasts until done is called.
func (in source) file(ctx context.Context, s *porcelain.Session) (path string, done func(), err error) {
	if (in.Pack == "") == (in.Tag == "") {
		return "", nil, work.Usagef("%s needs either a pack or the tag of a release in this store", s.Action.Name)
	}
	if in.Pack != "" {
		return string(in.Pack), func() {}, nil
	}
	releases, err := packs.RecordedReleases(s.View)
	if err != nil {
		return "", nil, err
	}
	release, err := packs.Tagged(releases, in.Tag)
	if err != nil {
		return "", nil, err
	}
	dir, err := os.MkdirTemp(s.Root.Path(), "outgoing-")
	if err != nil {
		return "", nil, err
	}
	path, done = filepath.Join(dir, "release"+pack.Extension), func() { _ = os.RemoveAll(dir) }
	if _, err := (packs.Contents{Roots: []object.CID{release.Manifest, release.Cover}}).WriteFile(ctx, s, s.View, path); err != nil {
		done()
		return "", nil, err
	}
	return path, done, nil
}

func notARelease(path string) error {
	return object.Errorf(object.BadInput, "not_a_release", "%s is a pack of loose objects, not a release", path).
		WithObject(path).WithRemedy("check it with `mcl fsck`, or build a release with `mcl release build`")
}

// An edition is an open release with the status of each of its claims, by name.
type edition struct {
	*packs.Opened
	path   string
	claims []verify.Status
}

func (in source) read(ctx context.Context, s *porcelain.Session, policy work.Path, use func(*edition) error) error {
	path, done, err := in.file(ctx, s)
	if err != nil {
		return err
	}
	defer done()
	opened, err := packs.Open(ctx, path, string(policy))
	if err != nil {
		return err
	}
	defer func() { _ = opened.Close() }()
	if opened.Release == nil {
		return notARelease(path)
	}
	e := &edition{Opened: opened, path: path}
	for id, err := range opened.Graph.Entities(object.KindClaim) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		status, err := verify.Assess(opened.Graph, opened.Policy, id)
		if err != nil {
			return err
		}
		e.claims = append(e.claims, status)
	}
	slices.SortStableFunc(e.claims, func(a, b verify.Status) int { return cmp.Compare(a.Name, b.Name) })
	return use(e)
}

// eachEntity visits the versions and heads of every entity in a graph.
func eachEntity(g object.Graph, visit func(versions, heads []object.Record) error) error {
	for _, kind := range object.Kinds() {
		for id, err := range g.Entities(kind) {
			if err != nil {
				return err
			}
			versions, err := g.Versions(id)
			if err != nil {
				return err
			}
			heads := versions
			if len(versions) > 1 {
				if heads, err = g.Heads(id); err != nil {
					return err
				}
			}
			if err := visit(versions, heads); err != nil {
				return err
			}
		}
	}
	return nil
}

// bodyOf returns nil for a body that is withheld.
func bodyOf(g object.Graph, version object.Record) (object.Body, error) {
	body, err := object.Load[object.Body](g, version.Body)
	if object.HasCode(err, object.CodeMissingObject) {
		return nil, nil
	}
	return body, err
}
