package index

import (
	"iter"
	"slices"
	"sync"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// An original is what an import keeps byte for byte: a whole file, or one record
// of it. It repeats the text of versions that do not link to it, so these rows of
// the holder table lead from an original, and from each of its chunks, to them.
const (
	keyImported = 'i' // file key, version that was read from that file
	keyRepeats  = 'o' // block, file key whose records it repeats
	keyRecord   = 'r' // block, version that keeps its own record there
)

// indexOriginals takes the blocks that the version holds.
func indexOriginals(tx *refs.Tx, version object.Record, held []object.CID) error {
	var rows [][]byte
	row := func(key byte, from, to object.CID) { rows = append(rows, to.Append(holderKey(key, from))) }
	parts := func(file object.CID) []object.CID {
		if file.Codec() == object.DagCBOR {
			if list, err := object.Load[*object.Chunks](tx, file); err == nil {
				return append(list.Chunks, file)
			}
		}
		return []object.CID{file}
	}
	for _, block := range held[min(len(held), 1):] {
		if all := parts(block); len(all) > 1 {
			for _, part := range all {
				row(keyRepeats, part, block)
			}
		}
	}
	if origin := version.Origin; origin != nil && version.Of != object.KindEdge {
		row(keyImported, origin.FileKey(), version.CID)
		var own []object.CID
		// Only a body that holds a file can keep an original.
		if len(held) > 1 {
			body, _ := object.Load[object.Body](tx, version.Body)
			if original := object.OriginalOf(body); !original.IsZero() {
				own = parts(original)
			} else if version.Of == object.KindArtifact && len(version.About) > 0 {
				own = held
			}
		}
		for _, block := range own {
			row(keyRecord, block, version.CID)
		}
		for _, mention := range origin.Mentions {
			if key, err := object.ParseCID(mention); err == nil {
				for _, block := range held[min(len(held), 1):] {
					row(keyRepeats, block, key)
				}
			}
		}
	}
	for _, key := range rows {
		if err := tx.WriteIndex(holderTable).Set(key, nil); err != nil {
			return err
		}
	}
	return nil
}

// Originals lists the blocks that may be an original or part of one. It may list
// one twice, or one that is absent. It needs [EnsureAllButText].
func (v View) Originals() iter.Seq2[object.CID, error] {
	return func(yield func(object.CID, error) bool) {
		var last object.CID
		for _, key := range []byte{keyImported, keyRepeats, keyRecord} {
			for row, err := range v.Index(holderTable).Scan([]byte{key}) {
				var block object.CID
				if err == nil {
					block, err = object.CIDFromBytes(row.Key[1 : 1+object.CIDSize])
				}
				if (block != last || err != nil) && !yield(block, err) {
					return
				}
				last = block
			}
		}
	}
}

// Repeats returns the test of whether a block is an original, or part of one, that
// repeats a chosen version. It needs [EnsureAllButText], and suits one state of the store.
func (v View) Repeats(chosen func(object.Record) (bool, error)) func(object.CID) (bool, error) {
	// A large file has many records, and is asked about once for each of its chunks.
	var files sync.Map
	inFile := func(key object.CID) (bool, error) {
		if found, known := files.Load(key); known {
			return found.(bool), nil
		}
		found, listed, err := v.anyVersion(holderKey(keyImported, key), chosen)
		if listed && err == nil {
			files.Store(key, found)
		}
		return found, err
	}
	return func(block object.CID) (bool, error) {
		if found, err := inFile(block); found || err != nil {
			return true, err
		}
		for row, err := range v.Index(holderTable).Scan(holderKey(keyRepeats, block)) {
			var key object.CID
			if err == nil {
				key, err = object.CIDFromBytes(row.Key[1+object.CIDSize:])
			}
			if err != nil {
				return true, err
			}
			if found, err := inFile(key); found || err != nil {
				return true, err
			}
		}
		found, _, err := v.anyVersion(holderKey(keyRecord, block), func(keeper object.Record) (bool, error) { return v.inRecord(keeper, chosen) })
		return found, err
	}
}

// inRecord reports whether another entity that came from the keeper's outside record is chosen.
// An artifact repeats only the record's main entity; any other original repeats all of it.
func (v View) inRecord(keeper object.Record, chosen func(object.Record) (bool, error)) (bool, error) {
	main := append(slices.Clone(keeper.About), keeper.Entity)[0]
	versions, err := v.Versions(main)
	if err == nil && keeper.Of != object.KindArtifact {
		var parts []object.Record
		parts, err = v.About(main, object.KindFormalization, object.KindEvidence)
		versions = append(versions, parts...)
	}
	if err != nil {
		return true, err
	}
	for _, version := range versions {
		if from := version.Origin; from != nil && from.Format == keeper.Origin.Format && from.ID == keeper.Origin.ID && version.Entity != keeper.Entity {
			if found, err := chosen(version); found || err != nil {
				return true, err
			}
		}
	}
	return false, nil
}
