package pedagogy

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "pedagogy show",
		Summary: "Print a lesson, or the Lean statement of its exercise",
		Example: "mcl pedagogy show even-sum\nmcl pedagogy show even-sum --lean > Answer.lean",
		Needs:   porcelain.Needs{Store: porcelain.Reads},
	}, show)
	porcelain.Register(porcelain.Action{
		Name:    "pedagogy answer",
		Summary: "Have the judge mark an answer to an exercise",
		Help:    "The answer is judged as any proof is, and is not recorded. Exit 0 means correct, 1 wrong, and 3 that the judge could not tell.",
		Example: "mcl pedagogy answer even-sum Answer.lean\n" + `mcl pedagogy answer even-sum --by "induction n <;> grind [evenSum]"`,
		Needs:   porcelain.Needs{Store: porcelain.Reads, Daemon: true},
	}, answer, (*porcelain.Printer).Verdict)
}

func loadUnit(s *porcelain.Session, name string, needsExercise bool) (*object.Unit, error) {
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

type showInput struct {
	Ref  string `json:"ref" arg:"UNIT" help:"the unit"`
	Lean bool   `json:"lean" help:"print only its Lean statement"`
}

type lessonPage struct {
	Unit     *object.Unit `json:"unit"`
	onlyLean bool
}

func (l lessonPage) Text(p *porcelain.Printer) {
	if !l.onlyLean {
		p.Linef("%s %s", p.Bold(l.Unit.Title), p.Dim("("+string(l.Unit.Type)+")"))
		for _, objective := range l.Unit.Objectives {
			p.Linef("you will: %s", objective)
		}
		p.Linef("")
		p.Block("", l.Unit.Text)
	}
	if l.Unit.Exercise != nil {
		if !l.onlyLean {
			p.Linef("")
		}
		p.Block("", l.Unit.Exercise.Statement)
	}
}

func show(_ context.Context, s *porcelain.Session, in showInput) (lessonPage, error) {
	unit, err := loadUnit(s, in.Ref, in.Lean)
	return lessonPage{unit, in.Lean}, err
}

type answerInput struct {
	Ref   string    `json:"ref" arg:"UNIT" help:"the exercise"`
	Proof work.File `json:"proof" arg:"[ANSWER]" help:"its Lean statement, with a proof in place of sorry"`
	By    string    `json:"by" help:"tactics to put in place of the statement's sorry"`
	porcelain.Limits
}

func answer(ctx context.Context, s *porcelain.Session, in answerInput) (judge.Result, error) {
	if in.Proof.Given() == (in.By != "") {
		return judge.Result{}, work.Usagef("an answer is either a Lean file or tactics")
	}
	unit, err := loadUnit(s, in.Ref, true)
	if err != nil {
		return judge.Result{}, err
	}
	environment, err := s.Judge(in.Limits).Current(ctx)
	if err != nil {
		return judge.Result{}, err
	}
	verdict, err := s.Judge(in.Limits).Verdict(ctx, judge.Problem{Environment: environment, Statement: []byte(unit.Exercise.Statement), Theorem: unit.Exercise.Theorem},
		judge.Attempt{Proof: in.Proof, Tactics: in.By})
	return judge.NewResult(verdict, in.Proof.Name), judge.NameStatement(err, in.Ref)
}
