package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// A Review is one standing review as this reader weighs it.
type Review struct {
	CID object.CID `json:"cid"`
	// Reviewer is the policy's name for a trusted key, and otherwise the review's own.
	Reviewer    string             `json:"reviewer"`
	Kind        object.ActorKind   `json:"kind,omitempty"`
	Fingerprint string             `json:"fingerprint,omitempty"`
	Trusted     bool               `json:"trusted"`
	ByAuthor    bool               `json:"by_author,omitempty"`
	Accepts     bool               `json:"accepts"`
	Level       object.ReviewLevel `json:"level,omitempty"`
	Finding     object.Finding     `json:"finding,omitempty"`
	Notes       string             `json:"notes,omitempty"`
}

func (r Review) String() string {
	if r.Kind == "" {
		return r.Reviewer
	}
	return r.Reviewer + " (" + string(r.Kind) + ")"
}

func weighReview(review filedReview, policy Policy, authors []string) Review {
	body := review.body
	weighed := Review{
		CID: review.CID, Reviewer: body.Reviewer, Kind: body.ReviewerKind, Fingerprint: review.signer.Fingerprint(),
		Accepts: body.Accepts, Level: body.Level, Finding: body.Finding, Notes: body.Notes,
	}
	if key, trusted := policy.Trusts(review.signer, Reviewer); trusted {
		weighed.Reviewer, weighed.Kind, weighed.Trusted = key.Principal, key.Kind, true
	}
	// Only policy ties a key to a person: the name in a review is whoever ran the command.
	weighed.ByAuthor = policy.HeldByAny(review.signer, slices.Concat(authors, body.Authors)) ||
		review.signer == "" && slices.ContainsFunc(authors, func(author string) bool { return SamePerson(author, body.Reviewer) })
	return weighed
}

// HeldByAny reports whether the policy lists key under the name of any of these people.
func (p Policy) HeldByAny(key object.PublicKey, people []string) bool {
	return slices.ContainsFunc(p.Keys, func(trusted TrustedKey) bool {
		return trusted.Key == key && slices.ContainsFunc(people, func(person string) bool { return SamePerson(person, trusted.Principal) })
	})
}

// SamePerson reports whether two names, each a login, an email address or
// "Name <email>", may be one person. It leans to yes, since the cost of a
// wrong yes is only that a review counts as the author's own.
func SamePerson(a, b string) bool {
	for _, x := range spellings(a) {
		for _, y := range spellings(b) {
			xUser, _, xIsEmail := strings.Cut(x, "@")
			yUser, _, yIsEmail := strings.Cut(y, "@")
			if x == y || xIsEmail != yIsEmail && xUser == yUser {
				return true
			}
		}
	}
	return false
}

func spellings(person string) []string {
	actor := object.ParseActor(strings.ToLower(strings.Join(strings.Fields(person), " ")))
	return slices.DeleteFunc([]string{actor.Name, actor.Email}, func(s string) bool { return s == "" })
}

// Verifies reports whether this review is enough for [Verified], if none rejects.
func (r Review) Verifies() bool { return r.Accepts && r.gives() == Verified }

// gives returns the most that an accepting review can establish.
func (r Review) gives() Fidelity {
	switch {
	case !r.Trusted || r.ByAuthor || r.Level == object.LevelSyntax:
		return Attested
	case r.Level == object.LevelBenchmark:
		return BenchmarkAligned
	}
	return Verified
}

// bearsOn reports whether a fidelity review is about that statement and the claim's present words.
// An acceptance holds for the very body that was shown. A rejection holds for whatever may be the same words.
func (r filedReview) bearsOn(s *Statement, same sameness) bool {
	if r.body.Accepts {
		return r.wording == sameBody && distinctParts(s.Binding) >= r.partOf &&
			(same.isNamedBy(r.body, s.StatementHash) || s.Binding != "" && same.isNamedBy(r.body, s.Binding))
	}
	named := same.trusted.alike(r.body.StatementHash, s.StatementHash) || s.Binding != "" && same.trusted.alike(r.body.StatementHash, s.Binding)
	return (named || r.body.Finding != "") && r.wording != otherWording
}

func (s *Statement) weighReviews(file *dossier, policy Policy) {
	outdated := false
	for _, review := range file.reviews {
		body := review.body
		switch {
		case body.Type != object.ReviewFidelity:
		case review.bearsOn(s, file.same):
			s.Reviews = append(s.Reviews, weighReview(review, policy, s.Authors))
		case body.Accepts && (s.Binding != "" || !file.hasStatement(body.StatementHash, s.Entity)):
			outdated = true
		}
	}
	s.Fidelity = Unreviewed
	// Clocks differ between clones, so no later approval cancels a rejection.
	for _, review := range s.Reviews {
		if review.Trusted && !review.Accepts {
			s.Fidelity = FidelityRejected
			s.explain(AxisFidelity, "rejected by %s%s", review, after(": ", review.Notes))
		}
	}
	if s.Fidelity == FidelityRejected {
		return
	}
	for _, review := range s.Reviews {
		if review.Accepts {
			s.Fidelity = stronger(s.Fidelity, review.gives())
		}
	}
	for _, review := range s.Reviews {
		if !review.Accepts || review.gives() == s.Fidelity {
			s.explainReview(review)
		}
	}
	switch {
	case file.unreadReviews > 0 && strength(s.Fidelity) > strength(Attested):
		s.Fidelity = Attested
		s.explain(AxisFidelity, "another review is withheld, and it could be a rejection")
	case s.Fidelity != Unreviewed:
	case outdated:
		s.explain(AxisFidelity, "the claim or its statement has changed since it was reviewed")
	default:
		s.explain(AxisFidelity, "no one has confirmed that the statement says what the claim says")
	}
}

// hasStatement reports whether another formalization has that hash.
func (d *dossier) hasStatement(hash string, except object.EntityID) bool {
	return slices.ContainsFunc(d.formalizations, func(f filed[*object.Formalization]) bool {
		return f.Entity != except && f.body.StatementHash == hash
	})
}

func (s *Statement) explainReview(review Review) {
	switch {
	case !review.Accepts:
		s.explain(AxisFidelity, "%s objects, with no key trusted here%s", review, after(": ", review.Notes))
	case review.ByAuthor:
		s.explain(AxisFidelity, "accepted by %s, who wrote the statement", review)
	case !review.Trusted && review.Fingerprint == "":
		s.explain(AxisFidelity, "attested by %s, unsigned", review)
	case !review.Trusted:
		s.explain(AxisFidelity, "accepted in the name of %s by the key %s, which is not trusted here for review", review, review.Fingerprint)
	default:
		s.explain(AxisFidelity, "accepted by %s at the level %s", review, cmp.Or(review.Level, object.LevelStatement))
	}
}

// after returns text behind a separator, or nothing if there is no text.
func after(separator, text string) string {
	if text == "" {
		return ""
	}
	return separator + text
}

// StandingReviews returns one key's reviews of a claim that it has not superseded.
func StandingReviews(g object.Graph, claim object.EntityID, key object.PublicKey) ([]*object.Review, error) {
	file, err := gather(g, claim)
	if err != nil {
		return nil, err
	}
	var standing []*object.Review
	for _, review := range file.reviews {
		if review.signer == key {
			standing = append(standing, review.body)
		}
	}
	return standing, nil
}
