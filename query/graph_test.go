package query_test

import (
	"fmt"
	"testing"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

func nodeAtDepth(n query.Node) string { return fmt.Sprint(n.Name, ":", n.Depth) }

func TestWalks(t *testing.T) {
	s, ctx := newShelf(t), t.Context()
	top, left, right, base := s.claim("top", "t"), s.claim("left", "l"), s.claim("right", "r"), s.claim("base", "b")
	for _, pair := range [][2]object.Record{{top, left}, {top, right}, {left, base}, {right, base}, {base, left}} {
		s.relate(pair[0], object.EdgeDependsOn, pair[1])
	}
	s.edit(s.relate(top, object.EdgeDependsOn, base), nil, retract)
	s.relate(s.claim("same", "s"), object.EdgeEquivalentTo, base)
	s.relate(top, object.EdgeHardPrerequisite, s.claim("lesson", "p"))
	s.library()

	all := query.Walk{}
	for want, g := range map[string]query.Graph{
		"top:0 left:1 right:1 base:2": sure(s.Closure(ctx, "top", all)),
		"top:0 left:1 right:1":        sure(s.Closure(ctx, "top", query.Walk{Depth: 1})),
		"top:0 lesson:1":              sure(s.Closure(ctx, "top", query.Walk{Edges: []string{"pedagogy"}})),
		"base:0 left:1 same:1":        sure(s.Closure(ctx, "base", query.Walk{Edges: []string{"logic"}})),
		"base:0 left:1 right:1 top:2": sure(s.Dependents(ctx, "base", all)),
		"right:0 base:1 left:2":       sure(s.Path(ctx, "right", "left", all)),
		"top:0":                       sure(s.Path(ctx, "top", "top", all)),
		"":                            sure(s.Path(ctx, "base", "top", all)),
		"Nat.add_comm:0 Int.add_comm:1 Nat.add_left_comm:1": sure(s.Dependents(ctx, "Nat.add_comm", all)),
		"Int.add_comm:0 Nat.add_comm:1 Nat.rec:2":           sure(s.Path(ctx, "Int.add_comm", "Nat.rec", all)),
	} {
		expect(t, "walk", g.Nodes, nodeAtDepth, want)
	}
	if g := sure(s.Closure(ctx, "top", all)); len(g.Edges) != 5 || g.Truncated {
		t.Errorf("the closure is %+v", g)
	}
	if g := sure(s.Closure(ctx, "top", query.Walk{Limit: 2})); len(g.Nodes) != 2 || len(g.Edges) != 1 || !g.Truncated {
		t.Errorf("a limited closure is %+v", g)
	}
	_, err := s.Closure(ctx, "top", query.Walk{Edges: []string{"logical"}})
	expectCode(t, err, object.CodeInvalid)
	_, err = s.Closure(ctx, "nothing", all)
	expectCode(t, err, object.CodeNotFound)
}

func TestFrontierAdvancesOnlyWithWhatIsDone(t *testing.T) {
	s := newShelf(t)
	goal, lemma, aside := s.claim("goal", "g"), s.claim("lemma", "l"), s.claim("aside", "a")
	definition := s.add("definition", &object.Concept{Title: "d"})
	s.relate(goal, object.EdgeUsesDefinition, definition)
	s.relate(definition, object.EdgeDependsOn, lemma)
	s.relate(aside, object.EdgeDependsOn, s.edit(s.claim("withdrawn", "w"), nil, retract))
	s.claim("free", "f")
	is := func(q query.Frontier, want string) {
		t.Helper()
		expect(t, fmt.Sprintf("%+v", q), sure(s.Frontier(t.Context(), q)).Nodes, func(n query.Node) string { return n.Name }, want)
	}
	is(query.Frontier{}, "lemma free")

	report := &object.Report{By: "a list", Label: "proved"}
	s.add("", &object.Evidence{Type: object.EvidenceReport, Result: object.Undecided, Subject: lemma.Body, Report: report}, lemma.Entity)
	is(query.Frontier{Goal: goal.Entity, Done: query.DoneReported}, "goal")
	is(query.Frontier{Goal: goal.Entity, Done: query.DoneChecked}, "lemma")

	s.attempt(s.state(lemma, "True"), "trivial", "")
	is(query.Frontier{Goal: goal.Entity, Done: query.DoneChecked}, "goal")
	is(query.Frontier{Goal: goal.Entity}, "lemma")

	s.review(lemma, "True")
	is(query.Frontier{}, "free goal")

	s.relate(s.claim("step", "s"), object.EdgeOpenObligationOf, goal)
	is(query.Frontier{Goal: goal.Entity, Edges: []string{"research"}}, "step")
}
