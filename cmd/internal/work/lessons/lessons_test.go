package lessons_test

import (
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/lesson"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/lessons"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/verify"
)

func unit(name string, hard ...string) lesson.Draft {
	return lesson.Draft{Name: name, Type: object.UnitMotivation, Text: "On " + name, Fields: lesson.Fields{
		Title: name, Target: "sum", Audience: lesson.List{"school"}, Objectives: lesson.List{"See why"}, Grounds: lesson.List{"sum"}, Hard: hard,
	}}
}

func course(t *testing.T) *work.Store {
	s := NewStore(t)
	Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "sum", Text: "A sum."}))
	_, _, err := lessons.Import(s, []lesson.Draft{unit("second", "first"), unit("first"), {Name: "idea", Text: "An idea.", Fields: lesson.Fields{Title: "Idea"}}}, false)
	Check(err)
	return s
}

func TestARouteFollowsPrerequisitesAndSkipsWhatIsHidden(t *testing.T) {
	s := course(t)
	if steps := Must(lessons.Path(s, "second", "", nil)).Steps; len(steps) != 2 || steps[0].Name != "first" {
		t.Fatalf("the route is %+v", steps)
	}
	_, err := lessons.Link(s, "first", object.EdgeHardPrerequisite, "second", false)
	Refused(t, query.CodePrerequisiteCycle, err)
	Must(claims.Mark(s, "first", claims.Marking{Marks: claims.Marks{Restricted: true}}))
	if steps := Must(lessons.Path(AsAgent(s, "bot"), "second", "", nil)).Steps; len(steps) != 1 {
		t.Errorf("an agent's route is %+v", steps)
	}
	Must(lessons.Link(s, "second", object.EdgeHardPrerequisite, "first", true))
	if steps := Must(lessons.Path(s, "second", "", nil)).Steps; len(steps) != 1 {
		t.Errorf("without the link it is %+v", steps)
	}
}

func TestALessonIsReviewedByAnotherAndGoesStale(t *testing.T) {
	s := course(t)
	if own := Must(lessons.Review(s, "first", true, "", Trust(t, s, "alice", verify.Reviewer))); own.Note == "" {
		t.Errorf("its author's review gave %+v", own)
	}
	if other := Must(lessons.Review(s, "first", true, "", Trust(t, s, "bob", verify.Reviewer))); other.Note != "" || other.State != "reviewed" {
		t.Errorf("another's gave %+v", other)
	}
	Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "sum", Text: "Another sum."}))
	_, _, err := lessons.Import(s, []lesson.Draft{unit("first")}, false)
	if found := Must(lessons.Validate(s, "first")); err != nil || found.ExitCode() != 1 || found.Findings[0].Fault != lesson.Stale {
		t.Errorf("after a rewording: %+v, %v", found, err)
	}
}

func TestAnAnswerIsJudged(t *testing.T) {
	s, exercise := course(t), unit("try")
	exercise.Type, exercise.Exercise = object.UnitExercise, "theorem small : 1 < 2 := sorry"
	_, _, err := lessons.Propose(s, exercise)
	Check(err)
	for tactics, want := range map[string]object.Outcome{"decide": object.Accepted, "sorry": object.Rejected} {
		if got := Must(lessons.Answer(t.Context(), Judge(s), "try", judge.Attempt{Tactics: tactics})).Verdict; got != want {
			t.Errorf("%s is %s", tactics, got)
		}
	}
}
