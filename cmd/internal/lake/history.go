package lake

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/object/plaintext"
)

// A History is the git repository around a folder. Paths are within that folder, with slashes.
type History struct {
	// prefix is that folder's path within the repository.
	dir, prefix string
	// Shallow means that older commits were not fetched, so no one can tell who wrote what.
	Shallow bool
}

// HistoryOf returns nil outside git, and before the first commit.
func HistoryOf(ctx context.Context, dir string) *History {
	out, err := git(ctx, dir, "rev-parse", "--is-shallow-repository", "--show-prefix", "--verify", "HEAD")
	if err != nil {
		return nil
	}
	lines := strings.Split(out, "\n")
	return &History{dir, lines[1], lines[0] == "true"}
}

// Commit returns the commit that a revision names, or "".
func (h *History) Commit(ctx context.Context, revision string) string {
	if h == nil || revision == "" {
		return ""
	}
	out, _ := git(ctx, h.dir, "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	return strings.TrimSpace(out)
}

// MainBranch returns the branch that changes are merged into, with its commit. Both are "" if none has a usual name.
func (h *History) MainBranch(ctx context.Context) (name, commit string) {
	for _, ref := range []string{"remotes/origin/HEAD", "remotes/origin/main", "remotes/origin/master", "heads/main", "heads/master"} {
		if commit := h.Commit(ctx, "refs/"+ref); commit != "" {
			_, name, _ = strings.Cut(ref, "/")
			return name, commit
		}
	}
	return "", ""
}

// Fork returns the newest commit that HEAD shares with another, or "".
func (h *History) Fork(ctx context.Context, commit string) string {
	out, _ := git(ctx, h.dir, "merge-base", commit, "HEAD")
	return strings.TrimSpace(out)
}

func (h *History) paths(ctx context.Context, args ...string) ([]string, error) {
	out, err := git(ctx, h.dir, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// Tracks reports whether git has a file at that path or beneath it, in any letter case.
func (h *History) Tracks(ctx context.Context, path string) bool {
	found, _ := h.paths(ctx, "ls-files", "-z", "--", ":(icase)"+path)
	return len(found) > 0
}

// Files lists what a commit has at these paths and beneath them.
func (h *History) Files(ctx context.Context, commit string, paths ...string) ([]string, error) {
	return h.paths(ctx, append([]string{"ls-tree", "-rz", "--name-only", commit, "--"}, paths...)...)
}

// Altered lists a commit's files beneath a path that the working tree has changed or lost.
func (h *History) Altered(ctx context.Context, commit, path string) ([]string, error) {
	return h.paths(ctx, "diff", "-z", "--name-only", "--relative", "--no-renames", "--diff-filter=DMT", commit, "--", path)
}

// Read returns a file's text at a commit.
func (h *History) Read(ctx context.Context, commit, path string) ([]byte, error) {
	out, err := git(ctx, h.dir, "cat-file", "blob", commit+":./"+path)
	return plaintext.Decode([]byte(out)), err
}

// PinsAt returns the packages in the manifest of a commit. It has none if that cannot be read.
func (h *History) PinsAt(ctx context.Context, commit string) []Package {
	var manifest struct {
		Packages []Package `json:"packages"`
	}
	if text, err := h.Read(ctx, commit, manifestFile); err != nil || json.Unmarshal(text, &manifest) != nil {
		return nil
	}
	for i, p := range manifest.Packages {
		manifest.Packages[i].Name = unquoted(p.Name)
	}
	return manifest.Packages
}

// authorsFormat passes over .mailmap, which the change under test could rewrite.
const authorsFormat = "%an <%ae>%n%(trailers:key=Co-authored-by,valueonly,unfold)"

func authorsIn(text string) []string {
	return slices.Compact(slices.Sorted(strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' })))
}

// AuthorsSince returns who has committed Lean code that an earlier commit lacks.
func (h *History) AuthorsSince(ctx context.Context, commit string) ([]string, error) {
	out, err := git(ctx, h.dir, "log", "--no-show-signature", "--format="+authorsFormat, commit+"..HEAD", "--", "*.lean")
	return authorsIn(out), err
}

// An Edit is one change to some lines. One that is not committed has no commit and no author.
type Edit struct {
	Commit    string
	Parents   []string
	Author    string
	CoAuthors []string
	// Path is the file's name after the change.
	Path string
	// Before and After are empty for a merge, of which git shows no lines.
	Before, After string
}

// Lines returns those of a text from first to last, counting from 1.
func Lines(text []byte, first, last int) string {
	lines := strings.SplitAfter(string(text), "\n")
	last = min(last, len(lines))
	return strings.Join(lines[min(max(first, 1)-1, last):last], "")
}

// Edits returns the changes that made some lines of a file what they are in the working tree, newest first.
func (h *History) Edits(ctx context.Context, path string, now []byte, first, last int) ([]Edit, error) {
	edits := []Edit{{Parents: []string{"HEAD"}, Path: path, After: Lines(now, first, last)}}
	committed, untracked := h.Read(ctx, "HEAD", path)
	if untracked != nil {
		return edits, ctx.Err()
	}
	if string(committed) != string(now) {
		patch, err := git(ctx, h.dir, slices.Concat([]string{"diff", "-U0", "--inter-hunk-context=0"}, plainDiff, []string{"HEAD", "--", ":(literal)" + path})...)
		if err != nil {
			return nil, err
		}
		first, last = beforePatch(patch, first, last)
	}
	if edits[0].Before = Lines(committed, first, last); edits[0].Before == "" {
		return edits, nil
	}
	older, err := h.EditsUpTo(ctx, "HEAD", path, first, last)
	return append(edits, older...), err
}

var plainDiff = []string{"--no-color", "--no-ext-diff", "--no-textconv", "--text"}

// EditsUpTo is [History.Edits] for some lines as a commit has them.
func (h *History) EditsUpTo(ctx context.Context, commit, path string, first, last int) (edits []Edit, err error) {
	out, err := git(ctx, h.dir, slices.Concat([]string{"log", "--no-show-signature", "--format=%x00%H %P%x00" + authorsFormat + "%x00", "--src-prefix=a/", "--dst-prefix=b/"}, plainDiff,
		[]string{"-L", strconv.Itoa(first) + "," + strconv.Itoa(last) + ":" + path, commit})...)
	for parts := strings.Split(out, "\x00")[1:]; len(parts) >= 3; parts = parts[3:] {
		commits := strings.Fields(parts[0])
		author, others, _ := strings.Cut(parts[1], "\n")
		edit := Edit{Commit: commits[0], Parents: commits[1:], Author: author, CoAuthors: authorsIn(others), Path: path}
		if name := newName.FindStringSubmatch(parts[2]); name != nil {
			edit.Path = strings.TrimPrefix(name[1], h.prefix)
		}
		edit.Before, edit.After = sidesOf(parts[2])
		edits = append(edits, edit)
	}
	return edits, err
}

var newName = regexp.MustCompile(`(?m)^\+\+\+ b/(.*)$`)

// Mentioning lists the Lean files in which a change added or removed a line with that word, and which were there before it.
func (h *History) Mentioning(ctx context.Context, e Edit, word string) ([]string, error) {
	if len(e.Parents) != 1 {
		return nil, nil
	}
	return h.paths(ctx, slices.Concat([]string{"diff", "-z", "--name-only", "--relative", "--no-renames", "--diff-filter=DM", "-G" + regexp.QuoteMeta(word)}, plainDiff,
		e.Parents, strings.Fields(e.Commit), []string{"--", "*.lean"})...)
}

// Added lists the files beneath a path that a commit added.
func (h *History) Added(ctx context.Context, commit, path string) ([]string, error) {
	return h.paths(ctx, "diff", "-z", "--name-only", "--relative", "--no-renames", "--diff-filter=A", commit+"^", commit, "--", path)
}

var hunk = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// beforePatch returns where some lines were before a patch that has no context.
func beforePatch(patch string, first, last int) (oldFirst, oldLast int) {
	// A side with no lines is given by the line before it.
	span := func(start, count string) (from, to int) {
		from, _ = strconv.Atoi(start)
		length, _ := strconv.Atoi(cmp.Or(count, "1"))
		if length == 0 {
			from++
		}
		return from, from + length
	}
	oldFirst, oldLast = first, last
	for _, m := range hunk.FindAllStringSubmatch(patch, -1) {
		wasFrom, wasTo := span(m[1], m[2])
		from, to := span(m[3], m[4])
		if first >= to {
			oldFirst = first - to + wasTo
		} else if first >= from {
			oldFirst = wasFrom
		}
		if last >= from {
			oldLast = max(last-to, -1) + wasTo
		}
	}
	return oldFirst, oldLast
}

func sidesOf(patch string) (was, now string) {
	var before, after strings.Builder
	inHunk := false
	for line := range strings.Lines(patch) {
		switch mark := line[0]; {
		case mark == '@' || mark == 'd':
			inHunk = mark == '@'
		case !inHunk:
		case mark == ' ':
			before.WriteString(line[1:])
			after.WriteString(line[1:])
		case mark == '-':
			before.WriteString(line[1:])
		case mark == '+':
			after.WriteString(line[1:])
		}
	}
	return before.String(), after.String()
}
