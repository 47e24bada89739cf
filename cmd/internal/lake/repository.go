package lake

import (
	"context"
	"errors"
	"net/url"
	"os/exec"
	"strings"
)

// Repository returns the web address of the remote origin, if it has one, and the project's folder in the repository.
func (p *Project) Repository(ctx context.Context) (address, folder string) {
	remote, _ := git(ctx, p.Dir, "config", "remote.origin.url") // fails if there is none
	folder, _ = git(ctx, p.Dir, "rev-parse", "--show-prefix")
	return webAddress(strings.TrimSpace(remote)), strings.TrimSpace(folder)
}

// webAddress keeps a remote's host and path, and so drops any user name or token.
func webAddress(remote string) string {
	if host, path, isSCP := strings.Cut(remote, ":"); isSCP && !strings.HasPrefix(path, "//") {
		remote = "ssh://" + host + "/" + strings.TrimPrefix(path, "/")
	}
	u, err := url.Parse(remote)
	if err != nil || !strings.Contains(u.Hostname(), ".") {
		return ""
	}
	web := url.URL{Scheme: "https", Host: u.Hostname(), Path: strings.TrimSuffix(strings.TrimRight(u.Path, "/"), ".git")}
	if u.Scheme == "https" {
		web.Host = u.Host
	}
	return web.String()
}

// Date returns the day of the present commit, or "".
func (p *Project) Date(ctx context.Context) string {
	date, _ := git(ctx, p.Dir, "show", "--no-patch", "--no-show-signature", "--format=%cs", "HEAD")
	return strings.TrimSpace(date)
}

// MayFollow is false if git knows that the present commit does not descend from that one. A shallow clone may not know.
func (p *Project) MayFollow(ctx context.Context, commit string) bool {
	_, err := git(ctx, p.Dir, "merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD")
	exit, failed := errors.AsType[*exec.ExitError](err)
	return !failed || exit.ExitCode() != 1
}
