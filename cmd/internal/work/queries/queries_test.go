package queries_test

import (
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/queries"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

func TestEvenTheOwnerMustAskForARestrictedContext(t *testing.T) {
	s := NewStore(t)
	Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "secret", Text: "Unpublished words.", Marks: claims.Marks{Restricted: true}}))
	_, err := queries.Context(s, "secret", 0, false)
	Refused(t, query.CodeRestricted, err)
	_, err = queries.Context(AsAgent(s, "prover"), "secret", 0, true)
	Refused(t, query.CodeRestricted, err)
	if shown := work.Outline(Must(queries.Context(s, "secret", 0, true))); !strings.Contains(shown, "Unpublished words.") {
		t.Errorf("got %s", shown)
	}
}

func TestAClaimsNameStandsForItsStatement(t *testing.T) {
	s := NewStore(t)
	left := State(t, s, "left", "theorem a (n : Nat) : n + 0 = n")
	right := State(t, s, "right", "theorem b (n : Nat) : 0 + n = n")
	byName := work.Outline(Must(queries.Compare(s, "left", "right")))
	if byCID := work.Outline(Must(queries.Compare(s, left.Formalization.CID.String(), right.Formalization.CID.String()))); byCID != byName || !strings.Contains(byName, "0 + n") {
		t.Errorf("by name:\n%s\nby CID:\n%s", byName, byCID)
	}
	_, err := queries.Compare(s, "left", "")
	Refused(t, object.CodeInvalid, err)

	environmentOf := func(name string) (object.CID, error) {
		return work.Ask(s, func(e query.Engine) (object.CID, error) { return queries.EnvironmentOf(e, name) })
	}
	pinned := Must(object.Load[*object.Formalization](s.View, left.Formalization.Body)).Environment
	for _, name := range []string{"left", pinned.String()} {
		if got := Must(environmentOf(name)); got != pinned {
			t.Errorf("the environment of %s is %s, want %s", name, got, pinned)
		}
	}
	Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "prose", Text: "Only words."}))
	_, err = environmentOf("prose")
	Refused(t, object.CodeInvalid, err)
}
