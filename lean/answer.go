package lean

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// Answers returns the text that follows `:=` in each of a file's named definitions.
// In a question that is sorry; in a solution, the answer. It also gives the theorem's full name.
func (j *Judge) Answers(ctx context.Context, env Environment, source []byte, theorem string, names []string, limits Limits) (answers []string, fullName string, err error) {
	source = plainLines(source)
	places, fullName, err := j.answerPlaces(ctx, env, source, theorem, names, limits)
	for _, place := range places {
		answers = append(answers, place.of(source))
	}
	return answers, fullName, err
}

// Fill writes answers into a question's named definitions, and changes nothing
// else. The result is a new statement, and needs a review of its own.
func (j *Judge) Fill(ctx context.Context, env Environment, question []byte, theorem string, names, answers []string, limits Limits) ([]byte, error) {
	question = plainLines(question)
	if len(answers) != len(names) {
		return nil, object.Invalidf("%d answers were given for %s", len(answers), strings.Join(names, ", ")).WithRemedy("give one for each")
	}
	places, theorem, err := j.answerPlaces(ctx, env, question, theorem, names, limits)
	if err != nil {
		return nil, err
	}
	var edits []edit
	for i, place := range places {
		edits = append(edits, edit{place, strings.TrimSpace(string(plainLines([]byte(answers[i]))))})
	}
	filled := edited(question, edits)
	// An answer that Lean reads as more than one value has added commands of its own.
	readBack, _, err := j.Answers(ctx, env, filled, theorem, names, limits)
	for i, answer := range readBack {
		if answer != strings.TrimSpace(string(plainLines([]byte(answers[i])))) {
			return nil, object.Errorf(object.BadInput, CodeUnsuitable, "the answer for %s is not one Lean term", names[i]).
				WithRemedy("give the value alone, with no comment or declaration after it")
		}
	}
	return filled, err
}

func (j *Judge) answerPlaces(ctx context.Context, env Environment, source []byte, theorem string, names []string, limits Limits) ([]span, string, error) {
	l, err := j.listCommands(ctx, env, source, theorem, limits)
	if err != nil {
		return nil, "", statementError(err)
	}
	var places []span
	for _, name := range names {
		i := slices.IndexFunc(l.Commands, func(c listedCommand) bool { return c.Declares == name })
		if i < 0 || i == len(l.Commands)-1 || l.Commands[i].Value == nil {
			return nil, "", object.Errorf(object.BadInput, CodeUnsuitable, "no `def %s ... := ...` comes before %s", name, l.Theorem).
				WithRemedy("name the definition as the file spells it")
		}
		places = append(places, *l.Commands[i].Value)
	}
	return places, l.Theorem, nil
}

// answered is the checker's account of a theorem that fills in some holes.
type answered struct {
	Hash    string   `json:"hash"`    // of the question: the theorem without their values
	Repeats []string `json:"repeats"` // the holes whose values hold what was asked for
}

func (j *Judge) question(ctx context.Context, env Environment, terms []byte, theorem string, holes []string, limits Limits) (a answered, err error) {
	args := struct {
		termsArgs
		Holes []string `json:"holes"`
	}{termsArgs{string(terms), theorem}, holes}
	_, err = j.askChecker(ctx, env, terms, limits, "question", args, &a)
	return a, err
}

func (a answered) flag(v *Verdict) {
	if v.Outcome == object.Accepted && len(a.Repeats) > 0 {
		v.RepeatsQuestion = true
		v.Warnings = append(v.Warnings, "the value of "+printable(strings.Join(a.Repeats, ", "))+" repeats the question")
	}
}

// FlagRepeats marks an accepted verdict if the value of one of those definitions only repeats the question.
func (j *Judge) FlagRepeats(ctx context.Context, env Environment, v *Verdict, holes []string, limits Limits) error {
	if v.Outcome != object.Accepted {
		return nil
	}
	a, err := j.question(ctx, env, v.Terms, v.Theorem, holes, limits)
	a.flag(v)
	return libraryError(err, "the answer could not be read")
}

// badAnswer blames the answer for the refusal of a filled statement, whose question has been read.
func badAnswer(err error) error {
	r, ok := errors.AsType[*refusal](err)
	if !ok {
		return err
	}
	reason := r.Reason
	if reason == reasonAmbiguousTheorem {
		reason = object.ReasonMissingTheorem
	}
	bad := refuse(reason, "the statement cannot be read with this answer: %s", r.explain(statementFile))
	bad.passing = r.passing
	return bad
}
