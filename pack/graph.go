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
// graph: those that the manifest lists, or all if the pack is no release.
// Bodies stay in the file, so keep the reader open.
func (r *Reader) Graph(ctx context.Context) (object.Graph, error) {
	unseen, err := r.listedVersions()
	if err != nil {
		return nil, err
	}
	catalog := object.NewCatalog(r)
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
			if err := catalog.Add(record); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for absent := range unseen {
		return nil, corrupt("its manifest lists %s, which is not a version in it", absent).WithObject(absent.String())
	}
	return catalog, nil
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
