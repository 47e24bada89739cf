// Package problems reads a benchmark that has one Lean file for each problem, as PutnamBench does.
package problems

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/object"
)

// Format reads each file as a claim, known by the file's name.
var Format = ingest.Format{Name: name, Holds: "Lean files with a theorem to prove", Units: []string{"problems", "claims", "answer_holes"}, Read: read}

const name = "problems"

func read(in *ingest.Input) error {
	files := map[string]int{}
	for _, file := range in.All(".lean") {
		files[stem(file)]++
	}
	return in.Each([]string{".lean"}, func(file string) error {
		text, err := in.Text(file)
		if err != nil {
			return err
		}
		if _, err := leantext.Parse(text); err != nil {
			return err
		}
		problem := leantext.Pose(text, "")
		if problem.Goal == nil {
			in.Warn(ingest.Place{File: file}, "skipped: it leaves no theorem to prove")
			return nil
		}
		id := stem(file)
		if files[id] > 1 {
			id = strings.TrimSuffix(file, path.Ext(file))
		}
		in.Add(record(id, ingest.Place{File: file, Line: (&ingest.Lines{Text: text}).At(problem.Goal.KeywordAt)}, problem))
		return nil
	})
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// givenAway matches the comments right after a hole, where PutnamBench has the answer.
var givenAway = regexp.MustCompile(`^(?:[ \t]*\n?[ \t]*--.*)+`)

func withoutAnswers(p leantext.Problem) string {
	source := p.Source
	for _, hole := range slices.Backward(p.Holes) {
		source = source[:hole.End] + givenAway.ReplaceAllString(source[hole.End:], "")
	}
	return source
}

func record(id string, at ingest.Place, p leantext.Problem) *ingest.Record {
	r := ingest.NewRecord(name, id, at)
	statement := &object.Formalization{Theorem: p.Goal.FullName, Needs: leantext.Needs(p.Imports)}
	source := withoutAnswers(p)
	for _, hole := range p.Holes {
		statement.Answers = append(statement.Answers, hole.Name)
	}
	if len(p.Holes) > 0 {
		statement.Needs += ", and a value for " + strings.Join(statement.Answers, ", ")
		r.Counts["answer_holes"]++
	}
	claim := &object.Claim{Text: cmp.Or(p.Goal.Doc, strings.TrimSpace(source))}
	if p.Goal.Doc == "" {
		claim.Normalization = []string{"the file gives only the Lean statement"}
	}
	r.Origin.Mentions = ingest.MentionsIn(p.Goal.Doc)
	r.Main(id, claim)
	statement.Source = r.Keep(source)
	r.Statement("statement", statement)
	r.Counts["problems"]++
	return r
}
