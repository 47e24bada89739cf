package projects

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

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
		edits, err := lake.HistoryOf(t.Context(), dir).Edits(t.Context(), "A b.lean", []byte(text), first, strings.Count(text, "\n"))
		authors, committed := writersOf("u", edits, []byte(text))
		if want := []string{"deleter <x@example.org>", "helper <x@example.org>", "stater <x@example.org>"}; err != nil || !slices.Equal(authors, want) || committed != isCommitted {
			t.Errorf("%q is by %q, committed %t: %v", text, authors, committed, err)
		}
	}
}
