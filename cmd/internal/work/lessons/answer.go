package lessons

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
)

// Load reads a unit.
func Load(s *work.Store, name string, needsExercise bool) (*object.Unit, error) {
	head, err := s.Head(name, object.KindUnit)
	if err != nil {
		return nil, err
	}
	unit, err := object.Load[*object.Unit](s.View, head.Body)
	if err == nil && needsExercise && unit.Exercise == nil {
		err = object.Invalidf("%s has no Lean statement", head.Label()).WithObject(head.Label()).
			WithRemedy("name a Lean file under `lean:` in its front matter, and import it again")
	}
	return unit, err
}

// Answer has the judge mark an attempt at an exercise. Nothing is recorded.
func Answer(ctx context.Context, j *judge.Judge, ref string, in judge.Attempt) (judge.Result, error) {
	if in.Proof.Given() == (in.Tactics != "") {
		return judge.Result{}, work.Usagef("an answer is either a Lean file or tactics")
	}
	unit, err := Load(j.Store(), ref, true)
	if err != nil {
		return judge.Result{}, err
	}
	environment, err := j.Current(ctx)
	if err != nil {
		return judge.Result{}, err
	}
	verdict, err := j.Verdict(ctx, judge.Problem{Environment: environment, Statement: []byte(unit.Exercise.Statement), Theorem: unit.Exercise.Theorem}, in)
	return judge.NewResult(verdict, in.Proof.Name), judge.NameStatement(err, ref)
}
