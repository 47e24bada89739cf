package proofs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Check judges an attempt on the statement that ref names, and records the verdict.
// The attempt may be given as a witness, or may fill in answers.
func Check(ctx context.Context, j *judge.Judge, ref, witness string, answers []string, attempt judge.Attempt, uses ...string) (judge.Result, error) {
	target, err := judge.TargetOf(j.Store().View, ref)
	if err != nil {
		return judge.Result{}, err
	}
	if attempt.Uses, err = j.Library(target, attempt.Restricted).Load(uses); err != nil {
		return judge.Result{}, err
	}
	open, err := takesAnswers(j.Store(), target)
	switch {
	case err != nil:
		return judge.Result{}, err
	case len(answers) > 0 && (!open || witness != ""):
		return judge.Result{}, object.Invalidf("an answer needs tactics, and a statement with an open answer hole").
			WithRemedy("declare the hole with `mcl add NAME --lean Statement.lean --answer-hole DEFINITION`")
	case witness != "":
		return checkWitness(ctx, j, target, witness, attempt)
	case open:
		return j.CheckAnswers(ctx, target, answers, attempt)
	}
	return j.Check(ctx, target, attempt)
}

// CheckAlone judges an attempt on a statement file, and records nothing.
func CheckAlone(ctx context.Context, j *judge.Judge, statement work.File, theorem string, attempt judge.Attempt) (judge.Result, error) {
	policy, err := j.Store().NearestPolicy()
	if err != nil {
		return judge.Result{}, err
	}
	j = j.Under(policy)
	environment, err := j.Current(ctx)
	if err != nil {
		return judge.Result{}, err
	}
	verdict, err := j.Verdict(ctx, judge.Problem{Environment: environment, Statement: statement.Data, Theorem: theorem}, attempt)
	return judge.NewResult(verdict, attempt.Proof.Name), judge.NameStatement(err, statement.Name)
}

// takesAnswers reports whether an attempt on the target fills in answers: it has holes for them, and no review has fixed them.
func takesAnswers(s *work.Store, target judge.Target) (bool, error) {
	if len(target.Body.Answers) == 0 {
		return false, nil
	}
	status, err := s.Status(target.Claim.Entity)
	return !slices.ContainsFunc(status.Statements, func(statement verify.Statement) bool {
		return statement.Entity == target.Formalization.Entity && statement.Fidelity == verify.Verified && statement.Verification.Checked()
	}), err
}

func checkWitness(ctx context.Context, j *judge.Judge, target judge.Target, values string, attempt judge.Attempt) (judge.Result, error) {
	problem, err := j.ProblemOf(ctx, &target)
	if err != nil {
		return judge.Result{}, err
	}
	candidate, err := j.Witness(ctx, problem, values)
	if err != nil {
		return judge.Result{}, err
	}
	if attempt.Refute && !candidate.Refutes {
		return judge.Result{}, object.Invalidf("a witness can prove %s, and cannot refute it", target.Body.Theorem).WithRemedy("leave out --refute")
	}
	result, err := j.Check(ctx, target, attempt.With(candidate))
	// Lean's messages are about a file that the user never saw. The evidence keeps them.
	result.Diagnostics = []object.Diagnostic{}
	if result.Reason == object.ReasonElaborationFailed {
		result.Detail = fmt.Sprintf("the kernel did not confirm that %s %s %s, which takes: %s",
			values, settles(candidate.Refutes), target.Body.Theorem, strings.Join(candidate.Facts, "; "))
	}
	return result, err
}

func settles(refutes bool) string {
	if refutes {
		return "refutes"
	}
	return "proves"
}
