package hunts

import (
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// takesAnswers reports whether an attempt on the target fills in answers: it has holes for them, and no review has fixed them.
func takesAnswers(s *porcelain.Session, target judging.Target) (bool, error) {
	if len(target.Body.Answers) == 0 {
		return false, nil
	}
	status, err := s.Status(target.Claim.Entity)
	return !slices.ContainsFunc(status.Statements, func(statement verify.Statement) bool {
		return statement.Entity == target.Formalization.Entity && statement.Fidelity == verify.Verified && statement.Verification.Checked()
	}), err
}

// checkAnswers judges an attempt on a question with its answers filled in, which
// a proof file supplies if none is given. Only if the kernel accepts does the
// filled statement become the formalization's next version, with the solver among its authors.
func checkAnswers(ctx context.Context, s *porcelain.Session, question judging.Target, answers []string, attempt judging.Attempt) (judging.Result, error) {
	if attempt.Refute {
		return judging.Result{}, object.Invalidf("refuting one answer does not settle %s", question.Claim.Label()).WithRemedy("give an answer that can be proved")
	}
	statement, err := fill(ctx, s, question, answers, attempt)
	if err != nil {
		return judging.Result{}, err
	}
	verdict, err := judging.Judge(s).Check(ctx, lean.Request{
		Env: statement.Environment.Lean, Statement: statement.Source, Theorem: statement.Theorem,
		Proof: attempt.Proof.Data, Tactics: attempt.Tactics, Axioms: s.Policy.Allowlist(), Limits: attempt.Limits.For(s),
	})
	if err != nil {
		return judging.Result{}, err
	}
	judged, err := judging.Seal(ctx, s, statement.Environment, question, verdict, attempt.Details)
	if err != nil {
		return judging.Result{}, err
	}
	result := judging.NewResult(verdict, attempt.Proof.Name)
	err = s.Write(func(w *porcelain.Writer) error {
		if verdict.Outcome == object.Accepted {
			filled, err := recordAnswer(w, question, statement)
			if err != nil {
				return err
			}
			judged = judged.On(filled)
		}
		evidence, err := judged.Record(w)
		if err != nil {
			return err
		}
		return result.AddStanding(w, s.Policy, question.Claim.Entity, evidence)
	})
	return result, err
}

func fill(ctx context.Context, s *porcelain.Session, question judging.Target, answers []string, attempt judging.Attempt) (judging.Elaborated, error) {
	source, err := question.Source(s.View)
	if err != nil {
		return judging.Elaborated{}, err
	}
	environment, err := judging.Current(ctx, s)
	if err != nil {
		return judging.Elaborated{}, err
	}
	judge, body, limits := judging.Judge(s), question.Body, attempt.Limits.For(s)
	switch {
	case len(answers) > 0:
	case attempt.Proof.Given():
		answers, _, err = judge.Answers(ctx, environment.Lean, attempt.Proof.Data, body.Theorem, body.Answers, limits)
	case body.Elaborated():
		answers, _, err = judge.Answers(ctx, environment.Lean, source, body.Theorem, body.Answers, limits)
	default:
		err = errUnanswered(question)
	}
	if err == nil {
		source, err = judge.Fill(ctx, environment.Lean, source, body.Theorem, body.Answers, answers, limits)
	}
	if err != nil {
		return judging.Elaborated{}, judging.NameStatement(err, attempt.Proof.Name)
	}
	return judging.Elaborate(ctx, s, porcelain.File{Data: source}, body.Theorem, attempt.Limits)
}

func errUnanswered(question judging.Target) error {
	return object.Invalidf("%s asks for a value of %s", question.Claim.Label(), strings.Join(question.Body.Answers, ", ")).
		WithRemedy("define it in a proof file, or use `mcl check` with --answer and --by")
}

func recordAnswer(w *porcelain.Writer, question judging.Target, statement judging.Elaborated) (judging.Target, error) {
	body := *question.Body
	if err := w.Unmoved(question.Formalization); err != nil {
		return question, err
	}
	if err := statement.Save(w, &body); err != nil {
		return question, err
	}
	written, err := w.Put(porcelain.Draft{Entity: question.Formalization.Entity, Body: &body})
	return judging.Target{Claim: question.Claim, Formalization: written.Record, Body: &body}, err
}
