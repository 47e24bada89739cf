package main

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/lean"
)

const nobody = 65534

// A newcomer is a plain user with Lean, and no checkout.
type newcomer struct {
	home    string
	environ []string
	as      *syscall.Credential
}

func newNewcomer(t *testing.T) *newcomer {
	// The test's own folder is closed to other users.
	home, err := os.MkdirTemp("", "mcl home ")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	toolchain, err := lean.Find("", os.Getenv)
	must(t, err)
	n := &newcomer{home: home, environ: os.Environ()}
	if os.Getuid() == 0 {
		must(t, os.Chown(home, nobody, nobody))
		n.as, n.environ = &syscall.Credential{Uid: nobody, Gid: nobody}, []string{"PATH=/usr/bin:/bin", "HOME=" + home}
		toolchain.Root = n.reachable(t, toolchain.Root)
	}
	n.environ = append(n.environ, "MCL_LEAN="+toolchain.Root)
	return n
}

func (n *newcomer) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.SysProcAttr = n.home, n.environ, &syscall.SysProcAttr{Credential: n.as}
	return command
}

// reachable gives the newcomer a Lean of their own if root's is in root's home.
func (n *newcomer) reachable(t *testing.T, toolchain string) string {
	if n.command("test", "-x", filepath.Join(toolchain, "bin", "lean")).Run() == nil {
		return toolchain
	}
	parent, err := os.MkdirTemp("", "mcl-lean-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(parent) })
	own := filepath.Join(parent, "lean")
	if _, err := os.Stat(filepath.Join(toolchain, "conda-meta")); err != nil {
		run(t, parent, "cp", "-aT", toolchain, own)
	} else {
		// conda writes its folder into the programs that it installs, so a copy does not work.
		elsewhere := map[string]string{"XDG_DATA_HOME": parent, "PATH": os.Getenv("PATH")}
		installed, err := lean.Install(t.Context(), parent, func(name string) string { return elsewhere[name] }, io.Discard)
		must(t, err)
		own = installed.Root
	}
	for dir := own; strings.HasPrefix(dir, parent); dir = filepath.Dir(dir) {
		must(t, os.Chmod(dir, 0o755))
	}
	return own
}

func (n *newcomer) runDemo(t *testing.T, program string) {
	command := n.command(program, "demo", filepath.Base(t.Name())+" demo", "--json")
	var transcript strings.Builder
	command.Stderr = &transcript
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s%s", err, &transcript, output)
	}
	var result struct {
		Claims  map[string]string
		Dir     string
		Project bool
	}
	must(t, json.Unmarshal(output, &result))
	if result.Claims["prime-odd"] != "disproved" || result.Claims["prime-odd-repaired"] != "proved" || !result.Project {
		t.Errorf("the demo ended with %s", output)
	}
	released, err := os.Stat(filepath.Join(result.Dir, "primes.mclpack"))
	must(t, err)
	if released.Sys().(*syscall.Stat_t).Uid == 0 {
		t.Error("the demo ran as root")
	}
}

func run(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
}

// The two ways share one user, so that Lean's helper is built once.
func TestAnInstalledProgramRunsTheDemo(t *testing.T) {
	user := newNewcomer(t)
	t.Run("archive", func(t *testing.T) {
		out, here := t.TempDir(), target{"linux", runtime.GOARCH}
		must(t, build(mcltest.Checkout(), out, []target{here}))
		run(t, out, "sha256sum", "--check", "SHA256SUMS")
		run(t, user.home, "tar", "-xzf", filepath.Join(out, here.folder()+".tar.gz"))
		user.runDemo(t, filepath.Join(user.home, here.folder(), "mcl"))
	})
	t.Run("go install", func(t *testing.T) {
		git, scratch := mcltest.Need(t, "git"), t.TempDir()
		origin, clone := filepath.Join(scratch, "origin"), filepath.Join(scratch, "a clone")
		copySources(t, origin)
		t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
		run(t, origin, git, "init", "-q")
		run(t, origin, git, "add", ".")
		run(t, origin, git, "-c", "user.name=alice", "-c", "user.email=alice@example.org", "commit", "-qm", "Sources")
		run(t, scratch, git, "clone", "-q", "file://"+origin, clone)
		t.Setenv("GOBIN", filepath.Join(user.home, "go bin"))
		run(t, clone, "go", "install", "./cmd/mcl")
		must(t, os.RemoveAll(scratch))
		user.runDemo(t, filepath.Join(user.home, "go bin", "mcl"))
	})
}

// copySources copies the checkout as it stands, committed or not.
func copySources(t *testing.T, to string) {
	sources := os.DirFS(mcltest.Checkout())
	must(t, fs.WalkDir(sources, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (path == ".git" || path == "bin" || path == "dist"):
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(filepath.Join(to, path), 0o777)
		case !entry.Type().IsRegular() || path == ".git":
			return nil
		}
		content, err := fs.ReadFile(sources, path)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(to, path), content, 0o666)
	}))
}
