package judge

import (
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Target is one formalization of one claim.
type Target struct {
	Claim, Formalization object.Record
	Body                 *object.Formalization
}

// CodeNoStatement means that the claim has no Lean statement.
const CodeNoStatement = "no_statement"

// TargetOf finds the formalization that word names, or the only one of the claim that it names.
func TargetOf(view index.View, word string) (Target, error) {
	head, err := work.HeadIn(view, word, object.KindClaim, object.KindFormalization)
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
	return object.Record{}, object.Errorf(object.BadInput, work.CodeAmbiguousName, "%s has several statements: %s", claim.Label(), strings.Join(names, ", ")).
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

// Current gives a binding the statement that it has in the current snapshot.
func (t Target) Current(s *work.Store) (Target, error) {
	if !t.Body.Source.IsZero() {
		return t, nil
	}
	status, err := s.Status(t.Claim.Entity)
	for _, statement := range status.Statements {
		if statement.Entity == t.Formalization.Entity {
			t.Body = statement.Body
		}
	}
	return t, err
}
