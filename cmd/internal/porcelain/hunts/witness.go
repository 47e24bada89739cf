package hunts

import (
	"context"
	"fmt"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

var leanWrites = porcelain.Needs{Store: porcelain.Writes, Daemon: true}

// requestFor describes a target's statement to the judge, and first has Lean read it if it was stored unread.
func requestFor(ctx context.Context, s *porcelain.Session, target *judging.Target, limits judging.Limits) (lean.Request, error) {
	source, err := target.Source(s.View)
	if err != nil {
		return lean.Request{}, err
	}
	if !target.Body.Elaborated() && len(target.Body.Answers) > 0 {
		return lean.Request{}, errUnanswered(*target)
	}
	var environment judging.Environment
	if target.Body.Elaborated() {
		environment, err = judging.Locate(ctx, s, s.View, target.Body.Environment)
	} else if *target, _, err = judging.Reelaborate(ctx, s, *target, limits); err == nil {
		environment, err = judging.Current(ctx, s)
	}
	return lean.Request{Env: environment.Lean, Statement: source, Theorem: target.Body.Theorem, Limits: limits.For(s)}, err
}

// attemptOf puts a candidate in place of an attempt's proof.
func attemptOf(candidate lean.Candidate, attempt judging.Attempt) judging.Attempt {
	values := make([]string, len(candidate.Witness))
	for i, variable := range candidate.Witness {
		values[i] = variable.Value
	}
	attempt.Proof, attempt.Refute = porcelain.File{Data: candidate.Proof}, candidate.Refutes
	attempt.Witness, attempt.Facts = strings.Join(values, ", "), candidate.Facts
	return attempt
}

// Check is [judging.Check] for an attempt that may be given as a witness, or may fill in answers.
func Check(ctx context.Context, s *porcelain.Session, target judging.Target, witness string, answers []string, attempt judging.Attempt) (judging.Result, error) {
	open, err := takesAnswers(s, target)
	switch {
	case err != nil:
		return judging.Result{}, err
	case len(answers) > 0 && (!open || witness != ""):
		return judging.Result{}, object.Invalidf("an answer needs tactics, and a statement with an open answer hole").
			WithRemedy("declare the hole with `mcl add NAME --lean Statement.lean --answer-hole DEFINITION`")
	case witness != "":
		return checkWitness(ctx, s, target, witness, attempt)
	case open:
		return checkAnswers(ctx, s, target, answers, attempt)
	}
	return judging.Check(ctx, s, target, attempt)
}

func checkWitness(ctx context.Context, s *porcelain.Session, target judging.Target, values string, attempt judging.Attempt) (judging.Result, error) {
	request, err := requestFor(ctx, s, &target, attempt.Limits)
	if err != nil {
		return judging.Result{}, err
	}
	candidate, err := judging.Judge(s).Witness(ctx, request, values)
	if err != nil {
		return judging.Result{}, err
	}
	if attempt.Refute && !candidate.Refutes {
		return judging.Result{}, object.Invalidf("a witness can prove %s, and cannot refute it", target.Body.Theorem).WithRemedy("leave out --refute")
	}
	result, err := judging.Check(ctx, s, target, attemptOf(candidate, attempt))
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
