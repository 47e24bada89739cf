package queries

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "formalization compare",
		Summary: "Show how two Lean statements differ",
		Help: `Name two claims, formalizations or versions of formalizations, or one claim
that has two statements. The statement hash decides whether they are the same:
it ignores the names of variables and covers every definition that they reach.
Statements that differ may still be equivalent.`,
		Example: "mcl formalization compare prime-odd prime-odd-repaired",
		Needs:   porcelain.Needs{Store: porcelain.Reads},
		MCP:     "formalization.compare",
	}, compare)
}

type compareInput struct {
	Ref   string `json:"ref" arg:"NAME" help:"a claim, a formalization or a version of one"`
	Other string `json:"other,omitempty" arg:"[OTHER]" help:"what to compare it with"`
}

type comparison struct{ query.Comparison }

func compare(_ context.Context, s *porcelain.Session, in compareInput) (comparison, error) {
	return work.Ask(s.Store, func(e query.Engine) (out comparison, err error) {
		names := slices.DeleteFunc([]string{in.Ref, in.Other}, func(name string) bool { return name == "" })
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
		out.Comparison, err = e.Compare(sides[0], sides[1])
		return out, err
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

func (c comparison) Text(p *porcelain.Printer) {
	switch c.Relation {
	case query.Same:
		p.Linef("%s: both have the statement hash %s", p.Good("the same statement"), c.Left.StatementHash)
	case query.Different:
		p.Linef("%s: their hashes differ, though they may still be equivalent", p.Warn("different statements"))
	case query.Unknown:
		p.Linef("%s: Lean has not read both, so only their files can be compared", p.Warn("unknown"))
	}
	for _, note := range c.Notes {
		p.Linef("  %s", note)
	}
	printDiff(p, "as Lean reads them", c.StatementDiff)
	printDiff(p, "as written", c.SourceDiff)
}

func printDiff(p *porcelain.Printer, heading, diff string) {
	if diff != "" {
		p.Linef("%s:", p.Bold(heading))
	}
	for line := range strings.Lines(diff) {
		switch line = strings.TrimSuffix(line, "\n"); {
		case strings.HasPrefix(line, "-"):
			p.Linef("  %s", p.Bad(line))
		case strings.HasPrefix(line, "+"):
			p.Linef("  %s", p.Good(line))
		default:
			p.Linef("  %s", line)
		}
	}
}
