package pack

import (
	"context"
	"sync"

	"github.com/mathclaim/mcl/object"
)

// A Release is the two roots of a release pack.
type Release struct {
	// CID names the manifest, and so the release.
	CID      object.CID
	Manifest *object.Manifest
	Cover    *object.Cover
}

// Release returns the release that the pack holds, or nil if its first root
// is no manifest. It does not check the cover's signature.
func (r *Reader) Release() (*Release, error) {
	if len(r.roots) != 2 {
		return nil, nil
	}
	for i, kind := range []object.Kind{object.KindManifest, object.KindCover} {
		data, err := r.Get(r.roots[i])
		if object.HasCode(err, object.CodeMissingObject) {
			return nil, corrupt("its root %s is not in it", r.roots[i])
		}
		if err != nil || object.KindOf(object.Block{CID: r.roots[i], Data: data}) != kind {
			return nil, err
		}
	}
	manifest, err := object.Load[*object.Manifest](r, r.roots[0])
	if err != nil {
		return nil, err
	}
	cover, err := object.Load[*object.Cover](r, r.roots[1])
	if err != nil {
		return nil, err
	}
	if cover.Manifest != r.roots[0] {
		return nil, corrupt("its cover is that of another release")
	}
	return &Release{r.roots[0], manifest, cover}, nil
}

// Graph checks the pack as [Reader.Scan] does and returns its versions as a
// graph. Bodies stay in the file, so keep the reader open.
func (r *Reader) Graph(ctx context.Context) (object.Graph, error) {
	catalog := object.NewCatalog(r)
	if err := r.Versions(ctx, catalog.Add); err != nil {
		return nil, err
	}
	return catalog, nil
}

// Versions checks the pack as [Reader.Scan] does and visits, one at a time,
// the versions that its manifest lists, or all if it is no release.
func (r *Reader) Versions(ctx context.Context, visit func(object.Record) error) error {
	unseen, err := r.listedVersions()
	if err != nil {
		return err
	}
	var turn sync.Mutex
	err = r.Scan(ctx, func(blocks []object.Block) error {
		records, err := decodeVersions(blocks)
		if err != nil {
			return err
		}
		turn.Lock()
		defer turn.Unlock()
		for _, record := range records {
			if _, listed := unseen[record.CID]; unseen != nil && !listed {
				continue
			}
			delete(unseen, record.CID)
			if err := visit(record); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for absent := range unseen {
		return corrupt("its manifest lists %s, which is not a version in it", absent).WithObject(absent.String())
	}
	return nil
}

// CheckManifest confirms that a release lists each claim that it names.
func (r *Reader) CheckManifest() error {
	_, err := r.listedVersions()
	return err
}

// listedVersions returns nil for a pack that is no release.
func (r *Reader) listedVersions() (map[object.CID]struct{}, error) {
	release, err := r.Release()
	if release == nil {
		return nil, err
	}
	listed := map[object.CID]struct{}{}
	for version, err := range object.Listed(r, release.Manifest.Versions) {
		if err != nil {
			return nil, err
		}
		if listed[version] = struct{}{}; len(listed) > r.objects {
			return nil, corrupt("its manifest lists more versions than it holds")
		}
	}
	for claim, err := range object.Listed(r, release.Manifest.Claims) {
		if err != nil {
			return nil, err
		}
		if _, found := listed[claim]; !found {
			return nil, corrupt("its manifest names the claim %s and does not list it", claim)
		}
	}
	return listed, nil
}

func decodeVersions(blocks []object.Block) ([]object.Record, error) {
	var records []object.Record
	for _, block := range blocks {
		if object.KindOf(block) != object.KindVersion {
			continue
		}
		body, err := object.Decode(block.Data)
		if err != nil {
			return nil, err
		}
		if version, ok := body.(*object.Version); ok {
			records = append(records, object.Record{CID: block.CID, Version: version})
		}
	}
	return records, nil
}
