package golden

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

const (
	storeFile   = "store.zip"
	packFile    = "v1.mclpack"
	repliesFile = "replies.json"

	reviewerKey    = "test-reviewer-key"
	restrictedText = "A draft that must stay out of every release."
)

// A format is a released one, with what its golden store holds.
type format struct {
	number int
	// kinds are that format's, so a later kind does not join the list.
	kinds     []string
	settled   map[string]string
	questions []exchange
}

var (
	format1 = format{
		1, strings.Fields(`artifact campaign catalogue catalogue_page chunks claim concept cover credit decision edge environment
			event evidence formalization journal_entry manifest notice page release review run source unit unit_review version`),
		map[string]string{"prime-odd": "disproved", "prime-odd-repaired": "proved", "twin-primes": "open"}, questions,
	}
	format2 = format{
		2, slices.Concat(format1.kinds, strings.Fields("checkout checkout_page module module_notes snapshot")),
		map[string]string{"prime-odd": "disproved", "prime-odd-repaired": "proved", "twin-primes": "open", "odd-sum": "proved"},
		slices.Concat(questions, projectQuestions),
	}
)

func inEachFormat(t *testing.T, test func(*testing.T, format)) {
	for _, f := range []format{format1, format2} {
		t.Run(f.name(), func(t *testing.T) {
			t.Parallel()
			test(t, f)
		})
	}
}

func (f format) name() string { return fmt.Sprint("format-", f.number) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f format) path(name string) string {
	return filepath.Join(mcltest.Checkout(), "fixtures", "golden", f.name(), name)
}

// unpack returns a user in a copy of the golden store, with the golden pack beside it.
func (f format) unpack(t *testing.T) *mcltest.User {
	t.Helper()
	user := mcltest.NewUser(t)
	archive, err := zip.OpenReader(f.path(storeFile))
	must(t, err)
	defer archive.Close()
	must(t, os.CopyFS(user.Dir, archive))
	released, err := os.ReadFile(f.path(packFile))
	must(t, err)
	user.Write(packFile, string(released))
	return user
}

// blocks returns every block of the store, then of the pack.
func (f format) blocks(t *testing.T) (blocks []object.Block) {
	t.Helper()
	keep := func(block object.Block) error {
		blocks = append(blocks, object.Block{CID: block.CID, Data: bytes.Clone(block.Data)})
		return nil
	}
	opened, err := workspace.Open(workspace.Root(f.unpack(t).Dir), true)
	must(t, err)
	defer opened.Close()
	for block, err := range opened.Store.Blocks() {
		must(t, err)
		must(t, keep(block))
	}
	released, err := pack.Open(f.path(packFile))
	must(t, err)
	defer released.Close()
	must(t, released.Each(t.Context(), keep))
	return blocks
}

func TestEveryObjectDecodesFitsItsSchemaAndKeepsItsBytes(t *testing.T) {
	inEachFormat(t, func(t *testing.T, f format) {
		seen, salted := map[object.Kind]bool{}, false
		for _, block := range f.blocks(t) {
			kind := object.KindOf(block)
			if kind == "" {
				continue
			}
			seen[kind], salted = true, salted || object.IsSalted(block.Data)
			body, err := object.Decode(block.Data)
			must(t, err)
			again, err := object.Encode(body)
			must(t, err)
			if !bytes.Equal(again.Data, object.Unsalted(block.Data)) {
				t.Errorf("the %s %s now encodes to other bytes", kind, block.CID)
			}
			if err := schemaAt(t, string(kind)).Validate(viewOf(t, body)); err != nil {
				t.Errorf("the %s %s: %v", kind, block.CID, err)
			}
		}
		for _, kind := range f.kinds {
			if !seen[object.Kind(kind)] {
				t.Errorf("no %s was read", kind)
			}
		}
		if !salted {
			t.Error("no restricted body was read")
		}
	})
}

func expectStatuses(t *testing.T, user *mcltest.User, dir string, wanted map[string]string) {
	t.Helper()
	for claim, research := range wanted {
		if got := ask(t, user, "status", claim, "-C", dir)["research"]; got != research {
			t.Errorf("%s is %v, not %s", claim, got, research)
		}
	}
}

func TestTheStorePassesFsckAndCanBeWritten(t *testing.T) {
	inEachFormat(t, func(t *testing.T, f format) {
		user := f.unpack(t)
		ask(t, user, "fsck")
		expectStatuses(t, user, ".", f.settled)
		if shown := user.Run("show", "draft"); !strings.Contains(shown, restrictedText) {
			t.Errorf("the restricted body is gone:\n%s", shown)
		}

		ask(t, user, "add", "again", "No prime but 2 is even.", "--lean", "Repaired.lean")
		ask(t, user, "check", "again", "RepairedProof.lean")
		ask(t, user, "review", "again", "--accept", "--key", reviewerKey)
		expectStatuses(t, user, ".", map[string]string{"again": "proved"})
		ask(t, user, "add", "prime-odd", "All primes are odd.")
		if status := ask(t, user, "status", "prime-odd"); status["research"] == "disproved" {
			t.Error("a review of the old wording still counts")
		}
		ask(t, user, "import", "claims", user.Write("more.csv", "name,text\nmore,There is always a larger prime.\n"))
		ask(t, user, "release", "build", "v2", "-o", "v2.mclpack")
		ask(t, user, "push", "hub")
		ask(t, user, "init", "other")
		ask(t, user, "fetch", filepath.Join("..", "hub"), "-C", "other")
		ask(t, user, "reindex")
		ask(t, user, "fsck")
	})
}

func TestThePackReplaysAndClones(t *testing.T) {
	inEachFormat(t, func(t *testing.T, f format) {
		user := f.unpack(t)
		must(t, os.RemoveAll(filepath.Join(user.Dir, workspace.DirName)))
		ask(t, user, "fsck", packFile, "--replay")
		ask(t, user, "export", "rl", packFile, "-o", "tasks")
		ask(t, user, "clone", packFile, "clone")
		t.Cleanup(func() { user.Try("daemon", "stop", "-C", "clone") })
		expectStatuses(t, user, "clone", map[string]string{"prime-odd": "active", "prime-odd-repaired": "active"})
		ask(t, user, "fsck", "--replay", "-C", "clone")
		ask(t, user, "trust", "add", "test-reviewer", filepath.Join("..", reviewerKey+".pub"), "--role", "reviewer", "--kind", "process", "-C", "clone")
		expectStatuses(t, user, "clone", f.settled)
		if shown, _, _ := user.Try("show", "draft", "-C", "clone"); strings.Contains(shown, restrictedText) {
			t.Error("the restricted body is in the pack")
		}
	})
}

func TestThePackOfFormat2ReplaysWithNoLean(t *testing.T) {
	user := format2.unpack(t)
	user.Env = append(user.Env, "MCL_LEAN="+filepath.Join(user.Dir, "nowhere"))
	if report := user.Run("fsck", packFile, "--replay"); !strings.Contains(report, "odd-sum: proved: replayed here by mcl's kernel alone") {
		t.Error(report)
	}
}
