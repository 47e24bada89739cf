package claims

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Repair is a new claim that may be true in place of a false one.
type Repair struct {
	// Ref names the false claim, and Name the new one.
	Ref, Name, Text string
	Operation       object.RepairOperation
	Notes           string
	Lean            work.File
	Theorem         string
}

// Repaired is a repair as it was recorded.
type Repaired struct {
	Added
	Repairs string `json:"repairs"`
	// Retest is the original's counterexample refuting the repair as well.
	Retest *judge.Result `json:"retest,omitempty"`
}

// AddRepair records a repair, and tries the original's counterexample on it.
func AddRepair(ctx context.Context, j *judge.Judge, in Repair, marks Marks) (out Repaired, err error) {
	s := j.Store()
	head, err := s.Head(in.Ref, object.KindClaim)
	if err != nil {
		return out, err
	}
	original, err := s.Status(head.Entity)
	if err != nil {
		return out, err
	}
	statement, err := in.statement(ctx, j, original)
	if err != nil {
		return out, err
	}
	marks.License, marks.Restricted = cmp.Or(marks.License, head.License), marks.Restricted || head.Restricted
	out.Repairs = original.Name
	err = s.Write(func(w *work.Writer) (err error) {
		if out.Added, err = (Claim{Ref: in.Name, Text: in.Text, Marks: marks}).Record(s, w, statement); err != nil {
			return err
		}
		if out.Entity == head.Entity {
			return object.Invalidf("a repair is a new claim, and leaves %s as it is", original.Name).WithRemedy("give the repair a name of its own")
		}
		_, err = w.Relate(object.Edge{Type: object.EdgeRepairs, From: out.Entity, To: head.Entity, Operation: in.Operation, Notes: in.Notes})
		return err
	})
	if _, refutation, found := bestRefutation(original); err == nil && found && statement != nil && !s.DryRun {
		out.retest(ctx, j, refutation.Evidence.Check.Witness)
	}
	return out, err
}

// statement returns nil if none was given.
func (in Repair) statement(ctx context.Context, j *judge.Judge, original verify.Status) (*judge.Elaborated, error) {
	if !in.Lean.Given() {
		return nil, nil
	}
	statement, err := j.Elaborate(ctx, in.Lean, in.Theorem)
	if err == nil && slices.ContainsFunc(original.Statements, func(old verify.Statement) bool { return old.StatementHash == statement.Hash }) {
		err = object.Invalidf("the repair's statement is the same as that of %s", original.Name).WithRemedy("change a hypothesis, the domain or the conclusion")
	}
	return &statement, err
}

// retest is a courtesy after the write. A witness that no longer fits, or no longer refutes, leaves no trace.
func (r *Repaired) retest(ctx context.Context, j *judge.Judge, witness string) {
	target, err := judge.TargetAt(j.Store().View, r.Formalization.Record)
	if err != nil || witness == "" {
		return
	}
	problem, err := j.ProblemOf(ctx, &target)
	if err != nil {
		return
	}
	candidate, err := j.Witness(ctx, problem, witness)
	if err != nil || !candidate.Refutes {
		return
	}
	attempt := judge.Attempt{}.With(candidate)
	if verdict, err := j.Verdict(ctx, problem, attempt); err != nil || verdict.Outcome != object.Accepted {
		return
	}
	if result, err := j.Check(ctx, target, attempt); err == nil {
		r.Retest, r.Next = &result, result.Next
		r.Warnings = append(r.Warnings, "the witness "+witness+" refutes the repair too")
	}
}
