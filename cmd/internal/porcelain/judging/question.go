package judging

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// Pose reads a statement whose named definitions a solver is to fill in. It has no hash until they are.
func Pose(ctx context.Context, s *porcelain.Session, file porcelain.File, theorem string, answers []string, limits Limits) (Elaborated, error) {
	environment, err := Current(ctx, s)
	if err != nil {
		return Elaborated{}, err
	}
	_, theorem, err = Judge(s).Answers(ctx, environment.Lean, file.Data, theorem, answers, limits.For(s))
	return Elaborated{Statement: lean.Statement{Theorem: theorem}, Source: file.Data, Answers: answers}, NameStatement(err, file.Name)
}

func (e Elaborated) saveQuestion(w *porcelain.Writer, body *object.Formalization) (err error) {
	*body = object.Formalization{
		Claim: body.Claim, Notes: body.Notes, Original: body.Original, System: object.SystemLean4,
		Theorem: e.Theorem, Answers: e.Answers, Needs: "a value for " + strings.Join(e.Answers, ", "),
	}
	body.Source, err = object.SaveFile(w.Tx, e.Source)
	return err
}

// On moves a verdict to the version of its formalization that holds the answers it was about.
func (j Judged) On(filled Target) Judged {
	j.subject, j.theorem = filled.Formalization.Body, filled.Body.Theorem
	return j
}
