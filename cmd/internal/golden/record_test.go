//go:build record

package golden

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/fixtures"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

const keyWarning = "Every key here is a TEST KEY. Its private half is public, so never trust it.\n"

// TestRecord makes the golden files of the newest format; `make record-format` runs it.
func TestRecord(t *testing.T) {
	f := format2
	if f.number != workspace.Format {
		t.Fatalf("describe format %d in store_test.go, and record that", workspace.Format)
	}
	author := mcltest.NewUser(t)
	pilot, err := fs.Sub(fixtures.Pilots, "pilots/a")
	must(t, err)
	must(t, os.CopyFS(author.Dir, pilot))
	author.Env = append(author.Env, "MCL_ACTOR=test-author")
	author.Run("init")
	author.Key(reviewerKey)
	author.Run("trust", "add", "test-reviewer", reviewerKey+".pub", "--role", "reviewer", "--kind", "process")
	settleClaims(author)
	addOtherKinds(t, author)
	addProject(t, author)
	author.Run("release", "build", "v1", "-o", packFile, "--snapshot", "--self-contained")
	author.Run("gc")
	author.Run("daemon", "stop")

	author.Write(".mcl/keys/place", "golden\n/golden\n")
	author.Write(".mcl/keys/README", keyWarning)
	author.Write("README", keyWarning)
	_ = os.Remove(filepath.Join(author.Dir, ".mcl", "log.jsonl"))
	files := filesOf(t, author.Dir, ".mcl", "README", reviewerKey, reviewerKey+".pub", "Statement.lean", "Repaired.lean", "RepairedProof.lean", "RepairedAttempt.lean")
	released, err := os.ReadFile(filepath.Join(author.Dir, packFile))
	must(t, err)
	must(t, os.MkdirAll(f.path(""), 0o777))
	must(t, os.WriteFile(f.path(storeFile), zipped(t, files), 0o666))
	must(t, os.WriteFile(f.path(packFile), released, 0o666))
	f.recordReplies(t)

	files[repliesFile], err = os.ReadFile(f.path(repliesFile))
	must(t, err)
	for _, block := range f.blocks(t) {
		files[block.CID.String()] = block.Data
	}
	refuseLocalNames(t, files)
}

func settleClaims(author *mcltest.User) {
	const license = "--license=CC0-1.0"
	author.Run("source", "add", "remark", "A remark in class", "--text", "Every prime number is odd.", license)
	author.Run("concept", "propose", "prime", "A natural number with exactly two divisors.", license)
	author.Run("add", "prime-odd", "Every prime number is odd.", "--source", "remark", "--concept", "prime", "--lean", "Statement.lean", "--campaign", "primes", license)
	author.Run("check", "prime-odd", "--witness", "2")
	author.Run("review", "prime-odd", "--accept", "--key", reviewerKey)

	author.Run("add", "prime-odd-repaired", "Every prime number but 2 is odd.", "--lean", "Repaired.lean", license)
	author.Run("add", "prime-odd-repaired", "Every prime number other than 2 is odd.")
	author.Run("claim", "relate", "prime-odd-repaired", "repairs", "prime-odd")
	author.Try("check", "prime-odd-repaired", "RepairedAttempt.lean") // a rejected attempt is kept too
	var started struct{ Run string }
	author.JSON(&started, "research", "start", "prime-odd-repaired")
	author.Run("research", "submit", started.Run, "RepairedProof.lean")
	author.Run("review", "prime-odd-repaired", "--accept", "--key", reviewerKey)
	author.Run("lock", "prime-odd-repaired", "--notes", "The lesson cites this wording.")
	author.Run("prov", "credit", "prime-odd-repaired", "test-prover", "--role", "proof_author")
}

func addOtherKinds(t *testing.T, author *mcltest.User) {
	const license = "--license=CC0-1.0"
	author.Run("add", "draft", restrictedText, "--restricted", license)
	author.Run("import", "claims", author.Write("open.csv", "name,text,status,license\ntwin-primes,There are infinitely many twin primes.,open,CC0-1.0\n"))
	author.Run("source", "add", "erased", "A source that was taken down")
	author.Run("takedown", "erased")
	author.Run("claim", "attach", "prime-odd", author.Write("long.txt", strings.Repeat("2\n", object.ChunkSize/2+1)), license)
	author.Run("pedagogy", "propose", "two-is-even", author.Write("lesson.md", "2 is prime, and it is even.\n"), "--kind", "explanation",
		"--title", "The exception", "--target", "prime-odd", "--audience", "school", "--objective", "Name the even prime", "--ground", "prime-odd", license)
	author.Run("pedagogy", "review", "two-is-even", "--accept", "--key", reviewerKey)
	author.Run("import", "lean", leanRoot(t), "Init.Data.Zero")
}

// addProject makes the author's folder a Lake project, and proves a claim that is bound to it.
func addProject(t *testing.T, author *mcltest.User) {
	project, err := fs.Sub(fixtures.Pilots, "pilots/e")
	must(t, err)
	must(t, os.CopyFS(author.Dir, project))
	for _, args := range [][]string{
		{filepath.Join(leanRoot(t), "bin", "lake"), "build"},
		{"git", "init", "-q", "-b", "main"},
		{"git", "add", "Squares", "Squares.lean", "lakefile.toml", "lake-manifest.json"},
		{"git", "-c", "user.name=test-author", "-c", "user.email=test-author@example.org", "commit", "-qm", "Prove the sum of odd numbers"},
	} {
		command := exec.Command(args[0], args[1:]...)
		command.Dir = author.Dir
		must(t, command.Run())
	}
	author.Run("add", "odd-sum", "The first n odd numbers sum to n².", "--decl", "odd_sum", "--license=CC0-1.0")
	author.Run("check", "odd-sum")
	author.Run("check", "--all")
	author.Run("review", "odd-sum", "--accept", "--key", reviewerKey)
}

func leanRoot(t *testing.T) string {
	toolchain, err := lean.Find("", os.Getenv)
	must(t, err)
	return toolchain.Root
}

// filesOf reads some files and folders of dir.
func filesOf(t *testing.T, dir string, names ...string) map[string][]byte {
	files, from := map[string][]byte{}, os.DirFS(dir)
	for _, name := range names {
		must(t, fs.WalkDir(from, name, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				files[path], err = fs.ReadFile(from, path)
			}
			return err
		}))
	}
	return files
}

// zipped keeps the store in an archive, because its own .gitignore would hide it from git.
func zipped(t *testing.T, files map[string][]byte) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, err := writer.Create(name)
		must(t, err)
		_, err = file.Write(files[name])
		must(t, err)
	}
	must(t, writer.Close())
	return archive.Bytes()
}

func refuseLocalNames(t *testing.T, files map[string][]byte) {
	host, _ := os.Hostname()
	home, _ := os.UserHomeDir()
	for _, local := range []string{host, home + "/", os.TempDir() + "/", mcltest.Checkout(), leanRoot(t), t.Name()} {
		for name, content := range files {
			if len(local) > 3 && bytes.Contains(content, []byte(local)) {
				t.Errorf("%s holds %q, which belongs to this machine", name, local)
			}
		}
	}
}
