package pack

import (
	"bufio"
	"encoding/binary"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/blake3"

	"github.com/mathclaim/mcl/object"
)

// workers is bounded because each holds a frame and a codec's tables.
func workers() int { return min(runtime.GOMAXPROCS(0), 16) }

var compressor = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithEncoderLevel(zstd.SpeedBetterCompression), zstd.WithWindowSize(frameTarget),
		zstd.WithEncoderConcurrency(workers()))
})

// A Writer streams blocks into a pack. It keeps their CIDs and a few frames
// in memory, and compresses frames in parallel. It is not for concurrent use.
type Writer struct {
	out     *bufio.Writer
	sum     *blake3.Hasher
	encoder *zstd.Encoder

	held    map[object.CID]struct{}
	index   []indexEntry
	open    []byte
	pending []pendingFrame
	frames  []frame

	plain, stored int64
	err           error
}

type pendingFrame struct {
	plain      []byte
	compressed chan []byte
}

// NewWriter starts a pack with these roots.
func NewWriter(out io.Writer, roots ...object.CID) (*Writer, error) {
	if len(roots) > MaxRoots {
		return nil, tooMany("roots", MaxRoots)
	}
	header, err := encodeCARHeader(roots)
	if err != nil {
		return nil, err
	}
	encoder, err := compressor()
	if err != nil {
		return nil, err
	}
	w := &Writer{out: bufio.NewWriterSize(out, 64<<10), sum: blake3.New(), encoder: encoder, held: map[object.CID]struct{}{}, open: header}
	w.write(appendStamp(appendSkippable(nil, stampSize)))
	w.closeFrame()
	return w, w.err
}

// Has reports whether the block has been put.
func (w *Writer) Has(c object.CID) bool {
	_, held := w.held[c]
	return held
}

// Len returns the number of blocks put.
func (w *Writer) Len() int { return len(w.index) }

// Put adds a block, unless the pack has it. It implements [object.Putter].
func (w *Writer) Put(block object.Block) error {
	if w.err != nil || w.Has(block.CID) {
		return w.err
	}
	if len(w.index) == MaxObjects {
		return tooMany("objects", MaxObjects)
	}
	if err := block.Check(); err != nil {
		return err
	}
	if len(w.open) > 0 && len(w.open)+binary.MaxVarintLen32+object.CIDSize+len(block.Data) > frameTarget {
		w.closeFrame()
		w.open = make([]byte, 0, frameTarget)
	}
	w.held[block.CID] = struct{}{}
	w.index = append(w.index, indexEntry{prefixOf(block.CID), uint32(len(w.frames) + len(w.pending)), uint32(len(w.open))})
	w.open = appendSection(w.open, block)
	return w.err
}

func (w *Writer) closeFrame() {
	next := pendingFrame{w.open, make(chan []byte, 1)}
	w.open = nil
	go func() { next.compressed <- w.encoder.EncodeAll(next.plain, make([]byte, 0, len(next.plain)/2)) }()
	if w.pending = append(w.pending, next); len(w.pending) > workers() {
		w.writeOldestFrame()
	}
}

func (w *Writer) writeOldestFrame() {
	oldest := w.pending[0]
	w.pending = slices.Delete(w.pending, 0, 1)
	data := <-oldest.compressed
	w.plain += int64(len(oldest.plain))
	if !withinExpansion(w.plain, w.stored+int64(len(data))) {
		data = uncompressedFrame(oldest.plain)
	}
	w.frames = append(w.frames, frame{w.stored, uint32(len(data)), uint32(len(oldest.plain))})
	w.write(data)
}

// uncompressedFrame keeps very repetitive content within the expansion limit.
func uncompressedFrame(plain []byte) []byte {
	const singleSegmentWithSize, maxRawBlock = 0xA0, 128 << 10
	data := binary.LittleEndian.AppendUint32([]byte{0x28, 0xB5, 0x2F, 0xFD, singleSegmentWithSize}, uint32(len(plain)))
	for len(plain) > 0 {
		size := min(len(plain), maxRawBlock)
		head := size << 3
		if size == len(plain) {
			head |= 1
		}
		data = append(append(data, byte(head), byte(head>>8), byte(head>>16)), plain[:size]...)
		plain = plain[size:]
	}
	return data
}

func (w *Writer) write(data []byte) {
	if w.err != nil {
		return
	}
	_, _ = w.sum.Write(data) // a hash never fails
	w.stored += int64(len(data))
	if _, err := w.out.Write(data); err != nil {
		w.err = diskFault("writing", err)
	}
}

// Close writes the index and the checksum. Without them there is no pack.
func (w *Writer) Close() error {
	if len(w.open) > 0 {
		w.closeFrame()
	}
	for len(w.pending) > 0 {
		w.writeOldestFrame()
	}
	b := appendSkippable(nil, len(w.frames)*frameEntrySize+len(w.index)*indexEntrySize)
	for _, f := range w.frames {
		b = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(b, f.stored), f.plain)
	}
	slices.SortFunc(w.index, indexEntry.compare)
	for _, e := range w.index {
		if b = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, e.prefix), e.place()); len(b) >= frameTarget {
			w.write(b)
			b = b[:0]
		}
	}
	b = appendSkippable(b, footerSize-skippableSize)
	w.write(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(b, uint32(len(w.frames))), uint32(len(w.index))))
	w.write(appendStamp(w.sum.Sum(nil)))
	if w.err == nil {
		if err := w.out.Flush(); err != nil {
			w.err = diskFault("writing", err)
		}
	}
	return w.err
}
