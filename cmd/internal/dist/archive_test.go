package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnArchiveIsOneFolderWithTheManualAndCompletions(t *testing.T) {
	files, err := sharedFiles(mcltest.Checkout())
	must(t, err)
	windows := target{"windows", "amd64"}
	name, content, err := archiveOf(windows, files)
	must(t, err)
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	must(t, err)
	if top, _ := fs.ReadDir(archive, "."); len(top) != 1 || top[0].Name()+".zip" != name {
		t.Errorf("%s holds %v", name, top)
	}
	for member, wanted := range map[string]string{
		"LICENSE":                    "Apache License",
		"README.md":                  "mcl",
		"completions/mcl.bash":       "complete -o",
		"completions/_mcl":           "#compdef mcl",
		"completions/mcl.fish":       "complete -c mcl",
		"completions/mcl.ps1":        "Register-ArgumentCompleter",
		"man/man1/mcl.1":             "mcl-check(1)",
		"man/man1/mcl-trust-add.1":   "--role",
		"man/man1/mcl-import-lean.1": "* and **",
	} {
		if text, err := fs.ReadFile(archive, windows.folder()+"/"+member); !strings.Contains(string(text), wanted) {
			t.Errorf("%s lacks %q (%v):\n%s", member, wanted, err, text)
		}
	}
}
