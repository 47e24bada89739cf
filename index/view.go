// Package index derives look-up tables from a store's versions. Each table is
// updated in the same write as the versions, and can be rebuilt from them.
package index

import (
	"bytes"
	"cmp"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// indexers holds every table's indexer. Each table's file appends its own.
var indexers = []refs.Indexer{{Name: linkTable, Version: 1, Eager: true, Index: indexLinks}}

// Indexers returns what [refs.Options] needs to maintain every table.
func Indexers() []refs.Indexer { return slices.Clone(indexers) }

// A View is a store read together with its indexes. It is an [object.Graph].
type View struct{ *refs.Reader }

var _ object.Graph = View{}

// The link table and its keys.
const (
	linkTable = "links"
	keyAbout  = 'a' // subject, kind, 0, version: its likeness, if it has one
	keyName   = 'n' // name, 0, kind, 0, entity
)

func aboutPrefix(subject object.EntityID, kind object.Kind) []byte {
	prefix := append([]byte{keyAbout}, subject[:]...)
	if kind == "" {
		return prefix
	}
	return append(append(prefix, kind...), 0)
}

func nameKeys(heads []object.Record) [][]byte {
	var keys [][]byte
	for _, head := range heads {
		for _, name := range append([]string{head.Name}, head.Aliases...) {
			if name != "" {
				keys = append(keys, slices.Concat([]byte{keyName}, []byte(name+"\x00"+string(head.Of)+"\x00"), head.Entity[:]))
			}
		}
	}
	return keys
}

func indexLinks(tx *refs.Tx, changes []refs.Change) error {
	table := tx.WriteIndex(linkTable)
	for _, change := range changes {
		for _, key := range nameKeys(change.Before) {
			if err := table.Delete(key); err != nil {
				return err
			}
		}
		for _, key := range nameKeys(change.After) {
			if err := table.Set(key, nil); err != nil {
				return err
			}
		}
		versions, isLone := change.Added, len(change.Before)+len(change.Added) == 1
		if mayBeAlike(change.Kind) {
			versions = slices.Concat(change.Before, versions) // so that they lose their likeness
		}
		for _, version := range versions {
			subjects, err := object.Subjects(tx, version)
			for i := 0; i < len(subjects) && err == nil; i++ {
				var value []byte
				if isLone {
					value, err = likenessOf(tx, version, subjects[i])
				}
				err = cmp.Or(err, table.Set(version.CID.Append(aboutPrefix(subjects[i], version.Of)), value))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// About implements [object.Graph].
func (v View) About(id object.EntityID, kinds ...object.Kind) ([]object.Record, error) {
	rows, err := v.about(id, kinds)
	if err != nil {
		return nil, err
	}
	return v.load(rows)
}

type aboutRow struct {
	version object.CID
	isAlike bool
	likeness
}

func (v View) about(id object.EntityID, kinds []object.Kind) (rows []aboutRow, err error) {
	prefix := aboutPrefix(id, "")
	kindAt := len(prefix)
	if len(kinds) == 1 {
		prefix = aboutPrefix(id, kinds[0])
	}
	for row, err := range v.Index(linkTable).Scan(prefix) {
		if err != nil {
			return nil, err
		}
		cidAt := len(row.Key) - object.CIDSize
		if len(kinds) > 1 && !slices.Contains(kinds, object.Kind(row.Key[kindAt:cidAt-1])) {
			continue
		}
		found := aboutRow{isAlike: len(row.Value) == likenessSize}
		if found.version, err = object.CIDFromBytes(row.Key[cidAt:]); err != nil {
			return nil, err
		} else if found.isAlike {
			found.likeness = likenessFrom(row.Value)
		}
		rows = append(rows, found)
	}
	return rows, nil
}

func (v View) load(rows []aboutRow) (records []object.Record, err error) {
	for _, row := range rows {
		record, err := object.LoadRecord(v, row.version)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

// A Named is an entity found by its name or an alias.
type Named struct {
	Name   string
	Kind   object.Kind
	Entity object.EntityID
}

// Named returns the entities that have that name, with its accents composed or apart. Kinds, if given, narrow the list.
func (v View) Named(name string, kinds ...object.Kind) (found []Named, err error) {
	for _, spelling := range slices.Compact(slices.Sorted(slices.Values([]string{name, norm.NFC.String(name), norm.NFD.String(name)}))) {
		more, err := v.NamedWithPrefix(spelling+"\x00", 0, kinds...)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

// NamedWithPrefix returns the entities with a name that starts with prefix, by
// name: up to limit of them, or all if limit is 0.
func (v View) NamedWithPrefix(prefix string, limit int, kinds ...object.Kind) ([]Named, error) {
	var found []Named
	for row, err := range v.Index(linkTable).Scan(append([]byte{keyName}, prefix...)) {
		if err != nil || limit > 0 && len(found) == limit {
			return found, err
		}
		idAt := len(row.Key) - len(object.EntityID{})
		name, kind, _ := bytes.Cut(row.Key[1:idAt-1], []byte{0})
		if len(kinds) == 0 || slices.Contains(kinds, object.Kind(kind)) {
			found = append(found, Named{string(name), object.Kind(kind), object.EntityID(row.Key[idAt:])})
		}
	}
	return found, nil
}
