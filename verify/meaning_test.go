package verify

import (
	"fmt"
	"testing"

	"github.com/mathclaim/mcl/object"
)

// In these stories h1 and h2 have the meaning m, and h3 has another.
func TestStatementsThatMeanTheSame(t *testing.T) {
	found := func(e *object.Evidence) { e.Check.MeaningHash = "m" }
	refuted := func(e *object.Evidence) { found(e); refuting(e) }
	meaning := func(hash string) func(*object.Review) { return func(r *object.Review) { r.MeaningHash = hash } }
	restating := func(r *object.Review) {
		r.MeaningHash, r.Restatements = "m", []object.Restatement{{StatementHash: "h1", MeaningHash: "m"}}
	}
	move := func(s *story) { s.formalization = s.state(s.formalization, "h2", "alice") }
	proveOther := func(s *story) {
		s.formalization = s.state(s.formalization, "h3", "alice")
		s.check("judge", "h3", nil)
		s.review("bob", "h3", true, meaning("other"))
	}
	bind := func(s *story, parent object.Record, hash string) object.Record {
		return s.record(s.state(parent, hash, "alice"), nil, func(v *object.Version) { v.Origin = &object.Origin{Format: boundFormat, ID: hash, Digest: hash} })
	}
	for name, test := range map[string]struct {
		tell func(*story)
		want string
	}{
		"a review follows a checked meaning": {func(s *story) {
			s.review("bob", "h1", true, meaning("m"))
			move(s)
			s.check("judge", "h2", found)
		}, "verified proved"},
		"an older review follows two checks": {func(s *story) {
			s.review("bob", "h1", true, nil)
			s.check("judge", "h1", found)
			move(s)
			s.check("judge", "h2", found)
		}, "verified proved"},
		"not to another meaning": {func(s *story) {
			s.review("bob", "h1", true, meaning("other"))
			move(s)
			s.check("judge", "h2", found)
		}, "unreviewed active"},
		"not on a stranger's word": {func(s *story) {
			s.review("bob", "h1", true, meaning("m"))
			move(s)
			s.check("judge", "h2", nil)
			s.check("mallory", "h2", found)
		}, "unreviewed active"},
		"not on a reviewer's word": {func(s *story) {
			s.review("bob", "h1", true, meaning("m"))
			move(s)
			s.check("judge", "h2", nil)
			s.review("alice", "h2", true, restating)
		}, "attested active"},
		"not on the word of a kernel that is too old": {func(s *story) {
			s.policy.MinimumKernel = "4.33.0"
			s.review("bob", "h1", true, meaning("m"))
			move(s)
			s.check("judge", "h2", nil)
			s.check("judge", "h2", func(e *object.Evidence) { found(e); e.Check.Kernel = "4.20.0" })
		}, "unreviewed active"},
		"a rejection follows": {func(s *story) {
			s.review("carol", "h1", false, meaning("m"))
			move(s)
			s.check("judge", "h2", nil)
			s.review("bob", "h2", true, meaning("m"))
		}, "rejected active"},
		"an older rejection follows the acceptance beside it": {func(s *story) {
			s.review("carol", "h1", false, nil)
			s.review("bob", "h1", true, meaning("m"))
			move(s)
			s.check("judge", "h2", found)
		}, "rejected active"},
		"an older rejection follows a new review": {func(s *story) {
			s.review("carol", "h1", false, nil)
			move(s)
			s.check("judge", "h2", found)
			s.review("bob", "h2", true, restating)
		}, "rejected active"},
		"a stranger cannot bring one over": {func(s *story) {
			s.review("carol", "h1", false, nil)
			move(s)
			s.check("judge", "h2", found)
			s.review("bob", "h2", true, meaning("m"))
			s.review("mallory", "h2", true, restating)
		}, "verified proved"},
		"its signer can lift it": {func(s *story) {
			_, rejection := s.review("carol", "h1", false, nil)
			move(s)
			s.check("judge", "h2", found)
			s.review("carol", "h2", true, func(r *object.Review) { restating(r); r.Supersedes = []string{rejection} })
		}, "verified proved"},
		"an author stays one": {func(s *story) {
			s.record(s.formalization, nil, retracted)
			s.formalization = s.state(object.Record{}, "h2", "dave")
			s.check("judge", "h2", found)
			s.review("alice", "h2", true, restating)
		}, "attested active"},
		"a refutation of the restatement stands": {func(s *story) {
			s.review("bob", "h1", true, meaning("m"))
			move(s)
			s.record(s.check("judge", "h2", refuted), nil, retracted)
			proveOther(s)
		}, "verified ambiguous"},
		"a refutation of the original stands": {func(s *story) {
			s.check("judge", "h1", refuting)
			move(s)
			s.review("bob", "h2", true, restating)
			proveOther(s)
		}, "verified ambiguous"},
		"a reported one is for a replay to decide": {func(s *story) {
			s.review("bob", "h1", true, meaning("m"))
			move(s)
			s.check("mallory", "h2", refuted)
			proveOther(s)
			if status, _ := Assess(s.graph, s.policy, s.claim.Entity); len(status.Disputed) != 2 {
				s.t.Errorf("a replay would take %d results", len(status.Disputed))
			}
		}, "verified proved"},
		"a binding follows part for part": {func(s *story) {
			bind(s, s.formalization, "h4")
			bind(s, object.Record{}, "h3")
			s.review("bob", "h1+h3", true, meaning("m+other"))
			s.check("judge", "h4", found)
			s.check("judge", "h3", nil)
		}, "verified proved"},
		"and so does its rejection": {func(s *story) {
			bind(s, s.formalization, "h4")
			bind(s, object.Record{}, "h3")
			s.review("carol", "h1+h3", false, meaning("m+other"))
			s.review("bob", "h3+h4", true, meaning("other+m"))
		}, "rejected active"},
		"one part is not the binding": {func(s *story) {
			s.review("bob", "h1+h3", true, meaning("m+other"))
			move(s)
			s.check("judge", "h2", found)
		}, "unreviewed active"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			test.tell(s)
			status, err := Assess(s.graph, s.policy, s.claim.Entity)
			if got := fmt.Sprint(status.Fidelity, " ", status.Research); err != nil || got != test.want {
				t.Errorf("got %s, want %s: %v %v", got, test.want, status.Reasons, err)
			}
		})
	}
}

func TestPolicyDemandsKernels(t *testing.T) {
	answers := func(lean, ours object.Outcome) func(*object.Evidence) {
		return func(e *object.Evidence) {
			e.Check.Kernels = []object.KernelAnswer{{Name: object.KernelLean, Result: lean}, {Name: object.KernelMcl, Result: ours}}
		}
	}
	disagreeing := func(lean, ours object.Outcome) func(*story) {
		return func(s *story) {
			proof := s.check("judge", "h1", answers(object.Accepted, object.Accepted))
			s.check("judge", "h1", func(e *object.Evidence) {
				answers(lean, ours)(e)
				e.Result, e.Check.Reason, e.Check.Replays = object.Undecided, object.ReasonKernelsDisagree, object.Mention{CID: proof.Body}
			})
		}
	}
	checked := func(edit func(*object.Evidence)) func(*story) { return func(s *story) { s.check("judge", "h1", edit) } }
	for name, test := range map[string]struct {
		tell                func(*story)
		byDefault, demanded bool
	}{
		"both accepted":         {checked(answers(object.Accepted, object.Accepted)), true, true},
		"format 1":              {checked(nil), true, false},
		"ours met a limit":      {checked(answers(object.Accepted, object.Undecided)), true, false},
		"ours alone":            {checked(answers(object.Undecided, object.Accepted)), false, false},
		"ours refused a replay": {disagreeing(object.Accepted, object.Rejected), true, false},
		"Lean refused a replay": {disagreeing(object.Rejected, object.Accepted), false, false},
	} {
		s := newStory(t)
		s.review("bob", "h1", true, nil)
		test.tell(s)
		for _, want := range []bool{test.byDefault, test.demanded} {
			if status, err := Assess(s.graph, s.policy, s.claim.Entity); err != nil || (status.Research == Proved) != want {
				t.Errorf("%s, demanding %v: got %s, %v", name, s.policy.Kernels, status.Research, err)
			}
			s.policy.Kernels = []object.KernelName{object.KernelMcl}
		}
	}
	if _, err := ParsePolicy([]byte(`kernels = ["/bin/true"]`)); !object.HasCode(err, "invalid_policy") {
		t.Errorf("a program outside the allowlist gave %v", err)
	}
}
