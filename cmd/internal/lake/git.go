package lake

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

func git(ctx context.Context, dir string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)...)
	command.Dir = dir
	// In a git hook these would point every call at the user's own repository.
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
	})
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}

// A checkout is the state of a git working tree.
type checkout struct {
	revision, branch string
	// dirty means that a tracked file has changed, or that there is Lean source that is not tracked.
	dirty bool
}

func inspect(ctx context.Context, dir string) (checkout, error) {
	out, err := git(ctx, dir, "status", "--porcelain=v2", "--branch", "-z", "--untracked-files=all", "--", ".", ":(exclude).lake", ":(exclude).mcl")
	var state checkout
	for entry := range strings.SplitSeq(out, "\x00") {
		if revision, ok := strings.CutPrefix(entry, "# branch.oid "); ok {
			state.revision = revision
		} else if branch, ok := strings.CutPrefix(entry, "# branch.head "); ok && branch != "(detached)" {
			state.branch = branch
		} else if untracked, ok := strings.CutPrefix(entry, "? "); ok {
			state.dirty = state.dirty || path.Ext(untracked) == ".lean"
		} else if entry != "" && entry[0] != '#' {
			state.dirty = true
		}
	}
	return state, err
}

// Moment says which commit the project's sources are. Outside git it is empty.
func (p *Project) Moment(ctx context.Context) object.Moment {
	state, err := inspect(ctx, p.Dir)
	if err != nil || state.revision == "(initial)" {
		return object.Moment{}
	}
	return object.Moment{Commit: state.revision, Dirty: state.dirty, Branch: state.branch}
}
