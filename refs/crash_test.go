package refs

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/mathclaim/mcl/object"
)

// A crashImage is the disk as a power cut would have left it.
type crashImage struct {
	fs           *vfs.MemFS
	acknowledged int64
}

// mixedWork writes, imports in bulk, collects garbage and reopens. Each update adds one claim.
func mixedWork(t *testing.T, options Options, random *rand.Rand, acknowledged *atomic.Int64) {
	store := mustOpen(t, options)
	for step := range 12 {
		switch step % 4 {
		case 1:
			stage := store.Stage()
			for range 1 + 2*(step/8) {
				filler := make([]byte, object.ChunkSize-step)
				filler[random.IntN(len(filler))] = 1
				check(t, stage.Put(object.NewBlock(object.Raw, filler)))
			}
			check(t, stage.Flush())
		case 2:
			garbage, err := store.FindGarbage(context.Background())
			if check(t, err); len(garbage.Blocks) == 0 {
				t.Fatal("the staged blocks were not found to be garbage")
			}
			check(t, store.Collect(garbage))
		case 3:
			check(t, store.Close())
			store = mustOpen(t, options)
		}
		mustAdd(t, store, fmt.Sprint("claim", step), fmt.Sprint("text ", random.Int()))
		acknowledged.Add(1)
	}
	check(t, store.Close())
}

// crashImages cuts the power before each write to the disk, keeping a random part of what was not synced.
func crashImages(t *testing.T, seed uint64) []crashImage {
	disk := vfs.NewCrashableMem()
	var images []crashImage
	var lock sync.Mutex
	var acknowledged atomic.Int64
	cuts := rand.New(rand.NewPCG(seed, 1))
	check(t, mustOpen(t, testOptions(disk, 1)).Close())
	watched := errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind.ReadOrWrite() == errorfs.OpIsWrite {
			lock.Lock()
			defer lock.Unlock()
			safe := acknowledged.Load()
			images = append(images, crashImage{disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50 * cuts.IntN(3), RNG: cuts}), safe})
		}
		return nil
	}))
	mixedWork(t, testOptions(watched, 1), rand.New(rand.NewPCG(seed, 2)), &acknowledged)
	return images
}

func TestNoCrashLosesAnAcknowledgedWrite(t *testing.T) {
	wanted := 1000
	if testing.Short() {
		wanted = 1
	}
	for seed, tried := uint64(0), 0; tried < wanted; seed++ {
		for i, image := range crashImages(t, seed) {
			options := testOptions(image.fs, 1)
			options.Create = false
			store, err := Open("store", options)
			if err != nil {
				t.Fatalf("seed %d, image %d: %v", seed, i, err)
			}
			// The update in flight may have landed, but only whole.
			if n := int64(mustBeWhole(t, store)); n < image.acknowledged || n > image.acknowledged+1 {
				t.Fatalf("seed %d, image %d: recovered %d claims, acknowledged %d", seed, i, n, image.acknowledged)
			}
			check(t, store.Close())
			tried++
		}
	}
}

func TestFailingDiskGivesAnErrorAndNoHang(t *testing.T) {
	for name, fail := range map[string]func(*Store) error{
		"a log write": func(store *Store) error {
			return store.Update(UpdateOptions{}, func(tx *Tx) error {
				_, err := addClaim(tx, "b", "text")
				return err
			})
		},
		"a flush": (*Store).Compact,
	} {
		disk := vfs.NewCrashableMem()
		var full atomic.Bool
		store := mustOpen(t, testOptions(errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
			if full.Load() && op.Kind == errorfs.OpFileWrite {
				return syscall.ENOSPC
			}
			return nil
		})), 1))
		mustAdd(t, store, "a", "text")
		full.Store(true)
		if err := fail(store); !object.HasCode(err, "disk_full") {
			t.Errorf("%s: got %v", name, err)
		}
		if store.Close() == nil {
			t.Errorf("%s: a failed store closed as if it were well", name)
		}
		reopened := mustOpen(t, testOptions(disk.CrashClone(vfs.CrashCloneCfg{}), 1))
		full.Store(false)
		if n := mustBeWhole(t, reopened); n != 1 {
			t.Errorf("%s: %d claims survive, want 1", name, n)
		}
		check(t, reopened.Close())
	}
}
