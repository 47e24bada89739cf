package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

func readDoc(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(mcltest.Checkout(), name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func blocksOf(text, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func userWith(t *testing.T, fixture string) *mcltest.User {
	user := mcltest.NewUser(t)
	if err := os.CopyFS(user.Dir, os.DirFS(filepath.Join(mcltest.Checkout(), "fixtures", fixture))); err != nil {
		t.Fatal(err)
	}
	return user
}

// replay types each command of a transcript, which must print the lines shown under it.
func replay(t *testing.T, user *mcltest.User, transcript string) {
	t.Helper()
	for _, step := range strings.Split("\n"+transcript, "\n$ ")[1:] {
		typed, shown, _ := strings.Cut(step, "\n")
		command := exec.Command(mcltest.Need(t, "sh"), "-c", typed)
		command.Dir = user.Dir
		command.Env = append(user.Command().Env, "PATH="+filepath.Dir(mcltest.Binary(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
		output, err := command.CombinedOutput()
		if (err != nil) != strings.HasPrefix(shown, "rejected") {
			t.Fatalf("%s: %v\n%s", typed, err, output)
		}
		for line := range strings.Lines(shown) {
			if !strings.Contains(string(output), strings.TrimSpace(line)) {
				t.Errorf("%s did not print %q:\n%s", typed, line, output)
			}
		}
	}
}

func TestTutorial(t *testing.T) {
	t.Parallel()
	mcltest.Need(t, "ssh-keygen")
	tutorial := readDoc(t, "docs/tutorial.md")
	if blocksOf(tutorial, "lean")[0] != readDoc(t, "fixtures/pilots/a/Statement.lean") {
		t.Error("the statement shown is not the one in the fixture")
	}
	replay(t, userWith(t, "pilots/a"), strings.Join(blocksOf(tutorial, "console"), ""))
}

// The README's make and go install commands are run by CI and by the tests of cmd/internal/dist.
func TestReadme(t *testing.T) {
	t.Parallel()
	readme := readDoc(t, "README.md")
	transcripts := blocksOf(readme, "console")
	if len(transcripts) != 4 {
		t.Fatalf("the README has %d transcripts, and this test runs 4", len(transcripts))
	}
	maintaining, training, auditing, proving := transcripts[0], transcripts[1], transcripts[2], transcripts[3]
	alice := userWith(t, "pilots/b")
	alice.Key("bob")
	replay(t, alice, proving+training)
	replay(t, alice, "$ mcl toolchain install\n$ mcl doctor\n$ mcl release build v1 -o v1.mclpack\n"+auditing)

	server := regexp.MustCompile(`"args": \["-C", "/path/to/store", "(\w+)", "(--\w+)", "([\w-]+)"\]`).FindStringSubmatch(readme)
	serve := alice.Command(append([]string{"-C", alice.Dir}, server[1:]...)...)
	serve.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}` + "\n")
	if answer, err := serve.Output(); err != nil || !strings.Contains(string(answer), `"serverInfo"`) {
		t.Errorf("the server answered %s (%v)", answer, err)
	}

	author := mcltest.NewUser(t)
	author.Write("lakefile.toml", "name = \"sums\"\ndefaultTargets = [\"Sums\"]\n[[lean_lib]]\nname = \"Sums\"\n")
	author.Write("Sums.lean", readDoc(t, "fixtures/pilots/b/ByInduction.lean"))
	author.Write("blueprint/src/content.tex", `\begin{theorem}\label{odd-sum}\lean{odd_sum}\leanok Odd numbers sum to squares.\end{theorem}`)
	var toolchain struct{ Root string }
	author.JSON(&toolchain, "toolchain", "install")
	replay(t, author, "$ '"+filepath.Join(toolchain.Root, "bin", "lake")+"' build\n"+maintaining+"$ mcl status odd-sum\nkernel_verified\n")

	auditor := mcltest.NewUser(t)
	auditor.Env = append(auditor.Env, "MCL_LEAN="+filepath.Join(auditor.Dir, "no-lean"))
	replay(t, auditor, "$ cp '"+filepath.Join(author.Dir, "v1.mclpack")+"' .\n"+auditing+"odd-sum: a proof replayed here\nby mcl's own kernel alone\n")
}

var (
	fencedCode  = regexp.MustCompile("(?s)```.*?```")
	inlineCode  = regexp.MustCompile("`[^`]*`")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
	localLink   = regexp.MustCompile(`\]\(([\w./-]*)(?:#([^)]*))?\)`)
)

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(fencedCode.ReplaceAllString(page, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}

func TestDocsLinkToFilesAndHeadingsThatExist(t *testing.T) {
	checkout := os.DirFS(mcltest.Checkout())
	pages, err := fs.Glob(checkout, "docs/*.md")
	if len(pages) == 0 {
		t.Fatalf("found no pages (%v)", err)
	}
	for _, page := range append(pages, "README.md") {
		prose := inlineCode.ReplaceAllString(fencedCode.ReplaceAllString(readDoc(t, page), ""), "")
		for _, link := range localLink.FindAllStringSubmatch(prose, -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = path.Join(path.Dir(page), link[1])
			}
			if _, err := fs.Stat(checkout, target); err != nil {
				t.Errorf("%s links to %s, which is not there", page, target)
			} else if anchor != "" && !slices.Contains(anchorsOf(readDoc(t, target)), anchor) {
				t.Errorf("%s links to %s#%s, which is no heading", page, target, anchor)
			}
		}
	}
}
