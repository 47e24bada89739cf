package proofs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// A Line is one attempt of a batch. Other fields are ignored, so a dataset's rows can be given as they are.
type Line struct {
	// ID comes back with the answer. Without it, the name does.
	ID   json.RawMessage `json:"id,omitempty"`
	Name json.RawMessage `json:"name,omitempty"`
	// Statement is Lean text whose goal ends in sorry, or stops at `:=` or `:= by`.
	Statement string `json:"statement,omitempty"`
	// FormalStatement serves if there is no statement.
	FormalStatement string `json:"formal_statement,omitempty"`
	// Header is put before a statement or proof that does not start with it.
	Header string `json:"header,omitempty"`
	// Theorem names the goal, if several end in sorry.
	Theorem string `json:"theorem,omitempty"`
	// Proof is a whole Lean file.
	Proof *string `json:"proof,omitempty"`
	// By holds tactics, in place of a proof.
	By *string `json:"by,omitempty"`
	// Completion is a model's raw output, in place of a proof.
	Completion *string `json:"completion,omitempty"`
	// Answer is the value for the statement's hole, or a list with one for each.
	Answer json.RawMessage `json:"answer,omitempty"`
	// Refute says that the negation is proved.
	Refute bool `json:"refute,omitempty"`
	// Timeout is the time allowed: a number of seconds, or text such as "2m".
	Timeout json.RawMessage `json:"timeout,omitempty"`
	// CPU is the processor time allowed, written in the same way.
	CPU json.RawMessage `json:"cpu,omitempty"`
}

// An Answer is the verdict on one line.
type Answer struct {
	ID json.RawMessage `json:"id"`
	judge.Result
	// Seconds and CPUSeconds are what Lean spent on the proof, without its statement and imports.
	Seconds    float64 `json:"seconds"`
	CPUSeconds float64 `json:"cpu_seconds"`
	// Heartbeats are in the units of maxHeartbeats.
	Heartbeats int64 `json:"heartbeats"`
	// Error says why a line could not be judged.
	Error *object.Error `json:"error,omitempty"`
}

// LineOptions hold for every line that does not say otherwise.
type LineOptions struct {
	Theorem       string
	Refute, Fresh bool
}

// A scorer judges lines under one policy, in one environment.
type scorer struct {
	LineOptions
	judge       *judge.Judge
	environment judge.Environment
	axioms      []object.Axiom
}

func newScorer(ctx context.Context, j *judge.Judge, options LineOptions) (*scorer, error) {
	policy, err := j.Store().NearestPolicy()
	if err != nil {
		return nil, err
	}
	s := &scorer{LineOptions: options, judge: j.Under(policy), axioms: policy.Allowlist()}
	s.environment, err = s.judge.Current(ctx)
	return s, err
}

// CheckLine judges one line of a batch, as [CheckBatch] would.
func CheckLine(ctx context.Context, j *judge.Judge, number int, line []byte, options LineOptions) (Answer, error) {
	s, err := newScorer(ctx, j, options)
	if err != nil {
		return Answer{}, err
	}
	return s.answer(ctx, number, line), ctx.Err()
}

func (s *scorer) answer(ctx context.Context, number int, data []byte) Answer {
	line := Line{Refute: s.Refute}
	verdict, err := lean.Verdict{}, line.parse(data)
	if err == nil {
		verdict, err = s.verdict(ctx, line)
	}
	id := line.ID
	if id == nil {
		id = line.Name
	}
	if problem, ok := errors.AsType[lineError](err); ok {
		err = object.Invalidf("line %d %s", number, string(problem)).
			WithRemedy(`write each attempt on one line, as {"id": 1, "statement": "Lean text", "proof": "Lean text"}`)
	}
	if err != nil {
		return Answer{ID: id, Result: judge.NewResult(lean.Verdict{Outcome: object.Undecided}, ""), Error: work.AsError(err)}
	}
	return Answer{ID: id, Result: judge.NewResult(verdict, ""), Seconds: inSeconds(verdict.Time), CPUSeconds: inSeconds(verdict.CPU), Heartbeats: verdict.Heartbeats}
}

func inSeconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1e6 }

// A lineError says what is wrong with a line, to follow its number.
type lineError string

func (e lineError) Error() string { return string(e) }

func (l *Line) parse(data []byte) error {
	switch {
	case len(data) > maxBatchLine:
		return lineError(fmt.Sprintf("is longer than %d MiB", maxBatchLine>>20))
	case !utf8.Valid(data):
		return lineError("is not UTF-8 text")
	}
	err := json.Unmarshal(data, l)
	if l.By != nil && *l.By == "" && (l.Proof != nil || l.Completion != nil) {
		l.By = nil
	}
	if l.Proof != nil && *l.Proof == "" && (l.By != nil || l.Completion != nil) {
		l.Proof = nil
	}
	l.Statement = cmp.Or(l.Statement, l.FormalStatement)
	given := slices.DeleteFunc([]*string{l.Proof, l.By, l.Completion}, func(field *string) bool { return field == nil })
	switch wrongType, _ := errors.AsType[*json.UnmarshalTypeError](err); {
	case wrongType != nil && wrongType.Field != "":
		return lineError(fmt.Sprintf("has a %s for %q", wrongType.Value, wrongType.Field))
	case wrongType != nil:
		return lineError("is not a JSON object")
	case err != nil:
		return lineError("is not JSON: " + err.Error())
	case l.Statement == "":
		return lineError(`has no "statement"`)
	case len(given) == 0:
		return lineError(`has no "proof", "by" or "completion"`)
	case len(given) > 1:
		return lineError(`has more than one of "proof", "by" and "completion"`)
	}
	return nil
}

// verdict is that on the first reading of the line's proof, unless another is accepted.
func (s *scorer) verdict(ctx context.Context, l Line) (first lean.Verdict, err error) {
	j, err := s.limited(l)
	if err != nil {
		return first, err
	}
	theorem := cmp.Or(l.Theorem, s.Theorem)
	posed := leantext.Pose(leantext.WithHeader(l.Header, l.Statement), theorem)
	if posed.HasRival {
		return first, lineError(`has another open goal, so it must name one in "theorem"`)
	}
	attempt := judge.Attempt{Refute: l.Refute, Fresh: s.Fresh, VerdictOnly: true}
	holes, answers, err := l.answers(posed)
	if err != nil {
		return first, err
	}
	for _, hole := range holes {
		attempt.Holes = append(attempt.Holes, hole.FullName)
	}
	if answers != nil {
		attempt.Filled = []byte(leantext.Fill(posed.Source, holes, answers))
	}
	for i, reading := range l.readings(posed) {
		if answers != nil {
			reading.File = leantext.Fill(reading.File, holes, answers)
		}
		attempt.Proof.Data, attempt.Tactics = []byte(reading.File), reading.Tactics
		verdict, err := j.Verdict(ctx, judge.Problem{Environment: s.environment, Statement: []byte(posed.Source), Theorem: theorem}, attempt)
		if err != nil || verdict.Reason != object.ReasonElaborationFailed {
			return verdict, err
		}
		if i == 0 {
			first = verdict
		}
	}
	return first, nil
}

func (l Line) readings(p leantext.Problem) []leantext.Reading {
	switch {
	case l.Proof != nil:
		return p.Proof(l.Header, *l.Proof)
	case l.By != nil:
		return p.Tactics(*l.By)
	}
	return p.Completion(*l.Completion)
}

// answers returns the holes that the attempt fills, and the line's values for them. If it has none, its proof does.
func (l Line) answers(p leantext.Problem) (holes []*leantext.Command, answers []string, err error) {
	if len(p.Holes) == 0 || isAbsent(l.Answer) {
		holes = slices.DeleteFunc(p.Holes, func(hole *leantext.Command) bool { return !hole.AsksForAnswer() })
		if len(holes) > 0 && l.By != nil {
			return nil, nil, lineError(`has no "answer" for ` + holes[0].Name)
		}
		return holes, nil, nil
	}
	var values []json.RawMessage
	if json.Unmarshal(l.Answer, &values) != nil {
		values = []json.RawMessage{l.Answer}
	}
	for _, value := range values {
		answers = append(answers, cmp.Or(map[string]string{"true": "True", "false": "False"}[string(value)], textOf(value)))
	}
	if len(answers) != len(p.Holes) {
		return nil, nil, lineError(fmt.Sprintf("has %s for %s", text.Count(len(answers), "answer"), text.Count(len(p.Holes), "hole")))
	}
	return p.Holes, answers, nil
}

func isAbsent(value json.RawMessage) bool { return value == nil || bytes.Equal(value, []byte("null")) }

// textOf gives a string's content, and any other value as it is written.
func textOf(value json.RawMessage) (written string) {
	if json.Unmarshal(value, &written) != nil {
		return string(value)
	}
	return written
}

// limited returns the judge with the line's own limits.
func (s *scorer) limited(l Line) (*judge.Judge, error) {
	var timeout, cpu work.Duration
	if !isAbsent(l.Timeout) && timeout.UnmarshalText([]byte(textOf(l.Timeout))) != nil {
		return nil, lineError(`has a "timeout" that is no length of time`)
	}
	if !isAbsent(l.CPU) && cpu.UnmarshalText([]byte(textOf(l.CPU))) != nil {
		return nil, lineError(`has a "cpu" that is no length of time`)
	}
	j := s.judge.WithCPU(cpu.Duration)
	if timeout.Duration > 0 {
		j = j.Within(timeout.Duration)
	}
	return j, nil
}
