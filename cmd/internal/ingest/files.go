package ingest

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"path"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// A keptFile is an input file as it was saved, byte for byte.
type keptFile struct {
	artifact object.Artifact
	// held means that a record's body reaches these very bytes, so they need no artifact.
	held                    bool
	restricted, quarantined bool
	// keys holds the [object.Origin.FileKey] of each record in it, by which a later restriction or takedown finds it.
	keys map[object.CID]bool
}

func (p *Plan) file(name string) *keptFile {
	if p.files[name] == nil {
		p.files[name] = &keptFile{keys: map[object.CID]bool{}}
	}
	return p.files[name]
}

// mark gives a file the marks of a record in it.
func (f *keptFile) mark(r *Record) {
	f.restricted, f.quarantined = f.restricted || r.Restricted, f.quarantined || r.Quarantined
}

// keepFiles spools the files that a record came from, and adds the record's own blocks to its frame.
func (p *Plan) keepFiles(r *Record, f *frame) error {
	for _, name := range append([]string{r.File}, r.OtherFiles...) {
		kept := p.file(name)
		if kept.artifact.Content.IsZero() {
			if err := p.spoolFile(name, kept); err != nil {
				return err
			}
		}
		_, held := r.blocks[kept.artifact.Content]
		kept.held = kept.held || held
		kept.mark(r)
	}
	for c, data := range r.blocks {
		f.Blocks = append(f.Blocks, spooledBlock{c, data})
	}
	if file := p.file(r.File); !file.restricted {
		for _, e := range f.Entries {
			e.Version.Origin.File = object.Mention{CID: file.artifact.Content}
		}
	}
	return p.noteKeys(r, f.Entries[0].Version.Origin)
}

// noteKeys ties a record's files to it. One that is stored already may go on naming the file that it first came in.
func (p *Plan) noteKeys(r *Record, origins ...*object.Origin) error {
	heads, err := p.store.Heads(r.entities[0].ID)
	for _, head := range heads {
		if head.Origin != nil {
			origins = append(origins, head.Origin)
		}
	}
	for _, origin := range origins {
		for _, name := range append([]string{r.File}, r.OtherFiles...) {
			p.file(name).keys[origin.FileKey()] = true
		}
	}
	return p.abort(err)
}

func (p *Plan) spoolFile(name string, kept *keptFile) error {
	file, err := p.tree.open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	content, size, err := object.WriteFile(p.records, io.TeeReader(file, hash))
	if err != nil {
		return p.abort(err)
	}
	kept.artifact = object.Artifact{
		Content: content, Size: size, SHA256: hex.EncodeToString(hash.Sum(nil)),
		MediaType: "application/octet-stream", Description: "the imported file " + OneLine(path.Base(name)),
	}
	return nil
}

// describeFiles gives each kept file an artifact, which keeps it from being collected as garbage.
func (p *Plan) describeFiles() error {
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		kept := p.files[name]
		id := object.DeriveEntityID(object.KindArtifact, "imported file", kept.artifact.SHA256)
		if _, twin := p.places[id]; twin || kept.held || kept.artifact.Content.IsZero() {
			continue
		}
		p.places[id] = Place{File: name}
		version := &object.Version{Entity: id, Restricted: kept.restricted, Quarantined: kept.quarantined}
		if delete(kept.keys, kept.artifact.Content); len(kept.keys) > 0 {
			version.Origin = &object.Origin{Format: "file", ID: id.String()}
			for _, key := range slices.SortedFunc(maps.Keys(kept.keys), object.CID.Compare) {
				version.Origin.Mentions = append(version.Origin.Mentions, key.String())
			}
		}
		e, err := newEntry(version, &kept.artifact)
		if err != nil {
			return err
		}
		e.StandIn = true
		if err := p.records.write(&frame{Entries: []entry{e}}); err != nil {
			return err
		}
	}
	return nil
}
