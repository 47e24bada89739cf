package runs

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// A trial is the Lean work of one step. It writes nothing; see [trial.record].
type trial struct {
	s           *Service
	h           *history
	step        *object.Step
	target      judge.Target
	environment judge.Environment

	// lemmas are all that its files may declare.
	lemmas []judge.Lemma

	verdicts []verdict
	// holes are set if the step split request's statement. sketch is its whole file, if that is not what was sent.
	holes   []lean.Hole
	request request
	sketch  []byte
	took    time.Duration
}

// A verdict is on one goal: an obligation, or nil for the run's own statement.
type verdict struct {
	goal    *obligation
	request request
	lean.Verdict
	lemmas []object.Mention
	// sealed is set if the verdict becomes evidence, as all do but the acceptance of an obligation.
	sealed *judge.Judged
	// subject stands for an obligation in evidence of a failure on it.
	subject *object.Block
}

// holds reports whether the proof is right, but for any lemma that is open.
func (v verdict) holds() bool {
	return v.Outcome == object.Accepted || v.Reason == object.ReasonOpenLemma
}

// runTrial judges a step. An error is a fault of ours; whatever is wrong with the step is in its verdicts.
func runTrial(ctx context.Context, s *Service, h *history, step *object.Step) (*trial, error) {
	t := &trial{s: s, h: h, step: step}
	if err := t.prepare(ctx); err != nil {
		return nil, err
	}
	started := time.Now()
	defer func() { t.took = time.Since(started) }()
	goal := h.obligation(step.Obligation)
	request, err := t.requestFor(goal, step)
	if err != nil {
		return nil, err
	}
	if request.Uses, err = h.library(s, s.View).Current(step.Uses); err != nil {
		return nil, err
	}
	if t.lemmas, err = h.declared(s); err != nil {
		return nil, err
	}
	if t.lemmas = append(t.lemmas, request.Uses...); len(step.Uses) > 0 || step.Type == object.StepDecompose && request.Tactics != "" {
		t.sketch, err = s.judge().Declare(ctx, request.Problem, request.Attempt)
		if request.Uses = nil; err != nil {
			return t, t.judgeInstead(ctx, goal, request, err)
		} else if len(step.Uses) > 0 {
			request.Proof.Data, request.Tactics = t.sketch, ""
		}
	}
	if step.Type != object.StepDecompose {
		return t, t.judge(ctx, goal, request)
	}
	if t.holes, err = s.judge().Decompose(ctx, request.Problem, request.Attempt); err != nil {
		return t, t.judgeInstead(ctx, goal, request, err)
	}
	t.request = request
	return t, t.reuseProofs(ctx)
}

func (t *trial) nameOf(hole int) string { return fmt.Sprintf("o%d", len(t.h.obligations)+hole+1) }

// reuseProofs checks, for each hole, the proof that an earlier run found for just that
// statement. It leaves one hole open, since only the step that closes the last assembles them.
func (t *trial) reuseProofs(ctx context.Context) error {
	earlier, err := t.h.predecessors(t.s.View)
	proofs := map[object.CID]object.CID{}
	for _, h := range earlier {
		for _, o := range h.obligations {
			proofs[o.Statement] = cmp.Or(proofs[o.Statement], o.proof)
		}
	}
	for i, hole := range t.holes {
		statement, _ := object.SaveFile(object.Blocks{}, hole.Statement) // only for its name
		if proofs[statement].IsZero() || len(t.verdicts) == len(t.holes)-1 {
			continue
		}
		goal := &obligation{Obligation: object.Obligation{Name: t.nameOf(i), Theorem: hole.Theorem, Statement: statement}}
		request, err := t.requestFor(goal, &object.Step{Proof: proofs[statement]})
		if err != nil {
			return err
		}
		if v, err := t.check(ctx, goal, request); err != nil {
			return err
		} else if v.holds() {
			t.verdicts = append(t.verdicts, v)
		}
	}
	return err
}

// prepare does what is ours to pay for, such as the helper's first build.
func (t *trial) prepare(ctx context.Context) error {
	statement, err := object.Head(t.s.View, t.h.run.Formalization)
	if err != nil {
		return err
	}
	if t.target, err = judge.TargetAt(t.s.View, statement); err != nil {
		return err
	}
	if !t.target.Body.Elaborated() {
		if t.target, _, err = t.s.judge().Reelaborate(ctx, t.target); err != nil {
			return err
		}
	}
	if t.environment, err = t.s.judge().Locate(ctx, t.s.View, t.target.Body.Environment); err != nil {
		return err
	}
	return t.s.judge().SelfTest(ctx, t.environment.Lean.Toolchain)
}

func (t *trial) requestFor(goal *obligation, step *object.Step) (request, error) {
	statement, theorem := t.target.Body.Source, t.target.Body.Theorem
	if goal != nil {
		statement, theorem = goal.Statement, goal.Theorem
	}
	return loadRequest(t.s, t.environment, statement, theorem, step)
}

// A request is a problem with an attempt on it.
type request struct {
	judge.Problem
	judge.Attempt
}

func loadRequest(s *Service, environment judge.Environment, statement object.CID, theorem string, step *object.Step) (r request, err error) {
	r.Environment, r.Theorem, r.Refute = environment, theorem, step.Refutes
	if r.Statement, err = object.LoadFile(s.View, statement); err != nil {
		return r, err
	}
	if !step.Proof.IsZero() {
		r.Proof.Data, err = object.LoadFile(s.View, step.Proof)
	} else if !step.Tactics.IsZero() {
		var tactics []byte
		tactics, err = object.LoadFile(s.View, step.Tactics)
		r.Tactics = string(tactics)
	}
	return r, err
}

// sketchRequest returns the request that a sketch was split from.
func sketchRequest(s *Service, environment judge.Environment, step *object.Step, result *object.StepResult) (request, error) {
	sent := *step
	if len(step.Uses) > 0 {
		sent.Proof = cmp.Or(result.Sketch, step.Proof)
	}
	return loadRequest(s, environment, result.Statement, result.Theorem, &sent)
}

// judgeInstead judges as a plain proof what could not be split or joined, so
// that it fails with Lean's own diagnostics, and can be found like any failure.
func (t *trial) judgeInstead(ctx context.Context, goal *obligation, request request, cause error) error {
	if !object.HasCode(cause, lean.CodeBadSketch) && !object.HasCode(cause, string(object.ReasonResourceLimit)) {
		return cause
	}
	if err := t.judge(ctx, goal, request); err != nil {
		return err
	}
	if first, refusal := &t.verdicts[0], work.AsError(cause); !first.holds() {
		first.Detail = refusal.Message + "; " + refusal.Remedy
	}
	return nil
}

// judge checks a proof of a goal, and then each proof that it completes.
func (t *trial) judge(ctx context.Context, goal *obligation, request request) error {
	v, err := t.check(ctx, goal, request)
	if err != nil {
		return err
	} else if v.Reason == object.ReasonUnavailable {
		return object.Errorf(object.Unknown, string(v.Reason), "%s", v.Detail).WithRemedy("`mcl doctor` checks the toolchain")
	}
	t.verdicts = append(t.verdicts, v)
	if goal == nil || !v.holds() || v.Refutes || goal.within.dropped {
		return nil
	}
	var proofs [][]byte
	for _, hole := range goal.within.holes {
		proof := v.Proof
		if hole != goal && hole.proof.IsZero() {
			return nil
		} else if hole != goal {
			if proof, err = object.LoadFile(t.s.View, hole.proof); err != nil {
				return err
			}
		}
		proofs = append(proofs, proof)
	}
	return t.assemble(ctx, goal.within, proofs)
}

func (t *trial) assemble(ctx context.Context, whole *sketch, proofs [][]byte) error {
	sketched, err := sketchRequest(t.s, t.environment, whole.step, whole.result)
	if err != nil {
		return err
	}
	parent := t.h.obligation(whole.parent)
	request, err := t.requestFor(parent, &object.Step{Refutes: whole.step.Refutes})
	if err != nil {
		return err
	}
	if request.Proof.Data, err = t.s.judge().Assemble(ctx, sketched.Problem, sketched.Attempt, proofs); object.HasCode(err, lean.CodeBadSketch) {
		unfit := lean.Verdict{Outcome: object.Rejected, Reason: object.ReasonElaborationFailed, Detail: err.Error()}
		t.verdicts = append(t.verdicts, verdict{goal: parent, request: request, Verdict: unfit})
		return nil
	} else if err != nil {
		return err
	}
	return t.judge(ctx, parent, request)
}

func (t *trial) check(ctx context.Context, goal *obligation, request request) (v verdict, err error) {
	v = verdict{goal: goal, request: request}
	request.Declared = t.lemmas
	var judged judge.Judged
	if goal == nil {
		judged, err = t.s.judge().Try(ctx, t.target, request.Attempt)
		v.Verdict, v.lemmas, v.sealed = judged.Verdict(), judged.Lemmas(), &judged
		return v, err
	}
	judged, err = t.s.judge().TryProblem(ctx, request.Problem, request.Attempt)
	if v.Verdict, v.lemmas = judged.Verdict(), judged.Lemmas(); err != nil || v.holds() {
		return v, err
	}
	// The failure is filed under the claim, where search finds it. Its statement hash keeps it out of the claim's status.
	body := &object.Formalization{
		System: object.SystemLean4, Source: goal.Statement, Theorem: goal.Theorem, Rendering: goal.declaration(),
		Environment: t.target.Body.Environment, StatementHash: v.StatementHash,
	}
	encode := object.Encode
	if t.h.head.Restricted {
		encode = object.EncodeSalted
	}
	subject, err := encode(body)
	if err != nil {
		return v, err
	}
	standIn := object.Record{Version: &object.Version{Body: subject.CID, Restricted: t.h.head.Restricted}}
	judged = judged.On(judge.Target{Claim: t.target.Claim, Formalization: standIn, Body: body})
	v.sealed, v.subject = &judged, &subject
	return v, err
}
