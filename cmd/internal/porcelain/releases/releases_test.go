package releases_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	car "github.com/ipld/go-car/v2"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

func TestScripts(t *testing.T) { mcltest.Scripts(t, "testdata/script") }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type built struct {
	CID     string
	Path    string
	Objects int
}

func smallRelease(t *testing.T) (*mcltest.User, built) {
	alice := mcltest.NewStore(t)
	alice.Run("add", "twin", "There are infinitely many twin primes.", "--license", "CC0-1.0")
	var release built
	alice.JSON(&release, "release", "build", "v1", "--public", "--key", alice.Key("publisher"))
	return alice, release
}

func TestAnyFlippedByteFailsFsck(t *testing.T) {
	alice, release := smallRelease(t)
	file := must(os.ReadFile(release.Path))
	for at := range file {
		altered := bytes.Clone(file)
		altered[at] ^= 0x10
		r, err := pack.NewReader(bytes.NewReader(altered), int64(len(altered)))
		if err == nil {
			_, _, err = packs.Check(t.Context(), r, nil)
		}
		if !object.HasCode(err, object.CodeCorrupt) {
			t.Fatalf("byte %d of %d: %v", at, len(file), err)
		}
		if at%(len(file)/6) != 0 {
			continue
		}
		path := alice.Write("altered.mclpack", string(altered))
		for _, command := range [][]string{{"fsck", path}, {"clone", path, "copy"}, {"unpack-objects", path}} {
			if _, stderr, exit := alice.Try(command...); exit != 1 || !strings.Contains(stderr, "damaged") {
				t.Fatalf("%s with byte %d altered: exit %d, %s", command[0], at, exit, stderr)
			}
		}
	}
	if _, err := os.Stat(filepath.Join(alice.Dir, "copy")); err == nil {
		t.Error("a failed clone left its folder")
	}
}

func TestStockToolsReadARelease(t *testing.T) {
	_, release := smallRelease(t)
	plain := must(exec.Command(mcltest.Need(t, "zstd"), "-dc", release.Path).Output())
	blocks := must(car.NewBlockReader(bytes.NewReader(plain))) // it checks each block's hash
	count := 0
	for _, err := blocks.Next(); !errors.Is(err, io.EOF); _, err = blocks.Next() {
		if count++; err != nil {
			t.Fatal(err)
		}
	}
	if blocks.Version != 1 || blocks.Roots[0].String() != release.CID || count != release.Objects {
		t.Errorf("CAR version %d, roots %v, %d blocks; built %+v", blocks.Version, blocks.Roots, count, release)
	}
}

// forge writes a well-formed release of the claim "hard" in which edit has changed bodies.
func forge(t *testing.T, honest string, edit func(object.Body) bool) string {
	r := must(pack.Open(honest))
	defer func() { _ = r.Close() }()
	blocks := object.Blocks{}
	var selection pack.Selection
	err := errors.Join(r.Each(t.Context(), blocks.Put), r.Versions(t.Context(), func(version object.Record) error {
		if body := must(object.Load[object.Body](blocks, version.Body)); edit(body) {
			version.Body = must(object.Save(blocks, body))
		}
		selection.Versions = append(selection.Versions, must(object.Save(blocks, version.Version)))
		return nil
	}))
	manifest := must(selection.Manifest(blocks, false, object.ProfileLocal))
	roots := []object.CID{manifest, must(object.Save(blocks, &object.Cover{Tag: "forged", Manifest: manifest}))}
	path := filepath.Join(t.TempDir(), "forged.mclpack")
	err = errors.Join(err, pack.WriteFile(path, roots, func(w *pack.Writer) error {
		return (&pack.Closure{From: blocks, To: w}).Add(t.Context(), roots...)
	}))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAReviewedStatementWithOtherTermsFailsReplay(t *testing.T) {
	alice := mcltest.NewStore(t)
	bob := alice.Key("bob")
	alice.Run("trust", "add", "bob", bob+".pub", "--role", "reviewer", "--kind", "process")
	for name, statement := range map[string]string{"easy": "1 + 1 = 2", "hard": "2 + 2 = 4"} {
		alice.Run("add", name, "The "+name+" sum.", "--lean", alice.Write(name+".lean", "theorem sum : "+statement+" := sorry"))
		alice.Run("check", name, "--by", "rfl")
	}
	alice.Run("review", "hard", "--accept", "--key", bob, "--actor", "bob")
	var release built
	alice.JSON(&release, "release", "build", "v1")

	var status struct {
		Statements []struct {
			Hash string `json:"statement_hash"`
		}
	}
	alice.JSON(&status, "status", "hard")
	hard := status.Statements[0].Hash
	var easy object.Check
	var easyStatement object.CID
	forge(t, release.Path, func(body object.Body) bool {
		if evidence, ok := body.(*object.Evidence); ok && evidence.Check.StatementHash != hard {
			easy = *evidence.Check
		} else if statement, ok := body.(*object.Formalization); ok && statement.StatementHash != hard {
			easyStatement = statement.Terms
		}
		return false
	})
	onEvidence := func(change func(*object.Check)) func(object.Body) bool {
		return func(body object.Body) bool {
			evidence, ok := body.(*object.Evidence)
			if ok = ok && evidence.Check.StatementHash == hard; ok {
				change(evidence.Check)
				evidence.Signature = ""
			}
			return ok
		}
	}
	for name, c := range map[string]struct {
		edit func(object.Body) bool
		exit int
	}{
		"nothing but the signature": {onEvidence(func(*object.Check) {}), 0},
		"the proof's terms":         {onEvidence(func(c *object.Check) { c.Terms = easy.Terms }), 1},
		"the whole check":           {onEvidence(func(c *object.Check) { *c = easy }), 1},
		"which way it points":       {onEvidence(func(c *object.Check) { c.Refutes = true }), 1},
		"the statement's terms": {func(body object.Body) bool {
			statement, ok := body.(*object.Formalization)
			if ok {
				statement.Terms = easyStatement
			}
			return ok
		}, 1},
	} {
		forged := forge(t, release.Path, c.edit)
		alice.Run("fsck", forged)
		stdout, stderr, exit := alice.Try("fsck", forged, "--replay")
		if exit != c.exit || strings.Contains(stdout, "hard: proved") != (c.exit == 0) {
			t.Errorf("changing %s: exit %d\n%s%s", name, exit, stdout, stderr)
		}
	}
}

// A decompressed pack would show the words, so each block is searched.
func holds(t *testing.T, path, words string) bool {
	r := must(pack.Open(path))
	defer func() { _ = r.Close() }()
	found := false
	if err := r.Each(t.Context(), func(b object.Block) error { found = found || bytes.Contains(b.Data, []byte(words)); return nil }); err != nil {
		t.Fatal(err)
	}
	return found
}

func TestRestrictedWordsStayOutOfPacks(t *testing.T) {
	alice := mcltest.NewStore(t)
	alice.Run("source", "propose", "letter", "A letter", "--file", alice.Write("letter.txt", "SECRET-FILE"), "--restricted")
	alice.Run("add", "cites", "An open claim.", "--source", "letter", "--license", "CC0-1.0")
	alice.Run("add", "later", "SECRET-EARLIER-WORDING", "--license", "CC0-1.0")
	alice.Run("mark", "later", "--restricted")
	history := strings.Fields(alice.Run("rev-list", "later"))
	for _, command := range [][]string{
		{"release", "build", "private"},
		{"release", "build", "public", "--public", "--withhold-restricted"},
		append([]string{"pack-objects", "letter"}, history...),
		{"release", "build", "whole", "--include-restricted"},
	} {
		var written built
		alice.JSON(&written, append(command, "-o", "out.mclpack")...)
		alice.Run("fsck", written.Path)
		for _, words := range []string{"SECRET-FILE", "SECRET-EARLIER-WORDING"} {
			if want := slices.Contains(command, "--include-restricted"); holds(t, written.Path, words) != want {
				t.Errorf("%v: holds %s is not %t", command, words, want)
			}
		}
	}
}
