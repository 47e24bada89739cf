package refs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/mathclaim/mcl/object"
)

// stageClaims stores claims and their versions, and links none.
func stageClaims(t *testing.T, store *Store, count int) (records []object.Record) {
	stage := store.Stage()
	for i := range count {
		body, err := object.Save(stage, &object.Claim{Text: fmt.Sprint("text ", i)})
		check(t, err)
		version := &object.Version{Entity: object.DeriveEntityID(object.KindClaim, fmt.Sprint(i)), Of: object.KindClaim, Body: body, Actor: object.Actor{Name: "alice"}}
		c, err := object.Save(stage, version)
		check(t, err)
		records = append(records, object.Record{CID: c, Version: version})
	}
	check(t, stage.Flush())
	return records
}

func adoptAll(store *Store, records []object.Record) error {
	return store.Update(UpdateOptions{Checked: true}, func(tx *Tx) (err error) {
		for _, record := range records {
			err = cmp.Or(err, tx.Adopt(record))
		}
		return err
	})
}

func TestAStageLargerThanMemoryStoresEveryBlock(t *testing.T) {
	disk := vfs.NewMem()
	options := testOptions(disk, 1)
	options.stageLimit = 100_000
	store := mustOpen(t, options)
	defer store.Close()
	want, stage := object.Blocks{}, store.Stage()
	for i := range 4000 {
		block := object.NewBlock(object.Raw, bytes.Repeat([]byte{byte(i % 250)}, i%1500))
		if i%2 == 1 {
			block, _ = object.Encode(&object.Claim{Text: fmt.Sprint(i % 3000)})
		}
		want[block.CID] = block.Data
		check(t, stage.Put(block))
	}
	banned := object.NewBlock(object.Raw, []byte{2, 2})
	check(t, store.Update(UpdateOptions{}, func(tx *Tx) error { return tx.Withhold(banned.CID) }))
	delete(want, banned.CID)
	if stage.spill == nil {
		t.Fatal("nothing was spilled")
	}
	check(t, stage.Flush())
	for block, err := range store.Blocks() {
		if data, wanted := want[block.CID]; err != nil || !wanted || !bytes.Equal(block.Data, data) {
			t.Fatalf("%s is wrong (%v)", block.CID, err)
		}
		delete(want, block.CID)
	}
	if names, _ := disk.List("store"); len(want) > 0 || strings.Contains(strings.Join(names, " "), stagedPrefix) {
		t.Errorf("%d blocks are lost, and the folder has %v", len(want), names)
	}
}

func TestADamagedSpillIsRefused(t *testing.T) {
	options := testOptions(vfs.NewMem(), 1)
	options.stageLimit = 10
	store := mustOpen(t, options)
	defer store.Close()
	stage, block := store.Stage(), object.NewBlock(object.Raw, []byte("some text"))
	check(t, stage.Put(block))
	_, err := stage.spill.file.WriteAt([]byte("X"), object.CIDSize+5)
	check(t, err)
	if err := stage.Flush(); err == nil {
		t.Error("it was taken")
	}
	if found, _ := store.Has(block.CID); found {
		t.Error("it was stored")
	}
}

func TestAStagedBodyMustBeOfItsVersionsKind(t *testing.T) {
	store := mustOpen(t, testOptions(vfs.NewMem(), 1))
	defer store.Close()
	version := *stageClaims(t, store, 1)[0].Version
	version.Of = object.KindConcept
	err := store.Update(UpdateOptions{}, func(tx *Tx) error {
		_, err := tx.Add(&version)
		return err
	})
	if !object.HasCode(err, object.CodeCorrupt) {
		t.Errorf("got %v", err)
	}
}

func TestAnIngestedUpdateSurvivesACrashWholeOrNotAtAll(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a minute under the race detector")
	}
	const claims = 8000
	disk, cuts := vfs.NewCrashableMem(), rand.New(rand.NewPCG(1, 1))
	var lock sync.Mutex
	var images []*vfs.MemFS
	watching := false
	store := mustOpen(t, testOptions(errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		lock.Lock()
		defer lock.Unlock()
		if watching && (op.Kind == errorfs.OpFileSync || op.Kind == errorfs.OpFileSyncData) && !strings.Contains(op.Path, stagedPrefix) {
			images = append(images, disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50 * cuts.IntN(3), RNG: cuts}))
		}
		return nil
	})), 1))
	defer store.Close()
	watch := func(on bool) { lock.Lock(); watching = on; lock.Unlock() }
	records := stageClaims(t, store, claims)
	ingested := store.db.Metrics().Ingest.Count
	watch(true)
	check(t, adoptAll(store, records))
	watch(false)
	if store.db.Metrics().Ingest.Count != ingested+1 || len(images) == 0 {
		t.Fatal("the update was not ingested")
	}
	for i, image := range append(images, disk.CrashClone(vfs.CrashCloneCfg{})) {
		recovered := mustOpen(t, testOptions(image, 1))
		if n := mustBeWhole(t, recovered); n != claims && (n != 0 || i == len(images)) {
			t.Errorf("image %d of %d has %d claims", i, len(images), n)
		}
		check(t, recovered.Close())
	}
}

func TestARebuildCoversEveryChunkAndOnlyWhatIsWanted(t *testing.T) {
	options, fails := testOptions(vfs.NewMem(), 1), true
	options.Indexers = append(options.Indexers, Indexer{Name: "failing", Index: func(*Tx, []Change) error {
		if fails {
			return errors.New("no")
		}
		return nil
	}})
	store := mustOpen(t, options)
	defer store.Close()
	check(t, store.DeferIndexes())
	records := stageClaims(t, store, rebuildChunk+10)
	check(t, adoptAll(store, records))
	mustAdd(t, store, "0", "corrected", records[0].CID)
	if store.EnsureIndexes() == nil || store.upToDate["lazy"] {
		t.Error("a rebuild that failed counts as done")
	}
	if check(t, store.EnsureIndexesExcept("failing")); !store.upToDate["lazy"] || store.upToDate["failing"] {
		t.Errorf("up to date: %v", store.upToDate)
	}
	if fails = false; mustBeWhole(t, store) != len(records) || !store.upToDate["failing"] {
		t.Errorf("up to date: %v", store.upToDate)
	}
}

func TestWhatIsReadAheadIsWhatAReaderWouldGet(t *testing.T) {
	store := mustOpen(t, testOptions(vfs.NewMem(), 1))
	defer store.Close()
	records := stageClaims(t, store, 200)
	check(t, adoptAll(store, records[:150]))
	erased, hidden := records[1].Body, records[2].Body
	check(t, store.Update(UpdateOptions{}, func(tx *Tx) error { return tx.Withhold(erased) }))
	entities, versions := []object.EntityID{object.NewEntityID()}, []object.CID{}
	for _, record := range records {
		entities, versions = append(entities, record.Entity), append(versions, record.CID)
	}
	check(t, store.View(func(whole *Reader) error {
		reader := whole.Hiding(func(block object.Block) error {
			if block.CID == hidden {
				return object.Missing(hidden)
			}
			return nil
		})
		if reader.ReadAhead(entities, nil); len(reader.held.blocks) != 2*150-1 {
			t.Errorf("%d blocks were read ahead", len(reader.held.blocks))
		}
		for _, record := range records {
			data, err := reader.Get(record.Body)
			if absent := record.Body == erased || record.Body == hidden; absent != (err != nil) || !absent && object.Sum(object.DagCBOR, data) != record.Body {
				t.Errorf("%s: %q, %v", record.Body, data, err)
			}
		}
		return nil
	}))
	if found, err := store.EntitiesOf(versions[100:]); err != nil || len(found) != 50 || found[versions[120]] != records[120].Entity {
		t.Errorf("%d entities were found (%v)", len(found), err)
	}
}

func TestAnUpdateDoesNotReadBackWhatItDeleted(t *testing.T) {
	store := mustOpen(t, testOptions(vfs.NewMem(), 1))
	defer store.Close()
	check(t, store.Update(UpdateOptions{}, func(tx *Tx) error {
		body, err := object.Save(tx, &object.Claim{Text: "text"})
		check(t, cmp.Or(err, tx.Delete(body)))
		if found, _ := tx.Has(body); found {
			t.Error("it is still there")
		}
		return nil
	}))
}

func TestNoFileQuotesADeletedKeyAfterCompacting(t *testing.T) {
	disk, secret := vfs.NewMem(), []byte("zzsecret")
	store := mustOpen(t, testOptions(disk, 1))
	mustAdd(t, store, "a", "text")
	check(t, store.Update(UpdateOptions{}, func(tx *Tx) error { return tx.WriteIndex("words").Set(secret, nil) }))
	check(t, store.Close())
	store = mustOpen(t, testOptions(disk, 1))
	check(t, store.Update(UpdateOptions{}, func(tx *Tx) error { return tx.WriteIndex("words").Clear(nil) }))
	check(t, cmp.Or(store.Compact(), store.Close()))
	names, _ := disk.List("store")
	for _, name := range names {
		if file, err := disk.Open("store/" + name); err == nil {
			if content, _ := io.ReadAll(file); bytes.Contains(content, secret) {
				t.Errorf("%s quotes it", name)
			}
		}
	}
	store = mustOpen(t, testOptions(disk, 1))
	defer store.Close()
	if n := mustBeWhole(t, store); n != 1 {
		t.Errorf("%d claims are left", n)
	}
}

func TestALargeWriteLeavesNoMergingToTheNextCommand(t *testing.T) {
	options, random := testOptions(vfs.NewMem(), 1), rand.NewChaCha8([32]byte{})
	options.settleFor = time.Minute
	store := mustOpen(t, options)
	for range 12 {
		stage := store.Stage()
		for range 100 {
			data := make([]byte, 30_000)
			_, _ = random.Read(data)
			check(t, stage.Put(object.NewBlock(object.Raw, data)))
		}
		check(t, stage.Flush())
	}
	check(t, store.Close())
	store = mustOpen(t, options)
	defer store.Close()
	if merges := store.db.Metrics().Compact; merges.Count+merges.NumInProgress > 0 {
		t.Errorf("opening the store started %d merges", merges.Count+merges.NumInProgress)
	}
}
