package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
	"github.com/mathclaim/mcl/verify"
)

// How much a section offers, before the budget has its say.
const (
	maxItemText       = 1200
	maxSourceExcerpt  = 600
	maxDocExcerpt     = 200
	contextFailures   = 8
	contextRelated    = 4
	contextLibrary    = 8
	contextAccepted   = 3
	minRelatedWording = 25
)

// sections gathers the optional items, each section's best first.
func (c *compiling) sections(obligations []Item) ([][]Item, error) {
	own := slices.Clone(obligations)
	for i := range own {
		own[i].Section = SectionObligation
	}
	sections := [][]Item{own}
	if c.blind {
		c.hidePlan()
	}
	for _, gather := range []func() ([]Item, error){
		c.obligations, c.dependencies, c.failures, c.related, c.library, c.concepts, c.sources, c.accepted,
	} {
		items, err := gather()
		if err != nil {
			return nil, err
		}
		sections = append(sections, items)
	}
	return sections, nil
}

// hidePlan keeps out the lemmas that a proof cited or a sketch made, since they show how it went.
func (c *compiling) hidePlan() {
	definitions := c.linked(false, object.EdgeUsesDefinition)
	for _, id := range slices.Concat(c.goals(), c.linked(false, object.EdgeDependsOn), c.linked(true, object.EdgeDerivedFrom)) {
		c.shown[id] = c.shown[id] || !slices.Contains(definitions, id)
	}
}

func excerpt(section Section, found *entity, note, text string, size int) Item {
	text, wasCut := plaintext.Shorten(text, size), len(text) > size
	return Item{section, found.name(), found.Entity, found.CID, note, text, wasCut}
}

// linked returns the far ends of the claim's edges of these types: those that leave it, or with inward those that reach it.
func (c *compiling) linked(inward bool, types ...object.EdgeType) []object.EntityID {
	var ends []object.EntityID
	for _, link := range c.links {
		near, far := link.From, link.To
		if inward {
			near, far = far, near
		}
		if near == c.status.Entity && slices.Contains(types, link.Type) {
			ends = append(ends, far)
		}
	}
	return ends
}

// unshown loads, by name, the current entities of a kind that have no item yet.
func (c *compiling) unshown(ids []object.EntityID, kind object.Kind) ([]*entity, error) {
	slices.SortFunc(ids, object.EntityID.Compare)
	found, err := c.visible(slices.Compact(ids), nil)
	found = slices.DeleteFunc(found, func(one *entity) bool { return one.Of != kind || one.Retracted || c.shown[one.Entity] })
	slices.SortStableFunc(found, func(a, b *entity) int { return cmp.Compare(a.name(), b.name()) })
	return found, err
}

// claimItem shows another claim with its statement, if its status passes.
func (c *compiling) claimItem(section Section, found *entity, passes func(verify.Status) bool) ([]Item, error) {
	claim, ok := as[*object.Claim](found)
	if !ok || c.shown[found.Entity] {
		return nil, nil
	}
	status, err := c.assess(found.Entity)
	if err != nil || !passes(status) {
		return nil, err
	}
	c.shown[found.Entity], c.neighbours = true, append(c.neighbours, status)
	note, text := string(status.Research), claim.Text
	if s := c.chooseStatement(status, object.EntityID{}); s != nil && s.Body.Rendering != "" {
		note, text = note+", "+string(s.Verification), s.Body.Rendering+"\n"+text
	}
	return []Item{excerpt(section, found, note, text, maxItemText)}, nil
}

func (c *compiling) claimItems(section Section, ids []object.EntityID, passes func(verify.Status) bool) (items []Item, err error) {
	claims, err := c.unshown(ids, object.KindClaim)
	for _, found := range claims {
		item, err := c.claimItem(section, found, passes)
		if err != nil {
			return nil, err
		}
		items = append(items, item...)
	}
	return items, err
}

func (c *compiling) goals() []object.EntityID {
	return slices.Concat(c.linked(true, object.EdgeOpenObligationOf), c.linked(false, object.EdgeReducesTo))
}

func isSettled(status verify.Status) bool {
	_, proved := kernelProof(status)
	return proved || status.Research == verify.Disproved
}

func (c *compiling) obligations() ([]Item, error) {
	return c.claimItems(SectionObligation, c.goals(), func(status verify.Status) bool { return !isSettled(status) })
}

// dependencies includes the obligations that are settled.
func (c *compiling) dependencies() ([]Item, error) {
	ids := append(c.linked(false, object.EdgeDependsOn, object.EdgeUsesDefinition), c.goals()...)
	return c.claimItems(SectionDependency, ids, func(verify.Status) bool { return true })
}

func (c *compiling) statementHash() string {
	if c.statement == nil {
		return ""
	}
	return c.statement.StatementHash
}

// failures leaves out attempts on the claim's other and earlier statements.
func (c *compiling) failures() (items []Item, err error) {
	if c.blind {
		return nil, nil
	}
	found, err := c.failuresKnowing(map[object.EntityID]verify.Status{c.status.Entity: c.status}, FailureSearch{Claim: c.status.Entity}, Page{Limit: 4 * contextFailures})
	for _, f := range found.Results {
		if blind, err := IsBlind(c.View, f.Claim); err != nil {
			return nil, err
		} else if !blind && len(items) < contextFailures && (f.StatementHash == "" || f.StatementHash == c.statementHash()) {
			note := fmt.Sprintf("%s ×%d", f.Class, f.Count)
			items = append(items, Item{SectionFailure, f.Name, f.Entity, f.CID, note, f.Error, strings.HasSuffix(f.Error, "…")})
		}
	}
	return items, err
}

// related offers claims with the same statement, and settled ones with like wording.
func (c *compiling) related() (items []Item, err error) {
	alike, err := c.comparer().likeClaims(Candidate{Self: c.status.Entity, Text: c.status.Claim.Text, StatementHashes: []string{c.statementHash()}}, minRelatedWording)
	for _, other := range alike {
		if len(items) == contextRelated {
			break
		} else if c.blind && other.Likeness == SameStatement {
			continue
		}
		found, err := c.load(other.Entity)
		if err != nil {
			return nil, err
		}
		item, err := c.claimItem(SectionRelated, found, func(status verify.Status) bool { return other.Likeness == SameStatement || isSettled(status) })
		if err != nil {
			return nil, err
		}
		if len(item) > 0 && other.Likeness == SameStatement {
			item[0].Note += ", the same statement"
		}
		items = append(items, item...)
	}
	return items, err
}

// library offers theorems with the same statement, then those whose names spell out its symbols and words.
func (c *compiling) library() (items []Item, err error) {
	text := c.status.Claim.Text
	if c.statement != nil {
		text = c.statement.Body.Rendering + "\n" + text
	}
	// A lone letter is a variable, which says nothing about a lemma's name.
	words := slices.DeleteFunc(index.Stems(text), func(word string) bool {
		return len(word) == 1 && word[0] > '9' || word == "forall" || word == "theorem"
	})
	queries := []index.DeclarationQuery{{Hash: c.statementHash()}, {Words: index.Words{Text: strings.Join(words, " "), Any: true}, Kind: "theorem"}}
	if len(words) == 0 {
		queries = queries[:1]
	}
	catalogue := c.catalogue()
	for _, q := range queries {
		found, err := catalogue.best(q, contextLibrary)
		if err != nil {
			return nil, err
		}
		for _, d := range found {
			isOwn := c.statement != nil && c.statement.Body.Module == d.Module && c.statement.Theorem == d.Name
			if isOwn || d.Generated || len(items) == contextLibrary || slices.ContainsFunc(items, func(item Item) bool { return item.Name == d.Name }) {
				continue
			}
			item := Item{Section: SectionDeclaration, Name: d.Name, Entity: d.Entity, CID: d.CID, Note: d.Module}
			if q.Hash != "" {
				item.Note += ", the same statement"
			}
			whole := cmp.Or(d.Type, d.Doc)
			item.Text, item.Cut = plaintext.Shorten(whole, maxDocExcerpt), len(whole) > maxDocExcerpt
			items = append(items, item)
		}
	}
	return items, nil
}

func (c *compiling) concepts() (items []Item, err error) {
	ids := slices.Concat(c.status.Claim.Concepts, c.linked(false, object.EdgeUsesDefinition, object.EdgeDependsOn))
	concepts, err := c.unshown(ids, object.KindConcept)
	for _, found := range concepts {
		if concept, ok := as[*object.Concept](found); ok {
			note := strings.Join(concept.Declarations, ", ")
			items = append(items, excerpt(SectionConcept, found, note, cmp.Or(concept.Description, concept.Title), maxItemText))
		}
	}
	return items, err
}

// sources prefers the passage that the claim quotes to the start of the source.
func (c *compiling) sources() (items []Item, err error) {
	ids := c.linked(false, object.EdgeCites, object.EdgeDerivedFrom)
	cited := map[object.EntityID]object.Citation{}
	for _, citation := range slices.Backward(c.status.Claim.Citations) {
		ids, cited[citation.Source] = append(ids, citation.Source), citation
	}
	sources, err := c.unshown(ids, object.KindSource)
	for _, found := range sources {
		if source, ok := as[*object.Source](found); ok {
			citation := cited[found.Entity]
			note := strings.TrimSuffix(source.Title+", "+citation.Place, ", ")
			items = append(items, excerpt(SectionSource, found, note, cmp.Or(citation.Quote, source.Text), maxSourceExcerpt))
		}
	}
	return items, err
}

// accepted offers the latest proofs of this claim and of the claims shown with
// it. A certificate's body is generated, and teaches nothing.
func (c *compiling) accepted() (items []Item, err error) {
	var results []verify.Result
	for _, status := range append(c.neighbours, c.status) {
		result, ok := kernelProof(status)
		if c.blind || !ok || result.Evidence.Type != object.EvidenceProof || result.Evidence.Check.Proof.IsZero() {
			continue
		}
		if blind, err := IsBlind(c.View, status.Entity); err != nil {
			return nil, err
		} else if !blind {
			results = append(results, result)
		}
	}
	slices.SortFunc(results, func(a, b verify.Result) int {
		return cmp.Or(cmp.Compare(b.Record.Time, a.Record.Time), a.CID.Compare(b.CID))
	})
	for _, result := range results[:min(len(results), contextAccepted)] {
		found, err := c.open(result.Record)
		if err != nil {
			return nil, err
		} else if found.body == nil {
			continue
		}
		proof, err := c.file(result.Evidence.Check.Proof)
		if err != nil {
			return nil, err
		}
		items = append(items, excerpt(SectionAccepted, found, "proves "+result.Evidence.Check.Theorem, proof, maxItemText))
	}
	return items, nil
}
