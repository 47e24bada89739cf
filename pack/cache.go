package pack

import (
	"encoding/binary"
	"os"
	"sync"
)

// A frameCache keeps the frames used last, in two generations: when the young
// one is full it becomes the old one, and what was not used since is dropped.
// A frame that is needed again after that goes to a scratch file, so that
// reading all over a large pack decompresses no frame more than twice.
type frameCache struct {
	generationSize int

	mu         sync.Mutex
	young, old map[uint32][]byte
	youngSize  int
	// places holds where each frame that was ever decompressed is in scratch, or notFiled.
	places      map[uint32]int64
	scratch     *os.File
	scratchSize int64
}

const (
	defaultGenerationSize = 64 << 20
	maxScratch            = 4 << 30
	notFiled              = -1
)

// section returns bytes that start with the entry's section, or nil if its frame must be decompressed.
func (c *frameCache) section(entry indexEntry, frameSize uint32) []byte {
	c.mu.Lock()
	plain, old := c.young[entry.frame], c.old[entry.frame]
	if plain == nil && old != nil {
		plain = old
		c.remember(entry.frame, old)
	}
	place, known := c.places[entry.frame]
	scratch := c.scratch
	c.mu.Unlock()
	if plain != nil {
		return plain[entry.offset:]
	} else if !known || place == notFiled {
		return nil
	}
	const usual = 2048
	rest := uint64(frameSize - entry.offset)
	for data := make([]byte, min(usual, rest)); ; {
		if _, err := scratch.ReadAt(data, place+int64(entry.offset)); err != nil {
			return nil
		}
		length, width := binary.Uvarint(data)
		needed := min(min(length, rest)+uint64(max(width, 0)), rest)
		if needed <= uint64(len(data)) {
			return data
		}
		data = make([]byte, needed)
	}
}

func (c *frameCache) put(number uint32, plain []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch place, known := c.places[number]; {
	case !known:
		c.places[number] = notFiled
	case c.young[number] != nil || place == notFiled && c.file(number, plain):
		return
	}
	c.remember(number, plain)
}

func (c *frameCache) remember(number uint32, plain []byte) {
	if c.young == nil || c.youngSize > c.generationSize {
		c.old, c.young, c.youngSize = c.young, map[uint32][]byte{}, 0
	}
	c.young[number] = plain
	c.youngSize += len(plain)
}

// file may fail for lack of room, which only makes reading slower.
func (c *frameCache) file(number uint32, plain []byte) (filed bool) {
	if c.scratchSize >= maxScratch {
		return false
	}
	var err error
	if c.scratch == nil {
		if c.scratch, err = os.CreateTemp("", "mcl-frames-"); err != nil {
			return false
		}
		_ = os.Remove(c.scratch.Name()) // Windows waits for close.
	}
	if _, err = c.scratch.WriteAt(plain, c.scratchSize); err != nil {
		// Others need the room more. Frames that were filed now fail to read, and are decompressed.
		c.scratchSize, _ = maxScratch, c.scratch.Truncate(0)
		return false
	}
	c.places[number] = c.scratchSize
	c.scratchSize += int64(len(plain))
	return true
}

func (c *frameCache) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.scratch != nil {
		_, _ = c.scratch.Close(), os.Remove(c.scratch.Name())
	}
}
