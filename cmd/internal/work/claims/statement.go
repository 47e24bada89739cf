package claims

import (
	"cmp"
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// A Statement is a Lean file, or the name of a built declaration.
type Statement struct {
	Lean    work.File
	Theorem string
	Decl    string
	Module  string
	Variant string
	Answers []string
}

// Given reports whether there is a statement at all.
func (f Statement) Given() bool { return f.Lean.Given() || f.Decl != "" }

// elaborate returns nil if no statement was given.
func (f Statement) elaborate(ctx context.Context, j *judge.Judge) (*judge.Elaborated, error) {
	if f.Decl != "" && (f.Lean.Given() || f.Theorem != "") || f.Decl == "" && f.Module != "" {
		return nil, work.Usagef("a statement is either a Lean file with its theorem, or a declaration with its module")
	}
	if f.Decl != "" {
		statement, err := projects.State(ctx, j, f.Decl, f.Module)
		return &statement, err
	}
	if !f.Given() {
		if f.Theorem != "" || f.Variant != "" || len(f.Answers) > 0 {
			return nil, work.Usagef("a theorem, a variant or an answer hole needs its Lean statement")
		}
		return nil, nil
	}
	if len(f.Answers) > 0 {
		question, err := j.Pose(ctx, f.Lean, f.Theorem, f.Answers)
		return &question, err
	}
	statement, err := j.Elaborate(ctx, f.Lean, f.Theorem)
	return &statement, err
}

// codeStatementExists means that the claim has a statement under that variant name already.
const codeStatementExists = "statement_exists"

const defaultVariant = "lean"

func variantID(claim object.EntityID, variant string) object.EntityID {
	return object.DeriveEntityID(object.KindFormalization, claim.String(), cmp.Or(variant, defaultVariant))
}

// variantOf returns the formalization that a new statement would replace, or
// an empty record. With no variant named, that is the claim's only one.
func variantOf(view index.View, claim object.Record, variant string) (object.Record, error) {
	id := variantID(claim.Entity, variant)
	if variant == "" {
		live, err := object.Live(view, claim.Entity, object.KindFormalization)
		if err != nil {
			return object.Record{}, err
		}
		if len(live) == 1 {
			id = live[0].Entity
		}
	}
	head, err := object.Head(view, id)
	if object.HasCode(err, object.CodeNotFound) {
		return object.Record{}, nil
	}
	return head, err
}

// formalize records a statement of the added claim, as the next version of head if there is one.
func (a *Added) formalize(w *work.Writer, head object.Record, variant, notes string, statement judge.Elaborated) (err error) {
	body := &object.Formalization{}
	draft := work.Draft{Entity: variantID(a.Entity, variant), Name: a.Record.Label() + "/" + cmp.Or(variant, defaultVariant)}
	if head.Version != nil {
		draft = work.Draft{Entity: head.Entity, Edit: work.Restore}
		if body, err = object.Load[*object.Formalization](w, head.Body); err != nil {
			return err
		}
		if body.Elaborated() && body.StatementHash != statement.Hash {
			a.Warnings = append(a.Warnings, "the statement has changed, so its earlier proofs and reviews no longer count")
		}
	}
	body.Claim, body.Notes = object.Mention{CID: a.Body}, cmp.Or(notes, body.Notes)
	body.Answers = statement.Answers
	if err := statement.Save(w, body); err != nil {
		return err
	}
	draft.Body, draft.About = body, []object.EntityID{a.Entity}
	written, err := w.Put(draft)
	a.Formalization, a.Theorem, a.StatementHash = &written, statement.Theorem, statement.Hash
	a.candidate.StatementHashes = []string{statement.Hash}
	if body.Module != "" {
		a.candidate.Declaration = body.Theorem
	}
	if len(statement.AutoBound) > 0 {
		a.Warnings = append(a.Warnings, "Lean made variables of unknown names, which may be typos: "+strings.Join(statement.AutoBound, ", "))
	}
	return err
}

// Formalize adds a statement to the claim that ref names or, if correcting, replaces the one that it names.
func Formalize(ctx context.Context, j *judge.Judge, ref string, in Statement, notes string, correcting bool) (Added, error) {
	s := j.Store()
	if !in.Given() {
		return Added{}, work.Usagef("%s needs a Lean statement", s.Operation)
	}
	statement, err := in.elaborate(ctx, j)
	if err != nil {
		return Added{}, err
	}
	added := Added{Warnings: []string{}}
	err = s.Write(func(w *work.Writer) error {
		claim, head, err := in.place(w, ref, correcting)
		if err != nil {
			return err
		}
		added.Written = work.Unchanged(claim)
		if err := added.formalize(w, head, in.Variant, notes, *statement); err != nil {
			return err
		}
		if !correcting && head.Version != nil && added.Formalization.Changed {
			return object.Errorf(object.No, codeStatementExists, "%s has the statement %s already", claim.Label(), head.Label()).
				WithObject(head.Ref()).WithRemedy("give this one a variant name, or correct that one with `formalization version`")
		}
		return added.advise(s, w)
	})
	if err == nil {
		added.examine(s)
	}
	return added, err
}

// place finds the claim, and the formalization that the statement would replace.
func (in Statement) place(w *work.Writer, ref string, correcting bool) (claim, head object.Record, err error) {
	if correcting && in.Variant == "" {
		target, err := judge.TargetOf(w.View, ref)
		if err != nil {
			return claim, head, err
		}
		return target.Claim, target.Formalization, w.Expect(target.Formalization)
	}
	if claim, err = work.HeadIn(w.View, ref, object.KindClaim); err != nil {
		return claim, head, err
	}
	if head, err = variantOf(w.View, claim, in.Variant); err == nil && correcting {
		err = w.Expect(present(head)...)
	}
	return claim, head, err
}

// Elaborated is a statement as Lean reads it.
type Elaborated struct {
	work.Written
	Theorem       string `json:"theorem"`
	StatementHash string `json:"statement_hash"`
	Rendering     string `json:"rendering"`
}

// Elaborate shows a statement, and has Lean read it first if it is unread or is to be pinned to the environment here.
func Elaborate(ctx context.Context, j *judge.Judge, ref string, repin bool) (Elaborated, error) {
	s := j.Store()
	target, err := judge.TargetOf(s.View, ref)
	if err != nil {
		return Elaborated{}, err
	}
	if target, err = target.Current(s); err != nil {
		return Elaborated{}, err
	}
	if target.Body.Elaborated() && !repin {
		statement, err := j.Describe(ctx, s.View, target.Body, target.Formalization.About)
		return Elaborated{work.Unchanged(target.Formalization), statement.Theorem, statement.Hash, statement.Rendering}, err
	}
	if repin {
		if err := s.Write(func(w *work.Writer) error { return w.Expect(target.Formalization) }); err != nil {
			return Elaborated{}, err
		}
	}
	target, written, err := j.Reelaborate(ctx, target)
	if err != nil {
		return Elaborated{}, err
	}
	return Elaborated{written, target.Body.Theorem, target.Body.StatementHash, target.Body.Rendering}, nil
}
