package projects

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
	"github.com/mathclaim/mcl/verify"
)

// ReviewsFolder is where a project keeps its reviews in git.
const ReviewsFolder = "mcl/reviews"

// A trail follows declarations back through the history of the project in dir.
type trail struct {
	*lake.History
	dir string
}

// writersOf follows a declaration back to its first commit, across renames and moves, and returns who changed what it says.
func (t trail) writersOf(ctx context.Context, one *passage, source []byte) (authors []string, isCommitted bool, err error) {
	edits, err := t.Edits(ctx, one.file, source, one.first, one.last)
	name, words, isCommitted := one.declared.Name, one.declared.Words, true
	for err == nil && len(edits) > 0 {
		edit := edits[0]
		if parent, d := t.mergedFrom(ctx, edit, name, words); parent != "" {
			edits, err = t.EditsUpTo(ctx, parent, edit.Path, d.First, d.Last)
			continue
		}
		was, now := says(leantext.Declarations(edit.Before), name), says(leantext.Declarations(edit.After), name)
		if edits = edits[1:]; now != nil && was == nil {
			var former *leantext.Declared
			if former, edits, err = t.formerOf(ctx, edit, name, now[0], edits, source); former != nil {
				name, was = former.Name, []string{former.Words}
			}
		}
		if now == nil || !slices.Equal(was, now) {
			authors, isCommitted = append(authors, t.authorsOf(ctx, edit)...), isCommitted && edit.Commit != ""
		}
		if was != nil && !slices.Contains(was, words) {
			words = was[0]
		}
	}
	return authors, isCommitted, err
}

func says(all []leantext.Declared, name string) (words []string) {
	for _, d := range all {
		if d.Name == name {
			words = append(words, d.Words)
		}
	}
	return words
}

// declaredAt reads a file of a commit, or of the working tree if that is "". A missing one declares nothing.
func (t trail) declaredAt(ctx context.Context, commit, file string) []leantext.Declared {
	var text []byte
	if commit == "" {
		text, _ = os.ReadFile(filepath.Join(t.dir, filepath.FromSlash(file)))
	} else {
		text, _ = t.Read(ctx, commit, file)
	}
	return leantext.Declarations(string(plaintext.Decode(text)))
}

// mergedFrom returns the parent from which a merge took a declaration's words, or "" if the merge wrote them.
func (t trail) mergedFrom(ctx context.Context, edit lake.Edit, name, words string) (string, leantext.Declared) {
	if len(edit.Parents) < 2 {
		return "", leantext.Declared{}
	}
	for _, parent := range edit.Parents {
		for _, d := range t.declaredAt(ctx, parent, edit.Path) {
			if d.Name == name && d.Words == words && d.First > 0 {
				return parent, d
			}
		}
	}
	return "", leantext.Declared{}
}

// formerOf returns what a declaration was before the edit in which its lines first have it, with the edits behind that. It is nil if it was new.
func (t trail) formerOf(ctx context.Context, edit lake.Edit, name, words string, older []lake.Edit, source []byte) (*leantext.Declared, []lake.Edit, error) {
	// A move may take it into a namespace or out of one.
	stem := func(name string) string { return name[strings.LastIndex(name, ".")+1:] }
	word := stem(name)
	if word == "" {
		word = "instance"
	}
	files, err := t.Mentioning(ctx, edit, word)
	if err != nil {
		return nil, nil, err
	}
	for _, file := range files {
		stayed := t.declaredAt(ctx, edit.Commit, file)
		if at := slices.IndexFunc(stayed, func(d leantext.Declared) bool { return d.Name == name && d.Words == words }); file == edit.Path && at >= 0 {
			stayed = slices.Delete(stayed, at, at+1)
		}
		for _, d := range t.declaredAt(ctx, edit.Parents[0], file) {
			// One with no name can be told only by its words.
			if stem(d.Name) == stem(name) && d.First > 0 && (name != "" || d.Words == words) && !slices.Contains(says(stayed, d.Name), d.Words) {
				edits, err := t.EditsUpTo(ctx, edit.Parents[0], file, d.First, d.Last)
				return &d, edits, err
			}
		}
	}
	// Git's lines may take in a neighbour, which the file still has. A name that is gone may be its former one.
	for _, d := range leantext.Declarations(edit.Before) {
		if says(leantext.Declarations(edit.After), d.Name) == nil && says(leantext.Declarations(string(source)), d.Name) == nil {
			return &d, older, nil
		}
	}
	return nil, nil, nil
}

// authorsOf leaves out a co-author whose reviews the commit adds, unless one of those names them as an author:
// squashing a pull request makes a co-author of each reviewer who pushed a review to it.
func (t trail) authorsOf(ctx context.Context, edit lake.Edit) []string {
	if edit.Commit == "" {
		return nil
	}
	var reviewers, writers []string
	if len(edit.CoAuthors) > 0 {
		files, _ := t.Added(ctx, edit.Commit, ReviewsFolder) // Without them, everyone counts.
		for _, file := range files {
			var record struct {
				Review object.Review `json:"review"`
			}
			if text, err := t.Read(ctx, edit.Commit, file); err == nil && json.Unmarshal(text, &record) == nil {
				reviewers, writers = append(reviewers, record.Review.Reviewer), append(writers, record.Review.Authors...)
			}
		}
	}
	isAmong := func(all []string, who string) bool {
		return slices.ContainsFunc(all, func(other string) bool { return verify.SamePerson(who, other) })
	}
	return append(slices.DeleteFunc(edit.CoAuthors, func(who string) bool { return isAmong(reviewers, who) && !isAmong(writers, who) }), edit.Author)
}
