package query_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

func TestDuplicates(t *testing.T) {
	s := newShelf(t)
	s.library()
	goldbach := s.claim("goldbach", "Every even integer greater than 2 is the sum of two primes.")
	s.state(s.claim("swap", "Order is irrelevant"), "a + b = b + a")
	s.claim("lagrange", "Every natural number is the sum of four squares.")
	s.edit(s.claim("gone", "Every even integer greater than 2 is the sum of two primes."), nil, retract)
	for want, candidate := range map[string]query.Candidate{
		"goldbach:same_text":                          {Text: "every even  integer greater than 2\nis the sum of two primes"},
		"goldbach:similar_text":                       {Text: "Each even number greater than two is a sum of two prime numbers"},
		"Nat.add_comm:in_library swap:same_statement": {Text: "x + y = y + x", StatementHashes: []string{"", hashOf("generated"), hashOf("a + b = b + a")}},
		"": {Self: goldbach.Entity, Text: "Every even integer greater than 2 is the sum of two primes."},
	} {
		expect(t, candidate.Text, sure(s.Duplicates(candidate)), func(d query.Duplicate) string { return d.Name + ":" + string(d.Likeness) }, want)
	}
	s.claim("minus", "f(x) = g(x - 1)")
	if got := sure(s.Duplicates(query.Candidate{Text: "f(x) = g(x) - 1"})); len(got) != 1 || got[0].Likeness != query.SimilarText || got[0].Similarity == 100 {
		t.Errorf("moving a bracket gave %+v", got)
	}
}

func TestAlignProposesEachPairOnce(t *testing.T) {
	s := newShelf(t)
	a, b := s.claim("a/primes", "There are infinitely many twin primes"), s.claim("b/primes", "There exist infinitely many twin primes")
	s.state(s.claim("a/comm", "Order is irrelevant"), "a + b = b + a")
	s.state(s.claim("a/swap", "Summands may swap"), "a + b = b + a")
	proposes := func(q query.Alignment, want string) {
		t.Helper()
		pairs := sure(s.Align(context.Background(), q, query.Page{})).Pairs
		expect(t, q.Left, pairs, func(p query.Pair) string { return p.Name + "=" + p.Other.Name }, want)
	}
	proposes(query.Alignment{}, "a/comm=a/swap a/primes=b/primes")
	proposes(query.Alignment{Left: "b/*", Right: "a/*"}, "b/primes=a/primes")
	proposes(query.Alignment{Similarity: 95}, "a/comm=a/swap")
	s.relate(b, object.EdgeEquivalentTo, a)
	proposes(query.Alignment{}, "a/comm=a/swap")
}

func TestFlags(t *testing.T) {
	for text, want := range map[string]string{
		"Every prime is odd.":                       "",
		"For every natural number n, n + 0 = n.":    "",
		"The sum of the first n odd numbers is n².": "missing_quantifier",
		"x^2 ≥ 0":                                               "missing_quantifier hidden_domain",
		"There are many twin primes":                            "finite_or_infinite",
		"There are infinitely many twin primes":                 "",
		"Almost all nice graphs are probably connected":         "undefined_term asymptotic_or_pointwise theorem_or_heuristic",
		"There is only one simple group with 60 elements":       "equality_or_isomorphism",
		"Up to isomorphism there is only one such group":        "",
		"The constant is approximately 0.66":                    "exact_or_approximate",
		"For each square, a prime can be found between 1 and 2": "existence_or_construction conflicting_terminology",
		"Every strictly increasing sequence is injective":       "",
		"If A ⊂ B then A is smaller":                            "overloaded_notation",
	} {
		expect(t, text, query.Flags(text), func(f query.Flag) string { return f.Code }, want)
	}
}

func TestCompare(t *testing.T) {
	s := newShelf(t)
	claim := s.claim("c", "text")
	weak, strong := s.state(claim, "0 ≤ n"), s.state(claim, "0 < n")
	body := *sure(object.Load[*object.Formalization](s.View, weak.Body))
	body.StatementHash, body.Imports = hashOf("another definition"), []string{"Std"}
	alike := s.add("alike", &body, claim.Entity)
	unread := s.add("unread", &object.Formalization{System: object.SystemLean4, Source: body.Source}, claim.Entity)
	for _, c := range []struct {
		other    object.Record
		relation query.Relation
		shows    string
	}{
		{s.state(claim, "0 ≤ n"), query.Same, "[]"},
		{strong, query.Different, "-0 ≤ n\n+0 < n\n"},
		{alike, query.Different, "a definition that they reach or in an implicit argument only the second imports Std"},
		{unread, query.Unknown, ""},
	} {
		got := sure(s.Compare(weak, c.other))
		if got.Relation != c.relation || !strings.Contains(fmt.Sprint(got.Notes, got.StatementDiff), c.shows) {
			t.Errorf("got %+v, want %s with %q", got, c.relation, c.shows)
		}
	}
}
