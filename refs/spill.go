package refs

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/mathclaim/mcl/object"
)

// A spill keeps on disk what a stage cannot hold, and gives it back by range of CID. The
// stage's tables then do not overlap, so Pebble has nothing to merge.
type spill struct {
	store *Store
	path  string
	file  vfs.File
	size  int64
	parts [spillRanges][]extent
}

type extent struct {
	offset, length int64
	sum            uint32
}

const spillRanges = 512

// rangeOf rises with the CID.
func rangeOf(c object.CID) int {
	if c.Codec() == object.Raw {
		return int(c.Digest()[0])
	}
	return spillRanges/2 + int(c.Digest()[0])
}

// newSpill names its file so that one which is left behind goes with the staged tables.
func (s *Store) newSpill() (*spill, error) {
	path := s.options.fs.PathJoin(s.dir, fmt.Sprint(stagedPrefix, "spill-", s.spills.Add(1)))
	file, err := s.options.fs.Create(path, vfs.WriteCategoryUnspecified)
	return &spill{store: s, path: path, file: file}, diskError(err)
}

func (p *spill) discard() {
	_, _ = p.file.Close(), p.store.options.fs.Remove(p.path)
}

// write takes sorted blocks of about that many bytes.
func (p *spill) write(blocks []object.Block, size int) error {
	if err := p.store.checkSpace(size); err != nil {
		return err
	}
	out := bufio.NewWriterSize(p.file, 1<<20)
	last := -1
	for _, block := range blocks {
		if at := rangeOf(block.CID); at != last {
			p.parts[at], last = append(p.parts[at], extent{offset: p.size}), at
		}
		head := binary.BigEndian.AppendUint32(block.CID.Append(out.AvailableBuffer()), uint32(len(block.Data)))
		part := &p.parts[last][len(p.parts[last])-1]
		for _, data := range [][]byte{head, block.Data} {
			part.length, part.sum = part.length+int64(len(data)), crc32.Update(part.sum, crc32.IEEETable, data)
			_, _ = out.Write(data) // Flush reports any error.
		}
		p.size = part.offset + part.length
	}
	return diskError(out.Flush())
}

// drain hands over all that was written, in lots that each hold whole ranges.
func (p *spill) drain(take func(blocks []object.Block, size int) error) error {
	var blocks []object.Block
	size := 0
	for at, extents := range p.parts {
		for _, part := range extents {
			data := make([]byte, part.length)
			if _, err := p.file.ReadAt(data, part.offset); err != nil {
				return diskError(err)
			} else if crc32.ChecksumIEEE(data) != part.sum {
				return diskError(errors.New("a scratch file did not read back as it was written"))
			}
			for size += len(data); len(data) > 0; {
				const headSize = object.CIDSize + 4
				end := headSize + int(binary.BigEndian.Uint32(data[object.CIDSize:]))
				blocks, data = append(blocks, object.Block{CID: cidOf(data[:object.CIDSize]), Data: data[headSize:end]}), data[end:]
			}
		}
		if size >= p.store.options.stageLimit/3 || at == spillRanges-1 {
			if err := take(blocks, size); err != nil {
				return err
			}
			blocks, size = nil, 0
		}
	}
	return nil
}
