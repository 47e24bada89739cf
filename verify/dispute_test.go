package verify

import (
	"slices"
	"testing"

	"github.com/mathclaim/mcl/object"
)

type storyCase struct {
	tell func(*story)
	want Research
}

func tellAll(t *testing.T, cases map[string]storyCase) {
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			test.tell(s)
			status, err := Assess(s.graph, s.policy, s.claim.Entity)
			if err != nil || status.Research != test.want {
				t.Errorf("got %s, want %s (%v)\n%v", status.Research, test.want, err, status.Reasons)
			}
		})
	}
}

// dispute gives the claim a second reviewed statement, which is refuted.
func (s *story) dispute() (statement, refutation object.Record) {
	s.prove()
	statement = s.state(object.Record{}, "h2", "alice")
	s.review("carol", "h2", true, nil)
	return statement, s.check("judge", "h2", refuting)
}

func (s *story) reword(claim *object.Claim) { s.claim = s.record(s.claim, claim, nil) }

func superseding(hash string) func(*object.Review) {
	return func(r *object.Review) { r.Supersedes = []string{hash} }
}

func (s *story) reportRefutation() object.Record {
	s.state(object.Record{}, "h2", "alice")
	s.review("carol", "h2", true, nil)
	return s.check("publisher", "h2", refuting)
}

func TestOnlyAReviewEndsAConflict(t *testing.T) {
	afterDispute := func(act func(s *story, statement, refutation object.Record)) func(*story) {
		return func(s *story) {
			statement, refutation := s.dispute()
			act(s, statement, refutation)
		}
	}
	tellAll(t, map[string]storyCase{
		"retracting the statement":   {afterDispute(func(s *story, f, _ object.Record) { s.record(f, nil, retracted) }), Ambiguous},
		"changing the statement":     {afterDispute(func(s *story, f, _ object.Record) { s.state(f, "h3", "mallory") }), Ambiguous},
		"withholding the refutation": {afterDispute(func(s *story, _, e object.Record) { delete(s.blocks, e.Body) }), Ambiguous},
		"withholding the retracted statement": {afterDispute(func(s *story, f, _ object.Record) {
			s.record(f, nil, retracted)
			delete(s.blocks, f.Body)
		}), Ambiguous},
		"moving it to another environment": {afterDispute(func(s *story, f, _ object.Record) {
			s.environment = s.save(&object.Environment{LeanVersion: "4.34.0"})
			s.state(f, "h2", "alice")
		}), Ambiguous},
		"naming its reviewer as an author": {afterDispute(func(s *story, _, _ object.Record) { s.state(object.Record{}, "h2", "carol") }), Ambiguous},
		"retracting the proved statement":  {afterDispute(func(s *story, _, _ object.Record) { s.record(s.formalization, nil, retracted) }), Ambiguous},
		"a stranger's rejection":           {afterDispute(func(s *story, _, _ object.Record) { s.review("mallory", "h2", false, nil) }), Ambiguous},
		"a trusted rejection":              {afterDispute(func(s *story, _, _ object.Record) { s.review("bob", "h2", false, nil) }), Proved},
		"new words, reviewed afresh": {afterDispute(func(s *story, _, _ object.Record) {
			s.reword(&object.Claim{Text: "other words"})
			s.review("bob", "h1", true, nil)
		}), Proved},
		"a new title, reviewed afresh": {afterDispute(func(s *story, _, _ object.Record) {
			s.reword(&object.Claim{Text: "words", Title: "A title"})
			s.review("bob", "h1", true, nil)
		}), Ambiguous},
		"a refutation that is only reported": {func(s *story) { s.prove(); s.reportRefutation() }, Ambiguous},
		"and is refused in a replay": {func(s *story) {
			s.prove()
			reported := s.reportRefutation()
			s.check("judge", "h2", func(e *object.Evidence) {
				e.Result, e.Check.Replays = object.Rejected, object.Mention{CID: reported.Body}
			})
		}, Proved},
		"of a statement that is proved here": {func(s *story) { s.prove(); s.reportRefutation(); s.check("judge", "h2", nil) }, Proved},
		"a withheld attempt, with nothing else reviewed": {func(s *story) {
			s.prove()
			delete(s.blocks, s.check("judge", "h1", func(e *object.Evidence) { e.Result = object.Rejected }).Body)
		}, Proved},
	})
}

func TestAConflictNamesTheFormerStatementAndItsResults(t *testing.T) {
	s := newStory(t)
	statement, refutation := s.dispute()
	s.state(statement, "h3", "mallory")
	status, _ := Assess(s.graph, s.policy, s.claim.Entity)
	if want := "if the former statement misreads the claim, reject it with `mcl review " + statement.CID.String() + " --reject`"; status.Next != want {
		t.Errorf("next: %s", status.Next)
	}
	if !slices.ContainsFunc(status.Disputed, func(r Result) bool { return r.CID == refutation.CID }) {
		t.Errorf("a replay would miss the refutation: %v", status.Disputed)
	}
}

func TestARejectionOutlivesEdits(t *testing.T) {
	tellAll(t, map[string]storyCase{
		"accepting other words does not end it": {func(s *story) {
			s.prove()
			_, rejection := s.review("carol", "h1", false, nil)
			s.reword(&object.Claim{Text: "other words"})
			s.review("carol", "h1", true, superseding(rejection))
			s.reword(&object.Claim{Text: "words"})
		}, Active},
		"accepting another statement does not end it": {func(s *story) {
			s.prove()
			_, rejection := s.review("carol", "h1", false, nil)
			s.review("carol", "h2", true, superseding(rejection))
		}, Active},
		"the same words in another body": {func(s *story) {
			s.prove()
			s.reword(&object.Claim{Text: "words", Title: "A title"})
			s.review("carol", "h1", false, nil)
			s.reword(&object.Claim{Text: "words"})
		}, Active},
		"words that were taken down": {func(s *story) {
			s.prove()
			s.reword(&object.Claim{Text: "words", Title: "A title"})
			s.review("carol", "h1", false, nil)
			delete(s.blocks, s.claim.Body)
			s.reword(&object.Claim{Text: "words"})
		}, Active},
		"it does not reach other words": {func(s *story) {
			s.review("carol", "h1", false, nil)
			s.reword(&object.Claim{Text: "other words"})
			s.prove()
		}, Proved},
	})
}

func TestACopyKeepsItsAuthors(t *testing.T) {
	reviewCopy := func(s *story) {
		s.state(object.Record{}, "h1", "mallory")
		s.check("judge", "h1", nil)
		s.review("alice", "h1", true, nil)
	}
	tellAll(t, map[string]storyCase{
		"beside the original":   {reviewCopy, Active},
		"of a retracted one":    {func(s *story) { s.record(s.formalization, nil, retracted); reviewCopy(s) }, Active},
		"of one that has moved": {func(s *story) { s.state(s.formalization, "h2", "mallory"); reviewCopy(s) }, Active},
		"of one taken down": {func(s *story) {
			s.record(s.formalization, nil, retracted)
			delete(s.blocks, s.formalization.Body)
			reviewCopy(s)
		}, Active},
		"a definition changes under the same text": {func(s *story) {
			body, _ := object.Load[*object.Formalization](s.blocks, s.formalization.Body)
			body.StatementHash = "h2"
			s.record(s.formalization, body, func(v *object.Version) { v.Actor.Name = "bob" })
			s.check("judge", "h2", nil)
			s.review("bob", "h2", true, nil)
		}, Active},
		"another statement's author may review": {func(s *story) { s.state(object.Record{}, "h2", "bob"); s.prove() }, Proved},
	})
}

func TestABindingNeedsAllItsNames(t *testing.T) {
	fromBlueprint := func(digest string) func(*object.Version) {
		return func(v *object.Version) {
			v.Origin, v.Retracted = &object.Origin{Format: boundFormat, Digest: digest}, digest == leftSource
		}
	}
	bound := func(then func(s *story, second object.Record)) func(*story) {
		return func(s *story) {
			s.record(s.formalization, nil, fromBlueprint(""))
			s.check("judge", "h1", nil)
			then(s, s.record(s.state(object.Record{}, "h2", "alice"), nil, fromBlueprint("")))
		}
	}
	later := func(edit func(*object.Version)) func(*object.Version) {
		return func(v *object.Version) { edit(v); v.Time++ }
	}
	accept := func(s *story, hashes ...string) {
		for _, hash := range hashes {
			s.review("bob", hash, true, nil)
		}
	}
	tellAll(t, map[string]storyCase{
		"one part reviewed and proved": {bound(func(s *story, _ object.Record) { accept(s, "h1") }), Active},
		"all reviewed, one proved":     {bound(func(s *story, _ object.Record) { accept(s, "h1+h2") }), Active},
		"one reviewed, all proved":     {bound(func(s *story, _ object.Record) { accept(s, "h1"); s.check("judge", "h2", nil) }), Active},
		"one review of all":            {bound(func(s *story, _ object.Record) { accept(s, "h1+h2"); s.check("judge", "h2", nil) }), Proved},
		"a review of each":             {bound(func(s *story, _ object.Record) { accept(s, "h1", "h2"); s.check("judge", "h2", nil) }), Proved},
		"one part refuted":             {bound(func(s *story, _ object.Record) { accept(s, "h1+h2"); s.check("judge", "h2", refuting) }), Disproved},
		"one part rejected": {bound(func(s *story, _ object.Record) {
			accept(s, "h1+h2")
			s.check("judge", "h2", nil)
			s.review("carol", "h2", false, nil)
		}), Active},
		"the other part retracted": {bound(func(s *story, second object.Record) { accept(s, "h1"); s.record(second, nil, retracted) }), Active},
		"the other part left the blueprint since": {bound(func(s *story, second object.Record) {
			accept(s, "h1")
			s.record(second, nil, later(fromBlueprint(leftSource)))
		}), Active},
		"and the review was recorded again": {bound(func(s *story, second object.Record) {
			review, _ := s.review("bob", "h1", true, nil)
			s.record(second, nil, later(fromBlueprint(leftSource)))
			s.record(review, nil, later(retracted))
		}), Active},
		"the other part left the blueprint before": {bound(func(s *story, second object.Record) {
			s.record(second, nil, fromBlueprint(leftSource))
			accept(s, "h1")
		}), Proved},
		"the other part now repeats this one": {bound(func(s *story, second object.Record) {
			accept(s, "h1")
			s.record(second, nil, later(func(v *object.Version) { v.Body = s.formalization.Body }))
		}), Active},
		"a copy of the reviewed part": {bound(func(s *story, _ object.Record) { accept(s, "h1"); s.state(object.Record{}, "h1", "mallory") }), Active},
	})
}

func TestAResultLeansOnlyOnWhatTheReaderTrusts(t *testing.T) {
	leaning := func(then func(s *story, proof object.Record)) func(*story) {
		return func(s *story) {
			s.environment = s.save(&object.Environment{LeanVersion: "4.33.0", Dependencies: []object.Dependency{{Name: "dep", URL: "u", Revision: "r1"}}})
			s.formalization = s.state(s.formalization, "h1", "alice")
			s.review("bob", "h1", true, nil)
			s.policy.TrustedDependencies = []TrustedDependency{{"dep", "r1"}}
			then(s, s.check("judge", "h1", func(e *object.Evidence) {
				e.Check.Trusted, e.Check.Axioms = []string{"dep"}, []object.Axiom{{Name: "propext"}}
			}))
		}
	}
	refuse := func(s *story, signer string, proof object.Record, reason object.Reason, path ...string) object.Record {
		return s.check(signer, "h1", func(e *object.Evidence) {
			e.Result, e.Check.Reason, e.Check.Path, e.Check.Replays.CID = object.Rejected, reason, path, proof.Body
		})
	}
	tellAll(t, map[string]storyCase{
		"trusted":           {leaning(func(*story, object.Record) {}), Proved},
		"no longer trusted": {leaning(func(s *story, _ object.Record) { s.policy.TrustedDependencies = nil }), Active},
		"another revision":  {leaning(func(s *story, _ object.Record) { s.policy.TrustedDependencies[0].Revision = "r2" }), Active},
		"replayed without it": {leaning(func(s *story, _ object.Record) {
			s.policy.TrustedDependencies = nil
			s.check("judge", "h1", nil)
		}), Proved},
		"refused by a trusted kernel": {leaning(func(s *story, proof object.Record) { refuse(s, "judge", proof, object.ReasonKernelRejected) }), Active},
		"and that retracted": {leaning(func(s *story, proof object.Record) {
			s.record(refuse(s, "judge", proof, object.ReasonKernelRejected), nil, retracted)
		}), Active},
		"refused by a stranger": {leaning(func(s *story, proof object.Record) { refuse(s, "mallory", proof, object.ReasonKernelRejected) }), Proved},
		"refused under stricter axioms": {leaning(func(s *story, proof object.Record) {
			refuse(s, "judge", proof, object.ReasonForbiddenAxiom, "t", "propext")
		}), Proved},
		"refused for an axiom it hid": {leaning(func(s *story, proof object.Record) {
			refuse(s, "judge", proof, object.ReasonForbiddenAxiom, "t", "cheat")
		}), Active},
	})
}

func TestAPrereleaseLacksLaterFixes(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"4.34.0-rc1", "4.33.1"}: true, {"4.34.0-rc1", "4.33.0"}: false, {"4.34.0-rc1", "4.32.2"}: false, {"4.34.0-rc1", "4.34.0"}: true,
		{"4.34.0-nightly-2026-07-20", "4.33.0"}: true, {"4.34.0", "4.33.1"}: false, {"4.33.1", "4.33.1"}: false, {"unknown", "4.20.0"}: true,
	} {
		if olderThan(pair[0], pair[1]) != want {
			t.Errorf("%s may lack what %s has: want %t", pair[0], pair[1], want)
		}
	}
	if fixes := MissingFixes("4.34.0-rc1"); len(fixes) != 2 || fixes[0].Version != "4.33.1" {
		t.Errorf("4.34.0-rc1 lacks %v", fixes)
	}
}

func TestARetractedResultShowsItsRetraction(t *testing.T) {
	// Versions are listed by their CIDs, which differ from one story to the next.
	for range 32 {
		s := newStory(t)
		retraction := s.record(s.check("judge", "h1", nil), nil, retracted)
		status, _ := Assess(s.graph, s.policy, s.claim.Entity)
		if results := status.Statements[0].Results; len(results) != 1 || results[0].CID != retraction.CID {
			t.Fatalf("a replay would revive %+v", results)
		}
	}
}
