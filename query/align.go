package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// An Alignment asks which claims may say the same.
type Alignment struct {
	// A pair has one name that matches Left and another that matches Right. An empty pattern matches all.
	Left, Right string
	// Similarity is the least that counts; zero means [DefaultSimilarity].
	Similarity int
	// Progress, if set, is told how many claims have been compared.
	Progress func(done, total int) `json:"-"`
}

// A Pair is two claims that may say the same.
type Pair struct {
	Name   string          `json:"name"`
	Entity object.EntityID `json:"entity"`
	CID    object.CID      `json:"cid"`
	Text   string          `json:"text"`
	Other  Duplicate       `json:"other"`
}

// Pairs is a page of pairs.
type Pairs struct {
	Pairs []Pair `json:"pairs"`
	Total int    `json:"total"`
	Next  string `json:"next,omitempty"`
}

// Align proposes pairs, the likeliest first. It leaves out claims that an
// edge already relates, and changes nothing.
func (e Engine) Align(ctx context.Context, a Alignment, page Page) (Pairs, error) {
	p, err := page.open(a)
	if err = cmp.Or(err, checkGlob(a.Left), checkGlob(a.Right)); err != nil {
		return Pairs{}, err
	}
	if a.Similarity < 0 || a.Similarity > 100 {
		return Pairs{}, object.Invalidf("a similarity of %d is not a percentage", a.Similarity).WithRemedy("give a number from 1 to 100")
	}
	claims, err := e.claims()
	if err != nil {
		return Pairs{}, err
	}
	var pairs []Pair
	texts := e.comparer()
	for i, id := range claims {
		found, err := texts.pairsOf(id, a)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return Pairs{}, err
		}
		if pairs = append(pairs, found...); a.Progress != nil {
			a.Progress(i+1, len(claims))
		}
	}
	slices.SortStableFunc(pairs, func(a, b Pair) int {
		return cmp.Or(a.Other.Likeness.rank()-b.Other.Likeness.rank(), b.Other.Similarity-a.Other.Similarity, cmp.Compare(a.Name, b.Name))
	})
	seen := map[[2]object.EntityID]bool{}
	pairs = slices.DeleteFunc(pairs, func(pair Pair) bool {
		seen[[2]object.EntityID{pair.Entity, pair.Other.Entity}] = true
		return seen[[2]object.EntityID{pair.Other.Entity, pair.Entity}]
	})
	result := Pairs{Total: len(pairs)}
	result.Pairs, result.Next = cut(p, pairs)
	return result, nil
}

func (e Engine) claims() ([]object.EntityID, error) {
	var ids []object.EntityID
	for id, err := range e.View.Entities(object.KindClaim) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func (c comparer) pairsOf(id object.EntityID, a Alignment) ([]Pair, error) {
	found, err := c.load(id)
	claim, ok := as[*object.Claim](found)
	if !ok || found.Retracted || !matchesGlob(a.Left, found.Label()) {
		return nil, err
	}
	status, err := c.assessLoaded(found)
	if err != nil {
		return nil, err
	}
	candidate := Candidate{Self: id, Text: claim.Text}
	for _, statement := range status.Statements {
		candidate.StatementHashes = append(candidate.StatementHashes, statement.StatementHash)
	}
	others, err := c.likeClaims(candidate, cmp.Or(a.Similarity, DefaultSimilarity))
	if err != nil || len(others) == 0 {
		return nil, err
	}
	links, err := object.Edges(c.View, id)
	var pairs []Pair
	for _, other := range others {
		related := slices.ContainsFunc(links, func(link object.Link) bool { return link.From == other.Entity || link.To == other.Entity })
		if !related && matchesGlob(a.Right, other.Name) {
			pairs = append(pairs, Pair{found.Label(), id, found.CID, opening(claim.Text), other})
		}
	}
	return pairs, err
}
