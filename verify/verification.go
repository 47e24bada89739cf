package verify

import (
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// A Result is evidence that says the kernel accepted a proof or a refutation.
type Result struct {
	// CID is the evidence's version.
	CID      object.CID `json:"cid"`
	Refutes  bool       `json:"refutes"`
	Standing Standing   `json:"standing"`
	// Why explains a standing other than [Counts].
	Why      string   `json:"why,omitempty"`
	Verifier string   `json:"verifier,omitempty"`
	Kernel   string   `json:"kernel"`
	Axioms   []string `json:"axioms"`
	// Conditions names the assumptions among Axioms.
	Conditions []string `json:"conditions,omitempty"`

	Record   object.Record    `json:"-"`
	Evidence *object.Evidence `json:"-"`
}

// Standing says whether a result counts for this reader.
type Standing string

// The values of [Standing].
const (
	Counts        Standing = "counts"
	OnlyReported  Standing = "reported"  // its signer is not trusted here
	Outdated      Standing = "stale"     // something it pins is no longer current
	AgainstPolicy Standing = "forbidden" // it rests on an axiom that policy does not admit
	Withdrawn     Standing = "retracted"
)

// Values lists them.
func (Standing) Values() []string {
	return words(Counts, OnlyReported, Outdated, AgainstPolicy, Withdrawn)
}

func (r Result) unconditional() bool { return r.Standing == Counts && len(r.Conditions) == 0 }

func (s *Statement) weighResult(item filedEvidence, policy Policy) Result {
	check := item.body.Check
	result := Result{
		CID: item.CID, Refutes: check.Refutes, Standing: Counts, Kernel: check.Kernel, Axioms: []string{},
		Record: item.Record, Evidence: item.body,
	}
	for _, axiom := range check.Axioms {
		result.Axioms = append(result.Axioms, axiom.Name)
	}
	verifier, trusted := policy.Trusts(item.signer, Verifier)
	result.Verifier = verifier.Principal
	var forbidden []string
	result.Conditions, forbidden = policy.Weigh(check.Axioms)
	switch {
	case !trusted:
		result.Standing, result.Why = OnlyReported, "no verifier trusted here signed it"
	case len(forbidden) > 0:
		result.Standing, result.Why = AgainstPolicy, "it rests on "+strings.Join(forbidden, ", ")+", which the policy does not admit"
	case policy.MinimumKernel != "" && olderThan(check.Kernel, policy.MinimumKernel):
		result.Standing, result.Why = Outdated, "Lean "+check.Kernel+" checked it, and the policy asks for "+policy.MinimumKernel
	case slices.Contains(policy.WithdrawnEnvironments, item.body.Environment):
		result.Standing, result.Why = Outdated, "the policy has withdrawn its environment"
	case item.body.Environment != s.Body.Environment:
		result.Standing, result.Why = Outdated, "the statement has since moved to another environment"
	case !item.current:
		result.Standing, result.Why = Withdrawn, "it was retracted"
	}
	return result
}

func (s *Statement) weighEvidence(file *dossier, policy Policy) {
	s.Verification = Unsubmitted
	var lastFailure *object.Check
	var lastFailed object.Time
	earlierStatement, cleanBuild := false, false
	for _, item := range file.evidence {
		evidence := item.body
		if evidence.Check == nil {
			continue
		}
		_, trusted := policy.Trusts(item.signer, Verifier)
		switch {
		case !s.Body.Elaborated() || evidence.Check.StatementHash != s.StatementHash:
			earlierStatement = earlierStatement || trusted && evidence.Settles() && !file.hasStatement(evidence.Check.StatementHash, s.Entity)
		case evidence.Settles():
			s.Results = append(s.Results, s.weighResult(item, policy))
		case evidence.Type == object.EvidenceCleanRebuild:
			cleanBuild = cleanBuild || evidence.Result == object.Accepted && evidence.Check.Profile == object.ProfilePublication &&
				s.weighResult(item, policy).Standing == Counts
		case evidence.IsAttempt() && item.current:
			s.FailedAttempts++
			if trusted && evidence.Result == object.Rejected && (lastFailure == nil || item.Time > lastFailed) {
				lastFailure, lastFailed = evidence.Check, item.Time
			}
			if trusted && evidence.Result == object.Rejected {
				s.Verification = stronger(s.Verification, failureOf(evidence.Check.Reason))
			}
		}
	}
	if s.explainCounted(cleanBuild) {
		return
	}
	for _, result := range s.Results {
		switch result.Standing {
		case OnlyReported:
			s.explain(AxisVerification, "%s is reported, but has not been replayed here", result.noun())
		case Withdrawn:
			s.explain(AxisVerification, "%s was retracted", result.noun())
		default:
			s.Verification = Stale
			s.explain(AxisVerification, "%s no longer counts: %s", result.noun(), result.Why)
		}
	}
	switch {
	case len(s.Results) > 0:
	case lastFailure != nil:
		s.explain(AxisVerification, "no attempt has passed; %d failed, the last for %s", s.FailedAttempts, lastFailure.Reason)
	case earlierStatement:
		s.Verification = Stale
		s.explain(AxisVerification, "what the kernel accepted was about an earlier statement")
	case !s.Body.Elaborated():
		s.explain(AxisVerification, "the statement is stored unelaborated%s", after("; it needs ", s.Body.Needs))
	case s.FailedAttempts > 0:
		s.explain(AxisVerification, "%d attempts have no verdict here", s.FailedAttempts)
	default:
		s.explain(AxisVerification, "no proof has been submitted")
	}
}

func failureOf(reason object.Reason) Verification {
	if reason == object.ReasonElaborationFailed {
		return ElaborationFailed
	}
	return KernelFailed
}

func (r Result) noun() string {
	if r.Refutes {
		return "a refutation"
	}
	return "a proof"
}

// explainCounted settles the axis if any result counts.
func (s *Statement) explainCounted(cleanBuild bool) bool {
	counted := false
	for _, result := range s.Results {
		if result.Standing != Counts {
			continue
		}
		counted = true
		s.Verification = stronger(s.Verification, KernelVerified)
		if result.Evidence.Type == object.EvidenceCertificate {
			s.Verification = stronger(s.Verification, CertificateVerified)
		}
		axioms := "no axioms"
		if len(result.Axioms) > 0 {
			axioms = strings.Join(result.Axioms, ", ")
		}
		s.explain(AxisVerification, "the kernel accepted %s that uses %s", result.noun(), axioms)
	}
	if !counted {
		return false
	}
	if cleanBuild {
		s.Verification = PublicationVerified
		s.explain(AxisVerification, "a clean build under the publication profile confirmed it")
	}
	var warning string
	for _, result := range s.Results {
		if result.Standing == Counts {
			if warning = KernelWarning(result.Kernel); warning == "" {
				return true
			}
		}
	}
	s.explain(AxisVerification, "%s", warning)
	return true
}
