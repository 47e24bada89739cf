package pack

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/mathclaim/mcl/object"
)

type countedFile struct {
	*bytes.Reader
	frameReads int
}

func (f *countedFile) ReadAt(p []byte, offset int64) (int, error) {
	if len(p) > frameTarget/4 {
		f.frameReads++
	}
	return f.Reader.ReadAt(p, offset)
}

func TestAPackLargerThanTheCacheIsDecompressedAtMostTwice(t *testing.T) {
	source := rand.NewChaCha8([32]byte{1})
	random := rand.New(source)
	var file bytes.Buffer
	w, err := NewWriter(&file)
	var blocks []object.Block
	for i := 0; i < 120 && err == nil; i++ {
		data := make([]byte, []int{0, 2009, 2010, 2011, 500_000}[i%5])
		_, _ = source.Read(data)
		blocks = append(blocks, object.NewBlock(object.Raw, data))
		err = w.Put(blocks[i])
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	scratch := t.TempDir()
	for _, folder := range []string{scratch, filepath.Join(scratch, "absent")} {
		t.Setenv("TMPDIR", folder)
		t.Setenv("TMP", folder)
		counted := &countedFile{Reader: bytes.NewReader(file.Bytes())}
		r, err := NewReader(counted, counted.Size())
		if err != nil {
			t.Fatal(err)
		}
		r.cache.generationSize = 1
		for _, i := range append(random.Perm(len(blocks)), random.Perm(len(blocks))...) {
			if data, err := r.Get(blocks[i].CID); err != nil || !bytes.Equal(data, blocks[i].Data) {
				t.Fatalf("block %d: %v", i, err)
			}
		}
		if few := counted.frameReads <= 2*len(r.frames); few != (folder == scratch) {
			t.Errorf("%d frames were read %d times, with %s", len(r.frames), counted.frameReads, folder)
		}
		_ = r.Close()
		if left, _ := os.ReadDir(scratch); len(left) > 0 {
			t.Errorf("%v is left", left)
		}
	}
}
