package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// Two statements are the same if their statement hashes are, or their meaning
// hashes. Status reads no terms, so it must be told which meaning a statement has.
//
// For a review to verify a statement that it does not name, only a trusted
// verifier's word on that statement will do: a reviewer's could carry someone
// else's acceptance to a statement of their own. For what counts against a
// claim, a trusted reviewer's word does too. So wherever an acceptance reaches,
// so does every rejection, refutation and author of the statement that it accepted.
type sameness struct {
	// checked gives a statement hash its meaning hash, by a result that stands.
	checked map[string]string
	// trusted is what anyone trusted says, and reported what anyone at all does. That only chooses what to replay.
	trusted, reported likenesses
}

// likenesses lead from a hash of either sort toward one that stands for all that are alike.
type likenesses map[string]string

func (d *dossier) readSameness(policy Policy) (s sameness) {
	if !d.hasSeveralStatements() {
		return s
	}
	s = sameness{map[string]string{}, likenesses{}, likenesses{}}
	note := func(statement, meaning string, signer object.PublicKey, role Role) {
		s.reported.join(statement, meaning)
		if _, trusted := policy.Trusts(signer, role); trusted {
			s.trusted.join(statement, meaning)
		}
	}
	for _, item := range d.evidence {
		if check := item.body.Check; item.body.Settles() && check.MeaningHash != "" {
			if note(check.StatementHash, check.MeaningHash, item.signer, Verifier); d.weighResult(item, policy).stands() {
				s.checked[check.StatementHash] = check.MeaningHash
			}
		}
	}
	for _, review := range d.reviews {
		for _, known := range slices.Concat(partsOf(review.body), review.body.Restatements) {
			note(known.StatementHash, known.MeaningHash, review.signer, Reviewer)
		}
	}
	return s
}

// hasSeveralStatements spares most claims the work.
func (d *dossier) hasSeveralStatements() bool {
	var hashes []string
	for _, version := range d.history {
		if !isUnread(version) {
			hashes = append(hashes, version.body.StatementHash)
		}
	}
	for _, review := range d.reviews {
		hashes = append(hashes, review.body.StatementHash)
	}
	for _, item := range d.evidence {
		if item.body.Settles() {
			hashes = append(hashes, item.body.Check.StatementHash)
		}
	}
	return len(slices.Compact(hashes)) > 1
}

// partsOf returns the statement that a review names, or each part of its binding.
func partsOf(review *object.Review) (parts []object.Restatement) {
	meanings := strings.Split(review.MeaningHash, hashJoint)
	for i, hash := range strings.Split(review.StatementHash, hashJoint) {
		if parts = append(parts, object.Restatement{StatementHash: hash}); i < len(meanings) {
			parts[i].MeaningHash = meanings[i]
		}
	}
	return parts
}

func (l likenesses) join(statement, meaning string) {
	if a, b := l.root(statement), l.root(meaning); statement != "" && meaning != "" && a != b {
		l[a] = b
	}
}

func (l likenesses) root(hash string) string {
	for next := l[hash]; next != ""; next = l[hash] {
		// Halving the way keeps a long chain of links from being walked again and again.
		l[hash] = cmp.Or(l[next], next)
		hash = l[hash]
	}
	return hash
}

// alike compares two statements, or two bindings part for part.
func (l likenesses) alike(a, b string) bool {
	roots := func(key string) []string {
		parts := strings.Split(key, hashJoint)
		for i := range parts {
			parts[i] = l.root(parts[i])
		}
		slices.Sort(parts)
		return parts
	}
	return a == b || len(l) > 0 && slices.Equal(roots(a), roots(b))
}

// isNamedBy reports whether a statement, or a binding part for part, is known to be what a review judged.
func (s sameness) isNamedBy(review *object.Review, key string) bool {
	if review.StatementHash == key || len(s.checked) == 0 {
		return review.StatementHash == key
	}
	hashes := strings.Split(key, hashJoint)
	var judged, present []string
	for _, hash := range hashes {
		present = append(present, cmp.Or(s.checked[hash], hash))
	}
	for _, part := range partsOf(review) {
		if slices.Contains(hashes, part.StatementHash) {
			part.MeaningHash = ""
		}
		judged = append(judged, cmp.Or(s.checked[part.StatementHash], part.MeaningHash, part.StatementHash))
	}
	slices.Sort(judged)
	slices.Sort(present)
	return slices.Equal(judged, present)
}

// restates reports whether, on its own signer's word, a review is about what an
// earlier one was. A review of a binding is also one of each part.
func restates(later, earlier *object.Review) bool {
	s := likenesses{}
	for _, known := range slices.Concat(partsOf(earlier), partsOf(later), later.Restatements) {
		s.join(known.StatementHash, known.MeaningHash)
	}
	return s.alike(later.StatementHash, earlier.StatementHash) ||
		slices.ContainsFunc(partsOf(later), func(part object.Restatement) bool { return s.alike(part.StatementHash, earlier.StatementHash) })
}
