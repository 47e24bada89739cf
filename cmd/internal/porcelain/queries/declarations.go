package queries

import (
	"context"
	"fmt"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work/queries"
	"github.com/mathclaim/mcl/query"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "declarations",
		Aliases: []string{"decl"},
		Summary: "Look up Lean declarations, with their types, by name, words or a pattern",
		Help: `It searches what ` + "`mcl import lean`" + ` has catalogued, where those that many others use
come first. If that has nothing, Lean searches the names in Std and in the top module of each built
library, or in the modules given with --import. An unknown name gets its near misses.

A pattern is a term with ?a or _ for its unknowns. An implication matches by its conclusion and
its hypotheses, in any order. Any other pattern may match any part of a type.

A listing is no evidence: a listed theorem may rest on sorry.`,
		Example: `mcl declarations Nat.add_comm
mcl declarations --pattern '?a ∣ ?b → ?b ∣ ?c → ?a ∣ ?c'
mcl declarations --mentions Nat.gcd,HMul.hMul --keyword theorem
mcl declarations reverse --module 'Init.Data.List.*'`,
		Needs: porcelain.LeanReading,
		MCP:   "query.declaration_lookup",
	}, lookUpDeclarations, printDeclarations)
}

type declarationsInput struct {
	Words
	Any         bool     `json:"any,omitempty" help:"rank whatever has some of the words"`
	Mentions    []string `json:"mentions,omitempty" split:"true" help:"constants that must all appear in the type"`
	Keyword     string   `json:"keyword,omitempty" help:"only this kind of declaration, such as theorem or def"`
	Glob        string   `json:"glob,omitempty" help:"only names that match this pattern"`
	Module      string   `json:"module,omitempty" help:"only modules that match this pattern"`
	Environment string   `json:"environment,omitempty" help:"only what was catalogued in this environment, or in that of this claim"`
	Pattern     string   `json:"pattern,omitempty" help:"a term that the type must hold, such as ?a + ?b = ?b + ?a"`
	Imports     []string `json:"imports,omitempty" flag:"import" split:"true" help:"the modules for Lean to search"`
	Paging
}

func lookUpDeclarations(ctx context.Context, s *porcelain.Session, in declarationsInput) (queries.Declarations, error) {
	return queries.LookUpDeclarations(ctx, s.Judge(porcelain.Limits{}), queries.LookUp{
		DeclarationSearch: query.DeclarationSearch{Text: in.text(), Any: in.Any, Mentions: in.Mentions, Kind: in.Keyword, Glob: in.Glob, Module: in.Module},
		Page:              in.page(s), Within: in.Environment, Pattern: in.Pattern, Imports: in.Imports,
	})
}

func printDeclarations(p *porcelain.Printer, d queries.Declarations) {
	switch {
	case len(d.Results) > 0:
	case len(d.Searched) > 0 && d.Catalogued == 0:
		p.Linef("nothing matches in %s", strings.Join(d.Searched, ", "))
	case d.Catalogued == 0:
		p.Linef("no declarations are catalogued; `mcl import lean` reads a project or the toolchain")
	default:
		p.Linef("nothing matches among %s", text.Count(d.Catalogued, "declaration"))
	}
	if printFound(p, d.Results); len(d.Near) > 0 {
		p.Linef("%s", p.Warn("no declaration has that very name; these are near it:"))
		printFound(p, d.Near)
	}
	if printMore(p, d.Next); d.Omitted > 0 {
		p.Linef("%s", p.Dim(fmt.Sprintf("%d more: raise --limit", d.Omitted)))
	}
	p.Block("", d.Note)
}

func printFound(p *porcelain.Printer, declarations []query.Declaration) {
	for _, found := range declarations {
		place := found.Module
		if found.Line > 0 {
			place += fmt.Sprintf(", line %d", found.Line)
		}
		p.Linef("%s  %s", p.Bold(found.Name), p.Dim(found.Kind+" in "+place))
		p.Block("    ", found.Type)
		summary, _, _ := strings.Cut(strings.TrimSpace(found.Doc), "\n\n")
		p.Block("    ", summary)
	}
}
