package runs

import (
	"context"
	"fmt"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// A Replayed is what came of executing a run again.
type Replayed struct {
	Run    string `json:"run"`
	Events int    `json:"events"`
	// Chain is "intact", or says where the chain of events breaks.
	Chain string         `json:"chain"`
	Steps []ReplayedStep `json:"steps"`
	// Agrees is set if the chain is intact and each step came out as recorded.
	Agrees           bool     `json:"agrees"`
	Establishes      []string `json:"establishes"`
	DoesNotEstablish []string `json:"does_not_establish"`
}

// A ReplayedStep compares one recorded result with today's.
type ReplayedStep struct {
	Event    int    `json:"event"`
	Theorem  string `json:"theorem"`
	Recorded string `json:"recorded"`
	Now      string `json:"now"`
}

const intact = "intact"

// Replay checks a run's chain, and has a judge with no memory repeat its Lean work. It writes nothing.
func (s *Service) Replay(ctx context.Context, j *judge.Judge, word string) (Replayed, error) {
	h, err := findRun(s, s.View, word)
	if err != nil {
		return Replayed{}, err
	} else if h.state == Imported {
		return Replayed{}, object.Invalidf("run %s was imported, and holds no steps that mcl can execute", h.head.Label()).WithRemedy("`mcl check` tries the proofs that came with its claim")
	}
	out := Replayed{Run: h.head.Label(), Events: len(h.events), Chain: intact, Steps: []ReplayedStep{}, DoesNotEstablish: []string{
		"that the statement means what the claim says", "any status: only recorded evidence counts",
		"who sent the steps, or their time and cost", "that no later event, or no other run, is missing",
	}}
	if h.state == Broken {
		out.Chain = h.note
	}
	fresh, done := j.Forgetful()
	defer done()
	for _, e := range h.events {
		if e.Result == nil || e.Job == nil || h.request(e.Job).Step == nil {
			continue
		}
		steps, err := replayStep(ctx, s, fresh, h.request(e.Job).Step, e)
		if err != nil {
			return Replayed{}, err
		}
		out.Steps = append(out.Steps, steps...)
	}
	same := !slices.ContainsFunc(out.Steps, func(step ReplayedStep) bool { return step.Recorded != step.Now })
	if out.Agrees = same && out.Chain == intact; out.Agrees {
		out.Establishes = []string{"each event follows the one before", "on this machine, under this policy, each recorded file gives its recorded result"}
	} else {
		out.Establishes = []string{"the record and this machine disagree"}
	}
	return out, nil
}

func replayStep(ctx context.Context, s *Service, j *judge.Judge, step *object.Step, e entry) (steps []ReplayedStep, err error) {
	environment, err := j.Locate(ctx, s.View, e.Result.Environment)
	if err != nil {
		return nil, err
	}
	for _, check := range e.Result.Checks {
		if check.Proof.IsZero() {
			continue
		}
		request, err := loadRequest(s, environment, check.Statement, check.Theorem, &object.Step{Proof: check.Proof, Refutes: check.Refutes})
		if err != nil {
			return nil, err
		}
		if request.Declared, err = judge.LoadLemmas(s.View, check.Lemmas); err != nil {
			return nil, err
		}
		verdict, err := j.Verdict(ctx, request.Problem, request.Attempt)
		if err != nil {
			return nil, err
		}
		steps = append(steps, ReplayedStep{e.Number, check.Theorem, verdictWords(check.Result, check.Reason), verdictWords(verdict.Outcome, verdict.Reason)})
	}
	if len(e.Result.Obligations) == 0 {
		return steps, nil
	}
	request, err := sketchRequest(s, environment, step, e.Result)
	if err != nil {
		return nil, err
	}
	holes, err := j.Decompose(ctx, request.Problem, request.Attempt)
	if err != nil && !object.HasCode(err, lean.CodeBadSketch) {
		return nil, err
	}
	split := ReplayedStep{e.Number, e.Result.Theorem, "split into " + text.Count(len(e.Result.Obligations), "obligation"), "split otherwise, or not at all"}
	if slices.EqualFunc(holes, e.Result.Obligations, func(hole lean.Hole, o object.Obligation) bool {
		file, err := object.SaveFile(object.Blocks{}, hole.Statement)
		return err == nil && file == o.Statement
	}) {
		split.Now = split.Recorded
	}
	return append(steps, split), nil
}

func verdictWords(outcome object.Outcome, reason object.Reason) string {
	if reason == "" {
		return string(outcome)
	}
	return fmt.Sprintf("%s (%s)", outcome, reason)
}
