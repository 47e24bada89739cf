package verify

import (
	"bytes"
	"crypto/ed25519"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/object"
)

// A story is one claim with a statement by alice, which bob may review and the judge may check.
type story struct {
	t                    *testing.T
	blocks               object.Blocks
	graph                *object.Catalog
	policy               Policy
	claim, formalization object.Record
	environment          object.CID
}

func keyFor(name string) ssh.Signer {
	signer, _ := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte(name), ed25519.SeedSize)[:ed25519.SeedSize]))
	return signer
}

func newStory(t *testing.T) *story {
	s := &story{t: t, blocks: object.Blocks{}, policy: DefaultPolicy()}
	s.graph = object.NewCatalog(s.blocks)
	s.trust("judge", Verifier)
	s.trust("alice", Reviewer)
	s.trust("bob", Reviewer)
	s.trust("carol", Reviewer)
	s.environment = s.save(&object.Environment{LeanVersion: "4.33.0"})
	s.claim = s.record(object.Record{}, &object.Claim{Text: "words"}, func(v *object.Version) { v.Name, v.License = "c", "CC0-1.0" })
	s.formalization = s.state(object.Record{}, "h1", "alice")
	return s
}

func (s *story) trust(name string, role Role) {
	s.policy.Keys = append(s.policy.Keys, TrustedKey{name, role, object.Human, object.KeyOf(keyFor(name).PublicKey())})
}

func (s *story) save(body object.Body) object.CID {
	c, err := object.Save(s.blocks, body)
	if err != nil {
		s.t.Fatal(err)
	}
	return c
}

// record adds a version: a child of parent if there is one, with the same body if body is nil.
func (s *story) record(parent object.Record, body object.Body, edit func(*object.Version)) object.Record {
	version := object.Version{Entity: object.NewEntityID(), Actor: object.Actor{Name: "alice"}}
	if parent.Version != nil {
		version = *parent.Version
		version.Parents = []object.Mention{{CID: parent.CID}}
	} else if s.claim.Version != nil {
		version.About = []object.EntityID{s.claim.Entity}
	}
	if body != nil {
		version.Of, version.Body = body.Kind(), s.save(body)
	}
	if edit != nil {
		edit(&version)
	}
	record := object.Record{CID: s.save(&version), Version: &version}
	if err := s.graph.Add(record); err != nil {
		s.t.Fatal(err)
	}
	return record
}

func (s *story) state(parent object.Record, hash, author string) object.Record {
	source, _ := object.SaveFile(s.blocks, []byte(hash))
	body := &object.Formalization{System: object.SystemLean4, Source: source, Theorem: "t", Environment: s.environment, StatementHash: hash}
	return s.record(parent, body, func(v *object.Version) { v.Actor.Name = author })
}

func (s *story) check(signer, hash string, edit func(*object.Evidence)) object.Record {
	evidence := &object.Evidence{
		Type: object.EvidenceProof, Result: object.Accepted, Subject: s.formalization.Body, Environment: s.environment,
		Check: &object.Check{StatementHash: hash, Terms: object.Sum(object.Raw, nil), Kernel: "4.33.0"},
	}
	if edit != nil {
		edit(evidence)
	}
	if signer != "" {
		_ = object.Sign(evidence, keyFor(signer))
	}
	return s.record(object.Record{}, evidence, nil)
}

func (s *story) review(signer, hash string, accepts bool, edit func(*object.Review)) (object.Record, string) {
	review := &object.Review{
		Type: object.ReviewFidelity, Accepts: accepts, Claim: s.claim.Entity, ClaimBody: object.Mention{CID: s.claim.Body},
		StatementHash: hash, Level: object.LevelStatement, Reviewer: "someone",
	}
	if edit != nil {
		edit(review)
	}
	if signer != "" {
		_ = object.Sign(review, keyFor(signer))
	}
	payload, _ := object.PayloadHash(review)
	return s.record(object.Record{}, review, nil), payload
}

func (s *story) prove() {
	s.check("judge", "h1", nil)
	s.review("bob", "h1", true, nil)
}

func retracted(v *object.Version) { v.Retracted = true }
func refuting(e *object.Evidence) { e.Type, e.Check.Refutes = object.EvidenceRefutation, true }
func using(axiom object.Axiom) func(*object.Evidence) {
	return func(e *object.Evidence) { e.Check.Axioms = []object.Axiom{axiom} }
}

func atLevel(level object.ReviewLevel) func(*object.Review) {
	return func(r *object.Review) { r.Level = level }
}

func TestStatusFollowsFromTheObjects(t *testing.T) {
	checked := func(s *story) { s.check("judge", "h1", nil) }
	reviewed := func(s *story) { s.review("bob", "h1", true, nil) }
	riemann := object.Axiom{Name: "riemann", Hash: "r1"}
	for name, test := range map[string]struct {
		tell func(*story)
		want string
	}{
		"nothing yet":       {func(*story) {}, "unreviewed unsubmitted active"},
		"a proof alone":     {checked, "unreviewed kernel_verified active"},
		"a review alone":    {reviewed, "verified unsubmitted active"},
		"both":              {(*story).prove, "verified kernel_verified proved"},
		"a refutation":      {func(s *story) { s.check("judge", "h1", refuting); reviewed(s) }, "verified kernel_verified disproved"},
		"proof and refuted": {func(s *story) { s.prove(); s.check("judge", "h1", refuting) }, "verified kernel_verified ambiguous"},
		"a retraction cannot settle a contradiction": {func(s *story) {
			s.prove()
			s.record(s.check("judge", "h1", refuting), nil, retracted)
		}, "verified kernel_verified ambiguous"},
		"retracted evidence": {func(s *story) { s.record(s.check("judge", "h1", nil), nil, retracted); reviewed(s) }, "verified unsubmitted active"},
		"a failed attempt is no refutation": {func(s *story) {
			s.check("judge", "h1", func(e *object.Evidence) { refuting(e); e.Result, e.Check.Reason = object.Rejected, object.ReasonSorry })
			reviewed(s)
		}, "verified kernel_failed active"},
		"a timeout is nothing": {func(s *story) {
			s.check("judge", "h1", func(e *object.Evidence) { e.Result = object.Undecided })
			reviewed(s)
		}, "verified unsubmitted active"},
		"unsigned evidence":            {func(s *story) { s.check("", "h1", nil); reviewed(s) }, "verified unsubmitted active"},
		"evidence by a stranger":       {func(s *story) { s.check("mallory", "h1", nil); reviewed(s) }, "verified unsubmitted active"},
		"evidence by a reviewer's key": {func(s *story) { s.check("bob", "h1", nil); reviewed(s) }, "verified unsubmitted active"},
		"an audit is no proof": {func(s *story) {
			s.check("judge", "h1", func(e *object.Evidence) { e.Type = object.EvidenceAxiomAudit })
			reviewed(s)
		}, "verified unsubmitted active"},
		"the author's own review":  {func(s *story) { checked(s); s.review("alice", "h1", true, nil) }, "attested kernel_verified active"},
		"an unsigned review":       {func(s *story) { checked(s); s.review("", "h1", true, nil) }, "attested kernel_verified active"},
		"a stranger's review":      {func(s *story) { checked(s); s.review("mallory", "h1", true, nil) }, "attested kernel_verified active"},
		"the verifier key reviews": {func(s *story) { checked(s); s.review("judge", "h1", true, nil) }, "attested kernel_verified active"},
		"the author under a second name": {func(s *story) {
			s.policy.Keys = append(s.policy.Keys, TrustedKey{"Alice@example.org", Writer, object.Human, object.KeyOf(keyFor("bob").PublicKey())})
			s.prove()
		}, "attested kernel_verified active"},
		"an earlier author": {func(s *story) {
			s.state(s.state(s.formalization, "h0", "bob"), "h1", "alice")
			s.prove()
		}, "attested kernel_verified active"},
		"relicensing is not writing": {func(s *story) {
			s.record(s.formalization, nil, func(v *object.Version) { v.Actor.Name, v.License = "bob", "MIT" })
			s.prove()
		}, "verified kernel_verified proved"},
		"a syntax review":    {func(s *story) { checked(s); s.review("bob", "h1", true, atLevel(object.LevelSyntax)) }, "attested kernel_verified active"},
		"a benchmark review": {func(s *story) { checked(s); s.review("bob", "h1", true, atLevel(object.LevelBenchmark)) }, "benchmark_aligned kernel_verified active"},
		"a review of another claim": {func(s *story) {
			checked(s)
			s.review("bob", "h1", true, func(r *object.Review) { r.Claim = object.NewEntityID() })
		}, "unreviewed kernel_verified active"},
		"a signature moved to a review of another statement": {func(s *story) {
			checked(s)
			other, _ := s.review("bob", "other", true, nil)
			signed, _ := object.Load[*object.Review](s.blocks, other.Body)
			signed.StatementHash = "h1"
			s.record(other, signed, nil)
		}, "attested kernel_verified active"},
		"a signed refutation rewritten as a proof": {func(s *story) {
			reviewed(s)
			refutation := s.check("judge", "h1", refuting)
			signed, _ := object.Load[*object.Evidence](s.blocks, refutation.Body)
			signed.Type, signed.Check.Refutes = object.EvidenceProof, false
			s.record(refutation, signed, nil)
		}, "verified unsubmitted active"},
		"a rejection outweighs": {func(s *story) { s.prove(); s.review("carol", "h1", false, nil) }, "rejected kernel_verified active"},
		"an objection does not": {func(s *story) { s.prove(); s.review("", "h1", false, nil) }, "verified kernel_verified proved"},
		"no one else can bury a rejection": {func(s *story) {
			rejection, hash := s.review("carol", "h1", false, nil)
			s.record(rejection, nil, retracted)
			s.review("bob", "h1", true, func(r *object.Review) { r.Supersedes = []string{hash} })
			checked(s)
		}, "rejected kernel_verified active"},
		"nor hide it": {func(s *story) {
			s.prove()
			rejection, _ := s.review("carol", "h1", false, nil)
			delete(s.blocks, rejection.Body)
		}, "attested kernel_verified active"},
		"its signer can": {func(s *story) {
			_, hash := s.review("carol", "h1", false, nil)
			s.review("carol", "h1", true, func(r *object.Review) { r.Supersedes = []string{hash} })
			checked(s)
		}, "verified kernel_verified proved"},
		"a changed statement": {func(s *story) { s.prove(); s.state(s.formalization, "h2", "alice") }, "unreviewed stale active"},
		"a changed claim":     {func(s *story) { s.prove(); s.record(s.claim, &object.Claim{Text: "other"}, nil) }, "unreviewed kernel_verified active"},
		"a weaker statement is proved": {func(s *story) {
			reviewed(s)
			s.state(object.Record{}, "weak", "alice")
			s.check("judge", "weak", nil)
		}, "verified unsubmitted active"},
		"diverged claim": {func(s *story) {
			s.prove()
			s.record(s.claim, nil, func(v *object.Version) { v.Time = 1 })
			s.record(s.claim, &object.Claim{Text: "other"}, nil)
		}, "* kernel_verified ambiguous"},
		"diverged statement": {func(s *story) {
			s.prove()
			s.state(s.formalization, "h1", "alice")
			s.state(s.formalization, "h2", "alice")
		}, "verified kernel_verified ambiguous"},
		"a retracted claim":  {func(s *story) { s.prove(); s.record(s.claim, nil, retracted) }, "verified kernel_verified superseded"},
		"a newer kernel":     {func(s *story) { s.prove(); s.policy.MinimumKernel = "4.33.1" }, "verified stale active"},
		"a withdrawn set-up": {func(s *story) { s.prove(); s.policy.WithdrawnEnvironments = []object.CID{s.environment} }, "verified stale active"},
		"an unknown axiom":   {func(s *story) { s.check("judge", "h1", using(riemann)); reviewed(s) }, "verified stale active"},
		"choice is not admitted": {func(s *story) {
			s.policy.Axioms = []string{"propext"}
			s.check("judge", "h1", using(object.Axiom{Name: "Classical.choice"}))
			reviewed(s)
		}, "verified stale active"},
		"an assumption": {func(s *story) {
			s.policy.Assumptions = []object.Axiom{riemann}
			s.check("judge", "h1", using(riemann))
			reviewed(s)
		}, "verified kernel_verified conditionally_resolved"},
		"an assumption in name only": {func(s *story) {
			s.policy.Axioms, s.policy.Assumptions = append(s.policy.Axioms, "riemann"), []object.Axiom{riemann}
			s.check("judge", "h1", using(object.Axiom{Name: "riemann", Hash: "false"}))
			reviewed(s)
		}, "verified stale active"},
		"malformed": {func(s *story) {
			s.review("bob", "", false, func(r *object.Review) { r.Finding = object.FindingMalformed })
		}, "rejected unsubmitted malformed"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			test.tell(s)
			status, err := Assess(s.graph, s.policy, s.claim.Entity)
			if err != nil {
				t.Fatal(err)
			}
			got := strings.Join([]string{string(status.Fidelity), string(status.Verification), string(status.Research)}, " ")
			if rest, anyFidelity := strings.CutPrefix(test.want, "*"); got != test.want && (!anyFidelity || !strings.HasSuffix(got, rest)) {
				t.Errorf("got %s, want %s\n%v", got, test.want, status.Reasons)
			}
			for _, axis := range AxisResearch.Values() {
				if status.Why(Axis(axis)) == "" {
					t.Errorf("%s has no reason", axis)
				}
			}
		})
	}
}

func TestPublicationAndTrainingFailClosed(t *testing.T) {
	licensed := func(license string) func(*object.Version) { return func(v *object.Version) { v.License = license } }
	for want, edits := range map[string][]func(*object.Version){
		"releasable eligible_public":  {licensed("MIT OR LicenseRef-own"), licensed("CC-BY-SA-4.0"), licensed("GPL-3.0-or-later")},
		"releasable eligible_private": {licensed("CC-BY-NC-4.0")},
		"private eligible_private":    {licensed("MIT AND LicenseRef-own")},
		"private ineligible":          {licensed(""), licensed("LicenseRef-own"), licensed("nonsense"), func(v *object.Version) { v.Restricted = true }},
		"quarantined quarantined":     {func(v *object.Version) { v.Quarantined = true }},
		"releasable held_out_eval":    {func(v *object.Version) { v.Training = object.TrainingHeldOut }},
		"retracted ineligible":        {retracted},
	} {
		for i, edit := range edits {
			s := newStory(t)
			s.record(s.claim, nil, edit)
			status, err := Assess(s.graph, s.policy, s.claim.Entity)
			if got := string(status.Publication) + " " + string(status.Training); got != want || err != nil {
				t.Errorf("case %d of %s: got %s (%v)", i, want, got, err)
			}
		}
	}
}

func TestPolicyRefusesWhatNoneMayAdmit(t *testing.T) {
	for _, text := range []string{
		`axioms = ["sorryAx"]`, `axioms = ["Lean.ofReduceBool"]`, `axioms = ["t._native.native_decide.ax_1"]`,
		"[[assumption]]\nname = 'riemann'", `axiom = []`, `minimum_kernel = "new"`,
	} {
		if _, err := ParsePolicy([]byte(text)); err == nil {
			t.Errorf("accepted %s", text)
		}
	}
	text, _ := Policy{}.Encode()
	if policy, err := ParsePolicy(slices.Concat([]byte("\ufeff"), text)); err != nil || len(policy.Axioms) != 0 {
		t.Errorf("a policy of no axioms came back with %v (%v)", policy.Axioms, err)
	}
}

func FuzzParsePolicy(f *testing.F) {
	f.Add("axioms = ['propext']\n[[key]]\nprincipal = 'bob'")
	f.Fuzz(func(t *testing.T, text string) {
		policy, err := ParsePolicy([]byte(text))
		if _, forbidden := policy.Weigh([]object.Axiom{{Name: "sorryAx", Hash: "x"}}); err == nil && len(forbidden) == 0 {
			t.Error("a policy admits sorryAx")
		}
	})
}
