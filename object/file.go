package object

import (
	"bytes"
	"errors"
	"io"
)

// ChunkSize is the most that one raw block of a file holds.
const ChunkSize = 1 << 20

// MaxFileSize keeps a file's list of chunks within one block.
const MaxFileSize = 64 << 30

// KindChunks is the kind of [Chunks].
const KindChunks Kind = "chunks"

// Chunks is a file of more than [ChunkSize] bytes. A smaller file is one raw block.
type Chunks struct {
	Size   int64 `json:"size"`
	Chunks []CID `json:"chunks"`
}

func init() { register[Chunks]() }

// Kind returns [KindChunks].
func (*Chunks) Kind() Kind { return KindChunks }

func (c *Chunks) validate() error {
	if c.Size <= ChunkSize || c.Size > MaxFileSize || int64(len(c.Chunks)) != (c.Size+ChunkSize-1)/ChunkSize {
		return malformed(KindChunks, errors.New("its size does not fit its chunks"))
	}
	return nil
}

// WriteFile streams a file into blocks and returns its CID and size.
func WriteFile(to Putter, file io.Reader) (CID, int64, error) {
	var list Chunks
	for {
		chunk, err := io.ReadAll(io.LimitReader(file, ChunkSize))
		if err != nil {
			return CID{}, 0, err
		}
		if len(chunk) == 0 && len(list.Chunks) > 0 {
			break
		}
		if list.Size += int64(len(chunk)); list.Size > MaxFileSize {
			return CID{}, 0, Errorf(BadInput, CodeLimit, "the file is over the limit of 64 GiB").WithRemedy("split it")
		}
		block := NewBlock(Raw, chunk)
		if err := to.Put(block); err != nil {
			return CID{}, 0, err
		}
		list.Chunks = append(list.Chunks, block.CID)
		if len(chunk) < ChunkSize {
			break
		}
	}
	if len(list.Chunks) == 1 {
		return list.Chunks[0], list.Size, nil
	}
	c, err := Save(to, &list)
	return c, list.Size, err
}

// SaveFile is [WriteFile] for content in memory.
func SaveFile(to Putter, content []byte) (CID, error) {
	c, _, err := WriteFile(to, bytes.NewReader(content))
	return c, err
}

// CopyFile streams a file's content to w.
func CopyFile(w io.Writer, from Getter, file CID) error {
	chunks := []CID{file}
	if file.codec != Raw {
		list, err := Load[*Chunks](from, file)
		if err != nil {
			return err
		}
		chunks = list.Chunks
	}
	for _, chunk := range chunks {
		data, err := from.Get(chunk)
		if err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return nil
}

// MaxLoadedFile is the most that [LoadFile] holds in memory. A short list can
// repeat one chunk, so a small pack can describe a huge file.
const MaxLoadedFile = 1 << 30

// LoadFile returns a file's whole content.
func LoadFile(from Getter, file CID) ([]byte, error) {
	if file.codec == Raw {
		return from.Get(file)
	}
	list, err := Load[*Chunks](from, file)
	if err != nil {
		return nil, err
	}
	if list.Size > MaxLoadedFile {
		return nil, Errorf(BadInput, CodeLimit, "file %s has %d bytes, over the limit of 1 GiB", file, list.Size).
			WithObject(file.String()).WithRemedy("stream it with `mcl cat-object --raw`")
	}
	content := bytes.NewBuffer(make([]byte, 0, list.Size))
	err = CopyFile(content, from, file)
	return content.Bytes(), err
}
