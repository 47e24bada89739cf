package verify

import (
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// What counts against a claim is lifted only by an authority equal to the one that
// made it. So this file reads signed bodies alone. It asks nothing of what anyone
// may write: whether a statement is current, what is retracted, or who is named as an actor.

// A likeness says how the wording that a review judged compares with another.
type likeness int

const (
	sameBody likeness = iota
	// sameWords are in another body, as after salting, a new title or a further citation.
	sameWords
	unreadWording
	otherWording
)

func (l likeness) isKnownSame() bool { return l == sameBody || l == sameWords }

func compareWordings(from object.Getter, reviewed, other object.CID) likeness {
	if reviewed == other {
		return sameBody
	}
	a, err := object.Load[*object.Claim](from, reviewed)
	if err != nil {
		return unreadWording
	}
	b, err := object.Load[*object.Claim](from, other)
	if err == nil && slices.Equal(strings.Fields(a.Text), strings.Fields(b.Text)) &&
		slices.Equal(a.Assumptions, b.Assumptions) && slices.Equal(a.Variables, b.Variables) {
		return sameWords
	}
	return otherWording
}

// MayReplace reports whether a later review by the same key is about just what
// an earlier one was, and so can supersede it: the same words, and the same statement.
func MayReplace(from object.Getter, later, earlier *object.Review) bool {
	if later.Type != earlier.Type {
		return false
	}
	if later.Type != object.ReviewFidelity {
		return true
	}
	return (earlier.Finding != "" || restates(later, earlier)) &&
		compareWordings(from, earlier.ClaimBody.CID, later.ClaimBody.CID) != otherWording
}

// A reading is what a trusted reviewer accepted as the meaning of the claim's
// words: one statement, or the parts of a binding. It holds the accepted results of each.
type reading struct {
	hashes  []string
	results [][]Result
	// awaited are those that are only reported, and would decide it if a replay bore them out.
	awaited []Result
}

func decides(result Result, refutes bool) bool {
	return result.stands() && len(result.Conditions) == 0 && result.Refutes == refutes
}

func (r reading) isProved() bool {
	return !slices.ContainsFunc(r.results, func(part []Result) bool {
		return !slices.ContainsFunc(part, func(result Result) bool { return decides(result, false) })
	})
}

func (r reading) isRefuted() bool {
	return slices.ContainsFunc(slices.Concat(r.results...), func(result Result) bool { return decides(result, true) })
}

// reviewedReadings returns those that no trusted reviewer has rejected.
func (d *dossier) reviewedReadings(policy Policy) (readings []reading) {
	var taken []string
	for _, review := range d.reviews {
		if weighed := weighReview(review, policy, nil); review.body.Type == object.ReviewFidelity && weighed.Trusted && !weighed.Accepts && review.wording.isKnownSame() {
			taken = append(taken, review.body.StatementHash)
		}
	}
	for _, review := range d.reviews {
		key := review.body.StatementHash
		isTaken := slices.ContainsFunc(taken, func(other string) bool { return d.same.trusted.alike(key, other) })
		if review.body.Type != object.ReviewFidelity || review.wording == otherWording || isTaken || !weighReview(review, policy, nil).Verifies() {
			continue
		}
		taken = append(taken, key)
		r := reading{hashes: strings.Split(key, hashJoint)}
		r.results = make([][]Result, len(r.hashes))
		for _, item := range d.evidence {
			for i, hash := range r.hashes {
				if !item.body.Settles() || !d.same.reported.alike(item.body.Check.StatementHash, hash) {
					continue
				}
				// One that is only said to be about this statement decides nothing, but a replay must see it.
				result, about := d.weighResult(item, policy), d.same.trusted.alike(item.body.Check.StatementHash, hash)
				if !result.stands() || about {
					r.results[i] = append(r.results[i], result)
				}
				if about && d.awaitsReplay(result, policy) {
					r.awaited = append(r.awaited, result)
				}
			}
		}
		readings = append(readings, r)
	}
	return readings
}

func (d *dossier) awaitsReplay(result Result, policy Policy) bool {
	conditions, forbidden := policy.Weigh(result.Evidence.Check.Axioms)
	return result.Standing == OnlyReported && len(conditions)+len(forbidden) == 0 && d.refusalOf(result.Evidence, policy) == nil
}

// disputed returns all results of the readings, if they point both ways.
func disputed(readings []reading) []Result {
	var all []Result
	for _, r := range readings {
		all = append(all, slices.Concat(r.results...)...)
	}
	if !slices.ContainsFunc(all, func(r Result) bool { return r.Refutes != all[0].Refutes }) {
		return nil
	}
	return all
}

// noteFormer points out a statement that is at fault and is no longer current, since nothing else shows it.
func (s *Status) noteFormer(file *dossier, readings []reading, atFault func(reading) bool) {
	for _, r := range readings {
		for _, version := range file.history {
			if atFault(r) && !isUnread(version) && slices.Contains(r.hashes, version.body.StatementHash) && !file.hasStatement(version.body.StatementHash, object.EntityID{}) {
				s.former = version.CID
				s.explain(AxisResearch, "%s has since been retracted or changed, which only a review can make count", version.Label())
				return
			}
		}
	}
}
