package pack_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/zeebo/blake3"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func randomBlocks(count, size int) []object.Block {
	random := rand.NewChaCha8([32]byte{1})
	blocks := make([]object.Block, count)
	for i := range blocks {
		data := make([]byte, size)
		_, _ = random.Read(data)
		blocks[i] = object.NewBlock(object.Raw, data)
	}
	return blocks
}

func packOf(t testing.TB, blocks ...object.Block) []byte {
	t.Helper()
	var file bytes.Buffer
	w := must(pack.NewWriter(&file, blocks[0].CID))
	for _, block := range blocks {
		if err := w.Put(block); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func readAll(file []byte) (object.Blocks, error) {
	r, err := pack.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	blocks := object.Blocks{}
	return blocks, r.Each(context.Background(), blocks.Put)
}

// reseal gives altered bytes a valid checksum, as a dishonest publisher could.
func reseal(file []byte) []byte {
	if len(file) >= 40 {
		sum := blake3.Sum256(file[:len(file)-40])
		copy(file[len(file)-40:], sum[:])
	}
	return file
}

func TestRoundTrip(t *testing.T) {
	emptyList := []byte{0x80}
	blocks := slices.Concat(randomBlocks(9000, 100), randomBlocks(2, object.MaxBlockSize),
		[]object.Block{object.NewBlock(object.Raw, nil), object.NewBlock(object.Raw, emptyList), object.NewBlock(object.DagCBOR, emptyList)})
	file := packOf(t, append(blocks, blocks[:10]...)...)
	scanned := must(readAll(file))
	r := must(pack.NewReader(bytes.NewReader(file), int64(len(file))))
	if len(scanned) != len(blocks) || r.Len() != len(blocks) || !slices.Equal(r.Roots(), []object.CID{blocks[0].CID}) {
		t.Fatalf("scanned %d and counted %d of %d blocks, roots %v", len(scanned), r.Len(), len(blocks), r.Roots())
	}
	for _, block := range blocks {
		if !bytes.Equal(must(r.Get(block.CID)), block.Data) || !bytes.Equal(scanned[block.CID], block.Data) {
			t.Fatalf("%s came back changed", block.CID)
		}
	}
	if _, err := r.Get(object.Sum(object.Raw, []byte("absent"))); !object.HasCode(err, object.CodeMissingObject) {
		t.Errorf("an absent block gave %v", err)
	}
}

type countingFile struct {
	io.ReaderAt
	read int
}

func (f *countingFile) ReadAt(p []byte, offset int64) (int, error) {
	f.read += len(p)
	return f.ReaderAt.ReadAt(p, offset)
}

func TestOneBlockCostsOneFrame(t *testing.T) {
	blocks := randomBlocks(2000, 4000)
	data := packOf(t, blocks...)
	file := &countingFile{ReaderAt: bytes.NewReader(data)}
	must(must(pack.NewReader(file, int64(len(data)))).Get(blocks[1234].CID))
	if file.read > 2<<20+64<<10 {
		t.Errorf("read %d of %d bytes", file.read, len(data))
	}
}

func TestEveryFlippedBitIsCorrupt(t *testing.T) {
	file := packOf(t, randomBlocks(4, 30)...)
	for bit := range len(file) * 8 {
		altered := bytes.Clone(file)
		altered[bit/8] ^= 1 << (bit % 8)
		if _, err := readAll(altered); !object.HasCode(err, object.CodeCorrupt) {
			t.Fatalf("bit %d of byte %d: %v", bit%8, bit/8, err)
		}
	}
}

func TestEveryTruncationAndExtensionFails(t *testing.T) {
	file := packOf(t, randomBlocks(4, 30)...)
	cases := [][]byte{append(bytes.Clone(file), 0), slices.Concat(file, file)}
	for size := range file {
		cases = append(cases, file[:size])
	}
	for _, altered := range cases {
		var refusal *object.Error
		if _, err := readAll(altered); !errors.As(err, &refusal) || refusal.Remedy == "" {
			t.Fatalf("%d of %d bytes: %v", len(altered), len(file), err)
		}
	}
}

func TestAResealedIndexMustMatchTheFrames(t *testing.T) {
	const footer, entries = 56, 4 * 16
	file := packOf(t, randomBlocks(4, 30)...)
	index := len(file) - footer - entries
	for at := index; at < index+entries; at++ {
		altered := bytes.Clone(file)
		altered[at] ^= 1
		if _, err := readAll(reseal(altered)); !object.HasCode(err, object.CodeCorrupt) {
			t.Fatalf("byte %d of the index: %v", at-index, err)
		}
	}
}

func repetitiveBlocks() []object.Block {
	var blocks []object.Block
	for i := range 8 {
		blocks = append(blocks, object.NewBlock(object.Raw, bytes.Repeat([]byte{byte(i)}, object.MaxBlockSize)))
	}
	return blocks
}

func TestTheWriterStaysWithinTheExpansionLimit(t *testing.T) {
	if blocks := must(readAll(packOf(t, repetitiveBlocks()...))); len(blocks) != 8 {
		t.Errorf("read %d blocks", len(blocks))
	}
}

// forged is a pack with no content but its counts, read as a sparse file.
type forged struct{ head, tail []byte }

func forge(frames, plain, objects uint32) (forged, int64) {
	skippable := func(b []byte, size uint32) []byte {
		return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(b, 0x184D2A5C), size)
	}
	head := append(append(skippable(nil, 8), "mclpack\x01"...), make([]byte, frames)...)
	head = skippable(head, frames*8+objects*16)
	for range frames {
		head = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(head, 1), plain)
	}
	tail := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(skippable(nil, 48), frames), objects)
	tail = append(append(tail, make([]byte, 32)...), "mclpack\x01"...)
	return forged{head, tail}, int64(len(head)+len(tail)) + int64(objects)*16
}

func (f forged) ReadAt(p []byte, offset int64) (int, error) {
	if offset < int64(len(f.head)) {
		return copy(p, f.head[offset:]), nil
	}
	return copy(p, f.tail), nil
}

func TestLimitsAreAppliedBeforeDecompressing(t *testing.T) {
	for name, counts := range map[string][3]uint32{"objects": {1, 1, pack.MaxObjects + 1}, "expansion": {100, 4 << 20, 100}} {
		if _, err := pack.NewReader(forge(counts[0], counts[1], counts[2])); !object.HasCode(err, object.CodeLimit) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOtherFilesAreNamedForWhatTheyAre(t *testing.T) {
	newer := packOf(t, randomBlocks(1, 1)...)
	newer[15], newer[len(newer)-1] = 2, 2
	for code, file := range map[string][]byte{"not_a_pack": bytes.Repeat([]byte("text\n"), 40), object.CodeUnknownSchema: newer} {
		if _, err := readAll(file); !object.HasCode(err, code) {
			t.Errorf("want %s, got %v", code, err)
		}
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "v1.mclpack")
	block := randomBlocks(1, 10)[0]
	if err := pack.WriteFile(path, nil, func(w *pack.Writer) error { return w.Put(block) }); err != nil {
		t.Fatal(err)
	}
	before := must(os.ReadFile(path))
	block.Data[0]++
	err := pack.WriteFile(path, nil, func(w *pack.Writer) error { return w.Put(block) })
	if !object.HasCode(err, object.CodeCorrupt) || !bytes.Equal(before, must(os.ReadFile(path))) || len(must(os.ReadDir(dir))) != 1 {
		t.Errorf("error %v, files %v", err, must(os.ReadDir(dir)))
	}
}

func FuzzReader(f *testing.F) {
	f.Add(packOf(f, randomBlocks(3, 20)...))
	f.Add(packOf(f, must(object.Encode(&object.Claim{Text: "Every prime number is odd"}))))
	f.Fuzz(func(t *testing.T, file []byte) {
		file = reseal(bytes.Clone(file))
		r, err := pack.NewReader(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			return
		}
		_, _ = r.Graph(t.Context())
		blocks, err := readAll(file)
		if err != nil {
			return
		}
		for c, data := range blocks {
			if got, err := r.Get(c); err != nil || !bytes.Equal(got, data) {
				t.Fatalf("the scan has %s and the index gives %v", c, err)
			}
		}
	})
}

func Example() {
	claim, _ := object.Encode(&object.Claim{Text: "Every prime number is odd"})
	var file bytes.Buffer
	w, _ := pack.NewWriter(&file, claim.CID)
	_ = w.Put(claim)
	_ = w.Close()

	r, _ := pack.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	read, _ := object.Load[*object.Claim](r, r.Roots()[0])
	fmt.Println(read.Text)
	// Output: Every prime number is odd
}
