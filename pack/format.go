// Package pack reads and writes .mclpack files, and works out what goes in one.
//
// A pack is a CARv1 stream cut into independent zstd frames. Its index and its
// BLAKE3 checksum are in skippable frames, so stock `zstd -d` gives a CAR that
// any IPLD tool reads. docs/pack-format.md has the layout.
//
// A [Reader] returns no block that it has not checked against its CID.
// [Reader.Scan] also checks every other byte of the file.
package pack

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/fxamacker/cbor/v2"

	"github.com/mathclaim/mcl/object"
)

// codeIOFailed means that a pack or a download could not be read or written.
const codeIOFailed = "io_failed"

// Extension ends the name of a pack file.
const Extension = ".mclpack"

// Limits on one pack. A reader refuses a pack past them before it
// decompresses anything, and a writer never produces one.
const (
	MaxObjects = 1 << 24
	MaxRoots   = 100_000
	// MaxExpansion is how many times its own size a pack may decompress to,
	// beyond its first 16 MiB.
	MaxExpansion = 256

	freeExpansion = 16 << 20
)

const (
	formatVersion = 1
	magic         = "mclpack"

	// A frame is closed before it passes frameTarget bytes, unless it has one block. Smaller
	// frames make one read cheaper and the pack larger.
	frameTarget  = 2 << 20
	maxFrameSize = 256<<10 + object.MaxBlockSize + object.CIDSize + binary.MaxVarintLen32
	// maxStoredSize leaves room for the headers of a frame that did not compress.
	maxStoredSize = maxFrameSize + 4096

	skippableMagic = 0x184D2A5C
	skippableSize  = 8
	stampSize      = len(magic) + 1
	checksumSize   = 32
	headerSize     = skippableSize + stampSize
	footerSize     = skippableSize + 8 + checksumSize + stampSize
	frameEntrySize = 8
	indexEntrySize = 16
)

func appendSkippable(b []byte, size int) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(b, skippableMagic), uint32(size))
}

func appendStamp(b []byte) []byte { return append(append(b, magic...), formatVersion) }

func withinExpansion(plain, stored int64) bool {
	return stored > math.MaxInt64/(2*MaxExpansion) || plain <= freeExpansion+stored*MaxExpansion
}

// A frame is one zstd frame of the CAR. The first holds the CAR's header alone.
type frame struct {
	offset        int64
	stored, plain uint32
}

// An indexEntry places the section of a block whose digest starts with prefix.
type indexEntry struct {
	prefix        uint64
	frame, offset uint32
}

func prefixOf(c object.CID) uint64 {
	digest := c.Digest()
	return binary.BigEndian.Uint64(digest[:])
}

func (e indexEntry) place() uint64 { return uint64(e.frame)<<32 | uint64(e.offset) }

func (e indexEntry) compare(other indexEntry) int {
	switch {
	case e == other:
		return 0
	case e.prefix < other.prefix || e.prefix == other.prefix && e.place() < other.place():
		return -1
	}
	return 1
}

type carHeader struct {
	Roots   []object.CID `cbor:"roots"`
	Version int          `cbor:"version"`
}

func encodeCARHeader(roots []object.CID) ([]byte, error) {
	header, err := cbor.Marshal(carHeader{append([]object.CID{}, roots...), 1})
	if err != nil {
		return nil, err
	}
	return append(binary.AppendUvarint(nil, uint64(len(header))), header...), nil
}

func decodeCARHeader(data []byte) ([]object.CID, error) {
	var header carHeader
	_, width := binary.Uvarint(data)
	if width <= 0 || cbor.Unmarshal(data[width:], &header) != nil || len(header.Roots) > MaxRoots {
		return nil, corrupt("its list of roots is unreadable")
	}
	if canonical, err := encodeCARHeader(header.Roots); err != nil || !bytes.Equal(canonical, data) {
		return nil, corrupt("its CAR header is not canonical")
	}
	return header.Roots, nil
}

func appendSection(b []byte, block object.Block) []byte {
	b = binary.AppendUvarint(b, uint64(object.CIDSize+len(block.Data)))
	return append(block.CID.Append(b), block.Data...)
}

// cutSection reads the section at the start of data and returns its length.
func cutSection(data []byte) (object.Block, int, error) {
	length, width := binary.Uvarint(data)
	if width <= 0 || data[width-1] == 0 || length < object.CIDSize || length > uint64(len(data)-width) {
		return object.Block{}, 0, corrupt("an object's length is wrong")
	}
	c, err := object.CIDFromBytes(data[width : width+object.CIDSize])
	if err != nil {
		return object.Block{}, 0, corrupt("an object's CID is unreadable")
	}
	end := width + int(length)
	return object.Block{CID: c, Data: data[width+object.CIDSize : end : end]}, end, nil
}

func corrupt(format string, args ...any) *object.Error {
	return object.Errorf(object.No, object.CodeCorrupt, "the pack is damaged: "+format, args...).
		WithRemedy("get the pack again from its publisher")
}

func tooMany(what string, limit int) *object.Error {
	return object.Errorf(object.BadInput, object.CodeLimit, "a pack holds at most %d %s", limit, what).
		WithRemedy("split it into several packs")
}

func diskFault(doing string, cause error) *object.Error {
	return object.Errorf(object.Unknown, codeIOFailed, "%s the pack failed: %w", doing, cause).
		WithRemedy("check the disk's free space and permissions, then try again")
}
