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

	// Past means that it is not the proof which the current snapshot has of a bound statement.
	Past bool `json:"past,omitempty"`

	Record   object.Record    `json:"-"`
	Evidence *object.Evidence `json:"-"`

	// next is the way on from [Outdated], where `mcl bump` is not.
	next string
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

// weighResult is [dossier.weighResult] for a result that must also be in the statement's environment.
func (s *Statement) weighResult(file *dossier, item filedEvidence, policy Policy) Result {
	result := file.weighResult(item, policy)
	if result.Past = s.isPast(file, item.body.Check); result.stands() && item.body.Environment != s.Body.Environment {
		result.Standing, result.Why = Outdated, "the statement has since moved to another environment"
	} else if result.Past && result.stands() {
		result.Standing, result.Why = Outdated, "it is not the proof that the current snapshot has"
		result.next = "in the built Lake project, run `mcl check`"
	}
	return result
}

// stands reports whether the reader's policy has nothing against a result, whatever has been retracted.
func (r Result) stands() bool { return r.Standing == Counts || r.Standing == Withdrawn }

func (d *dossier) weighResult(item filedEvidence, policy Policy) Result {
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
	refusal, library := d.refusalOf(item.body, policy), d.untrustedLibrary(item.body, policy)
	switch {
	case !trusted:
		result.Standing, result.Why = OnlyReported, "no verifier trusted here signed it"
	case len(forbidden) > 0:
		result.Standing, result.Why = AgainstPolicy, "it rests on "+strings.Join(forbidden, ", ")+", which the policy does not admit"
	case policy.MinimumKernel != "" && check.AcceptedBy(object.KernelLean) && olderThan(check.Kernel, policy.MinimumKernel):
		result.Standing, result.Why = Outdated, "Lean "+check.Kernel+" checked it, and the policy asks for "+policy.MinimumKernel
	case slices.Contains(policy.WithdrawnEnvironments, item.body.Environment):
		result.Standing, result.Why = Outdated, "the policy has withdrawn its environment"
	case refusal != nil:
		result.Standing, result.Why = Outdated, "a kernel trusted here refused its terms ("+string(refusal.Reason)+")"
		result.next = "mend the proof or the library that it rests on, and check it again"
	case library != "":
		result.Standing, result.Why = Outdated, "it took the library "+library+" as built, and the policy does not trust that revision"
		result.next = "send that library through the kernel with `mcl verify replay --stale`, or trust it with `mcl bump --trust`"
	case !check.AcceptedBy(object.KernelLean) && !policy.OwnKernelSuffices:
		result.Standing, result.Why = Outdated, "only mcl's own kernel has accepted it, and the policy asks for Lean's"
		result.next = "replay it where there is Lean, or let that kernel suffice with `mcl policy set --own-kernel suffices`"
	case policy.missingKernel(check) != "":
		result.Standing, result.Why = Outdated, "the policy demands the kernel "+string(policy.missingKernel(check))+", which has not accepted it"
		result.next = "send it through that kernel with `mcl verify replay --stale`"
	case !item.current:
		result.Standing, result.Why = Withdrawn, "it was retracted"
	}
	return result
}

// untrustedLibrary names a library that a check took as built and the reader does not, or returns "".
func (d *dossier) untrustedLibrary(evidence *object.Evidence, policy Policy) string {
	if len(evidence.Check.Trusted) == 0 {
		return ""
	}
	environment, err := object.Load[*object.Environment](d.graph, evidence.Environment)
	for _, name := range evidence.Check.Trusted {
		if err != nil || !slices.ContainsFunc(environment.Dependencies, func(pin object.Dependency) bool {
			return pin.Name == name && policy.TrustsDependency(pin)
		}) {
			return name
		}
	}
	return ""
}

// refusalOf finds a trusted replay that refused just the terms of some evidence. Retracting that replay changes nothing.
func (d *dossier) refusalOf(evidence *object.Evidence, policy Policy) *object.Check {
	for _, replay := range d.refusals {
		refused, check := replay.body.Check, evidence.Check
		if _, trusted := policy.Trusts(replay.signer, Verifier); !trusted || replay.body.Environment != evidence.Environment ||
			refused.Terms != check.Terms || refused.Theorem != check.Theorem || refused.StatementHash != check.StatementHash {
			continue
		}
		// Where the kernels disagree, only one that the policy demands has the last word.
		if refused.Reason == object.ReasonKernelsDisagree && !slices.ContainsFunc(refused.Kernels, func(a object.KernelAnswer) bool {
			return a.Result == object.Rejected && policy.demands(a.Name)
		}) {
			continue
		}
		// A stricter list of axioms says nothing against terms whose record admits to that axiom.
		if refused.Reason != object.ReasonForbiddenAxiom || len(refused.Path) > 0 &&
			!slices.ContainsFunc(check.Axioms, func(a object.Axiom) bool { return a.Name == refused.Path[len(refused.Path)-1] }) {
			return refused
		}
	}
	return nil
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
			s.Results = append(s.Results, s.weighResult(file, item, policy))
		case evidence.Type == object.EvidenceCleanRebuild:
			cleanBuild = cleanBuild || evidence.Result == object.Accepted && evidence.Check.Profile == object.ProfilePublication &&
				s.weighResult(file, item, policy).Standing == Counts
		case evidence.Waits():
			s.waits = s.waits || item.current
		case evidence.IsAttempt() && item.current:
			s.FailedAttempts += 1 + file.alike[item.CID]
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
	case s.waits:
		s.explain(AxisVerification, "a proof cites a claim that was open, and does not count until it is checked with a proof of that")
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
		for _, answer := range result.Evidence.Check.Kernels {
			if !result.Evidence.Check.AcceptedBy(object.KernelLean) {
				s.explain(AxisVerification, "that was the kernel %s alone, without Lean's", answer.Name)
			} else if answer.Result != object.Accepted {
				s.explain(AxisVerification, "the kernel %s gave no answer (%s), so Lean's stands", answer.Name, answer.Detail)
			} else if answer.Name != object.KernelLean {
				s.explain(AxisVerification, "the kernel %s accepted it too", answer.Name)
			}
		}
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
