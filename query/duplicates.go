package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Likeness says how two things are alike.
type Likeness string

// The likenesses, from the strongest. Only the first two are certain to mean the same.
const (
	InLibrary     Likeness = "in_library"     // a catalogued theorem has the same statement hash
	SameStatement Likeness = "same_statement" // a claim's formalization has it
	SameText      Likeness = "same_text"
	SimilarText   Likeness = "similar_text"
)

// Values lists the likenesses.
func (Likeness) Values() []string {
	return []string{string(InLibrary), string(SameStatement), string(SameText), string(SimilarText)}
}

func (l Likeness) rank() int { return slices.Index(l.Values(), string(l)) }

// A Duplicate is something already here that a claim may repeat.
type Duplicate struct {
	Name     string          `json:"name"`
	Likeness Likeness        `json:"likeness"`
	Entity   object.EntityID `json:"entity"`
	CID      object.CID      `json:"cid"`
	// Similarity is the share of wording in common, from 0 to 100. It is 100 for the same statement.
	Similarity int             `json:"similarity"`
	Status     verify.Research `json:"status,omitempty"`
	Text       string          `json:"text,omitempty"`
	// Module is where a library theorem is. Entity and CID are then its catalogue.
	Module string `json:"module,omitempty"`
}

// A Candidate is a claim that is about to be added, or just was.
type Candidate struct {
	// Self is left out of the results.
	Self            object.EntityID
	Text            string
	StatementHashes []string
	// Declaration is the library theorem that the claim is bound to, which is left out too.
	Declaration string
}

// DefaultSimilarity is the least similarity at which texts count as near duplicates.
const DefaultSimilarity = 60

const (
	maxDuplicates = 5
	// candidatesRead is how many texts with the same rare words are compared in full.
	candidatesRead = 24
)

// Duplicates returns up to five library theorems and five claims that a candidate may repeat, the likeliest first.
func (e Engine) Duplicates(c Candidate) ([]Duplicate, error) {
	found := []Duplicate{}
	for _, hash := range slices.DeleteFunc(slices.Clone(c.StatementHashes), func(hash string) bool { return hash == "" }) {
		theorems, err := e.catalogue().best(index.DeclarationQuery{Hash: hash}, maxDuplicates-len(found))
		if err != nil {
			return nil, err
		}
		for _, d := range slices.DeleteFunc(theorems, func(d Declaration) bool { return d.Name == c.Declaration }) {
			found = append(found, Duplicate{
				Name: d.Name, Likeness: InLibrary, Entity: d.Entity, CID: d.CID, Similarity: 100,
				Text: opening(cmp.Or(d.Type, d.Doc)), Module: d.Module,
			})
		}
	}
	claims, err := e.likeClaims(c, DefaultSimilarity)
	if err != nil {
		return nil, err
	}
	for _, claim := range claims[:min(len(claims), maxDuplicates)] {
		status, err := e.assess(claim.Entity)
		if err != nil {
			return nil, err
		}
		claim.Status = status.Research
		found = append(found, claim)
	}
	return found, nil
}

func (e Engine) likeClaims(c Candidate, least int) ([]Duplicate, error) {
	var found []Duplicate
	add := func(other *entity, likeness Likeness, similarity int) {
		claim, ok := as[*object.Claim](other)
		if ok && other.Entity != c.Self && !other.Retracted && !slices.ContainsFunc(found, func(d Duplicate) bool { return d.Entity == other.Entity }) {
			found = append(found, Duplicate{
				Name: other.Label(), Likeness: likeness, Entity: other.Entity, CID: other.CID,
				Similarity: similarity, Text: opening(claim.Text),
			})
		}
	}
	stating, err := e.claimsStating(c.StatementHashes)
	for _, other := range stating {
		add(other, SameStatement, 100)
	}
	if err != nil || c.Text == "" {
		return found, err
	}
	same, err := e.matching(index.TextQuery{Wording: c.Text}, candidatesRead)
	if err != nil {
		return nil, err
	}
	for _, other := range same {
		add(other, SameText, 100)
	}
	alike, err := e.alike(c.Text)
	own := profileOf(c.Text)
	for _, other := range alike {
		if claim, ok := as[*object.Claim](other); ok {
			// Texts that differ only in what search ignores are still not the same text.
			if similarity := min(own.similarity(profileOf(claim.Text)), 99); similarity >= least {
				add(other, SimilarText, similarity)
			}
		}
	}
	slices.SortFunc(found, func(a, b Duplicate) int {
		return cmp.Or(a.Likeness.rank()-b.Likeness.rank(), b.Similarity-a.Similarity, cmp.Compare(a.Name, b.Name), a.Entity.Compare(b.Entity))
	})
	return found, err
}

func (e Engine) alike(text string) ([]*entity, error) {
	return e.visible(top(e.View.AlikeClaims(text, e.Restricted))(candidatesRead))
}

// claimsStating returns the claims that have a formalization with one of these hashes.
func (e Engine) claimsStating(hashes []string) ([]*entity, error) {
	var claims []object.EntityID
	for _, hash := range hashes {
		if hash == "" {
			continue
		}
		statements, err := e.matching(index.TextQuery{Hash: hash}, candidatesRead)
		if err != nil {
			return nil, err
		}
		for _, statement := range statements {
			claims = append(claims, statement.About...)
		}
	}
	return e.visible(claims, nil)
}

// A profile is the sets of a text's words and of its pairs of neighbouring words, each in order.
type profile struct{ words, pairs []string }

func profileOf(text string) profile {
	p := profile{words: index.Stems(text)}
	for i := 1; i < len(p.words); i++ {
		p.pairs = append(p.pairs, p.words[i-1]+" "+p.words[i])
	}
	slices.Sort(p.words)
	slices.Sort(p.pairs)
	return profile{slices.Compact(p.words), slices.Compact(p.pairs)}
}

// similarity weighs shared words three times as much as shared order.
func (p profile) similarity(other profile) int {
	if len(p.pairs) == 0 && len(other.pairs) == 0 {
		return overlap(p.words, other.words)
	}
	return (3*overlap(p.words, other.words) + overlap(p.pairs, other.pairs)) / 4
}

// overlap is the Dice coefficient of two sorted sets, in percent.
func overlap(a, b []string) int {
	shared := 0
	for _, item := range a {
		if _, found := slices.BinarySearch(b, item); found {
			shared++
		}
	}
	return 200 * shared / max(len(a)+len(b), 1)
}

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
	for i, id := range claims {
		found, err := e.pairsOf(id, a)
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

func (e Engine) pairsOf(id object.EntityID, a Alignment) ([]Pair, error) {
	found, err := e.load(id)
	claim, ok := as[*object.Claim](found)
	if !ok || found.Retracted || !matchesGlob(a.Left, found.Label()) {
		return nil, err
	}
	status, err := e.assessLoaded(found)
	if err != nil {
		return nil, err
	}
	candidate := Candidate{Self: id, Text: claim.Text}
	for _, statement := range status.Statements {
		candidate.StatementHashes = append(candidate.StatementHashes, statement.StatementHash)
	}
	others, err := e.likeClaims(candidate, cmp.Or(a.Similarity, DefaultSimilarity))
	if err != nil || len(others) == 0 {
		return nil, err
	}
	links, err := object.Edges(e.View, id)
	var pairs []Pair
	for _, other := range others {
		related := slices.ContainsFunc(links, func(link object.Link) bool { return link.From == other.Entity || link.To == other.Entity })
		if !related && matchesGlob(a.Right, other.Name) {
			pairs = append(pairs, Pair{found.Label(), id, found.CID, opening(claim.Text), other})
		}
	}
	return pairs, err
}

// opening returns the start of a text, on one line.
func opening(text string) string { return index.Words{}.Snippets()(text) }
