package query_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

func TestContext(t *testing.T) {
	s := newShelf(t)
	concept := s.add("addition", &object.Concept{Title: "Addition", Description: strings.Repeat("Iterated successor. ", 100)})
	source := s.add("book", &object.Source{Type: object.SourceTextbook, Title: "Arithmetic", Text: "A long chapter"})
	claim := s.add("swap", &object.Claim{
		Text: "Summands may swap", Concepts: []object.EntityID{concept.Entity}, Citations: []object.Citation{{Source: source.Entity, Quote: "Swap freely"}},
	})
	old := s.state(claim, "superseded = statement")
	s.attempt(old, "by rfl", "superseded error")
	s.edit(old, nil, retract)
	statement := s.state(claim, "a + b = b + a")
	s.attempt(statement, "by simp", "simp made no progress")
	s.attempt(statement, "by simp only", "simp made no progress")
	lemma := s.claim("zero-add", "Zero is neutral")
	s.attempt(s.state(lemma, "0 + a = a"), "by induction a", "")
	s.relate(claim, object.EdgeDependsOn, lemma)
	s.relate(s.claim("step", "The successor case"), object.EdgeOpenObligationOf, claim)
	s.attempt(s.state(s.claim("far", "Something else"), "True"), "unrelated proof", "")
	s.library()

	request := query.ContextRequest{Claim: claim.Entity, Remaining: "3 steps"}
	whole := sure(s.Context(request))
	expect(t, "items", whole.Items, func(item query.Item) string { return string(item.Section) + ":" + item.Name },
		"claim:swap statement:swap obligation:step dependency:zero-add failure:swap declaration:Nat.add_comm declaration:Int.add_comm "+
			"declaration:Nat.add_left_comm concept:addition source:book accepted:zero-add")
	for _, item := range whole.Items {
		if version := sure(object.LoadRecord(s.View, item.CID)); version.Entity != item.Entity {
			t.Errorf("the %s %s has the version of another entity", item.Section, item.Name)
		}
	}
	before := sure(json.Marshal(whole))
	for text, wanted := range map[string]bool{"×2": true, "Swap freely": true, "propext": true, "3 steps": true, "superseded": false, "unrelated": false} {
		if bytes.Contains(before, []byte(text)) != wanted {
			t.Errorf("holding %q should be %v: %s", text, wanted, before)
		}
	}
	s.ok(s.store.Reindex())
	if after := sure(json.Marshal(sure(s.Context(request)))); !bytes.Equal(before, after) {
		t.Errorf("a rebuild changed the context:\n%s\n%s", before, after)
	}
	for request.Budget = query.MinBudget; request.Budget < len(before); request.Budget += 97 {
		part := sure(s.Context(request))
		if size := len(sure(json.Marshal(part))); size > request.Budget || len(part.Items)+part.Omitted != len(whole.Items) || part.Items[1] != whole.Items[1] {
			t.Errorf("a budget of %d gave %d bytes: %+v", request.Budget, size, part)
		}
	}
}

func TestContextCutsAnOversizedClaimAndSaysSo(t *testing.T) {
	s := newShelf(t)
	claim := s.claim("long", strings.Repeat("α < β ", 5000))
	s.state(claim, "True")
	got := sure(s.Context(query.ContextRequest{Claim: claim.Entity, Budget: query.MinBudget}))
	if size := len(sure(json.Marshal(got))); size > query.MinBudget || !got.Items[0].Cut || got.Items[1].Cut {
		t.Errorf("%d bytes: %+v", size, got)
	}
	_, err := s.Context(query.ContextRequest{Claim: claim.Entity, Budget: 10})
	expectCode(t, err, object.CodeInvalid)
}
