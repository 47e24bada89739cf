package query_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/refs"
)

func hitName(h query.Hit) string { return h.Name }

func (s *shelf) finds(q query.Search, want string) {
	s.t.Helper()
	expect(s.t, fmt.Sprintf("%+v", q), sure(s.Search(q, query.Page{})).Results, hitName, want)
}

func TestSearchModes(t *testing.T) {
	s := newShelf(t)
	prime := s.add("prime", &object.Concept{Title: "Irreducible natural", Declarations: []string{"Nat.Prime"}})
	goldbach := s.add("goldbach", &object.Claim{Text: "Erdős asked: is each even number a sum of two primes?", Concepts: []object.EntityID{prime.Entity}})
	oddSum := s.claim("odd-sum", "The sum of the first n odd numbers is a square")
	statement := s.state(oddSum, "oddSum n = n ^ 2")
	s.attempt(statement, "by omega", "")
	s.review(oddSum, "oddSum n = n ^ 2")
	s.relate(s.claim("twin", "Infinitely many pairs"), object.EdgeUsesDefinition, prime)
	content := s.file("a table")
	s.add("table", &object.Artifact{Content: content, MediaType: "text/plain", SHA256: hashOf("a table")})
	s.add("night", &object.Campaign{Description: "overnight work"})
	s.library()

	for text, want := range map[string]string{
		"erdos":                            "goldbach",
		"overnight":                        "night",
		"sum odd":                          "odd-sum", // once, though its statement matches too
		"n²":                               "odd-sum",
		goldbach.Entity.String():           "goldbach",
		goldbach.CID.Short():               "goldbach",
		goldbach.Body.String():             goldbach.Body.String(),
		hashOf("oddSum n = n ^ 2")[:12]:    "odd-sum",
		hashOf("a + b = b + a"):            "Nat.add_comm",
		strings.ToUpper(hashOf("a table")): "table",
		"Nat.Prime":                        "prime",
		"euclid":                           "Nat.gcd",
		"commutativity of addition":        "Nat.add_comm Int.add_comm Nat.add_left_comm Nat.add_comm._proof_1",
		"Int.add_comm":                     "Int.add_comm",
	} {
		s.finds(query.Search{Text: text}, want)
	}
	s.finds(query.Search{Text: "sum", Status: "proved"}, "odd-sum")
	s.finds(query.Search{Status: "kernel_verified"}, "odd-sum")
	s.finds(query.Search{Text: "sum", Concept: prime.Entity}, "goldbach")
	s.finds(query.Search{Concept: prime.Entity, Glob: "t*"}, "twin")
	s.finds(query.Search{Text: "prime", Kinds: []object.Kind{object.KindClaim}}, "goldbach")
	s.finds(query.Search{Glob: "{Nat.g*,gold*}"}, "goldbach Nat.gcd")

	for _, bad := range []query.Search{{Text: " "}, {Status: "true"}, {Kinds: []object.Kind{"lemma"}}, {Glob: "["}} {
		_, err := s.Search(bad, query.Page{})
		expectCode(t, err, object.CodeInvalid)
	}
	_, err := s.Search(query.Search{Text: strings.Repeat("word ", 100)}, query.Page{})
	expectCode(t, err, object.CodeLimit)
}

func TestSearchFollowsEdits(t *testing.T) {
	s := newShelf(t)
	first := s.claim("c", "about lattices")
	second := s.edit(first, &object.Claim{Text: "about groups"})
	s.finds(query.Search{Text: "lattice"}, "")
	s.finds(query.Search{Text: "group"}, "c")
	if old := sure(s.Search(query.Search{Text: first.CID.String()}, query.Page{})).Results[0]; old.CID != first.CID || old.Snippet != "about lattices" {
		t.Errorf("an old version's hash found %+v", old)
	}
	rival := s.edit(first, &object.Claim{Text: "about rings"})
	s.finds(query.Search{Text: "groups rings"}, "c")
	s.edit(second, nil, retract, func(v *object.Version) { v.Parents = append(v.Parents, object.Mention{CID: rival.CID}) })
	s.finds(query.Search{Text: "about"}, "")

	library := s.library()
	library = s.edit(library, s.module("Init.Basic", object.Declaration{Name: "Nat.lcm", Kind: "def"}))
	s.finds(query.Search{Text: "nat"}, "Nat.lcm")
	s.edit(library, nil, retract)
	s.finds(query.Search{Text: "nat"}, "")
}

func TestPagesJoinUpAndSurviveARebuild(t *testing.T) {
	s := newShelf(t)
	s.library()
	for i := range 40 {
		claim := s.claim(fmt.Sprint("c", i), "commutative "+strings.Repeat("ring ", i%3))
		if i%7 == 0 {
			s.edit(claim, &object.Claim{Text: "a commutative field"})
		}
	}
	q := query.Search{Text: "commutative"}
	whole := sure(s.Search(q, query.Page{Limit: 100})).Results
	if len(whole) != 44 || whole[2].Name != "Nat.add_comm" {
		t.Fatalf("%d results, the third being %s", len(whole), whole[2].Name)
	}
	s.ok(s.store.Reindex())
	page := sure(s.Search(q, query.Page{Limit: 4}))
	_, err := s.Search(query.Search{Text: "ring"}, query.Page{Cursor: page.Next})
	expectCode(t, err, "invalid_cursor")
	joined := page.Results
	for page.Next != "" {
		page = sure(s.Search(q, query.Page{Limit: 4, Cursor: page.Next}))
		joined = append(joined, page.Results...)
	}
	if !slices.Equal(joined, whole) || len(page.Results) != 4 {
		t.Errorf("the pages hold %v, and one page %v", joined, whole)
	}
}

func TestDeclarations(t *testing.T) {
	s := newShelf(t)
	s.library()
	for want, q := range map[string]query.DeclarationSearch{
		"Nat.add_comm Nat.add_comm._proof_1":                   {Text: "Nat.add_comm"},
		"Nat.add_comm":                                         {Text: hashOf("a + b = b + a")[:8], Environment: s.environment},
		"Nat.add_comm Nat.add_left_comm Nat.add_comm._proof_1": {Mentions: []string{"Nat", "HAdd.hAdd"}},
		"Int.add_comm":                                         {Glob: "I*", Module: "Init.*"},
		"Nat.gcd":                                              {Kind: "def"},
		"":                                                     {Text: "gcd", Environment: s.file("another")},
	} {
		found := sure(s.Declarations(q, query.Page{}))
		expect(t, fmt.Sprintf("%+v", q), found.Results, func(d query.Declaration) string { return d.Name }, want)
		if found.Catalogued != 5 {
			t.Errorf("%d declarations are catalogued", found.Catalogued)
		}
	}
}

func TestFailures(t *testing.T) {
	s := newShelf(t)
	claim, twin, other := s.claim("c", "one"), s.claim("twin", "two"), s.claim("other", "three")
	statement := s.state(claim, "collatz n = 1")
	s.state(twin, "collatz n = 1")
	s.attempt(statement, "by simp", "simp made no progress")
	s.attempt(statement, "by omega", "omega could not prove the goal")
	s.edit(s.attempt(statement, "by  omega", "omega could not\nprove the goal"), nil)
	report := &object.Report{By: "a log", Label: "timeout", Detail: "maximum recursion depth"}
	imported := s.add("", &object.Evidence{Type: object.EvidenceReport, Result: object.Rejected, Subject: other.Body, Report: report}, other.Entity)

	show := func(f query.Failure) string {
		return fmt.Sprint(f.Name, ":", strings.Fields(f.Error)[0], "×", f.Count)
	}
	for _, c := range []struct {
		q    query.FailureSearch
		want string
	}{
		{query.FailureSearch{Claim: claim.Entity}, "c:omega×3 c:simp×1"},
		{query.FailureSearch{Claim: twin.Entity}, "c:omega×3 c:simp×1"},
		{query.FailureSearch{Text: hashOf("collatz n = 1")}, "c:simp×1 c:omega×3"},
		{query.FailureSearch{Text: "collatz progress"}, "c:simp×1"},
		{query.FailureSearch{Text: strings.Repeat("recursion depth reached in foo ", 30)}, "other:maximum×1"},
		{query.FailureSearch{Class: "timeout"}, "other:maximum×1"},
		{query.FailureSearch{Text: "unheard"}, ""},
	} {
		found := sure(s.Failures(c.q, query.Page{})).Results
		if c.q.Text == hashOf("collatz n = 1") {
			slices.SortFunc(found, func(a, b query.Failure) int { return a.Count - b.Count })
		}
		expect(t, fmt.Sprintf("%+v", c.q), found, show, c.want)
	}
	s.finds(query.Search{Text: "omega"}, "")

	proof := s.attempt(statement, "by decide", "")
	s.relate(claim, object.EdgeRepairs, imported)
	for _, f := range sure(s.Failures(query.FailureSearch{}, query.Page{})).Results {
		if want := map[string]object.CID{"c": proof.CID, "other": claim.CID}[f.Name]; f.RepairedBy != want {
			t.Errorf("%s is repaired by %s, want %s", show(f), f.RepairedBy, want)
		}
	}
}

func TestRestrictedTextStaysHidden(t *testing.T) {
	s := newShelf(t)
	open := s.claim("open", "every widget is round and smooth")
	s.state(open, "Round w")
	secret := s.claim("hidden", "every widget is round and smooth, xyzzy")
	statement := s.state(secret, "Xyzzy w")
	s.state(secret, "Round w")
	s.attempt(statement, "by simp", "xyzzy is unknown")
	s.attempt(statement, "by xyzzy", "")
	s.relate(open, object.EdgeDependsOn, secret)
	s.relate(open, object.EdgeCites, s.edit(s.add("paper", &object.Source{Type: object.SourcePaper, Title: "xyzzy", Text: "xyzzy"}), nil, restrict))
	s.edit(s.add("", s.module("M", object.Declaration{Name: "round", Kind: "theorem", Doc: "xyzzy"})), nil, restrict)
	s.edit(secret, nil, restrict)

	questions := map[string]func() any{
		"words":        func() any { return sure(s.Search(query.Search{Text: "xyzzy"}, query.Page{})) },
		"name":         func() any { return sure(s.Search(query.Search{Text: "hidden"}, query.Page{})) },
		"old version":  func() any { return sure(s.Search(query.Search{Text: secret.CID.String()}, query.Page{})) },
		"listing":      func() any { return sure(s.Search(query.Search{Kinds: object.Kinds()}, query.Page{})) },
		"declarations": func() any { return sure(s.Declarations(query.DeclarationSearch{Text: "round"}, query.Page{})) },
		"failures":     func() any { return sure(s.Failures(query.FailureSearch{}, query.Page{})) },
		"duplicates":   func() any { return sure(s.Duplicates(query.Candidate{Text: "every widget is round and smooth"})) },
		"context":      func() any { return sure(s.Context(query.ContextRequest{Claim: open.Entity})) },
	}
	for _, s.Restricted = range []bool{true, false} {
		for what, ask := range questions {
			if answer := strings.ToLower(string(sure(json.Marshal(ask())))); strings.Contains(answer, "xyzzy") != s.Restricted {
				t.Errorf("%s, with Restricted %v: %s", what, s.Restricted, answer)
			}
		}
	}
	s.finds(query.Search{Text: "xyzzy"}, "")
	_, err := s.Context(query.ContextRequest{Claim: secret.Entity})
	expectCode(t, err, query.CodeRestricted)
	_, err = s.Compare(statement, statement)
	expectCode(t, err, query.CodeRestricted)

	s.Restricted = true
	s.ok(s.store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) error { return tx.Withhold(secret.Body) }))
	s.finds(query.Search{Text: "smooth"}, "open")
	sure(s.Align(context.Background(), query.Alignment{}, query.Page{}))
}
