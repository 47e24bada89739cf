package judge

import (
	"context"
	"errors"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// codeUnelaborated means that Lean has not read the statement yet.
const codeUnelaborated = "unelaborated"

// An Elaborated is a statement that Lean has read, ready to be stored.
type Elaborated struct {
	lean.Statement
	Environment Environment
	// Source is the statement file. A project's own declaration has Module in its place.
	Source []byte
	Module string
	// Answers is set for a question from [Judge.Pose].
	Answers []string
	// stored holds the terms of a declaration, in place of Terms.
	stored object.CID
}

// Elaborate reads a statement file in the caller's environment.
func (j *Judge) Elaborate(ctx context.Context, file work.File, theorem string) (Elaborated, error) {
	environment, err := j.Current(ctx)
	if err != nil {
		return Elaborated{}, err
	}
	statement, err := j.ElaborateProblem(ctx, Problem{environment, file.Data, theorem})
	return statement, NameStatement(err, file.Name)
}

// ElaborateProblem reads a statement file in a given environment.
func (j *Judge) ElaborateProblem(ctx context.Context, p Problem) (Elaborated, error) {
	statement, err := j.lean.Elaborate(ctx, p.Environment.Lean, p.Statement, p.Theorem, j.bounds())
	return Elaborated{Statement: statement, Environment: p.Environment, Source: p.Statement}, err
}

// NameStatement puts the user's own file name into an error about their statement.
func NameStatement(err error, name string) error {
	var refusal *object.Error
	if name == "" || !errors.As(err, &refusal) || refusal.Code != lean.CodeBadStatement {
		return err
	}
	named := *refusal
	named.Message = strings.ReplaceAll(named.Message, "Statement.lean:", name+":")
	return &named
}

// Save stores the statement's files and environment, and fills in a body with
// them. The body's claim, notes and original stay as they are.
func (e Elaborated) Save(w *work.Writer, body *object.Formalization) error {
	if len(e.Answers) > 0 {
		return e.saveQuestion(w, body)
	}
	environment, err := w.PutFact(&e.Environment.Pinned)
	if err != nil {
		return err
	}
	body.Source = object.CID{}
	if e.Module == "" {
		if body.Source, err = object.SaveFile(w.Tx, e.Source); err != nil {
			return err
		}
	}
	body.System, body.Module, body.Theorem, body.Needs = object.SystemLean4, e.Module, e.Theorem, ""
	body.Environment, body.StatementHash, body.Imports = environment.Body, e.Hash, e.Imports
	body.Rendering, body.AutoBound = text.Shorten(e.Rendering, maxRendering), e.AutoBound
	if body.Definitions, err = object.SaveFile(w.Tx, e.Definitions); err != nil {
		return err
	}
	if body.Terms = e.stored; e.stored.IsZero() {
		body.Terms, err = object.SaveFile(w.Tx, e.Terms)
	}
	return err
}

const maxRendering = 1 << 20

// Reelaborate reads a stored statement in the caller's environment, and records
// the result as its next version. It serves statements that were imported unread.
func (j *Judge) Reelaborate(ctx context.Context, target Target) (Target, work.Written, error) {
	source, err := target.Source(j.store.View)
	if err != nil {
		return target, work.Written{}, err
	}
	statement, err := j.Elaborate(ctx, work.File{Data: source}, target.Body.Theorem)
	if err != nil {
		return target, work.Written{}, err
	}
	return j.Restate(target, statement)
}

// Restate records a statement that Lean has read as the target's next version.
func (j *Judge) Restate(target Target, statement Elaborated) (restated Target, written work.Written, err error) {
	restated = target
	err = j.store.Write(func(w *work.Writer) (err error) {
		restated, written, err = statement.replace(w, target)
		return err
	})
	return restated, written, err
}

func (e Elaborated) replace(w *work.Writer, target Target) (Target, work.Written, error) {
	body := *target.Body
	if err := w.Unmoved(target.Formalization); err != nil {
		return target, work.Written{}, err
	}
	if err := e.Save(w, &body); err != nil {
		return target, work.Written{}, err
	}
	written, err := w.Put(work.Draft{Entity: target.Formalization.Entity, Body: &body})
	return Target{target.Claim, written.Record, &body}, written, err
}

// Describe has the checker render a target's stored terms, and confirms their hash.
// It may do so from self-contained terms that are about one of the claims.
func (j *Judge) Describe(ctx context.Context, from object.Graph, body *object.Formalization, claims []object.EntityID) (lean.Statement, error) {
	if !body.Elaborated() {
		return lean.Statement{}, object.Errorf(object.BadInput, codeUnelaborated, "Lean has not read the statement of %s yet", body.Theorem).
			WithRemedy("run `mcl formalization elaborate` on it, in a project that has its libraries")
	}
	l, err := j.locateTerms(ctx, from, body.Environment, Terms{body.Terms, body.Theorem}, claims, false)
	if err != nil {
		return lean.Statement{}, err
	}
	statement, err := j.lean.Describe(ctx, l.Lean, l.text, l.theorem, j.bounds())
	statement.Theorem = body.Theorem
	if err == nil && statement.Hash != body.StatementHash {
		return lean.Statement{}, statementChanged(body)
	}
	return statement, err
}

// CodeStatementChanged means that a statement does not have the hash that was recorded or shown for it.
const CodeStatementChanged = "statement_changed"

func statementChanged(body *object.Formalization) error {
	return object.Errorf(object.No, CodeStatementChanged, "the statement %s does not have its recorded hash here", body.Theorem).
		WithRemedy("a definition that it uses may have changed; `mcl bump` records it afresh")
}
