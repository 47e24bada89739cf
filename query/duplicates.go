package query

import (
	"cmp"
	"slices"
	"strings"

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
	candidatesRead = 16
)

// Duplicates returns up to five library theorems and five claims that a candidate may repeat, the likeliest first.
func (e Engine) Duplicates(c Candidate) ([]Duplicate, error) {
	found := []Duplicate{}
	for _, hash := range slices.DeleteFunc(slices.Clone(c.StatementHashes), func(hash string) bool { return hash == "" }) {
		theorems, err := e.catalogue().best(index.DeclarationQuery{Hash: hash}, maxDuplicates-len(found))
		if err != nil {
			return nil, err
		}
		for _, d := range slices.DeleteFunc(theorems, func(d Declaration) bool { return d.Generated || d.Name == c.Declaration }) {
			found = append(found, Duplicate{
				Name: d.Name, Likeness: InLibrary, Entity: d.Entity, CID: d.CID, Similarity: 100,
				Text: opening(cmp.Or(d.Type, d.Doc)), Module: d.Module,
			})
		}
	}
	claims, err := e.comparer().likeClaims(c, DefaultSimilarity)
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

// A wording is a claim, read for comparing.
type wording struct {
	Duplicate
	profile
}

// A comparer keeps the claims that it has read, since an alignment meets each many times.
type comparer struct {
	Engine
	// known holds nil for what is no current claim that the reader may see.
	known map[object.EntityID]*wording
}

// maxWordings bounds a comparer's memory.
const maxWordings = 50000

func (e Engine) comparer() comparer { return comparer{e, map[object.EntityID]*wording{}} }

func (c comparer) read(id object.EntityID) (*wording, error) {
	if w, known := c.known[id]; known {
		return w, nil
	} else if len(c.known) == maxWordings {
		clear(c.known)
	}
	found, err := c.load(id)
	c.known[id] = nil
	if claim, ok := as[*object.Claim](found); ok && !found.Retracted {
		c.known[id] = &wording{Duplicate{Name: found.Label(), Entity: id, CID: found.CID, Text: opening(claim.Text)}, profileOf(claim.Text)}
	}
	return c.known[id], err
}

// likeClaims returns the claims with the same statement, the same text, or at least that similarity.
func (c comparer) likeClaims(candidate Candidate, least int) ([]Duplicate, error) {
	stating, errStating := c.claimsStating(candidate.StatementHashes)
	matches, errSame := c.View.SearchText(index.TextQuery{Words: index.Words{Restricted: c.Restricted}, Wording: candidate.Text})
	same, errSame := top(matches.Results, errSame)(candidatesRead)
	alike, errAlike := top(c.View.AlikeClaims(candidate.Text, c.Restricted))(candidatesRead)
	if err := cmp.Or(errStating, errSame, errAlike); err != nil {
		return nil, err
	}
	var found []Duplicate
	own, seen := profileOf(candidate.Text), map[object.EntityID]bool{candidate.Self: true}
	for _, group := range []struct {
		likeness Likeness
		claims   []object.EntityID
	}{{SameStatement, stating}, {SameText, same}, {SimilarText, alike}} {
		for _, id := range group.claims {
			other, err := c.read(id)
			if err != nil {
				return nil, err
			} else if other == nil || seen[id] {
				continue
			}
			d := other.Duplicate
			d.Likeness, d.Similarity, seen[id] = group.likeness, 100, true
			if d.Likeness == SimilarText {
				// Texts that differ only in what search ignores are still not the same text.
				d.Similarity = min(own.similarity(other.profile), 99)
			}
			if d.Similarity >= least {
				found = append(found, d)
			}
		}
	}
	slices.SortFunc(found, func(a, b Duplicate) int {
		return cmp.Or(a.Likeness.rank()-b.Likeness.rank(), b.Similarity-a.Similarity, cmp.Compare(a.Name, b.Name), a.Entity.Compare(b.Entity))
	})
	return found, nil
}

// claimsStating returns the claims that have a formalization with one of these hashes.
func (e Engine) claimsStating(hashes []string) ([]object.EntityID, error) {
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
	return claims, nil
}

// A profile is a text's words and its pairs of neighbouring words, each sorted.
type profile struct{ words, pairs []string }

func profileOf(text string) profile {
	p := profile{words: index.Stems(text)}
	for i := 1; i < len(p.words); i++ {
		p.pairs = append(p.pairs, p.words[i-1]+" "+p.words[i])
	}
	slices.Sort(p.words)
	slices.Sort(p.pairs)
	return p
}

// similarity weighs shared words three times as much as shared order.
func (p profile) similarity(other profile) int {
	if len(p.pairs) == 0 && len(other.pairs) == 0 {
		return overlap(p.words, other.words)
	}
	return (3*overlap(p.words, other.words) + overlap(p.pairs, other.pairs)) / 4
}

// overlap is the Dice coefficient of two sorted lists, in percent.
func overlap(a, b []string) int {
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch order := strings.Compare(a[i], b[j]); {
		case order < 0:
			i++
		case order > 0:
			j++
		default:
			i, j, shared = i+1, j+1, shared+1
		}
	}
	return 200 * shared / max(len(a)+len(b), 1)
}

// opening returns the start of a text, on one line.
func opening(text string) string { return index.Words{}.Snippets()(text) }
