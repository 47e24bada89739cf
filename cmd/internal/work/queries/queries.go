// Package queries turns the names that people give into questions for package query.
package queries

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

// Context compiles a claim's context. It is made to be handed on, so even the owner must ask for what is restricted.
func Context(s *work.Store, ref string, budget int, restricted bool) (query.Context, error) {
	return work.Ask(s, func(e query.Engine) (out query.Context, err error) {
		head, err := work.HeadIn(e.View, ref, object.KindClaim, object.KindFormalization)
		if err != nil {
			return out, err
		}
		request := query.ContextRequest{Claim: head.Entity, Budget: budget}
		if head.Of == object.KindFormalization && len(head.About) > 0 {
			request.Claim, request.Formalization = head.About[0], head.Entity
		}
		e.Restricted = e.Restricted && restricted
		out, err = e.Context(request)
		if refusal := new(object.Error); !s.Agent && !restricted && errors.As(err, &refusal) && refusal.Code == query.CodeRestricted {
			return out, refusal.WithRemedy("add --restricted, if whoever reads the context may see it")
		}
		return out, err
	})
}

// Compare shows how two statements differ. With other empty, ref must have two.
func Compare(s *work.Store, ref, other string) (query.Comparison, error) {
	return work.Ask(s, func(e query.Engine) (out query.Comparison, err error) {
		names := slices.DeleteFunc([]string{ref, other}, func(name string) bool { return name == "" })
		var sides []object.Record
		for _, name := range names {
			statements, err := statementsOf(e, name)
			if err != nil {
				return out, err
			}
			if len(statements)*len(names) != 2 {
				return out, notTwo(name, statements)
			}
			sides = append(sides, statements...)
		}
		if len(sides) != 2 {
			return out, work.Usagef("name two statements")
		}
		return e.Compare(sides[0], sides[1])
	})
}

func notTwo(name string, statements []object.Record) error {
	err := object.Invalidf("%s has %s, and a comparison takes two in all", name, text.Count(len(statements), "statement")).WithObject(name)
	if len(statements) < 2 {
		return err.WithRemedy("name two claims that each have a statement, or add one with `mcl formalization propose`")
	}
	choices := make([]string, len(statements))
	for i, statement := range statements {
		choices[i] = statement.CID.Short()
	}
	return err.WithRemedy("choose among %s", strings.Join(choices, ", "))
}

// statementsOf returns the one version that a word names, or the heads of a
// formalization, or a claim's current statements, oldest first.
func statementsOf(e query.Engine, word string) (statements []object.Record, err error) {
	kinds := []object.Kind{object.KindClaim, object.KindFormalization}
	id, err := e.View.ResolveEntity(word, kinds...)
	if err != nil {
		return nil, err
	}
	target, errTarget := e.View.Resolve(word, kinds...)
	heads, errHeads := e.View.Heads(id)
	switch err := cmp.Or(errTarget, errHeads); {
	case err != nil:
		return nil, err
	case heads[0].Of == object.KindClaim:
		statements, err = object.Live(e.View, id, object.KindFormalization)
		slices.SortStableFunc(statements, func(a, b object.Record) int { return cmp.Compare(a.Time, b.Time) })
		return statements, err
	case target.CID.IsZero():
		return heads, nil
	}
	version, err := object.LoadRecord(e.View, target.CID)
	return []object.Record{version}, err
}

// EnvironmentOf returns the environment that name is, or that its statement was read in. No name gives zero.
func EnvironmentOf(e query.Engine, name string) (object.CID, error) {
	if name == "" {
		return object.CID{}, nil
	}
	target, err := e.View.Resolve(name)
	if err != nil {
		return object.CID{}, err
	}
	if target.Entity.IsZero() {
		_, err := object.Load[*object.Environment](e.View, target.CID)
		return target.CID, err
	}
	if head, err := object.Head(e.View, target.Entity); err != nil || head.Of == object.KindEnvironment {
		return head.Body, err
	}
	statements, err := statementsOf(e, name)
	if err != nil {
		return object.CID{}, err
	}
	for _, statement := range statements {
		if f, err := object.Load[*object.Formalization](e.View, statement.Body); err == nil && !f.Environment.IsZero() {
			return withoutOptions(e.View, f.Environment)
		}
	}
	return object.CID{}, object.Invalidf("Lean has read no statement of %s, so it has no environment", name).WithRemedy("leave the environment out")
}

// withoutOptions names an environment as a catalogue does, since what is built depends on no option.
func withoutOptions(from object.Getter, recorded object.CID) (object.CID, error) {
	environment, err := object.Load[*object.Environment](from, recorded)
	if err != nil || len(environment.Options) == 0 {
		return recorded, err
	}
	built := *environment
	built.Options = nil
	block, err := object.Encode(&built)
	return block.CID, err
}
