package lake

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

const (
	// codeUncommitted means that a clean build needs the project to be committed to git.
	codeUncommitted = "uncommitted_project"
	// CodeWeakIsolation means that the publication profile or a clean build was asked for where there is no full sandbox.
	CodeWeakIsolation = "weak_isolation"
	// codeCleanBuildFailed means that the committed project does not build from scratch.
	codeCleanBuildFailed = "clean_build_failed"
)

// CleanCopy checks the project's last commit and each pinned dependency out under
// scratch, from the repositories on this machine. It returns the copy and that commit.
func (p *Project) CleanCopy(ctx context.Context, scratch string) (clean *Project, revision string, err error) {
	uncommitted := func(format string, args ...any) error {
		return object.Errorf(object.No, codeUncommitted, format, args...).
			WithRemedy("commit the project, with its %s and lean-toolchain, to git", manifestFile)
	}
	state, err := inspect(ctx, p.Dir)
	if err != nil || state.revision == "(initial)" {
		return nil, "", uncommitted("a clean build starts from a commit, and git finds none for %s", p.Dir)
	} else if state.dirty {
		return nil, "", uncommitted("a clean build starts from a commit, and %s has changes that are not committed", p.Dir)
	}
	out, err := git(ctx, p.Dir, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return nil, "", err
	}
	top, prefix, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	repository := filepath.Join(scratch, "project")
	if err := checkOut(ctx, top, repository, state.revision); err != nil {
		return nil, "", err
	}
	dir := filepath.Join(repository, filepath.FromSlash(prefix))
	if !exists(filepath.Join(dir, manifestFile)) || exists(filepath.Join(dir, ".lake")) {
		return nil, "", uncommitted("the commit must hold %s, and nothing of .lake", manifestFile)
	}
	if clean, err = Open(dir); err != nil {
		return nil, "", err
	}
	for i, pkg := range clean.Packages {
		if inside, err := filepath.Rel(scratch, pkg.Checkout); err != nil || !filepath.IsLocal(inside) || i >= len(p.Packages) {
			return nil, "", uncommitted("the manifest keeps %s outside the project", pkg.Name)
		}
		if used := p.Packages[i]; used.Revision != pkg.Revision || used.SubDir != pkg.SubDir {
			return nil, "", uncommitted("a clean build takes %s as the manifest names it, and %s puts another in its place", pkg.Name, overridesFile)
		}
		if err := checkOut(ctx, p.Packages[i].Checkout, pkg.Checkout, pkg.Revision); err != nil {
			return nil, "", err
		}
		// Otherwise Lake would take it for another repository, and try to fetch the right one.
		if _, err := git(ctx, pkg.Checkout, "remote", "set-url", "--", "origin", pkg.URL); err != nil {
			return nil, "", err
		}
	}
	return clean, state.revision, nil
}

func checkOut(ctx context.Context, from, to, revision string) error {
	_, err := git(ctx, "", "clone", "--quiet", "--no-checkout", "--no-hardlinks", "--", from, to)
	if err == nil {
		_, err = git(ctx, to, "checkout", "--quiet", "--detach", revision+"^{commit}", "--")
	}
	if err != nil {
		return unbuilt(from, "%s cannot be checked out at %s: %w", from, revision, err)
	}
	return nil
}

// BuildConfined builds modules of a clean copy with no network, where only scratch
// can be written and no file of the user's read. It returns Lake's log.
func (p *Project) BuildConfined(ctx context.Context, toolchain lean.Toolchain, scratch string, modules []string) (string, error) {
	sandbox := []string{"--unshare-all", "--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"}
	for _, path := range []string{"/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives", toolchain.Root} {
		sandbox = append(sandbox, "--ro-bind-try", path, path)
	}
	sandbox = append(sandbox, "--bind", scratch, scratch, "--chdir", p.Dir, "--", filepath.Join(toolchain.Root, "bin", "lake"))
	run := func(args ...string) (string, error) {
		command := exec.CommandContext(ctx, "bwrap", append(sandbox[:len(sandbox):len(sandbox)], args...)...)
		command.Env = []string{"PATH=" + filepath.Join(toolchain.Root, "bin") + ":/usr/bin:/bin", "HOME=/tmp"}
		out, err := command.CombinedOutput()
		return strings.ReplaceAll(string(out), scratch, "."), err
	}
	if said, err := run("--version"); err != nil {
		return "", object.Errorf(object.Unknown, CodeWeakIsolation, "a clean build runs under bubblewrap, which does not work here: %w %s", err, lastLines(said, 2)).
			WithRemedy("run it on Linux, with the package bubblewrap and user namespaces allowed")
	}
	args := []string{"build", "--no-cache", "--no-ansi"}
	for _, module := range modules {
		args = append(args, "+"+module)
	}
	log, err := run(args...)
	if ctx.Err() != nil {
		return "", ctx.Err()
	} else if err != nil {
		return "", object.Errorf(object.No, codeCleanBuildFailed, "the committed project does not build from scratch:\n%s", lastLines(log, 20)).
			WithRemedy("commit every file that the build needs; it may not use the network")
	}
	return fmt.Sprintf("lake %s\n%s", strings.Join(args, " "), log), nil
}
