// Command dist builds an archive of mcl for each system, and their checksums.
// Run it from the root of the source tree.
package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
)

// A target is a system and a processor, in Go's words.
type target struct{ system, arch string }

var targets = []target{{"darwin", "amd64"}, {"darwin", "arm64"}, {"linux", "amd64"}, {"linux", "arm64"}, {"windows", "amd64"}}

func (t target) folder() string {
	return fmt.Sprintf("mcl-%s-%s-%s", porcelain.Version, t.system, t.arch)
}

func (t target) program() string {
	if t.system == "windows" {
		return "mcl.exe"
	}
	return "mcl"
}

func main() {
	if err := build(".", "dist", targets); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// build writes the archives and SHA256SUMS into out, in place of any earlier ones.
func build(root, out string, targets []target) error {
	shared, err := sharedFiles(root)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	earlier, _ := filepath.Glob(filepath.Join(out, "mcl-*"))
	for _, path := range append(earlier, filepath.Join(out, "SHA256SUMS")) {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	var sums strings.Builder
	for _, t := range targets {
		program, err := compile(root, t)
		if err != nil {
			return err
		}
		name, archive, err := archiveOf(t, append([]file{{t.program(), 0o755, program}}, shared...))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o666); err != nil {
			return err
		}
		fmt.Println(filepath.Join(out, name))
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), []byte(sums.String()), 0o666)
}

func compile(root string, t target) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "mcl-dist-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	path := filepath.Join(scratch, t.program())
	command := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "./cmd/mcl")
	command.Dir, command.Stderr = root, os.Stderr
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.system, "GOARCH="+t.arch)
	if err := command.Run(); err != nil {
		return nil, fmt.Errorf("building for %s/%s: %w", t.system, t.arch, err)
	}
	return os.ReadFile(path)
}
