package projects

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/cmd/internal/lake"
)

func TestAStatementIsByThoseWhoChangedWhatItSays(t *testing.T) {
	dir := t.TempDir()
	git := func(who string, args ...string) {
		if out, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=" + who, "-c", "user.email=x@example.org"}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	write := func(text string) {
		if err := os.WriteFile(filepath.Join(dir, "A b.lean"), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	git("", "init")
	for _, step := range [][3]string{
		{"neighbour", "theorem first : True := sorry\n"},
		{"stater", "theorem first : True := trivial\ntheorem t :\n  1 = 1 ∧\n  2 = 2 ∧\n  3 = 3 := sorry\n", "\n\nCo-authored-by: helper <x@example.org>"},
		{"prover", "theorem first : True := trivial\ntheorem t :\n  1 = 1 ∧\n  2 = 2 ∧\n  3 = 3 := by\n  simp\n"},
		{"deleter", "theorem first : True := trivial\ntheorem t :\n  1 = 1 ∧\n  3 = 3 := by\n  simp\n"},
		{"renamer", "theorem first : True := trivial\ntheorem u :\n  1 = 1 ∧\n  3 = 3 := by\n  simp\n"},
		{"tidier", "theorem first : True := trivial\n/-- Doc. -/\n@[simp] theorem u : 1 = 1 ∧ -- so\n    3 = 3 := by\n  simp\n"},
	} {
		write(step[1])
		git(step[0], "add", ".")
		git(step[0], "commit", "-m", "next"+step[2])
	}
	for text, isCommitted := range map[string]bool{
		"theorem first : True := trivial\n/-- Doc. -/\n@[simp] theorem u : 1 = 1 ∧ -- so\n    3 = 3 := by\n  simp\n":               true,
		"\n\n\ntheorem first : True := trivial\n/-- Doc. -/\n@[simp] theorem u : 1 = 1 ∧ -- so\n    3 = 3 := by\n  simp\n  done\n": true,
		"theorem first :\n True := trivial\n/-- Doc. -/\n@[simp] theorem u : 1 = 1 ∧ -- so\n    4 = 4 := by\n  simp\n":             false,
	} {
		write(text)
		first := strings.Count(text[:strings.Index(text, "/--")], "\n") + 1
		one := &passage{file: "A b.lean", first: first, last: strings.Count(text, "\n"), declared: leantext.Declared{Name: "u"}}
		authors, committed, err := trail{lake.HistoryOf(t.Context(), dir), dir}.writersOf(t.Context(), one, []byte(text))
		if want := []string{"deleter <x@example.org>", "helper <x@example.org>", "stater <x@example.org>"}; err != nil || !slices.Equal(authors, want) || committed != isCommitted {
			t.Errorf("%q is by %q, committed %t: %v", text, authors, committed, err)
		}
	}
}

func TestMovingMergingAndReviewingAreNotWriting(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	dir := filepath.Join(root, "süb dir")
	git := func(who string, args ...string) {
		t.Helper()
		if out, err := exec.Command("git", append([]string{"-C", root, "-c", "user.name=" + who, "-c", "user.email=" + who + "@example.org"}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	write := func(files ...string) {
		for pair := range slices.Chunk(files, 2) {
			path := filepath.Join(dir, pair[0])
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(pair[1]), 0o666)); err != nil {
				t.Fatal(err)
			}
		}
	}
	commit := func(who, message string, files ...string) {
		write(files...)
		git(who, "add", "-A")
		git(who, "commit", "-m", message)
	}
	expect := func(file, name string, want ...string) {
		t.Helper()
		source, _ := os.ReadFile(filepath.Join(dir, file))
		all := leantext.Declarations(string(source))
		d := all[slices.IndexFunc(all, func(d leantext.Declared) bool { return d.Name == name })]
		authors, isCommitted, err := trail{lake.HistoryOf(t.Context(), dir), dir}.writersOf(t.Context(), &passage{file: file, first: d.First, last: d.Last, declared: d}, source)
		for i := range authors {
			authors[i] = strings.Fields(authors[i])[0]
		}
		if slices.Sort(authors); err != nil || !isCommitted || !slices.Equal(slices.Compact(authors), want) {
			t.Errorf("%q in %s is by %q, committed %t, want %q: %v", name, file, authors, isCommitted, want, err)
		}
	}
	const (
		others   = "def a := 1\n\ndef b := 2\n\ndef c := 3\n\ndef d := 4\n\n"
		stated   = "theorem t₁' : 1 = 1 := rfl\n"
		instance = "instance : Inhabited Nat := ⟨1⟩\n"
	)
	git("", "init", "-b", "main")
	commit("stater", "state", "A.lean", stated+"\n"+instance+others)
	commit("sorter", "reorder", "A.lean", others+instance+"\n"+stated)
	expect("A.lean", "t₁'", "stater")
	// A copy is new, and a move is not, even before it is committed.
	commit("copier", "copy", "Copy.lean", stated, "A.lean", others+instance+"\n"+strings.Replace(stated, "rfl", "by rfl", 1))
	expect("Copy.lean", "t₁'", "copier")
	write("A.lean", others, "Ü.lean", instance+strings.Replace(stated, "t₁'", "N.t₁'", 1))
	expect("Ü.lean", "N.t₁'", "stater")
	commit("mover", "move")
	expect("Ü.lean", "N.t₁'", "stater")
	expect("Ü.lean", "", "stater")
	commit("weakener", "move and change", "Ü.lean", instance, "B.lean", "theorem t₁' : 2 = 2 := rfl\n")
	expect("B.lean", "t₁'", "stater", "weakener")

	merge := func(who, result string) {
		git("", "checkout", "-b", who)
		commit("prover", "one proof", "B.lean", "theorem t₁' : 2 = 2 := by rfl\n")
		git("", "checkout", "main")
		commit("prover", "another", "B.lean", "theorem t₁' : 2 = 2 := by decide\n")
		git(who, "merge", "--no-commit", "--strategy=ours", who)
		commit(who, "merge", "B.lean", result)
	}
	merge("merger", "theorem t₁' : 2 = 2 := by simp\n")
	expect("B.lean", "t₁'", "stater", "weakener")
	merge("sly", "theorem t₁' : 3 = 3 := rfl\n")
	expect("B.lean", "t₁'", "sly", "stater", "weakener")

	commit("opener", "squash\n\nCo-authored-by: reader <reader@example.org>\nCo-authored-by: both <both@example.org>\nCo-authored-by: writer <writer@example.org>",
		"C.lean", "theorem s : True := trivial\n",
		ReviewsFolder+"/1.json", `{"review": {"reviewer": "reader", "authors": ["both <both@example.org>"]}}`, ReviewsFolder+"/2.json", `{"review": {"reviewer": "both"}}`)
	expect("C.lean", "s", "both", "opener", "writer")
}
