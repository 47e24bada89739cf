package judging

import (
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// An Attempt is a proof or refutation to be judged.
type Attempt struct {
	// Proof is a whole file; Tactics go where the statement's sorry is.
	Proof   porcelain.File
	Tactics string
	Refute  bool
	Limits  Limits
	// Bind lets this attempt fix the statement of an axiom that the policy only names.
	Bind bool
	Details
}

// Details are what evidence says beyond the verdict.
type Details struct {
	// Type is left empty for a plain proof or refutation.
	Type    object.EvidenceType
	Profile object.Profile
	Witness string
	// Facts and Minimality explain the witness.
	Facts      []string
	Minimality string
	// Artifacts are files that the evidence links to.
	Artifacts  [][]byte
	Restricted bool
	License    string
}

// Check judges an attempt on a target and records the verdict, good or bad.
func Check(ctx context.Context, s *porcelain.Session, target Target, attempt Attempt) (Result, error) {
	judged, err := Try(ctx, s, target, attempt)
	if err != nil {
		return Result{}, err
	}
	result := NewResult(judged.Verdict(), attempt.Proof.Name)
	err = s.Write(func(w *porcelain.Writer) error {
		evidence, err := judged.Record(w)
		if err != nil {
			return err
		}
		return result.AddStanding(w, s.Policy, target.Claim.Entity, evidence)
	})
	return result, err
}

// Try judges an attempt and records no evidence yet, so that the caller can
// record it in one update with writes of its own.
func Try(ctx context.Context, s *porcelain.Session, target Target, attempt Attempt) (_ Judged, err error) {
	source, err := target.Source(s.View)
	if err != nil {
		return Judged{}, err
	}
	var environment Environment
	if target.Body.Elaborated() {
		environment, err = Locate(ctx, s, s.View, target.Body.Environment)
	} else if target, _, err = Reelaborate(ctx, s, target, attempt.Limits); err == nil {
		environment, err = Current(ctx, s)
	}
	if err != nil {
		return Judged{}, err
	}
	verdict, err := Judge(s).Check(ctx, lean.Request{
		Env: environment.Lean, Statement: source, Theorem: target.Body.Theorem, Proof: attempt.Proof.Data,
		Tactics: attempt.Tactics, Refute: attempt.Refute, Axioms: allowedAxioms(s, attempt.Bind), Limits: attempt.Limits.For(s),
	})
	if err != nil {
		return Judged{}, err
	}
	if verdict.Outcome == object.Accepted {
		if verdict.StatementHash != target.Body.StatementHash {
			return Judged{}, statementChanged(target.Body)
		}
		if err := bindAxioms(s, verdict.Axioms); err != nil {
			return Judged{}, err
		}
	}
	return Seal(ctx, s, environment, target, verdict, attempt.Details)
}

// TryDeclaration judges the built declaration that a target is bound to, and records no evidence yet.
func TryDeclaration(ctx context.Context, s *porcelain.Session, environment Environment, target Target, d lean.Declaration, limits Limits) (Judged, error) {
	verdict, err := Judge(s).CheckDeclaration(ctx, environment.Lean, d, target.Body.StatementHash, allowedAxioms(s, true), limits.For(s))
	if err == nil {
		err = bindAxioms(s, verdict.Axioms)
	}
	if err != nil {
		return Judged{}, err
	}
	return Seal(ctx, s, environment, target, verdict, Details{})
}

func allowedAxioms(s *porcelain.Session, bind bool) []object.Axiom {
	allowed := s.Policy.Allowlist()
	if bind && !s.Agent {
		for _, name := range s.Policy.Unbound() {
			allowed = append(allowed, object.Axiom{Name: name})
		}
	}
	return allowed
}

// bindAxioms ties each named axiom to what it stated at its first use.
func bindAxioms(s *porcelain.Session, used []object.Axiom) error {
	isUnbound := func(p *verify.Policy, axiom object.Axiom) bool { return slices.Contains(p.Unbound(), axiom.Name) }
	if !slices.ContainsFunc(used, func(axiom object.Axiom) bool { return isUnbound(&s.Policy, axiom) }) {
		return nil
	}
	return s.ChangePolicy(func(policy *verify.Policy) error {
		for _, axiom := range used {
			if isUnbound(policy, axiom) {
				policy.Assumptions = append(policy.Assumptions, axiom)
				s.Notef("the policy now admits the axiom %s only as this proof states it", axiom.Name)
			}
		}
		return nil
	})
}

// Replay sends the stored terms of accepted evidence through the checker, under
// the reader's axioms. It needs no store and runs none of the author's code.
// Accepted means that the terms settle the statement with the recorded hash;
// whether as a proof or a refutation is the verdict's to say, not the record's.
func Replay(ctx context.Context, s *porcelain.Session, from object.Getter, version object.Record, policy verify.Policy, limits Limits) (Judged, error) {
	evidence, err := object.Load[*object.Evidence](from, version.Body)
	if err != nil {
		return Judged{}, err
	}
	if !evidence.Settles() {
		return Judged{}, object.Invalidf("evidence %s holds no accepted proof", version.CID).WithRemedy("`mcl status` lists a claim's accepted results")
	}
	environment, terms, err := locateTerms(ctx, s, from, evidence.Environment, evidence.Check.Terms, version.About)
	if err != nil {
		return Judged{}, err
	} else if terms == evidence.Check.Terms {
		return ReplayIn(ctx, s, environment, from, version, evidence, policy, limits)
	}
	check, whole := *evidence.Check, *evidence
	check.Terms, whole.Check = terms, &check
	judged, err := ReplayIn(ctx, s, environment, from, version, &whole, policy, limits.Generous())
	if err == nil {
		// The closure stays an object of its own, so that a later release need not carry it.
		judged.verdict.Terms, err = object.LoadFile(from, evidence.Check.Terms)
	}
	return judged, err
}

// ReplayIn is [Replay] in an environment that need not be the evidence's own.
// That is sound, since the statement hash covers every definition that it reaches.
func ReplayIn(ctx context.Context, s *porcelain.Session, environment Environment, from object.Getter, version object.Record,
	evidence *object.Evidence, policy verify.Policy, limits Limits) (Judged, error) {
	check := evidence.Check
	terms, err := object.LoadFile(from, check.Terms)
	if err != nil {
		return Judged{}, err
	}
	verdict, err := Judge(s).Replay(ctx, lean.Replay{
		Env: environment.Lean, Terms: terms, Theorem: check.Theorem, StatementHash: check.StatementHash,
		Axioms: policy.Allowlist(), Limits: limits.For(s),
	})
	if err != nil {
		return Judged{}, err
	}
	verdict.Terms = terms
	judged, err := seal(ctx, s, environment, verdict, Details{
		Witness: check.Witness, Facts: check.Facts, Minimality: check.Minimality,
		Restricted: version.Restricted, License: version.License,
	})
	judged.about, judged.subject, judged.theorem, judged.statementHash = version.About, evidence.Subject, check.Theorem, check.StatementHash
	judged.replays, judged.proof = version.Body, check.Proof
	return judged, err
}
