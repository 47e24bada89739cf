package projects

import (
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// maxTallies bounds a checkout. Past it every other tally goes, so that the span stays.
const maxTallies = 120

// noteProgress gives the next checkout what a reader with no clone needs: where the sources are, and how far each commit had come.
func (p *pass) noteProgress(ctx context.Context, current, next *object.Checkout, judged []*bound) {
	if current != nil {
		next.Repository, next.Folder, next.Progress = current.Repository, current.Folder, slices.Clone(current.Progress)
	}
	if p.Project == nil || next.At.Commit == "" {
		return
	}
	next.Repository, next.Folder = p.Project.Repository(ctx)
	if next.At.Dirty || len(judged) == 0 {
		return
	}
	for len(next.Progress) > 0 && !p.Project.MayFollow(ctx, next.Progress[len(next.Progress)-1].Commit) {
		next.Progress = next.Progress[:len(next.Progress)-1]
	}
	next.Progress = slices.DeleteFunc(next.Progress, func(t object.Tally) bool { return t.Commit == next.At.Commit })
	if len(next.Progress) >= maxTallies {
		for i := 1; i < len(next.Progress); i++ {
			next.Progress = slices.Delete(next.Progress, i, i+1)
		}
	}
	tally := object.Tally{Commit: next.At.Commit, Date: p.Project.Date(ctx)}
	for _, b := range judged {
		if b.entry.Reason != string(object.ReasonMissingTheorem) {
			tally.Stated++
		}
		if !b.entry.Terms.IsZero() {
			tally.Proved++
		}
	}
	next.Progress = append(next.Progress, tally)
}

// isInherited reports whether the shortest path to a hole passes through another declaration than the first and its auxiliaries.
func isInherited(path []string, theorem string) bool {
	return len(path) > 2 && slices.ContainsFunc(path[1:len(path)-1], func(name string) bool {
		rest, isOwn := strings.CutPrefix(name, theorem)
		return !isOwn || rest != "" && !strings.HasPrefix(rest, "._") && !strings.HasPrefix(rest, ".match_") && !strings.HasPrefix(rest, ".proof_")
	})
}
