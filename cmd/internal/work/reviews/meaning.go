package reviews

import (
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// findMeanings gives the sheet the meaning hash of each part, and the claim's
// other statements, former ones too, that have one of them. The review is signed
// with these, so what stood against such a statement holds even if it was
// recorded with no meaning hash.
func (page *Sheet) findMeanings(ctx context.Context, j *judge.Judge, about subject) (err error) {
	view := j.Store().View
	meanings := map[string]string{}
	for _, part := range about.parts {
		if meanings[part.StatementHash], err = j.MeaningOf(ctx, view, part.Body, part.Head.About); err != nil {
			return err
		}
	}
	var own []string
	for hash := range strings.SplitSeq(page.StatementHash, "+") {
		own = append(own, meanings[hash])
	}
	if strings.Join(own, "") == "" {
		return nil
	}
	page.MeaningHash = strings.Join(own, "+")
	versions, err := view.About(page.Claim, object.KindFormalization)
	if err != nil {
		return err
	}
	for _, version := range versions {
		body, unread := object.Load[*object.Formalization](view, version.Body)
		if unread != nil || meanings[body.StatementHash] != "" {
			continue
		}
		meaning, err := j.MeaningOf(ctx, view, body, version.About)
		if err != nil {
			return err
		}
		if meanings[body.StatementHash] = meaning; meaning != "" && slices.Contains(own, meaning) {
			page.Restatements = append(page.Restatements, object.Restatement{StatementHash: body.StatementHash, MeaningHash: meaning})
		}
	}
	slices.SortFunc(page.Restatements, func(a, b object.Restatement) int { return strings.Compare(a.StatementHash, b.StatementHash) })
	return nil
}

// isRestatement reports whether the statement with that hash means what one on the sheet does.
func (page *Sheet) isRestatement(hash string) bool {
	return slices.ContainsFunc(page.Restatements, func(r object.Restatement) bool { return r.StatementHash == hash })
}

// alike lists the statement hashes, under any claim, that are known to mean what a part does. Its own comes first.
func (page *Sheet) alike(j *judge.Judge, part verify.Statement) ([]string, error) {
	hashes := []string{part.StatementHash}
	meanings := strings.Split(page.MeaningHash, "+")
	at := slices.Index(strings.Split(page.StatementHash, "+"), part.StatementHash)
	if at < 0 || at >= len(meanings) || meanings[at] == "" {
		return hashes, nil
	}
	for _, other := range page.Restatements {
		if other.MeaningHash == meanings[at] {
			hashes = append(hashes, other.StatementHash)
		}
	}
	recorded, err := j.Store().View.Meaning(meanings[at])
	return append(hashes, recorded...), err
}
