// Package mcltest runs the real mcl program in tests.
package mcltest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

// Need returns the path of a program that a test needs, or calls [Lacks].
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := findProgram(program)
	if err != nil {
		Lacks(t, program)
	}
	return path
}

// Lacks ends a test that needs something absent. That is a failure where
// MCL_TEST_ALL is set, as it is in CI.
func Lacks(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("MCL_TEST_ALL") != "" {
		t.Fatalf("%s is not installed, and MCL_TEST_ALL allows no skipping", what)
	}
	t.Skipf("%s is not installed; .ci/run installs it, and sets MCL_TEST_DATA too", what)
}

// findProgram also looks where servers live, which a plain user's PATH leaves out.
func findProgram(program string) (string, error) {
	if path, err := exec.LookPath(program); err == nil {
		return path, nil
	}
	return exec.LookPath(filepath.Join("/usr/sbin", program))
}

// Data returns the folder of other people's files that tests read in place.
func Data(t testing.TB) string {
	t.Helper()
	if os.Getenv("MCL_TEST_DATA") == "" {
		t.Skip("MCL_TEST_DATA is not set")
	}
	return os.Getenv("MCL_TEST_DATA")
}

// Checkout returns the root of the source tree.
var Checkout = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
})

// program builds bin/mcl, which costs little when it is up to date.
// MCL_TEST_BINARY names one that is built already.
var program = sync.OnceValues(func() (string, error) {
	if err := dependOnSources(); err != nil {
		return "", err
	}
	if given := os.Getenv("MCL_TEST_BINARY"); given != "" {
		return given, nil
	}
	path := filepath.Join(Checkout(), "bin", "mcl")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	before, _ := os.Stat(path)
	command := exec.Command("go", "build", "-o", path, "./cmd/mcl")
	command.Dir = Checkout()
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building mcl: %w\n%s", err, output)
	}
	// Go touches a program that is up to date, and a daemon would take it for another build.
	if after, err := os.Stat(path); err == nil && before != nil && os.SameFile(before, after) {
		return path, os.Chtimes(path, before.ModTime(), before.ModTime())
	}
	return path, nil
})

// dependOnSources keeps `go test` from repeating a pass after the program has changed. It cannot see
// what another process compiles or reads, but it does note each file that a test itself looks at.
func dependOnSources() error {
	return filepath.WalkDir(Checkout(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", "bin", "dist"}, strings.TrimPrefix(path, Checkout()+string(filepath.Separator))) {
			return fs.SkipDir
		}
		return err // Listing a folder notes the size and time of each file in it.
	})
}

// Binary returns the path of the mcl program.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := program()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// runtimeDir gives a test its own daemons, which exit when it is removed.
func runtimeDir() (dir string, remove func(), err error) {
	parent := os.TempDir()
	if len(parent) > 40 && runtime.GOOS != "windows" {
		parent = "/tmp" // a socket's path must be short
	}
	dir, err = os.MkdirTemp(parent, "mcl-test-")
	return dir, func() { _ = os.RemoveAll(dir) }, err
}

// A User runs mcl in a folder of their own.
type User struct {
	t   testing.TB
	Dir string
	// Env is added to each command's environment.
	Env []string
}

// NewUser returns alice, in an empty folder.
func NewUser(t testing.TB) *User {
	t.Helper()
	sockets, remove, err := runtimeDir()
	if err != nil {
		t.Fatal(err)
	}
	user := &User{t, t.TempDir(), []string{"MCL_ACTOR=alice", "MCL_RUNTIME_DIR=" + sockets}}
	t.Cleanup(func() {
		_ = user.Command("daemon", "stop").Run()
		remove()
	})
	return user
}

// NewStore returns alice, in a new store.
func NewStore(t testing.TB) *User {
	t.Helper()
	user := NewUser(t)
	user.Run("init")
	return user
}

// Command prepares a run of mcl.
func (u *User) Command(args ...string) *exec.Cmd {
	command := exec.Command(Binary(u.t), args...)
	command.Dir, command.Env = u.Dir, append(os.Environ(), u.Env...)
	return command
}

// Try runs mcl and returns its output and exit code.
func (u *User) Try(args ...string) (stdout, stderr string, exit int) {
	u.t.Helper()
	var out, errs bytes.Buffer
	command := u.Command(args...)
	command.Stdout, command.Stderr = &out, &errs
	if err := command.Run(); command.ProcessState == nil {
		u.t.Fatal(err)
	}
	return out.String(), errs.String(), command.ProcessState.ExitCode()
}

// Run runs mcl, which must exit 0, and returns its stdout.
func (u *User) Run(args ...string) string {
	u.t.Helper()
	stdout, stderr, exit := u.Try(args...)
	if exit != 0 {
		u.t.Fatalf("mcl %s: exit %d\n%s%s", strings.Join(args, " "), exit, stdout, stderr)
	}
	return stdout
}

// JSON runs mcl with --json and decodes what it prints into result.
func (u *User) JSON(result any, args ...string) {
	u.t.Helper()
	stdout := u.Run(append(args, "--json")...)
	if err := json.Unmarshal([]byte(stdout), result); err != nil {
		u.t.Fatalf("mcl %s: %v\n%s", strings.Join(args, " "), err, stdout)
	}
}

// Write makes a file in the user's folder and returns its path.
func (u *User) Write(name, content string) string {
	u.t.Helper()
	path := filepath.Join(u.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		u.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		u.t.Fatal(err)
	}
	return path
}

// Key makes an SSH key, with its .pub file, and returns its path.
func (u *User) Key(name string) string {
	u.t.Helper()
	path := filepath.Join(u.Dir, name)
	if err := workspace.NewKeyFile(path); err != nil {
		u.t.Fatal(err)
	}
	return path
}
