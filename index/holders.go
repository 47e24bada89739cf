package index

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// The holder table leads from a block back to the versions that need it. Its keys hold no values.
const (
	holderTable = "holders"
	keyHolder   = 'h' // block, version
	keyPart     = 'p' // declaration or module, module that lists it
	keyStating  = 's' // statement hash, 0, version of a formalization
	keyMeaning  = 'm' // meaning hash, 0, version of evidence or a review that gives it
)

func init() {
	indexers = append(indexers, refs.Indexer{Name: holderTable, Version: 4, Index: indexHolders})
}

func holderKey(key byte, block object.CID) []byte { return block.Append([]byte{key}) }

func statingKey(hash string) []byte { return append(append([]byte{keyStating}, hash...), 0) }

func meaningKey(hash string) []byte { return append(append([]byte{keyMeaning}, hash...), 0) }

// meaningsIn returns the statements to which a version gives a meaning hash.
func meaningsIn(from object.Getter, version object.Record) (found []object.Restatement) {
	if version.Of != object.KindEvidence && version.Of != object.KindReview {
		return nil
	}
	// One that is withheld gives none, and nor does one of format 1, which need not be decoded.
	data, err := from.Get(version.Body)
	if err != nil || !bytes.Contains(data, []byte("meaning_hash")) {
		return nil
	}
	var statements, meanings string
	switch body, _ := object.Decode(data); body := body.(type) {
	case *object.Evidence:
		if body.Check != nil {
			statements, meanings = body.Check.StatementHash, body.Check.MeaningHash
		}
	case *object.Review:
		statements, meanings = body.StatementHash, body.MeaningHash
	}
	hashes := strings.Split(statements, "+")
	for i, meaning := range strings.Split(meanings, "+") {
		if meaning != "" && i < len(hashes) {
			found = append(found, object.Restatement{StatementHash: hashes[i], MeaningHash: meaning})
		}
	}
	return found
}

func indexHolders(tx *refs.Tx, changes []refs.Change) error {
	table := tx.WriteIndex(holderTable)
	for _, change := range changes {
		for _, version := range change.Added {
			blocks, err := heldBy(tx, version, table)
			if err != nil {
				return err
			}
			for _, block := range blocks {
				if err := table.Set(version.CID.Append(holderKey(keyHolder, block)), nil); err != nil {
					return err
				}
			}
			if version.Of == object.KindFormalization {
				if body, err := object.Load[*object.Formalization](tx, version.Body); err == nil && body.Elaborated() {
					if err := table.Set(version.CID.Append(statingKey(body.StatementHash)), nil); err != nil {
						return err
					}
				}
			}
			for _, known := range meaningsIn(tx, version) {
				if err := table.Set(version.CID.Append(meaningKey(known.MeaningHash)), nil); err != nil {
					return err
				}
			}
			if err := indexOriginals(tx, version, blocks); err != nil {
				return err
			}
		}
	}
	return nil
}

// heldBy lists a version's body and all that it needs. An environment is no one's, and a release lists other versions.
// Many results share a module, so it indexes the parts of each once, and lists only the module.
func heldBy(from object.Getter, version object.Record, table refs.TableWriter) ([]object.CID, error) {
	if version.Of == object.KindEnvironment || version.Of == object.KindRelease {
		return nil, nil
	}
	var held []object.CID
	for pending := []object.CID{version.Body}; len(pending) > 0; pending = pending[1:] {
		block := object.Block{CID: pending[0]}
		if block.CID.Codec() == object.DagCBOR {
			var err error
			if block.Data, err = from.Get(block.CID); object.HasCode(err, object.CodeMissingObject) {
				held = append(held, block.CID)
				continue
			} else if err != nil {
				return nil, err
			}
		}
		if kind := object.KindOf(block); kind == object.KindEnvironment || kind == object.KindVersion {
			continue
		}
		if object.KindOf(block) == object.KindModule {
			if err := indexParts(from, table, block.CID); err != nil {
				return nil, err
			}
			held = append(held, block.CID)
			continue
		}
		links, err := object.Links(block)
		if err != nil {
			return nil, err
		}
		if object.KindOf(block) == object.KindEvidence {
			// What evidence is about has versions of its own, and only they say who may read it.
			if evidence, err := object.Load[*object.Evidence](from, block.CID); err == nil {
				links = slices.DeleteFunc(links, func(link object.CID) bool { return link == evidence.Subject })
			}
		}
		held = append(held, block.CID)
		for _, link := range links {
			// Only bodies can lead back to one another.
			if link.Codec() != object.DagCBOR || !slices.Contains(held, link) && !slices.Contains(pending, link) {
				pending = append(pending, link)
			}
		}
	}
	return held, nil
}

func indexParts(from object.Getter, table refs.TableWriter, whole object.CID) error {
	if whole.Codec() != object.DagCBOR {
		return nil
	}
	data, err := from.Get(whole)
	if object.HasCode(err, object.CodeMissingObject) {
		return nil
	}
	var parts []object.CID
	if kind := object.KindOf(object.Block{CID: whole, Data: data}); kind == object.KindModule || kind == object.KindChunks {
		parts, err = object.Links(object.Block{CID: whole, Data: data})
	}
	for i, part := range parts {
		key := whole.Append(holderKey(keyPart, part))
		if i == 0 {
			if _, done, err := table.Get(key); done || err != nil {
				return err
			}
		}
		if err := cmp.Or(table.Set(key, nil), indexParts(from, table, part)); err != nil {
			return err
		}
	}
	return err
}

// anyHolder is [View.anyVersion] for the versions that need a block, directly or through modules.
func (v View) anyHolder(block object.CID, test func(object.Record) (bool, error)) (passed, listed bool, err error) {
	seen := map[object.CID]bool{block: true}
	for pending := []object.CID{block}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		passed, held, err := v.anyVersion(holderKey(keyHolder, next), test)
		if listed = listed || held; passed || err != nil {
			return passed, listed, err
		}
		for row, err := range v.Index(holderTable).Scan(holderKey(keyPart, next)) {
			var whole object.CID
			if err == nil {
				whole, err = object.CIDFromBytes(row.Key[1+object.CIDSize:])
			}
			if err != nil {
				return false, listed, err
			}
			if !seen[whole] {
				seen[whole], pending = true, append(pending, whole)
			}
		}
	}
	return false, listed, nil
}

// anyVersion reports whether a version listed under that key passes the test, and whether any is listed.
func (v View) anyVersion(key []byte, test func(object.Record) (bool, error)) (passed, listed bool, err error) {
	for row, err := range v.Index(holderTable).Scan(key) {
		var c object.CID
		var version object.Record
		if err == nil {
			c, err = object.CIDFromBytes(row.Key[len(row.Key)-object.CIDSize:])
		}
		if err == nil {
			version, err = object.LoadRecord(v, c)
		}
		if err == nil {
			passed, err = test(version)
		}
		if listed = true; passed || err != nil {
			return passed, listed, err
		}
	}
	return false, listed, nil
}

// Stating returns every version of a formalization, of any claim, that has had
// that statement hash. It needs [EnsureAllButText].
func (v View) Stating(hash string) (versions []object.Record, err error) {
	_, _, err = v.anyVersion(statingKey(hash), func(version object.Record) (bool, error) {
		versions = append(versions, version)
		return false, nil
	})
	return versions, err
}

// Meaning returns the statement hashes to which any evidence or review, trusted
// or not, gives that meaning hash. It needs [EnsureAllButText].
func (v View) Meaning(hash string) (statements []string, err error) {
	_, _, err = v.anyVersion(meaningKey(hash), func(version object.Record) (bool, error) {
		for _, known := range meaningsIn(v, version) {
			if known.MeaningHash == hash && !slices.Contains(statements, known.StatementHash) {
				statements = append(statements, known.StatementHash)
			}
		}
		return false, nil
	})
	return statements, err
}

// Holders returns every version that has the block as its body, or as a file of
// that body or a part of one. It needs [EnsureAllButText].
func (v View) Holders(block object.CID) (versions []object.Record, err error) {
	_, _, err = v.anyHolder(block, func(version object.Record) (bool, error) {
		versions = append(versions, version)
		return false, nil
	})
	return versions, err
}
