package pack_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

func TestAReleaseIsWhatItsManifestLists(t *testing.T) {
	blocks := object.Blocks{}
	save := func(body object.Body) object.CID { return must(object.Save(blocks, body)) }
	claim := func(name string) *object.Version {
		return &object.Version{Entity: object.NewEntityID(), Of: object.KindClaim, Body: save(&object.Claim{Text: name}), Actor: object.Actor{Name: "alice"}}
	}
	listed, smuggled := claim("listed"), claim("smuggled")
	manifest := func(claims, versions object.CID) object.CID {
		page := func(c object.CID) []object.CID { return []object.CID{save(&object.Page{Versions: []object.CID{c}})} }
		return save(&object.Manifest{Profile: object.ProfileLocal, Claims: page(claims), Versions: page(versions)})
	}
	read := func(manifest, covered object.CID) (object.Graph, error) {
		var file bytes.Buffer
		w := must(pack.NewWriter(&file, manifest, save(&object.Cover{Tag: "v1", Manifest: covered})))
		var err error
		for c, data := range blocks {
			err = errors.Join(err, w.Put(object.Block{CID: c, Data: data}))
		}
		must(0, errors.Join(err, w.Close()))
		return must(pack.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))).Graph(t.Context())
	}

	honest, unlisted, noVersion := manifest(save(listed), save(listed)), manifest(save(smuggled), save(listed)), manifest(listed.Body, listed.Body)
	if graph := must(read(honest, honest)); len(must(graph.Heads(listed.Entity))) != 1 || len(must(graph.Heads(smuggled.Entity))) != 0 {
		t.Error("the graph is not the listed versions alone")
	}
	for name, roots := range map[string][2]object.CID{
		"another release's cover": {honest, unlisted}, "an unlisted claim": {unlisted, unlisted}, "a body for a version": {noVersion, noVersion},
	} {
		if _, err := read(roots[0], roots[1]); !object.HasCode(err, object.CodeCorrupt) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
