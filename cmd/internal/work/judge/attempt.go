package judge

import (
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Problem is a statement file, with the environment to read it in.
type Problem struct {
	Environment Environment
	Statement   []byte
	// Theorem may be empty if only one ends in sorry.
	Theorem string
}

// An Attempt is a proof or refutation to be judged.
type Attempt struct {
	// Proof is a whole file; Tactics go where the statement's sorry is.
	Proof   work.File
	Tactics string
	Refute  bool
	// Fresh judges it anew, whatever is remembered.
	Fresh bool
	// VerdictOnly, Holes and Filled are those of [lean.Request], for an attempt that is never recorded.
	VerdictOnly bool
	Holes       []string
	Filled      []byte
	// Bind lets this attempt fix the statement of an axiom that the policy only names.
	Bind bool
	// Uses are lemmas to declare and import. Declared are lemmas to import, which the proof declares itself.
	Uses, Declared []Lemma
	Details
}

func (j *Judge) request(p Problem, attempt Attempt) lean.Request {
	return lean.Request{
		Env: p.Environment.Lean, Statement: p.Statement, Theorem: p.Theorem, Proof: attempt.Proof.Data, Tactics: attempt.Tactics,
		Refute: attempt.Refute, Fresh: attempt.Fresh, Axioms: j.allowedAxioms(attempt.Bind), Limits: j.bounds(),
	}
}

// Verdict judges an attempt that will never be recorded.
func (j *Judge) Verdict(ctx context.Context, p Problem, attempt Attempt) (lean.Verdict, error) {
	r := j.request(p, attempt)
	r.VerdictOnly, r.Holes, r.Filled = attempt.VerdictOnly, attempt.Holes, attempt.Filled
	verdict, _, err := ask(ctx, j.offRecord(), r, attempt)
	return verdict, err
}

// ask has a checker judge an attempt, and gives the lemmas that it cites.
func ask(ctx context.Context, checker *lean.Judge, r lean.Request, attempt Attempt) (verdict lean.Verdict, cited []Lemma, err error) {
	all, lemmas := attempt.lemmas()
	verdict, err = checker.CheckWithLemmas(ctx, r, lemmas)
	var open []string
	for _, place := range verdict.Lemmas {
		if cited = append(cited, all[place]); all[place].IsOpen() {
			open = append(open, all[place].Claim)
		}
	}
	if verdict.Reason == object.ReasonOpenLemma && len(open) > 0 {
		verdict.Detail = "the proof waits for " + strings.Join(open, ", ")
	}
	return verdict, cited, err
}

// TryProblem judges an attempt on a statement that need not be stored. [Judged.On] says what it is evidence about.
func (j *Judge) TryProblem(ctx context.Context, p Problem, attempt Attempt) (Judged, error) {
	verdict, cited, err := ask(ctx, j.forRecord(), j.request(p, attempt), attempt)
	if err != nil {
		return Judged{}, err
	}
	judged, err := j.seal(ctx, p.Environment, verdict, attempt.Details)
	judged.cited, judged.lemmas = cited, Mentions(cited)
	return judged, err
}

// ProblemOf returns a target's statement, and first has Lean read it if it was stored unread.
func (j *Judge) ProblemOf(ctx context.Context, target *Target) (p Problem, err error) {
	if p.Statement, err = target.Source(j.store.View); err != nil {
		return p, err
	}
	if target.Body.Elaborated() {
		p.Environment, err = j.Locate(ctx, j.store.View, target.Body.Environment)
	} else if len(target.Body.Answers) > 0 {
		err = errUnanswered(*target)
	} else if *target, _, err = j.Reelaborate(ctx, *target); err == nil {
		p.Environment, err = j.Current(ctx)
	}
	p.Theorem = target.Body.Theorem
	return p, err
}

// Try judges an attempt on a target and records no evidence yet, so that the
// caller can record it in one update with writes of its own.
func (j *Judge) Try(ctx context.Context, target Target, attempt Attempt) (Judged, error) {
	p, err := j.ProblemOf(ctx, &target)
	if err != nil {
		return Judged{}, err
	}
	judged, err := j.TryProblem(ctx, p, attempt)
	if err == nil && judged.verdict.Outcome == object.Accepted {
		if judged.verdict.StatementHash != target.Body.StatementHash {
			return Judged{}, statementChanged(target.Body)
		}
		err = j.bindAxioms(judged.verdict.Axioms)
	} else if err == nil && judged.verdict.Reason == object.ReasonElaborationFailed {
		j.noteNewOptions(ctx, p.Environment)
	}
	return judged.On(target), err
}

// Check judges an attempt on a target and records the verdict, good or bad. It then completes the proofs that waited for it.
func (j *Judge) Check(ctx context.Context, target Target, attempt Attempt) (Result, error) {
	result, err := j.checkOnly(ctx, target, attempt)
	if err == nil && result.Verdict == object.Accepted {
		result.Completed = j.Complete(ctx, target.Claim.Entity)
	}
	return result, err
}

func (j *Judge) checkOnly(ctx context.Context, target Target, attempt Attempt) (result Result, err error) {
	judged, err := j.Try(ctx, target, attempt)
	if err != nil {
		return Result{}, err
	}
	err = j.store.Write(func(w *work.Writer) (err error) {
		result, err = judged.recordResult(w, attempt.Proof.Name)
		return err
	})
	return result, err
}

func (j *Judge) allowedAxioms(bind bool) []object.Axiom {
	allowed := j.policy.Allowlist()
	if bind && !j.store.Agent {
		for _, name := range j.policy.Unbound() {
			allowed = append(allowed, object.Axiom{Name: name})
		}
	}
	return allowed
}

// bindAxioms ties each named axiom to what it stated at its first use.
func (j *Judge) bindAxioms(used []object.Axiom) error {
	isUnbound := func(p *verify.Policy, axiom object.Axiom) bool { return slices.Contains(p.Unbound(), axiom.Name) }
	if !slices.ContainsFunc(used, func(axiom object.Axiom) bool { return isUnbound(j.policy, axiom) }) {
		return nil
	}
	return j.store.ChangePolicy(func(policy *verify.Policy) error {
		for _, axiom := range used {
			if isUnbound(policy, axiom) {
				policy.Assumptions = append(policy.Assumptions, axiom)
				j.store.Notef("the policy now admits the axiom %s only as this proof states it", axiom.Name)
			}
		}
		return nil
	})
}
