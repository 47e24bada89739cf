package hunts

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/claims"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "claim repair", Needs: porcelain.Needs{Store: porcelain.Writes}, MCP: "claim.repair",
		Summary: "Record what may be true in place of a false claim",
		Help: `The repair is a new claim, linked to the original, which stays as it is. It takes the
original's licence, and needs a review and a proof of its own. The original's counterexample is
tried on its statement. To split a claim into cases, record one repair for each.`,
		Example: `mcl claim repair prime-odd prime-odd-repaired "Every prime other than 2 is odd." --lean Repaired.lean --operation exclude_boundary_case`,
	}, repair)
}

type repairInput struct {
	Ref       string                 `json:"ref" arg:"NAME" help:"the claim to repair"`
	Name      string                 `json:"name" arg:"NEW" help:"the repaired claim's name"`
	Text      string                 `json:"text" arg:"[TEXT]" help:"the repaired claim in words"`
	Operation object.RepairOperation `json:"operation" help:"how the repair differs"`
	Notes     string                 `json:"notes" help:"which assumption failed"`
	Lean      porcelain.File         `json:"lean" help:"a Lean file whose theorem ends in sorry"`
	Theorem   string                 `json:"theorem" help:"the statement's theorem, if several end in sorry"`
	claims.Marks
	judging.Limits
}

// Refine implements [porcelain.Refiner].
func (in *repairInput) Refine(needs *porcelain.Needs) { needs.Daemon = in.Lean.Given() }

type repaired struct {
	claims.Added
	Repairs string `json:"repairs"`
	// Retest is the original's counterexample refuting the repair as well.
	Retest *judging.Result `json:"retest,omitempty"`
}

func (r repaired) Text(p *porcelain.Printer) {
	p.Linef("%s repairs %s", r.Name, r.Repairs)
	r.Added.Text(p)
}

func repair(ctx context.Context, s *porcelain.Session, in repairInput) (out repaired, err error) {
	head, err := s.Head(in.Ref, object.KindClaim)
	if err != nil {
		return out, err
	}
	original, err := s.Status(head.Entity)
	if err != nil {
		return out, err
	}
	statement, err := in.statement(ctx, s, original)
	if err != nil {
		return out, err
	}
	in.License, in.Restricted = cmp.Or(in.License, head.License), in.Restricted || head.Restricted
	out.Repairs = original.Name
	err = s.Write(func(w *porcelain.Writer) (err error) {
		if out.Added, err = (claims.AddInput{Ref: in.Name, Text: in.Text, Marks: in.Marks}).Record(s, w, statement, false); err != nil {
			return err
		}
		if out.Entity == head.Entity {
			return object.Invalidf("a repair is a new claim, and leaves %s as it is", original.Name).WithRemedy("give the repair a name of its own")
		}
		_, err = w.Relate(object.Edge{Type: object.EdgeRepairs, From: out.Entity, To: head.Entity, Operation: in.Operation, Notes: in.Notes})
		return err
	})
	if _, refutation, found := bestRefutation(original); err == nil && found && statement != nil && !s.DryRun {
		out.retest(ctx, s, refutation.Evidence.Check.Witness, in.Limits)
	}
	return out, err
}

// statement returns nil if none was given.
func (in repairInput) statement(ctx context.Context, s *porcelain.Session, original verify.Status) (*judging.Elaborated, error) {
	if !in.Lean.Given() {
		return nil, nil
	}
	statement, err := judging.Elaborate(ctx, s, in.Lean, in.Theorem, in.Limits)
	if err == nil && slices.ContainsFunc(original.Statements, func(old verify.Statement) bool { return old.StatementHash == statement.Hash }) {
		err = object.Invalidf("the repair's statement is the same as that of %s", original.Name).WithRemedy("change a hypothesis, the domain or the conclusion")
	}
	return &statement, err
}

// retest is a courtesy after the write. A witness that no longer fits, or no longer refutes, leaves no trace.
func (r *repaired) retest(ctx context.Context, s *porcelain.Session, witness string, limits judging.Limits) {
	target, err := judging.TargetAt(s.View, r.Formalization.Record)
	if err != nil || witness == "" {
		return
	}
	request, err := requestFor(ctx, s, &target, limits)
	if err != nil {
		return
	}
	candidate, err := judging.Judge(s).Witness(ctx, request, witness)
	if err != nil || !candidate.Refutes {
		return
	}
	attempt := attemptOf(candidate, judging.Attempt{Limits: limits})
	if judged, err := judging.Try(ctx, s, target, attempt); err != nil || judged.Verdict().Outcome != object.Accepted {
		return
	}
	if result, err := judging.Check(ctx, s, target, attempt); err == nil {
		r.Retest, r.Next = &result, result.Next
		r.Warnings = append(r.Warnings, "the witness "+witness+" refutes the repair too")
	}
}
