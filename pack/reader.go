package pack

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"

	"github.com/mathclaim/mcl/object"
)

// codeNotAPack means that the file is no mcl pack.
const codeNotAPack = "not_a_pack"

var decompressor = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(2*maxFrameSize), zstd.WithDecoderConcurrency(workers()))
})

// A Reader reads a pack in place. It is safe for concurrent use.
type Reader struct {
	file    io.ReaderAt
	closer  io.Closer
	size    int64
	decoder *zstd.Decoder

	roots    []object.CID
	frames   []frame
	objects  int
	checksum []byte

	indexOffset int64
	indexPages  []atomic.Pointer[[]indexEntry]
	cache       frameCache
	// sound is set once a scan has passed, so that the next checks only the checksum and the hashes.
	sound atomic.Bool
}

func notAPack() *object.Error {
	return object.Errorf(object.BadInput, codeNotAPack, "this is not an mcl pack").
		WithRemedy("give a %s file, as `mcl release build` writes", Extension)
}

// NewReader reads a pack's roots and table of frames, and applies the limits.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	decoder, err := decompressor()
	if err != nil {
		return nil, err
	}
	r := &Reader{file: file, size: size, decoder: decoder, cache: frameCache{generationSize: defaultGenerationSize, places: map[uint32]int64{}}}
	frames, err := r.readEnds()
	if err != nil {
		return nil, err
	}
	if err := r.readFrameTable(frames); err != nil {
		return nil, err
	}
	header, err := r.readFrame(0)
	if err != nil {
		return nil, err
	}
	if r.roots, err = decodeCARHeader(header); err != nil {
		return nil, err
	}
	r.indexPages = make([]atomic.Pointer[[]indexEntry], (r.objects+indexPageEntries-1)/indexPageEntries)
	return r, nil
}

// readEnds reads the header and the footer, and returns the number of frames.
func (r *Reader) readEnds() (int, error) {
	header, err := r.read(0, int(min(r.size, int64(headerSize))))
	if err != nil {
		return 0, err
	}
	starts := bytes.HasPrefix(header, append(appendSkippable(nil, stampSize), magic...))
	if r.size < int64(headerSize+footerSize) {
		if starts {
			return 0, corrupt("it is cut short")
		}
		return 0, notAPack()
	}
	footer, err := r.read(r.size-int64(footerSize), footerSize)
	if err != nil {
		return 0, err
	}
	stamp := footer[footerSize-stampSize:]
	switch ends := bytes.HasPrefix(stamp, []byte(magic)); {
	case !starts && !ends:
		return 0, notAPack()
	case !ends:
		return 0, corrupt("it is cut short, or its end was altered")
	case !starts || !bytes.HasSuffix(header, stamp):
		return 0, corrupt("its header does not match its end")
	case stamp[len(magic)] != formatVersion:
		return 0, object.Errorf(object.BadInput, object.CodeUnknownSchema, "this mcl does not know packs of format %d", stamp[len(magic)]).
			WithRemedy("upgrade mcl")
	}
	fields, found := bytes.CutPrefix(footer, appendSkippable(nil, footerSize-skippableSize))
	frames, objects := int64(binary.BigEndian.Uint32(fields)), int64(binary.BigEndian.Uint32(fields[4:]))
	r.indexOffset = r.size - int64(footerSize) - objects*indexEntrySize
	if !found || frames < 1 || frames > objects+1 || r.indexOffset-frames*frameEntrySize < int64(headerSize+skippableSize) {
		return 0, corrupt("its counts do not fit its size")
	}
	if objects > MaxObjects {
		return 0, tooMany("objects", MaxObjects)
	}
	r.objects, r.checksum = int(objects), fields[8:8+checksumSize]
	return int(frames), nil
}

func (r *Reader) readFrameTable(count int) error {
	size := skippableSize + count*frameEntrySize
	start := r.indexOffset - int64(size)
	table, err := r.read(start, size)
	if err != nil {
		return err
	}
	table, found := bytes.CutPrefix(table, appendSkippable(nil, count*frameEntrySize+r.objects*indexEntrySize))
	if !found {
		return corrupt("its index is not where it should be")
	}
	offset, plain := int64(headerSize), int64(0)
	for entry := range slices.Chunk(table, frameEntrySize) {
		f := frame{offset, binary.BigEndian.Uint32(entry), binary.BigEndian.Uint32(entry[4:])}
		if f.stored == 0 || f.stored > maxStoredSize || f.plain == 0 || f.plain > maxFrameSize {
			return corrupt("frame %d has an impossible size", len(r.frames))
		}
		offset, plain = offset+int64(f.stored), plain+int64(f.plain)
		r.frames = append(r.frames, f)
	}
	if offset != start {
		return corrupt("its frames do not fit its size")
	}
	if !withinExpansion(plain, r.size) {
		return object.Errorf(object.BadInput, object.CodeLimit, "the pack would expand from %d to %d bytes, over the limit of %d times", r.size, plain, MaxExpansion).
			WithRemedy("ask its publisher to build it with mcl")
	}
	return nil
}

func (r *Reader) read(offset int64, size int) ([]byte, error) {
	data := make([]byte, size)
	if n, err := r.file.ReadAt(data, offset); n < size {
		return nil, diskFault("reading", err)
	}
	return data, nil
}

func (r *Reader) readFrame(number int) ([]byte, error) {
	stored, err := r.read(r.frames[number].offset, int(r.frames[number].stored))
	if err != nil {
		return nil, err
	}
	return r.decompress(number, stored)
}

func (r *Reader) decompress(number int, stored []byte) ([]byte, error) {
	const slack = 64 // lets the decoder copy in whole words
	size := int(r.frames[number].plain)
	plain, err := r.decoder.DecodeAll(stored, make([]byte, 0, size+slack))
	if err != nil || len(plain) != size {
		return nil, corrupt("frame %d does not decompress", number)
	}
	return plain, nil
}

// Roots returns the CAR's roots.
func (r *Reader) Roots() []object.CID { return slices.Clone(r.roots) }

// Len returns the number of blocks.
func (r *Reader) Len() int { return r.objects }

// Size returns the size of the file.
func (r *Reader) Size() int64 { return r.size }

// Get returns one block, at the cost of one frame. It implements [object.Getter].
func (r *Reader) Get(c object.CID) ([]byte, error) {
	prefix := prefixOf(c)
	at, err := r.search(indexEntry{prefix: prefix})
	for ; err == nil && at < r.objects; at++ {
		var entry indexEntry
		if entry, err = r.entry(at); err != nil || entry.prefix != prefix {
			break
		}
		if at >= maxSharedPrefix {
			if earlier, err := r.entry(at - maxSharedPrefix); err != nil || earlier.prefix == prefix {
				return nil, corrupt("its index repeats itself")
			}
		}
		var block object.Block
		if block, err = r.blockAt(entry); err == nil && block.CID == c {
			if err := block.Check(); err != nil {
				return nil, err
			}
			return bytes.Clone(block.Data), nil
		}
	}
	if err != nil {
		return nil, err
	}
	return nil, object.Missing(c)
}

func (r *Reader) blockAt(entry indexEntry) (object.Block, error) {
	if entry.frame == 0 || int64(entry.frame) >= int64(len(r.frames)) || entry.offset >= r.frames[entry.frame].plain {
		return object.Block{}, corrupt("its index points outside its frames")
	}
	section := r.cache.section(entry, r.frames[entry.frame].plain)
	if section == nil {
		plain, err := r.readFrame(int(entry.frame))
		if err != nil {
			return object.Block{}, err
		}
		r.cache.put(entry.frame, plain)
		section = plain[entry.offset:]
	}
	block, _, err := cutSection(section)
	return block, err
}

// Close closes the file, if [Open] opened it.
func (r *Reader) Close() error {
	if r.cache.close(); r.closer == nil {
		return nil
	}
	return r.closer.Close()
}

// Checksum returns the BLAKE3 hash that the pack ends with. It names the file,
// never the release: another compressor gives other bytes.
func (r *Reader) Checksum() []byte { return bytes.Clone(r.checksum) }
