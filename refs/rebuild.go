package refs

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/object"
)

// rebuildOutdated rebuilds the wanted indexes, and in an empty store all of them.
func (s *Store) rebuildOutdated(wanted func(Indexer) bool) error {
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
	// Those that read the same entities share a pass. Others may read an eager one.
	var passes [][]Indexer
	for _, indexer := range s.options.Indexers {
		if s.upToDate[indexer.Name] || !wanted(indexer) && !empty {
			continue
		}
		at := slices.IndexFunc(passes, func(pass []Indexer) bool { return pass[0].Kind == indexer.Kind && !pass[0].Eager && !indexer.Eager })
		if at < 0 {
			at, passes = len(passes), append(passes, nil)
		}
		passes[at] = append(passes[at], indexer)
	}
	for _, pass := range passes {
		if err := s.rebuild(pass); err != nil {
			return err
		}
	}
	s.indexed.Store(len(s.upToDate) == len(s.options.Indexers))
	return nil
}

// rebuildChunk bounds the memory of a rebuild, in entities.
const rebuildChunk = 20_000

// A chunk is whole histories, with their bodies at hand.
type chunk struct {
	changes []Change
	held    *heldBlocks
}

// rebuild marks the indexes as built only at the end, so a crash starts it over.
func (s *Store) rebuild(indexers []Indexer) error {
	each := func(held *heldBlocks, write func(*Tx, Indexer) error) error {
		return s.update(UpdateOptions{}, func(tx *Tx) (err error) {
			tx.held, tx.bulk = cmp.Or(held, tx.held), true
			for i := 0; i < len(indexers) && err == nil; i++ {
				err = write(tx, indexers[i])
			}
			return err
		})
	}
	err := each(nil, func(tx *Tx, indexer Indexer) error {
		return cmp.Or(tx.clearIndex(indexer.Name), tx.batch.Delete(nameKey(spaceIndexState, indexer.Name), nil))
	})
	if err != nil {
		return err
	}
	chunks := make(chan chunk)
	ctx, stop := context.WithCancel(context.Background())
	var reading errgroup.Group
	reading.Go(func() error { return s.readChunks(ctx, indexers[0].Kind, chunks) })
	for next := range chunks {
		if err = each(next.held, func(tx *Tx, indexer Indexer) error { return indexer.Index(tx, next.changes) }); err != nil {
			break
		}
	}
	stop()
	if err = cmp.Or(err, reading.Wait()); err != nil {
		return err
	}
	err = each(nil, func(tx *Tx, indexer Indexer) error {
		return tx.batch.Set(nameKey(spaceIndexState, indexer.Name), []byte(strconv.Itoa(indexer.Version)), nil)
	})
	for i := 0; i < len(indexers) && err == nil; i++ {
		s.upToDate[indexers[i].Name] = true
		s.unmaintained = slices.DeleteFunc(s.unmaintained, func(name string) bool { return name == indexers[i].Name })
	}
	return err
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

// readChunks sends every entity of a kind, or of all kinds, and closes the channel.
func (s *Store) readChunks(ctx context.Context, kind object.Kind, chunks chan<- chunk) error {
	defer close(chunks)
	var ids []object.EntityID
	send := func() error {
		reader := &Reader{kv: s.db, held: &heldBlocks{}}
		changes, err := reader.histories(ids)
		if ids = ids[:0]; len(changes) == 0 || err != nil {
			return err
		}
		select {
		case chunks <- chunk{changes, reader.held}:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	entities := s.EntitiesFrom(object.EntityID{})
	if kind != "" {
		entities = s.Entities(kind)
	}
	for id, err := range entities {
		if ids = append(ids, id); err == nil && len(ids) == rebuildChunk {
			err = send()
		}
		if err != nil {
			return err
		}
	}
	return send()
}

func (r *Reader) histories(ids []object.EntityID) ([]Change, error) {
	heads, err := r.headCIDsOf(ids)
	if err != nil {
		return nil, err
	}
	r.holdVersions(slices.Concat(heads...))
	changes := make([]Change, len(ids))
	return changes, inShares(len(ids), func(from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			changes[i], err = r.wholeHistory(ids[i], heads[i])
		}
		return err
	})
}

func (r *Reader) wholeHistory(id object.EntityID, headCIDs []object.CID) (Change, error) {
	heads, err := r.records(headCIDs)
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
