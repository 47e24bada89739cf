package refs

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/mathclaim/mcl/object"
)

// An Indexer keeps one derived table in step with the versions. Its table can
// be dropped and rebuilt at any time, so it may depend on nothing but objects.
type Indexer struct {
	Name string
	// Version changes whenever the table's shape does, and forces a rebuild.
	Version int
	// Eager indexes are updated after each version, so that an update can read
	// them back, and are rebuilt on opening. The others are updated once per
	// update, and rebuilt by [Store.EnsureIndexes].
	Eager bool
	// Kind, if set, is the only kind that Index cares for. A rebuild reads no other.
	Kind object.Kind
	// Index applies changes, at most one per entity. A body may be missing.
	Index func(*Tx, []Change) error
}

// A Change is what happened to one entity. In a rebuild, Before is empty and
// Added holds every version.
type Change struct {
	Entity object.EntityID
	Kind   object.Kind
	Added  []object.Record
	// Before and After are the heads.
	Before, After []object.Record
}

type changeSet struct {
	list     []Change
	position map[object.EntityID]int
}

func (c *changeSet) add(change Change) {
	if at, seen := c.position[change.Entity]; seen {
		c.list[at].Added = append(c.list[at].Added, change.Added...)
		c.list[at].After = change.After
		return
	}
	if c.position == nil {
		c.position = map[object.EntityID]int{}
	}
	c.position[change.Entity] = len(c.list)
	c.list = append(c.list, change)
}

func (tx *Tx) changed(change Change) error {
	tx.changes.add(change)
	return tx.index(true, []Change{change})
}

func (tx *Tx) index(eager bool, changes []Change) error {
	for _, indexer := range tx.store.options.Indexers {
		if indexer.Eager == eager && tx.store.upToDate[indexer.Name] {
			if err := indexer.Index(tx, changes); err != nil {
				return err
			}
		}
	}
	return nil
}

// finishIndexes also marks as outdated each stored index that this process
// does not maintain, since it has now missed a change.
func (tx *Tx) finishIndexes() error {
	if len(tx.changes.list) == 0 {
		return nil
	}
	for _, name := range tx.store.unmaintained {
		if err := tx.batch.Delete(nameKey(spaceIndexState, name), nil); err != nil {
			return err
		}
	}
	return tx.index(false, tx.changes.list)
}

func (s *Store) loadIndexState() error {
	s.upToDate = map[string]bool{}
	for row, err := range s.rows([]byte{spaceIndexState}, nil) {
		if err != nil {
			return err
		}
		name := string(row.Key)
		if slices.ContainsFunc(s.options.Indexers, func(i Indexer) bool {
			return i.Name == name && strconv.Itoa(i.Version) == string(row.Value)
		}) {
			s.upToDate[name] = true
		} else {
			s.unmaintained = append(s.unmaintained, name)
		}
	}
	return nil
}

// EnsureIndexes rebuilds each index that is outdated. It is cheap when none is.
func (s *Store) EnsureIndexes() error { return s.EnsureIndexesExcept() }

// EnsureIndexesExcept is [Store.EnsureIndexes] for a caller that will not read the named ones.
func (s *Store) EnsureIndexesExcept(names ...string) error {
	return s.rebuildOutdated(func(indexer Indexer) bool { return !slices.Contains(names, indexer.Name) })
}

// DeferIndexes stops maintaining the indexes that are not eager, until
// [Store.EnsureIndexes] rebuilds them. A bulk write is faster that way.
func (s *Store) DeferIndexes() error { return s.outdate(false) }

// Reindex rebuilds every index from the objects.
func (s *Store) Reindex() error {
	if err := cmp.Or(s.Update(UpdateOptions{}, (*Tx).dropKept), s.outdate(true)); err != nil {
		return err
	}
	return s.EnsureIndexes()
}

func (s *Store) outdate(eagerToo bool) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.indexed.Store(false)
	for _, indexer := range s.options.Indexers {
		if indexer.Eager && !eagerToo {
			continue
		}
		err := s.update(UpdateOptions{}, func(tx *Tx) error { return tx.batch.Delete(nameKey(spaceIndexState, indexer.Name), nil) })
		if err != nil {
			return err
		}
		delete(s.upToDate, indexer.Name)
	}
	return nil
}
