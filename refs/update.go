package refs

import (
	"cmp"
	"fmt"
	"slices"
	"syscall"

	"github.com/cockroachdb/pebble/v2"

	"github.com/mathclaim/mcl/object"
)

// UpdateOptions configure [Store.Update].
type UpdateOptions struct {
	// IdempotencyKey is recorded in the journal entry.
	IdempotencyKey string
	// DryRun does all the work and keeps none of it.
	DryRun bool
	// Checked says that fsck has passed the versions to be linked, so their bodies need not be read.
	Checked bool
}

// A Tx is an update in progress. It reads its own writes.
type Tx struct {
	*Reader
	store   *Store
	batch   *pebble.Batch
	changes changeSet
	// unjournaled lists the versions for this store's next journal entry.
	unjournaled []object.CID
	withheld    []object.CID
	newBlocks   int
	checked     bool
	// bulk marks one of many large updates that add few blocks and read little back, as in a clone or a rebuild.
	bulk     bool
	erased   bool
	appended object.CID
}

// Update applies write as one atomic, synced change. Updates run one at a
// time, so write must not wait for Lean, the network or a person.
func (s *Store) Update(options UpdateOptions, write func(*Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.update(options, write)
}

func (s *Store) update(options UpdateOptions, write func(*Tx) error) error {
	batch := s.db.NewIndexedBatch()
	tx := &Tx{Reader: &Reader{kv: batch, held: &heldBlocks{}}, store: s, batch: batch, checked: options.Checked, bulk: options.Checked}
	if err := write(tx); err != nil || options.DryRun {
		return err
	}
	if s.options.Recording != nil && len(tx.changes.list) > 0 {
		if err := s.options.Recording(); err != nil {
			return err
		}
	}
	if err := tx.appendJournal(options.IdempotencyKey); err != nil {
		return err
	}
	if err := tx.finishIndexes(); err != nil {
		return err
	}
	if err := s.commitUpdate(tx); err != nil {
		return err
	}
	for _, c := range tx.withheld {
		s.withheld[c] = true
	}
	if !tx.appended.IsZero() && s.options.Appended != nil {
		s.options.Appended(tx.appended)
	}
	return nil
}

// diskReserve leaves room to flush and close after the last write that fits.
const diskReserve = 2 << 20

func (s *Store) commit(batch *pebble.Batch, durability *pebble.WriteOptions) error {
	if batch.Empty() {
		return batch.Close()
	}
	if err := s.checkRoom(batch.Len()); err != nil {
		return err
	}
	s.written.Store(true)
	return s.health.await(func() error {
		if err := batch.Commit(durability); err != nil {
			return err
		}
		return batch.Close()
	})
}

func (s *Store) commitUpdate(tx *Tx) error {
	// One version makes a large update if it is a release, which is about each of its claims.
	if !tx.bulk && len(tx.changes.list) != 1 || !isWorthIngesting(tx.batch) {
		return s.commit(tx.batch, pebble.Sync)
	}
	if err := s.checkRoom(tx.batch.Len()); err != nil {
		return err
	}
	return s.health.await(func() error { return cmp.Or(s.ingestBatch(tx.batch), tx.batch.Close()) })
}

func (s *Store) checkRoom(size int) error {
	if s.unlocked {
		return diskError(syscall.EROFS)
	}
	return s.checkSpace(size)
}

// checkSpace refuses a write that may not fit. Pebble cannot go on after a
// failed log write, so it is better not to start one.
func (s *Store) checkSpace(size int) error {
	free, err := s.FreeSpace()
	if needed := uint64(2*size + diskReserve); err == nil && free < needed {
		return diskFull(fmt.Errorf("%d bytes are free and the write needs %d", free, needed))
	}
	return nil
}

// Put stores a block, unless it is here already or withheld.
func (tx *Tx) Put(block object.Block) error {
	if err := block.Check(); err != nil {
		return err
	}
	if found, err := tx.Has(block.CID); found || err != nil || tx.store.withheld[block.CID] {
		return err
	}
	if tx.newBlocks++; block.CID.Codec() == object.DagCBOR {
		tx.held.put(block) // for the indexers
	}
	return tx.batch.Set(cidKey(spaceObject, block.CID), block.Data, nil)
}

// NewBlocks returns how many blocks this update has added so far.
func (tx *Tx) NewBlocks() int { return tx.newBlocks }

// Size returns how many bytes this update holds in memory so far.
func (tx *Tx) Size() int { return tx.batch.Len() }

// Delete removes a block. The caller must know that nothing needs it.
func (tx *Tx) Delete(c object.CID) error {
	tx.held.clear()
	return cmp.Or(tx.dropKept(), tx.batch.Delete(cidKey(spaceObject, c), nil))
}

// Withhold removes a block and keeps it from being stored again.
// Its bytes leave the disk at the next [Store.Compact].
func (tx *Tx) Withhold(c object.CID) error {
	tx.withheld = append(tx.withheld, c)
	if err := tx.batch.Set(cidKey(spaceWithheld, c), nil, nil); err != nil {
		return err
	}
	return tx.Delete(c)
}

func (tx *Tx) need(c object.CID) error {
	found, err := tx.Has(c)
	if err == nil && !found {
		return object.Missing(c)
	}
	return err
}

// Add stores a new version and records it in this store's journal.
// Its body must be stored already.
func (tx *Tx) Add(version *object.Version) (object.Record, error) {
	block, err := object.Encode(version)
	if err != nil {
		return object.Record{}, err
	}
	if !tx.store.withheld[version.Body] {
		if err := tx.need(version.Body); err != nil {
			return object.Record{}, err
		}
	}
	if err := tx.Put(block); err != nil {
		return object.Record{}, err
	}
	record := object.Record{CID: block.CID, Version: version}
	return record, tx.Adopt(record)
}

// Adopt records a stored version in this store's journal, as a clone does
// with the versions of a release. A version that is known already is ignored.
func (tx *Tx) Adopt(version object.Record) error {
	added, err := tx.link(version)
	if added {
		tx.unjournaled = append(tx.unjournaled, version.CID)
	}
	return err
}

// link makes a version part of its entity's history and moves the heads.
// The heads depend on the set of versions, not on the order they arrive in.
func (tx *Tx) link(version object.Record) (added bool, err error) {
	before, err := tx.Heads(version.Entity)
	if err != nil {
		return false, err
	}
	if len(before) > 0 {
		if before[0].Of != version.Of {
			return false, object.KindChanged(version, before[0].Of)
		}
		if known, err := tx.HasVersion(version); known || err != nil {
			return false, err
		}
	}
	if err := tx.checkBodyKind(version); err != nil {
		return false, err
	}
	after, err := tx.headsAfter(version, before)
	if err != nil {
		return false, err
	}
	var heads []byte
	for _, head := range after {
		heads = head.CID.Append(heads)
	}
	rows := []Row{
		{entityKey(spaceHeads, version.Entity), heads},
		{version.CID.Append(entityKey(spaceVersion, version.Entity)), nil},
	}
	if len(before) == 0 {
		rows = append(rows, Row{append(tablePrefix(spaceKind, string(version.Of)), version.Entity[:]...), nil})
	}
	for _, row := range rows {
		if err := tx.batch.Set(row.Key, row.Value, nil); err != nil {
			return false, err
		}
	}
	return true, tx.changed(Change{version.Entity, version.Of, []object.Record{version}, before, after})
}

// checkBodyKind lets a missing body pass: it may be withheld, which fsck judges.
func (tx *Tx) checkBodyKind(version object.Record) error {
	if tx.checked || tx.store.stagedKinds[version.Body] == version.Of {
		return nil
	}
	data, found, err := tx.block(version.Body)
	if kind := object.KindOf(object.Block{CID: version.Body, Data: data}); found && kind != version.Of {
		return object.Errorf(object.No, object.CodeCorrupt, "version %s is of a %s, but its body is not", version.CID, version.Of).
			WithObject(version.CID.String()).WithRemedy("record the body under its own kind")
	}
	return err
}

func (tx *Tx) headsAfter(version object.Record, before []object.Record) ([]object.Record, error) {
	after := slices.Clone(before)
	for _, parent := range version.Parents {
		if at := slices.IndexFunc(after, func(head object.Record) bool { return head.CID == parent.CID }); at >= 0 {
			after = slices.Delete(after, at, at+1)
		} else if err := tx.batch.Set(parent.Append(entityKey(spaceEarlyParent, version.Entity)), nil, nil); err != nil {
			return nil, err
		}
	}
	if len(before) > 0 {
		if hasChild, err := tx.has(version.CID.Append(entityKey(spaceEarlyParent, version.Entity))); hasChild || err != nil {
			return after, err
		}
	}
	after = append(after, version)
	slices.SortFunc(after, func(a, b object.Record) int { return a.CID.Compare(b.CID) })
	return after, nil
}
