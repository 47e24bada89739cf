package ci_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/ci"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A clone is one person's git repository, with their store.
type clone struct {
	*testing.T
	*work.Store
	name string
	key  ssh.Signer
}

func git(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	out, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=" + name, "-c", "user.email=" + name + "@example.org"}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (c clone) git(args ...string) string { c.Helper(); return git(c.T, c.Dir, c.name, args...) }

func open(t *testing.T, dir, name string) clone {
	key, _ := NewKey(t)
	return clone{t, As(NewStoreIn(t, dir), name), name, key}
}

// start makes a repository whose first commit has these files, in pairs of path and text.
func start(t *testing.T, name string, files ...string) clone {
	c := open(t, t.TempDir(), name)
	c.git("init", "-b", "main")
	c.write(append(files, "lakefile.toml", "name = \"p\"\ndefaultTargets = [\"P\"]\n[[lean_lib]]\nname = \"P\"\n", ".gitignore", ".lake\n")...)
	c.build()
	c.commit()
	return c
}

func (c clone) cloneAs(name string, flags ...string) clone {
	dir := c.TempDir()
	c.git(slices.Concat([]string{"clone"}, flags, []string{"file://" + filepath.ToSlash(c.Dir), dir})...)
	return open(c.T, dir, name)
}

func (c clone) write(files ...string) {
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(c.Dir, pair[0])
		Check(os.MkdirAll(filepath.Dir(path), 0o777))
		Check(os.WriteFile(path, []byte(pair[1]), 0o666))
	}
}

func (c clone) edit(file, old, new string) {
	c.Helper()
	text := string(Must(os.ReadFile(filepath.Join(c.Dir, file))))
	if !strings.Contains(text, old) {
		c.Fatalf("%s has no %q", file, old)
	}
	c.write(file, strings.Replace(text, old, new, 1))
}

func (c clone) commit() {
	c.git("add", "-A")
	c.git("commit", "--allow-empty", "-m", "next")
}

func (c clone) build() {
	if said, err := lake.Command(c.Context(), Must(Judge(c.Store).Toolchain(c.Context())), c.Dir, c.Environ, "build").CombinedOutput(); err != nil {
		c.Fatalf("%v\n%s", err, said)
	}
}

func (c clone) try(base string) (ci.Report, error) {
	c.build()
	if err := ci.Prepare(c.Context(), c.Store); err != nil {
		return ci.Report{}, err
	}
	return ci.Run(c.Context(), Judge(c.Store), ci.Request{Base: base})
}

// expect runs ci, and wants just these findings, each as "rule name".
func (c clone) expect(base string, want ...string) ci.Report {
	c.Helper()
	report, err := c.try(base)
	if err != nil {
		c.Fatal(err)
	}
	var got []string
	for _, f := range report.Findings {
		got = append(got, string(f.Rule)+" "+f.Name)
	}
	if !slices.Equal(got, want) || report.ExitCode() != min(len(want), 1) {
		c.Fatalf("found %q, want %q\n%s", got, want, report.Markdown)
	}
	return report
}

// pull judges what another clone has checked out, as a runner does a pull request.
func (c clone) pull(from clone, want ...string) ci.Report {
	c.Helper()
	c.git("fetch", from.Dir, "HEAD")
	c.git("checkout", "--detach", "FETCH_HEAD")
	return c.expect("origin/main", want...)
}

func (c clone) trust(other clone) {
	Check(c.ChangePolicy(func(policy *verify.Policy) error {
		policy.Keys = append(policy.Keys, verify.TrustedKey{Principal: other.name, Role: verify.Reviewer, Kind: object.Human, Key: object.KeyOf(other.key.PublicKey())})
		return nil
	}))
}

func (c clone) status(claim string) verify.Status { return Must(claims.Status(c.Store, claim)).Status }

func (c clone) says(report ci.Report, parts ...string) {
	c.Helper()
	for _, part := range parts {
		if !strings.Contains(report.Markdown, part) {
			c.Errorf("the comment lacks %q:\n%s", part, report.Markdown)
		}
	}
}
