package lake

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/mathclaim/mcl/object/plaintext"
)

var (
	comment    = regexp.MustCompile(`(?s)/-.*?-/|--[^\n]*`)
	importLine = regexp.MustCompile(`(?m)^[ \t]*(?:(?:public|meta)[ \t]+)*import[ \t]+(?:all[ \t]+)?(\S+)`)
)

// ImportsIn lists the modules that a Lean file seems to import. It serves planning: no verdict rests on it.
func ImportsIn(source []byte) (modules []string) {
	for _, match := range importLine.FindAllSubmatch(comment.ReplaceAll(plaintext.Decode(source), nil), -1) {
		modules = append(modules, string(match[1]))
	}
	return modules
}

// DigestSources returns a SHA-256 over the Lean files of the project in dir, the files that configure it, and one more.
func DigestSources(dir, extra string) (string, error) {
	hash := sha256.New()
	var failure error
	add := func(name, file string) {
		content, err := os.ReadFile(file)
		if err != nil {
			failure = err
		}
		_, _ = fmt.Fprintf(hash, "%x %q\n", sha256.Sum256(content), name)
	}
	add("", extra)
	walk(dir, func(name string, _ fs.DirEntry) {
		if path.Ext(name) == ".lean" || slices.Contains([]string{"lakefile.toml", "lean-toolchain", manifestFile}, name) {
			add(name, filepath.Join(dir, filepath.FromSlash(name)))
		}
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), failure
}
