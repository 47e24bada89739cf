package golden

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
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

// kinds are those of format 1, so a later kind does not join the list.
var kinds = strings.Fields(`artifact campaign catalogue catalogue_page chunks claim concept cover credit decision edge environment
	event evidence formalization journal_entry manifest notice page release review run source unit unit_review version`)

var settled = map[string]string{"prime-odd": "disproved", "prime-odd-repaired": "proved", "twin-primes": "open"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func goldenPath(name string) string {
	return filepath.Join(mcltest.Checkout(), "fixtures", "golden", "format-1", name)
}

// unpack returns a user in a copy of the golden store, with the golden pack beside it.
func unpack(t *testing.T) *mcltest.User {
	t.Helper()
	user := mcltest.NewUser(t)
	archive, err := zip.OpenReader(goldenPath(storeFile))
	must(t, err)
	defer archive.Close()
	must(t, os.CopyFS(user.Dir, archive))
	released, err := os.ReadFile(goldenPath(packFile))
	must(t, err)
	user.Write(packFile, string(released))
	if workspace.Format > 1 {
		user.Run("migrate")
	}
	return user
}

// goldenBlocks returns every block of the store, then of the pack.
func goldenBlocks(t *testing.T) (blocks []object.Block) {
	t.Helper()
	keep := func(block object.Block) error {
		blocks = append(blocks, object.Block{CID: block.CID, Data: bytes.Clone(block.Data)})
		return nil
	}
	opened, err := workspace.Open(workspace.Root(unpack(t).Dir), true)
	must(t, err)
	defer opened.Close()
	for block, err := range opened.Store.Blocks() {
		must(t, err)
		must(t, keep(block))
	}
	released, err := pack.Open(goldenPath(packFile))
	must(t, err)
	defer released.Close()
	must(t, released.Each(t.Context(), keep))
	return blocks
}

func TestEveryObjectDecodesFitsItsSchemaAndKeepsItsBytes(t *testing.T) {
	seen, salted := map[object.Kind]bool{}, false
	for _, block := range goldenBlocks(t) {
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
	for _, kind := range kinds {
		if !seen[object.Kind(kind)] {
			t.Errorf("no %s was read", kind)
		}
	}
	if !salted {
		t.Error("no restricted body was read")
	}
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
	user := unpack(t)
	ask(t, user, "fsck")
	expectStatuses(t, user, ".", settled)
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
}

func TestThePackReplaysAndClones(t *testing.T) {
	user := unpack(t)
	must(t, os.RemoveAll(filepath.Join(user.Dir, workspace.DirName)))
	ask(t, user, "fsck", packFile, "--replay")
	ask(t, user, "export", "rl", packFile, "-o", "tasks")
	ask(t, user, "clone", packFile, "clone")
	t.Cleanup(func() { user.Try("daemon", "stop", "-C", "clone") })
	expectStatuses(t, user, "clone", map[string]string{"prime-odd": "active", "prime-odd-repaired": "active"})
	ask(t, user, "fsck", "--replay", "-C", "clone")
	ask(t, user, "trust", "add", "test-reviewer", filepath.Join("..", reviewerKey+".pub"), "--role", "reviewer", "--kind", "process", "-C", "clone")
	expectStatuses(t, user, "clone", settled)
	if shown, _, _ := user.Try("show", "draft", "-C", "clone"); strings.Contains(shown, restrictedText) {
		t.Error("the restricted body is in the pack")
	}
}
