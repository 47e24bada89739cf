package refs

import (
	"cmp"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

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
func (s *Store) EnsureIndexes() error { return s.rebuildOutdated(false) }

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

func (s *Store) rebuildOutdated(eagerOnly bool) error {
	if s.indexed.Load() {
		return nil
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	empty := true
	for range s.EntitiesFrom(object.EntityID{}) {
		empty = false
		break
	}
	for _, indexer := range s.options.Indexers {
		if s.upToDate[indexer.Name] || eagerOnly && !indexer.Eager && !empty {
			continue
		}
		if err := s.rebuild(indexer); err != nil {
			return err
		}
	}
	s.indexed.Store(len(s.upToDate) == len(s.options.Indexers))
	return nil
}

// rebuildChunk bounds the memory of a rebuild, in entities.
const rebuildChunk = 5000

// rebuild marks the index as built only at the end, so a crash starts it over.
func (s *Store) rebuild(indexer Indexer) error {
	state := nameKey(spaceIndexState, indexer.Name)
	var changes []Change
	first := true
	flush := func(last bool) error {
		if err := s.readHistories(changes); err != nil {
			return err
		}
		return s.update(UpdateOptions{}, func(tx *Tx) error {
			if first {
				if err := tx.clearIndex(indexer.Name); err != nil {
					return err
				}
			}
			if len(changes) > 0 {
				if err := indexer.Index(tx, changes); err != nil {
					return err
				}
			}
			first, changes = false, nil
			if !last {
				return tx.batch.Delete(state, nil)
			}
			return tx.batch.Set(state, []byte(strconv.Itoa(indexer.Version)), nil)
		})
	}
	entities := s.EntitiesFrom(object.EntityID{})
	if indexer.Kind != "" {
		entities = s.Entities(indexer.Kind)
	}
	for id, err := range entities {
		if err != nil {
			return err
		}
		if changes = append(changes, Change{Entity: id}); len(changes) == rebuildChunk {
			if err := flush(false); err != nil {
				return err
			}
		}
	}
	if err := flush(true); err != nil {
		return err
	}
	s.upToDate[indexer.Name] = true
	s.unmaintained = slices.DeleteFunc(s.unmaintained, func(name string) bool { return name == indexer.Name })
	return nil
}

// clearIndex leaves an empty table alone, since range deletions slow later reads.
func (tx *Tx) clearIndex(name string) error {
	for _, err := range tx.Index(name).Scan(nil) {
		if err != nil {
			return err
		}
		return tx.WriteIndex(name).Clear(nil)
	}
	return nil
}

// readHistories fills in each change from its entity, on every processor.
func (r *Reader) readHistories(changes []Change) error {
	var readers errgroup.Group
	for share := range slices.Chunk(changes, len(changes)/runtime.GOMAXPROCS(0)+1) {
		readers.Go(func() (err error) {
			for i := 0; i < len(share) && err == nil; i++ {
				share[i], err = r.wholeHistory(share[i].Entity)
			}
			return err
		})
	}
	return readers.Wait()
}

func (r *Reader) wholeHistory(id object.EntityID) (Change, error) {
	heads, err := r.Heads(id)
	if err != nil {
		return Change{}, err
	}
	versions := heads
	if len(heads) != 1 || len(heads[0].Parents) > 0 {
		if versions, err = r.Versions(id); err != nil {
			return Change{}, err
		}
	}
	return Change{Entity: id, Kind: heads[0].Of, Added: versions, After: heads}, nil
}
