package transport

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func noise(seed byte, size int) object.Block {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return object.NewBlock(object.Raw, data)
}

func dial(t *testing.T, location string, options Options) *Remote {
	r := must(Dial(t.Context(), location, options))
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func upload(t *testing.T, r *Remote, blocks ...object.Block) (*Upload, []File) {
	u := r.Upload(t.Context())
	for _, block := range blocks {
		if err := u.Put(block); err != nil {
			t.Fatal(err)
		}
	}
	return u, must(u.Finish())
}

func tagged(name string, files []File, target object.CID) Push {
	return Push{Packs: files, Contents: Contents{Refs: []Ref{{name, target, 1}}}}
}

func TestRacingPushesAreAllKept(t *testing.T) {
	dir := t.TempDir()
	var racers sync.WaitGroup
	for i := range 8 {
		racers.Go(func() {
			r, block := dial(t, dir, Options{}), noise(byte(i), 10)
			_, files := upload(t, r, block)
			must(r.Publish(t.Context(), must(r.State(t.Context())), tagged(fmt.Sprint("refs/tags/", i), files, block.CID)))
		})
	}
	racers.Wait()
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	for _, location := range []string{dir, server.URL} {
		r, pushes := dial(t, location, Options{}), 0
		state := must(r.State(t.Context()))
		if err := r.Walk(t.Context(), state, func(*Push) (bool, error) { pushes++; return true, nil }); err != nil || pushes != 8 || len(state.Refs) != 8 {
			t.Errorf("%s shows %d pushes and %d refs: %v", location, pushes, len(state.Refs), err)
		}
	}
}

func TestARemoteThatLostAPushIsNoticed(t *testing.T) {
	dir, backup := t.TempDir(), t.TempDir()
	r := dial(t, dir, Options{})
	first := must(r.Publish(t.Context(), &State{}, tagged("refs/tags/a", nil, noise(1, 1).CID)))
	if err := os.CopyFS(backup, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	second := must(r.Publish(t.Context(), first, tagged("refs/tags/b", nil, noise(2, 1).CID)))
	if !must(r.Keeps(t.Context(), must(r.State(t.Context())), first.Marks())) {
		t.Error("a remote that moved on counts as gone backwards")
	}
	restored := dial(t, backup, Options{})
	movedOn := must(restored.Publish(t.Context(), must(restored.State(t.Context())), tagged("refs/tags/c", nil, noise(3, 1).CID)))
	if must(restored.Keeps(t.Context(), movedOn, second.Marks())) {
		t.Error("a later push hides that one was lost")
	}
}

func TestARepeatedUploadSendsOnlyWhatIsAbsent(t *testing.T) {
	dir := t.TempDir()
	r := dial(t, dir, Options{})
	var blocks []object.Block
	for i := range 5 {
		blocks = append(blocks, noise(byte(i), partSize/2))
	}
	_, files := upload(t, r, blocks...)
	if err := os.Remove(filepath.Join(dir, files[2].path())); err != nil {
		t.Fatal(err)
	}
	if again, same := upload(t, r, blocks...); again.Sent() != files[2].Size || !slices.Equal(same, files) {
		t.Errorf("sent %d bytes for %v", again.Sent(), files)
	}
}

func TestADownloadResumesAfterAStall(t *testing.T) {
	dir, incoming := t.TempDir(), t.TempDir()
	block := noise(1, 1<<20)
	_, files := upload(t, dial(t, dir, Options{}), block)
	var first sync.Once
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		stalled := false
		first.Do(func() { stalled = true })
		if !stalled {
			http.FileServer(http.Dir(dir)).ServeHTTP(w, request)
			return
		}
		_, _ = w.Write(must(os.ReadFile(filepath.Join(dir, files[0].path())))[:600_000])
		_ = http.NewResponseController(w).Flush()
		<-request.Context().Done()
	}))
	defer server.Close()
	var moved int64
	count := func(n int64) { moved += n }
	if _, err := dial(t, server.URL, Options{Stall: time.Second, Progress: count}).Download(t.Context(), files[0], incoming); !object.HasCode(err, CodeUnreachable) {
		t.Fatalf("a stalled download gave %v", err)
	}
	got := must(pack.Open(must(dial(t, server.URL, Options{Progress: count}).Download(t.Context(), files[0], incoming))))
	defer func() { _ = got.Close() }()
	if !bytes.Equal(must(got.Get(block.CID)), block.Data) || moved != files[0].Size {
		t.Errorf("%d bytes travelled for a pack of %d", moved, files[0].Size)
	}
}

func TestADamagedPackIsRefusedAndNotKept(t *testing.T) {
	dir, incoming := t.TempDir(), t.TempDir()
	r := dial(t, dir, Options{})
	_, files := upload(t, r, noise(1, 1000))
	path := filepath.Join(dir, files[0].path())
	data := must(os.ReadFile(path))
	data[500]++
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Download(t.Context(), files[0], incoming); !object.HasCode(err, object.CodeCorrupt) || len(must(os.ReadDir(incoming))) != 0 {
		t.Errorf("got %v", err)
	}
}

func TestLocations(t *testing.T) {
	for _, good := range []string{"hub", "../a:b", "/srv/hub", "file:///srv/hub", "alice@host:hub", "ssh://alice@host:2222/~/hub", "HTTPS://host/hub", "s3://bucket"} {
		if err := CheckLocation(good); err != nil {
			t.Errorf("%s: %v", good, err)
		}
	}
	for _, bad := range []string{"", "-v:hub", "ssh://-v/hub", "two words:hub", "host:", "ftp://host/hub", "https:///hub", "s3://key:secret@bucket", "s3://bucket?endpoint=host"} {
		if err := CheckLocation(bad); !object.HasCode(err, "invalid_remote") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", bad, err)
		}
	}
}

func FuzzPushRecord(f *testing.F) {
	name := strings.Repeat("ab", 32)
	f.Add([]byte(`{"format":1,"generation":2,"parents":["` + name + `"],"packs":[{"name":"` + name + `","size":9}],"journals":[]}`))
	f.Add([]byte(`{"format":1,"generation":1,"packs":[{"name":"../../outside","size":9}]}`))
	f.Add([]byte(`{"format":1,"generation":2,"parents":["../outside"]}`))
	f.Fuzz(func(t *testing.T, record []byte) {
		push, err := (&Remote{}).decodePush(record)
		if err != nil {
			return
		}
		var paths []string
		for _, file := range push.Packs {
			paths = append(paths, file.path())
		}
		for _, parent := range push.Parents {
			paths = append(paths, parent.file())
		}
		for _, ref := range push.Refs {
			paths = append(paths, releasePath(ref.Name))
		}
		for _, path := range paths {
			if !filepath.IsLocal(path) || strings.Count(path, "/") != 1 {
				t.Errorf("the record leads to %s", path)
			}
		}
	})
}
