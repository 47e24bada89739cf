package judging

import (
	"context"
	"errors"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// An Elaborated is a statement that Lean has read, ready to be stored.
type Elaborated struct {
	lean.Statement
	Environment Environment
	// Source is the statement file. A project's own declaration has Module in its place.
	Source []byte
	Module string
	// Answers is set for a question from [Pose].
	Answers []string
}

// Elaborate reads a statement file in the caller's environment.
func Elaborate(ctx context.Context, s *porcelain.Session, file porcelain.File, theorem string, limits Limits) (Elaborated, error) {
	environment, err := Current(ctx, s)
	if err != nil {
		return Elaborated{}, err
	}
	statement, err := Judge(s).Elaborate(ctx, environment.Lean, file.Data, theorem, limits.For(s))
	return Elaborated{Statement: statement, Environment: environment, Source: file.Data}, NameStatement(err, file.Name)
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
func (e Elaborated) Save(w *porcelain.Writer, body *object.Formalization) error {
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
	body.Rendering, body.AutoBound = clip(e.Rendering, maxRendering), e.AutoBound
	if body.Definitions, err = object.SaveFile(w.Tx, e.Definitions); err != nil {
		return err
	}
	body.Terms, err = object.SaveFile(w.Tx, e.Terms)
	return err
}

const maxRendering = 1 << 20

// A Target is one formalization of one claim.
type Target struct {
	Claim, Formalization object.Record
	Body                 *object.Formalization
}

// CodeNoStatement is the code of the error for a claim with no formalization.
const CodeNoStatement = "no_statement"

// TargetOf finds the formalization that word names, or the only one of the claim that it names.
func TargetOf(view index.View, word string) (Target, error) {
	head, err := porcelain.HeadIn(view, word, object.KindClaim, object.KindFormalization)
	if err != nil {
		return Target{}, err
	}
	if head.Of == object.KindClaim {
		if head, err = onlyFormalization(view, head); err != nil {
			return Target{}, err
		}
	}
	return TargetAt(view, head)
}

// TargetAt returns the target whose formalization is that version.
func TargetAt(g object.Graph, formalization object.Record) (target Target, err error) {
	if len(formalization.About) == 0 || formalization.Retracted {
		return Target{}, object.Errorf(object.BadInput, CodeNoStatement, "%s is retracted, or belongs to no claim", formalization.Label()).
			WithObject(formalization.Ref()).WithRemedy("add a statement with `mcl add NAME --lean Statement.lean`")
	}
	target.Formalization = formalization
	if target.Claim, err = object.Head(g, formalization.About[0]); err != nil {
		return Target{}, err
	}
	target.Body, err = object.Load[*object.Formalization](g, formalization.Body)
	return target, err
}

func onlyFormalization(g object.Graph, claim object.Record) (object.Record, error) {
	live, err := object.Live(g, claim.Entity, object.KindFormalization)
	if err != nil {
		return object.Record{}, err
	}
	if len(live) == 0 {
		return object.Record{}, object.Errorf(object.BadInput, CodeNoStatement, "%s has no Lean statement", claim.Label()).
			WithObject(claim.Ref()).WithRemedy("add one with `mcl add %s --lean Statement.lean`", verify.ShellWord(claim.Label()))
	}
	if live[0].Entity == live[len(live)-1].Entity {
		return object.Head(g, live[0].Entity)
	}
	names := make([]string, len(live))
	for i, formalization := range live {
		names[i] = formalization.Label()
	}
	return object.Record{}, object.Errorf(object.BadInput, "ambiguous_name", "%s has several statements: %s", claim.Label(), strings.Join(names, ", ")).
		WithObject(claim.Ref()).WithRemedy("name one of them in place of the claim")
}

// Source returns the target's statement file.
func (t Target) Source(from object.Getter) ([]byte, error) {
	if t.Body.Source.IsZero() {
		return nil, object.Errorf(object.BadInput, CodeNoStatement, "%s is bound to the declaration %s, and has no statement file", t.Claim.Label(), t.Body.Theorem).
			WithObject(t.Formalization.Ref()).WithRemedy("prove it in its project, build that, and run `mcl check` there")
	}
	return object.LoadFile(from, t.Body.Source)
}

// Reelaborate reads a stored statement in the caller's environment, and records
// the result as its next version. It serves statements that were imported unread.
func Reelaborate(ctx context.Context, s *porcelain.Session, target Target, limits Limits) (Target, porcelain.Written, error) {
	source, err := target.Source(s.View)
	if err != nil {
		return target, porcelain.Written{}, err
	}
	statement, err := Elaborate(ctx, s, porcelain.File{Data: source}, target.Body.Theorem, limits)
	if err != nil {
		return target, porcelain.Written{}, err
	}
	return Restate(s, target, statement)
}

// Restate records a statement that Lean has read as the target's next version.
func Restate(s *porcelain.Session, target Target, statement Elaborated) (Target, porcelain.Written, error) {
	body := *target.Body
	var written porcelain.Written
	err := s.Write(func(w *porcelain.Writer) (err error) {
		if err := w.Unmoved(target.Formalization); err != nil {
			return err
		}
		if err := statement.Save(w, &body); err != nil {
			return err
		}
		written, err = w.Put(porcelain.Draft{Entity: target.Formalization.Entity, Body: &body})
		return err
	})
	return Target{target.Claim, written.Record, &body}, written, err
}

// Describe has the checker render a target's stored terms, and confirms their hash.
// It may do so from a closure that is about one of the claims.
func Describe(ctx context.Context, s *porcelain.Session, from object.Getter, body *object.Formalization, claims []object.EntityID) (lean.Statement, error) {
	if !body.Elaborated() {
		return lean.Statement{}, object.Errorf(object.BadInput, "unelaborated", "Lean has not read the statement of %s yet", body.Theorem).
			WithRemedy("run `mcl formalization elaborate` on it, in a project that has its libraries")
	}
	environment, file, err := locateTerms(ctx, s, from, body.Environment, body.Terms, claims)
	if err != nil {
		return lean.Statement{}, err
	}
	terms, err := object.LoadFile(from, file)
	if err != nil {
		return lean.Statement{}, err
	}
	statement, err := Judge(s).Describe(ctx, environment.Lean, terms, body.Theorem, Limits{}.For(s))
	if err == nil && statement.Hash != body.StatementHash {
		return lean.Statement{}, statementChanged(body)
	}
	return statement, err
}

func statementChanged(body *object.Formalization) error {
	return object.Errorf(object.No, "statement_changed", "the statement %s does not have its recorded hash here", body.Theorem).
		WithRemedy("a definition that it uses may have changed; `mcl bump` records it afresh")
}

// clip bounds text from Lean, which a submitted file can make as long as it likes.
func clip(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(text, "")
}
