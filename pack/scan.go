package pack

import (
	"bytes"
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/zeebo/blake3"
	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/object"
)

// Scan checks every byte of the pack: the checksum, each block's hash and
// encoding, and that the index lists exactly the blocks. It hands each checked
// batch of blocks to visit, from several goroutines and in no order; visit may
// keep them. A fault can come to light after other batches were visited.
func (r *Reader) Scan(ctx context.Context, visit func([]object.Block) error) error {
	// First, so that damage is called damage and not whatever it looks like.
	if err := r.CheckChecksum(); err != nil {
		return err
	}
	if err := r.checkIndexOrder(); err != nil {
		return err
	}
	var next, found atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range workers() {
		group.Go(func() error {
			for ctx.Err() == nil {
				number := int(next.Add(1))
				if number >= len(r.frames) {
					return nil
				}
				blocks, err := r.checkFrame(number)
				if err != nil {
					return err
				}
				found.Add(int64(len(blocks)))
				if err := visit(blocks); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	// Each block was found at an entry of its own, so with equal counts the index has no other.
	if found.Load() != int64(r.objects) {
		return corrupt("its index lists %d objects and its frames hold %d", r.objects, found.Load())
	}
	r.sound.Store(true)
	return nil
}

// Each is [Reader.Scan] for a visitor that takes one block at a time.
func (r *Reader) Each(ctx context.Context, visit func(object.Block) error) error {
	var turn sync.Mutex
	return r.Scan(ctx, func(blocks []object.Block) error {
		turn.Lock()
		defer turn.Unlock()
		for _, block := range blocks {
			if err := visit(block); err != nil {
				return err
			}
		}
		return nil
	})
}

// CheckChecksum finds accidental damage without decompressing anything.
func (r *Reader) CheckChecksum() error {
	sum := blake3.New()
	covered := io.NewSectionReader(r.file, 0, r.size-int64(checksumSize+stampSize))
	if _, err := io.CopyBuffer(sum, covered, make([]byte, min(r.size, 1<<20))); err != nil {
		return diskFault("reading", err)
	}
	if !bytes.Equal(sum.Sum(nil), r.checksum) {
		return corrupt("its bytes do not match its checksum")
	}
	return nil
}

func (r *Reader) checkFrame(number int) ([]object.Block, error) {
	plain, err := r.readFrame(number)
	if err != nil {
		return nil, err
	}
	blocks := make([]object.Block, 0, min(r.objects, 512))
	for offset := 0; offset < len(plain); {
		block, length, err := cutSection(plain[offset:])
		if err != nil {
			return nil, err
		}
		if err := r.checkBlock(block, indexEntry{prefixOf(block.CID), uint32(number), uint32(offset)}); err != nil {
			return nil, err
		}
		blocks = append(blocks, block)
		offset += length
	}
	return blocks, nil
}

func (r *Reader) checkBlock(block object.Block, place indexEntry) error {
	if r.sound.Load() && object.Sum(block.CID.Codec(), block.Data) == block.CID {
		return nil
	}
	if err := block.Check(); err != nil {
		return err
	}
	return r.checkIndexed(block.CID, place)
}

func (r *Reader) checkIndexed(c object.CID, wanted indexEntry) error {
	at, err := r.search(wanted)
	if err != nil {
		return err
	}
	if at < r.objects {
		if entry, err := r.entry(at); err != nil {
			return err
		} else if entry == wanted {
			return r.checkUnique(c, at)
		}
	}
	return corrupt("its index does not list %s", c).WithObject(c.String())
}

// checkUnique refuses a second copy of the block at that position of the index.
func (r *Reader) checkUnique(c object.CID, at int) error {
	for earlier := at - 1; earlier >= 0; earlier-- {
		entry, err := r.entry(earlier)
		if err != nil || entry.prefix != prefixOf(c) {
			return err
		}
		block, err := r.blockAt(entry)
		if err != nil {
			return err
		}
		if block.CID == c || at-earlier >= maxSharedPrefix {
			return corrupt("it holds %s twice", c).WithObject(c.String())
		}
	}
	return nil
}
