package judge

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// Pose reads a statement whose named definitions a solver is to fill in. It has no hash until they are.
func (j *Judge) Pose(ctx context.Context, file work.File, theorem string, answers []string) (Elaborated, error) {
	environment, err := j.Current(ctx)
	if err != nil {
		return Elaborated{}, err
	}
	_, theorem, err = j.lean.Answers(ctx, environment.Lean, file.Data, theorem, answers, j.bounds())
	return Elaborated{Statement: lean.Statement{Theorem: theorem}, Source: file.Data, Answers: answers}, NameStatement(err, file.Name)
}

func (e Elaborated) saveQuestion(w *work.Writer, body *object.Formalization) (err error) {
	*body = object.Formalization{
		Claim: body.Claim, Notes: body.Notes, Original: body.Original, System: object.SystemLean4,
		Theorem: e.Theorem, Answers: e.Answers, Needs: "a value for " + strings.Join(e.Answers, ", "),
	}
	body.Source, err = object.SaveFile(w.Tx, e.Source)
	return err
}

// CheckAnswers judges an attempt on a question with its answers filled in, which
// a proof file supplies if none is given. Only if the kernel accepts does the
// filled statement become the formalization's next version, with the solver among its authors.
func (j *Judge) CheckAnswers(ctx context.Context, question Target, answers []string, attempt Attempt) (result Result, err error) {
	if attempt.Refute {
		return result, object.Invalidf("refuting one answer does not settle %s", question.Claim.Label()).WithRemedy("give an answer that can be proved")
	}
	statement, err := j.fill(ctx, question, answers, attempt.Proof)
	if err != nil {
		return result, err
	}
	attempt.Bind = false
	judged, err := j.TryProblem(ctx, Problem{statement.Environment, statement.Source, statement.Theorem}, attempt)
	if err == nil {
		err = j.lean.FlagRepeats(ctx, statement.Environment.Lean, &judged.verdict, inNamespaceOf(statement.Theorem, question.Body.Answers), j.bounds())
	}
	if err != nil {
		return result, err
	}
	err = j.store.Write(func(w *work.Writer) (err error) {
		if judged.verdict.Outcome == object.Accepted {
			if question, _, err = statement.replace(w, question); err != nil {
				return err
			}
		}
		result, err = judged.On(question).recordResult(w, attempt.Proof.Name)
		return err
	})
	return result, err
}

// inNamespaceOf lists the full names that definitions before a theorem may have.
func inNamespaceOf(theorem string, names []string) (full []string) {
	parts := strings.Split(theorem, ".")
	for depth := range parts {
		for _, name := range names {
			full = append(full, strings.Join(append(parts[:depth:depth], name), "."))
		}
	}
	return full
}

func (j *Judge) fill(ctx context.Context, question Target, answers []string, proof work.File) (Elaborated, error) {
	source, err := question.Source(j.store.View)
	if err != nil {
		return Elaborated{}, err
	}
	environment, err := j.Current(ctx)
	if err != nil {
		return Elaborated{}, err
	}
	body := question.Body
	switch {
	case len(answers) > 0:
	case proof.Given():
		answers, _, err = j.lean.Answers(ctx, environment.Lean, proof.Data, body.Theorem, body.Answers, j.bounds())
	case body.Elaborated():
		answers, _, err = j.lean.Answers(ctx, environment.Lean, source, body.Theorem, body.Answers, j.bounds())
	default:
		err = errUnanswered(question)
	}
	if err == nil {
		source, err = j.lean.Fill(ctx, environment.Lean, source, body.Theorem, body.Answers, answers, j.bounds())
	}
	if err != nil {
		return Elaborated{}, NameStatement(err, proof.Name)
	}
	return j.ElaborateProblem(ctx, Problem{environment, source, body.Theorem})
}

func errUnanswered(question Target) error {
	return object.Invalidf("%s asks for a value of %s", question.Claim.Label(), strings.Join(question.Body.Answers, ", ")).
		WithRemedy("define it in a proof file, or use `mcl check` with --answer and --by")
}
