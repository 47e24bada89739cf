package pedagogy

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/lessons"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "pedagogy show",
		Summary: "Print a lesson, or the Lean statement of its exercise",
		Example: "mcl pedagogy show even-sum\nmcl pedagogy show even-sum --lean > Answer.lean",
		Needs:   porcelain.Reading,
	}, func(_ context.Context, s *porcelain.Session, in showInput) (lessonPage, error) {
		unit, err := lessons.Load(s.Store, in.Ref, in.Lean)
		return lessonPage{unit, in.Lean}, err
	}, printLesson)
	porcelain.Register(porcelain.Action{
		Name:    "pedagogy answer",
		Summary: "Have the judge mark an answer to an exercise",
		Help:    "The answer is judged as any proof is, and is not recorded. Exit 0 means correct, 1 wrong, and 3 that the judge could not tell.",
		Example: "mcl pedagogy answer even-sum Answer.lean\n" + `mcl pedagogy answer even-sum --by "induction n <;> grind [evenSum]"`,
		Needs:   porcelain.LeanReading,
	}, func(ctx context.Context, s *porcelain.Session, in answerInput) (judge.Result, error) {
		return lessons.Answer(ctx, s.Judge(in.Limits), in.Ref, judge.Attempt{Proof: in.Proof, Tactics: in.By})
	}, (*porcelain.Printer).Verdict)
}

type showInput struct {
	Ref  string `json:"ref" arg:"UNIT" help:"the unit"`
	Lean bool   `json:"lean" help:"print only its Lean statement"`
}

type lessonPage struct {
	Unit     *object.Unit `json:"unit"`
	onlyLean bool
}

func printLesson(p *porcelain.Printer, l lessonPage) {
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

type answerInput struct {
	Ref   string    `json:"ref" arg:"UNIT" help:"the exercise"`
	Proof work.File `json:"proof" arg:"[ANSWER]" help:"its Lean statement, with a proof in place of sorry"`
	By    string    `json:"by" help:"tactics to put in place of the statement's sorry"`
	porcelain.Limits
}
