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
	dir string
	// Shallow means that older commits were not fetched, so no one can tell who wrote what.
	Shallow bool
}

// HistoryOf returns nil outside git, and before the first commit.
func HistoryOf(ctx context.Context, dir string) *History {
	out, err := git(ctx, dir, "rev-parse", "--is-shallow-repository", "--verify", "HEAD")
	if err != nil {
		return nil
	}
	return &History{dir, strings.HasPrefix(out, "true")}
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

// An Edit is one change to some lines. One that is not committed has no authors.
type Edit struct {
	Authors       []string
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
	edits := []Edit{{After: Lines(now, first, last)}}
	committed, untracked := h.Read(ctx, "HEAD", path)
	if untracked != nil {
		return edits, ctx.Err()
	}
	plain := []string{"--no-color", "--no-ext-diff", "--no-textconv", "--text"}
	if string(committed) != string(now) {
		patch, err := git(ctx, h.dir, slices.Concat([]string{"diff", "-U0", "--inter-hunk-context=0"}, plain, []string{"HEAD", "--", ":(literal)" + path})...)
		if err != nil {
			return nil, err
		}
		first, last = beforePatch(patch, first, last)
	}
	if edits[0].Before = Lines(committed, first, last); edits[0].Before == "" {
		return edits, nil
	}
	out, err := git(ctx, h.dir, slices.Concat([]string{"log", "--no-show-signature", "--format=%x00" + authorsFormat + "%x00"}, plain,
		[]string{"-L", strconv.Itoa(first) + "," + strconv.Itoa(last) + ":" + path, "HEAD"})...)
	for parts := strings.Split(out, "\x00")[1:]; len(parts) >= 2; parts = parts[2:] {
		edits = append(edits, editIn(parts[1], authorsIn(parts[0])))
	}
	return edits, err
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

func editIn(patch string, authors []string) Edit {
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
	return Edit{authors, before.String(), after.String()}
}
