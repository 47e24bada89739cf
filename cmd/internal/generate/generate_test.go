package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

var generateOnce = sync.OnceValues(func() (map[string][]byte, error) { return generate(mcltest.Checkout()) })

func generated(t *testing.T) map[string][]byte {
	t.Helper()
	files, err := generateOnce()
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// checkedIn reads a file as it was committed, whatever line endings git gave it.
func checkedIn(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(mcltest.Checkout(), name))
	if err != nil {
		t.Error(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

func TestGeneratedFilesAreUpToDate(t *testing.T) {
	for name, content := range generated(t) {
		if strings.HasPrefix(name, promisedDirs) {
			t.Errorf("`make generate` would rewrite %s", name)
		}
		if checkedIn(t, name) != string(content) {
			t.Errorf("%s is out of date; run `make generate`", name)
		}
	}
	for _, name := range leftovers(mcltest.Checkout(), generated(t)) {
		t.Errorf("%s describes nothing; run `make generate`", name)
	}
}

func TestEveryPromiseOfEachFormatIsKept(t *testing.T) {
	for name, landmark := range map[string]string{
		apiListing:     "object.Claim.Text field string json:text\n",
		commandListing: "mcl check: result .verdict string\n",
	} {
		offered := map[string]bool{}
		for line := range strings.Lines(string(generated(t)[path.Join(listingDir, name)])) {
			offered[line] = true
		}
		for format := 1; format <= workspace.Format; format++ {
			promised := checkedIn(t, path.Join(fmt.Sprint(promisedDirs, format), name))
			if !strings.Contains(promised, landmark) {
				t.Errorf("the recorded %s lacks %q", name, landmark)
			}
			for line := range strings.Lines(promised) {
				if !offered[line] {
					t.Errorf("format %d offered this, so put it back: %s", format, strings.TrimSpace(line))
				}
			}
		}
	}
}

func TestAnErrorCodeNeedsAConstantAndAMeaning(t *testing.T) {
	for source, want := range map[string]string{
		`var _ = object.Errorf(object.No, "odd", "it is odd")`:      "give this error code a constant",
		`const codeOdd = "odd"`:                                     "needs a comment",
		"// codeOdd means that it is odd.\nconst codeOdd = \"odd\"": "| `odd` | It is odd. |",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "a.go"), []byte("package a\n"+source), 0o666); err != nil {
			t.Fatal(err)
		}
		if page, err := errorCodes(dir); !strings.Contains(fmt.Sprint(string(page), err), want) {
			t.Errorf("%s: got %s%v, want %s", source, page, err, want)
		}
	}
}
