package claims_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/proofs"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/verify"
)

func add(t *testing.T, s *work.Store, claim claims.Claim) (claims.Added, error) {
	return claims.Add(t.Context(), Judge(s), claim)
}

func TestAddingAgainKeepsWhatIsLeftOut(t *testing.T) {
	s := NewStore(t)
	Must(claims.PutSource(s, claims.Source{Ref: "book", Title: "A book", Citation: []string{"year = 1995"}, Content: Lean("text")}, claims.Marks{}, false))
	concept := Must(claims.PutConcept(s, claims.Concept{Ref: "prime", Text: "Two divisors."}, claims.Cites{Source: "book"}, claims.Marks{}))
	Must(add(t, s, claims.Claim{
		Ref: "odd", Text: " One.\r\n", Title: "Odd", Concepts: []string{"prime"}, Campaign: "all", Cites: claims.Cites{Source: "book", Place: "p. 1"}, Marks: claims.Marks{License: "mit"},
	}))
	added := Must(add(t, s, claims.Claim{Ref: "odd", MustExist: true, Assumptions: []string{"n > 0"}, Cites: claims.Cites{Source: "book", Place: "p. 1", Quote: "so"}}))
	claim := Must(object.Load[*object.Claim](s.View, added.Body))
	if claim.Text != "One." || claim.Title != "Odd" || len(claim.Citations) != 1 || claim.Citations[0].Quote != "so" || claim.Concepts[0] != concept.Entity || added.Record.License != "MIT" {
		t.Errorf("%+v in %+v", claim, added.Record.Version)
	}
	if twin := Must(add(t, s, claims.Claim{Ref: "od", Text: "one"})); !twin.Created || len(twin.Duplicates) != 1 || twin.Duplicates[0].Likeness != query.SameText {
		t.Errorf("a prefix is a new name, and its text a duplicate: %+v", twin)
	}
}

func TestBadClaimsAreRefusedWhole(t *testing.T) {
	s := NewStore(t)
	for code, bad := range map[string][]claims.Claim{
		work.CodeUsage: {
			{Ref: "c"}, {Ref: "c", Text: "t", Cites: claims.Cites{Place: "p. 1"}}, {Ref: "c", Text: "t", Statement: claims.Statement{Variant: "v"}},
			{Ref: "c", Text: "t", Statement: claims.Statement{Decl: "d", Theorem: "t"}},
		},
		object.CodeNotFound: {{Ref: "c", Text: "t", MustExist: true}, {Ref: "c", Text: "t", Cites: claims.Cites{Source: "none"}}, {Ref: "c", Text: "t", Concepts: []string{"none"}}},
		"invalid_name":      {{Ref: "c\n", Text: "t"}},
		"bad_statement":     {{Ref: "c", Text: "t", Statement: claims.Statement{Lean: Lean("theorem t : := sorry")}}},
	} {
		for _, claim := range bad {
			_, err := add(t, s, claim)
			Refused(t, code, err)
		}
	}
	if listed := Must(claims.List(t.Context(), s, claims.Filter{})).Results; len(listed) > 0 {
		t.Errorf("%v was written", listed)
	}
}

func TestAClaimMayHaveSeveralStatements(t *testing.T) {
	s := NewStore(t)
	first := State(t, s, "c", "theorem t : 1 = 1")
	other := claims.Statement{Lean: Lean("theorem t : typo = typo + 0 := sorry")}
	_, err := claims.Formalize(t.Context(), Judge(s), "c", other, "", false)
	Refused(t, "statement_exists", err)
	corrected := Must(claims.Formalize(t.Context(), Judge(s), "c", other, "why", true))
	if corrected.Formalization.Entity != first.Formalization.Entity || len(corrected.Warnings) != 2 {
		t.Errorf("want a next version, with warnings of the change and the typo: %+v", corrected)
	}
	Must(claims.Formalize(t.Context(), Judge(s), "c", claims.Statement{Lean: Lean("theorem t : 2 = 2 := sorry"), Variant: "two"}, "", false))
	_, err = judge.TargetOf(s.View, "c")
	Refused(t, work.CodeAmbiguousName, err)
	for _, repin := range []bool{false, true} {
		if shown := Must(claims.Elaborate(t.Context(), Judge(s), "c/two", repin)); shown.Changed || !strings.Contains(shown.Rendering, "= 2") {
			t.Errorf("%+v", shown)
		}
	}
	if status := Must(claims.Status(s, "c/two")); status.Name != "c" || len(status.Statements) != 2 {
		t.Errorf("%+v", status)
	}
}

func TestMarksEdgesAndLists(t *testing.T) {
	s := NewStore(t)
	for _, name := range []string{"a", "b"} {
		Must(add(t, s, claims.Claim{Ref: name, Text: name + " holds.", Marks: claims.Marks{Tags: []string{"x"}}}))
	}
	_, err := claims.Mark(s, "a", claims.Marking{Rename: "b"})
	Refused(t, work.CodeNameTaken, err)
	marked := Must(claims.Mark(s, "a", claims.Marking{Rename: "goal", Untag: []string{"x"}, Training: object.TrainingHeldOut, Marks: claims.Marks{Restricted: true}})).Record
	if marked.Name != "goal" || marked.Aliases[0] != "a" || marked.Tags != nil || Must(claims.Status(AsAgent(s, "model"), "a")).Words != "" {
		t.Errorf("%+v", marked.Version)
	}
	Must(claims.Mark(s, "a", claims.Marking{Unrestrict: true}))
	obligation := claims.Relation{Ref: "b", Relation: object.EdgeOpenObligationOf, To: "goal"}
	Must(claims.Relate(s, obligation))
	if status := Must(claims.Status(AsAgent(s, "model"), "goal")); !slices.Equal(status.Remains, []string{"b"}) || status.Words != "a holds." {
		t.Errorf("%+v", status)
	}
	Must(claims.Retract(s, "b", false))
	if listed := Must(claims.List(t.Context(), s, claims.Filter{Status: verify.Superseded})).Results; len(listed) != 1 || listed[0].Name != "b" {
		t.Errorf("%v", listed)
	}
	obligation.Remove = true
	Must(claims.Relate(s, obligation))
	_, err = claims.Relate(s, claims.Relation{Ref: "goal", Relation: object.EdgeDependsOn, To: "b", Remove: true})
	Refused(t, object.CodeNotFound, err)
	Must(claims.PutSource(s, claims.Source{Ref: "book"}, claims.Marks{}, false))
	Must(claims.Cite(s, "goal", "book", "p. 2"))
	Must(claims.Attach(s, claims.Attachment{Ref: "goal", Content: work.File{Name: "dir/table.bin", Data: []byte{0xff}}}, claims.Marks{License: "MIT"}))
	if listed := Must(claims.List(t.Context(), s, claims.Filter{Kind: "Artifact", Glob: "goal/*"})).Results; len(listed) != 1 || listed[0].Name != "goal/table.bin" {
		t.Errorf("%v", listed)
	}
}

func TestARepairIsTriedOnTheCounterexample(t *testing.T) {
	s := NewStore(t)
	State(t, s, "small", "theorem t (n : Nat) : n < 3")
	_, err := claims.CounterexampleTo(s, "small")
	Refused(t, "no_counterexample", err)
	Must(proofs.Check(t.Context(), Judge(s), "small", "7", nil, judge.Attempt{}))
	repair := func(name, statement string) (claims.Repaired, error) {
		return claims.AddRepair(t.Context(), Judge(s), claims.Repair{Ref: "small", Name: name, Text: name, Lean: Lean(statement + " := sorry")}, claims.Marks{})
	}
	_, err = repair("same", "theorem t (m : Nat) : m < 3")
	Refused(t, object.CodeInvalid, err)
	if still := Must(repair("still", "theorem t (n : Nat) : n < 5")); still.Retest == nil || !still.Retest.Refutes || still.Record.License != "CC0-1.0" {
		t.Errorf("%+v", still)
	}
	if mended := Must(repair("mended", "theorem t (n : Nat) : n < n + 3")); mended.Retest != nil {
		t.Errorf("%+v", mended.Retest)
	}
	if found := Must(claims.CounterexampleTo(s, "small")); found.Witness != "7" || len(found.Repairs) != 2 {
		t.Errorf("%+v", found)
	}
}
