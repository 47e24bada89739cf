package ingest

import (
	"bufio"
	"errors"
	"io"
	"os"

	"github.com/fxamacker/cbor/v2"

	"github.com/mathclaim/mcl/object"
)

// A frame is what must be written together: a validated record, an edge, or one block of a file.
type frame struct {
	Blocks  []spooledBlock
	Entries []entry
	// Sweep asks that whatever the record once had, and has no longer, be retracted.
	Sweep bool
}

type spooledBlock struct {
	CID  object.CID
	Data []byte
}

type entry struct {
	Version *object.Version
	Body    []byte
	// Subject is 1 more than the index of the entry whose body this one points at.
	Subject int
	StandIn bool
	// Optional marks an edge whose other end need not have been imported.
	Optional bool
}

func (f *frame) size() int {
	size := 0
	for _, block := range f.Blocks {
		size += len(block.Data)
	}
	for _, e := range f.Entries {
		size += len(e.Body)
	}
	return size
}

// A spool holds frames on disk between validation and writing, so that memory
// does not grow with the input and what is written is what was validated.
type spool struct {
	file    *os.File
	out     *bufio.Writer
	encoder *cbor.Encoder
	entries int
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "mcl-import-")
	if err != nil {
		return nil, spoolFault(err)
	}
	// Where an open file can be unlinked, even a killed import leaves nothing behind.
	_ = os.Remove(file.Name())
	out := bufio.NewWriterSize(file, 256<<10)
	return &spool{file: file, out: out, encoder: cbor.NewEncoder(out)}, nil
}

const codeDiskFault = "disk_fault"

func spoolFault(err error) error {
	if err == nil {
		return nil
	}
	return object.Errorf(object.Unknown, codeDiskFault, "cannot use the import's temporary file: %w", err).
		WithRemedy("free space in %s, or name another folder in TMPDIR", os.TempDir())
}

func (s *spool) write(f *frame) error {
	s.entries += len(f.Entries)
	return spoolFault(s.encoder.Encode(f))
}

// Put implements [object.Putter].
func (s *spool) Put(block object.Block) error {
	return s.write(&frame{Blocks: []spooledBlock{spooledBlock(block)}})
}

// A chunk is one update. It is large enough that syncing costs little.
const (
	chunkEntries = 4000
	chunkBytes   = 8 << 20
)

func (s *spool) chunks(each func([]*frame) error) error {
	if err := s.out.Flush(); err != nil {
		return spoolFault(err)
	}
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return spoolFault(err)
	}
	mode, err := cbor.DecOptions{MaxArrayElements: object.MaxBlockSize}.DecMode()
	if err != nil {
		return err
	}
	decoder := mode.NewDecoder(bufio.NewReaderSize(s.file, 256<<10))
	var chunk []*frame
	for entries, size := 0, 0; ; {
		f := new(frame)
		if err := decoder.Decode(f); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return spoolFault(err)
		}
		chunk = append(chunk, f)
		if entries, size = entries+len(f.Entries), size+f.size(); entries >= chunkEntries || size >= chunkBytes {
			if err := each(chunk); err != nil {
				return err
			}
			chunk, entries, size = nil, 0, 0
		}
	}
	if len(chunk) == 0 {
		return nil
	}
	return each(chunk)
}

func (s *spool) close() {
	// Nothing in it is needed any more.
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}
