package refs

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/object"
)

func testSigner(seed byte) ssh.Signer {
	signer, _ := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize)))
	return signer
}

// headIndexer keeps each entity's heads, which lets a test compare an index with the store.
func headIndexer(name string, eager bool) Indexer {
	return Indexer{Name: name, Version: 1, Eager: eager, Index: func(tx *Tx, changes []Change) error {
		for _, change := range changes {
			var heads []byte
			for _, head := range change.After {
				heads = head.CID.Append(heads)
			}
			if err := tx.WriteIndex(name).Set(change.Entity[:], heads); err != nil {
				return err
			}
		}
		return nil
	}}
}

func testOptions(fs vfs.FS, seed byte) Options {
	return Options{Create: true, Journal: testSigner(seed), Indexers: []Indexer{headIndexer("eager", true), headIndexer("lazy", false)}, fs: fs}
}

func mustOpen(t testing.TB, options Options) *Store {
	t.Helper()
	store, err := Open("store", options)
	check(t, err)
	return store
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func addClaim(tx *Tx, name, text string, parents ...object.CID) (object.Record, error) {
	body, err := object.Save(tx, &object.Claim{Text: text})
	if err != nil {
		return object.Record{}, err
	}
	version := &object.Version{Entity: object.DeriveEntityID(object.KindClaim, name), Of: object.KindClaim, Name: name, Body: body, Actor: object.Actor{Name: "alice"}}
	for _, parent := range parents {
		version.Parents = append(version.Parents, object.Mention{CID: parent})
	}
	return tx.Add(version)
}

func mustAdd(t testing.TB, store *Store, name, text string, parents ...object.CID) (record object.Record) {
	t.Helper()
	check(t, store.Update(UpdateOptions{}, func(tx *Tx) (err error) {
		record, err = addClaim(tx, name, text, parents...)
		return err
	}))
	return record
}

// mustBeWhole checks that the blocks, the journal, the heads and the indexes
// all tell one story, and returns how many claims there are.
func mustBeWhole(t testing.TB, store *Store) int {
	t.Helper()
	check(t, store.EnsureIndexes())
	for block, err := range store.Blocks() {
		check(t, errors.Join(err, block.Check()))
	}
	journaled := object.NewCatalog(store)
	for journal, err := range store.Refs(JournalPrefix) {
		check(t, err)
		for _, at := range journal.Targets {
			for !at.IsZero() {
				entry, err := object.Load[*object.JournalEntry](store, at)
				check(t, err)
				for _, c := range entry.Versions {
					version, err := object.LoadRecord(store, c)
					check(t, err)
					_, err = store.Get(version.Body)
					check(t, errors.Join(err, journaled.Add(version)))
				}
				at = entry.Previous
			}
		}
	}
	count := 0
	for id := range journaled.Entities(object.KindClaim) {
		count++
		want, _ := journaled.Heads(id)
		got, err := store.HeadCIDs(id)
		check(t, err)
		if !slices.EqualFunc(got, want, func(c object.CID, r object.Record) bool { return c == r.CID }) {
			t.Fatalf("the heads of %s are %v, and the journal gives %v", id, got, want)
		}
		for _, name := range []string{"eager", "lazy"} {
			if indexed, _, _ := store.Index(name).Get(id[:]); !bytes.Equal(indexed, packCIDs(got)) {
				t.Fatalf("the %s index of %s is out of step", name, id)
			}
		}
	}
	listed := 0
	for range store.Entities(object.KindClaim) {
		listed++
	}
	if listed != count {
		t.Fatalf("%d claims are listed, and %d are in the journal", listed, count)
	}
	return count
}

func TestFailedAndDryUpdatesLeaveNothing(t *testing.T) {
	store := mustOpen(t, testOptions(vfs.NewMem(), 1))
	defer store.Close()
	refusal := errors.New("refused")
	for _, outcome := range []error{nil, refusal} {
		err := store.Update(UpdateOptions{DryRun: outcome == nil}, func(tx *Tx) error {
			_, err := addClaim(tx, "a", "text")
			check(t, err)
			return outcome
		})
		if !errors.Is(err, outcome) {
			t.Errorf("got %v, want %v", err, outcome)
		}
	}
	for block := range store.Blocks() {
		t.Errorf("%s was kept", block.CID)
	}
}

func TestOneWriterFromEachHeadWins(t *testing.T) {
	store := mustOpen(t, testOptions(vfs.NewMem(), 1))
	defer store.Close()
	head := mustAdd(t, store, "a", "first")
	results := make([]error, 16)
	var writers sync.WaitGroup
	for i := range results {
		writers.Go(func() {
			results[i] = store.Update(UpdateOptions{}, func(tx *Tx) error {
				if err := tx.Expect(head.Ref(), head.CID); err != nil {
					return err
				}
				_, err := addClaim(tx, "a", fmt.Sprint("edit ", i), head.CID)
				return err
			})
		})
	}
	writers.Wait()
	if winners := slices.DeleteFunc(results, func(err error) bool { return object.HasCode(err, CodeStale) }); len(winners) != 1 || winners[0] != nil {
		t.Errorf("the writers that were not told of a stale head got %v", winners)
	}
	mustBeWhole(t, store)
}

func TestHeadsDoNotDependOnArrivalOrder(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		origin := mustOpen(t, testOptions(vfs.NewMem(), 1))
		var versions []object.Record
		for i := range 8 {
			var parents []object.CID
			for _, earlier := range versions {
				if random.IntN(3) == 0 {
					parents = append(parents, earlier.CID)
				}
			}
			versions = append(versions, mustAdd(t, origin, "a", fmt.Sprint(i), parents...))
		}
		random.Shuffle(len(versions), func(i, j int) { versions[i], versions[j] = versions[j], versions[i] })
		clone := mustOpen(t, testOptions(vfs.NewMem(), 2))
		copyBlocks(t, origin, clone)
		for _, version := range versions {
			check(t, clone.Update(UpdateOptions{}, func(tx *Tx) error { return tx.Adopt(version) }))
		}
		mustBeWhole(t, origin)
		mustBeWhole(t, clone)
		check(t, errors.Join(origin.Close(), clone.Close()))
	}
}

func copyBlocks(t testing.TB, from, to *Store) {
	stage := to.Stage()
	for block, err := range from.Blocks() {
		check(t, errors.Join(err, stage.Put(block)))
	}
	check(t, stage.Flush())
}

func TestForkedJournalKeepsBothBranches(t *testing.T) {
	first, second := mustOpen(t, testOptions(vfs.NewMem(), 1)), mustOpen(t, testOptions(vfs.NewMem(), 1))
	defer first.Close()
	defer second.Close()
	for i, store := range []*Store{first, second} {
		mustAdd(t, store, "shared", "same")
		mustAdd(t, store, fmt.Sprint("own", i), "text")
	}
	journal := JournalPrefix + first.JournalID()
	theirs, _ := second.Ref(journal)
	copyBlocks(t, second, first)
	for range 2 {
		check(t, first.Update(UpdateOptions{}, func(tx *Tx) error { return tx.Follow(theirs[0]) }))
	}
	if heads, _ := first.Ref(journal); len(heads) != 2 || mustBeWhole(t, first) != 3 {
		t.Errorf("the journal has the heads %v", heads)
	}
}

func TestIndexThatMissedAWriteIsRebuilt(t *testing.T) {
	options := testOptions(vfs.NewMem(), 1)
	store := mustOpen(t, options)
	mustAdd(t, store, "a", "text")
	check(t, store.DeferIndexes())
	mustAdd(t, store, "b", "text")
	mustBeWhole(t, store)
	check(t, store.Close())

	bare := options
	bare.Indexers = nil
	store = mustOpen(t, bare)
	mustAdd(t, store, "c", "text")
	check(t, store.Close())

	options.ReadOnly = true
	store = mustOpen(t, options)
	defer store.Close()
	if n := mustBeWhole(t, store); n != 3 {
		t.Errorf("%d claims, want 3", n)
	}
}

func TestOnlyTagsAndUserRefsCanBeSet(t *testing.T) {
	store := mustOpen(t, testOptions(vfs.NewMem(), 1))
	defer store.Close()
	head := mustAdd(t, store, "a", "text")
	for name, allowed := range map[string]bool{
		"refs/tags/v1": true, "refs/user/a/b": true,
		head.Ref(): false, JournalPrefix + store.JournalID(): false, "refs/tags/../claim/x": false, "refs/tags/": false, "v1": false,
	} {
		if err := store.Update(UpdateOptions{}, func(tx *Tx) error { return tx.SetRef(name, head.CID) }); (err == nil) != allowed {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWithheldBlockStaysOut(t *testing.T) {
	store := mustOpen(t, testOptions(vfs.NewMem(), 1))
	defer store.Close()
	block := object.NewBlock(object.Raw, []byte("gone"))
	check(t, store.Update(UpdateOptions{}, func(tx *Tx) error { return errors.Join(tx.Put(block), tx.Withhold(block.CID)) }))
	check(t, store.Update(UpdateOptions{}, func(tx *Tx) error { return tx.Put(block) }))
	stage := store.Stage()
	check(t, errors.Join(stage.Put(block), stage.Flush()))
	if found, _ := store.Has(block.CID); found {
		t.Error("it came back")
	}
}

func TestSecondOpenIsTold(t *testing.T) {
	options := testOptions(vfs.NewMem(), 1)
	store := mustOpen(t, options)
	defer store.Close()
	if _, err := Open("store", options); !object.HasCode(err, CodeLocked) {
		t.Errorf("got %v", err)
	}
}

func TestAnEntityKeepsItsKindAndAVersionTellsItsBodys(t *testing.T) {
	store := mustOpen(t, testOptions(vfs.NewMem(), 1))
	defer store.Close()
	claim := mustAdd(t, store, "twins", "text")
	for name, entity := range map[string]object.EntityID{"another kind": claim.Entity, "another body": object.NewEntityID()} {
		err := store.Update(UpdateOptions{}, func(tx *Tx) (err error) {
			version := &object.Version{Entity: entity, Of: object.KindCampaign, Body: claim.Body, Actor: claim.Actor}
			if entity == claim.Entity {
				version.Body, _ = object.Save(tx, &object.Campaign{})
			}
			_, err = tx.Add(version)
			return err
		})
		if !object.HasCode(err, object.CodeCorrupt) || mustBeWhole(t, store) != 1 {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAJournalWithAGapIsNotFollowed(t *testing.T) {
	ours, theirs := mustOpen(t, testOptions(vfs.NewMem(), 1)), mustOpen(t, testOptions(vfs.NewMem(), 2))
	defer ours.Close()
	defer theirs.Close()
	mustAdd(t, theirs, "first", "text")
	heads, _ := theirs.Ref(JournalPrefix + theirs.JournalID())
	skipping := &object.JournalEntry{Journal: theirs.JournalID(), Sequence: 3, Previous: heads[0]}
	if first, err := object.Load[*object.JournalEntry](theirs, heads[0]); err == nil {
		skipping.Versions, skipping.Sequence = first.Versions, first.Sequence+2
	}
	check(t, object.Sign(skipping, testSigner(2)))
	copyBlocks(t, theirs, ours)
	check(t, ours.Update(UpdateOptions{}, func(tx *Tx) error { return tx.Follow(heads[0]) }))
	err := ours.Update(UpdateOptions{}, func(tx *Tx) error {
		entry, err := object.Save(tx, skipping)
		check(t, err)
		return tx.Follow(entry)
	})
	if !object.HasCode(err, object.CodeCorrupt) {
		t.Errorf("got %v", err)
	}
}
