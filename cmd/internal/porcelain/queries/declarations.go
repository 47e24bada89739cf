package queries

import (
	"context"
	"fmt"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/queries"
	"github.com/mathclaim/mcl/query"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "declarations",
		Aliases: []string{"decl"},
		Summary: "Look up Lean declarations by name, words, hash or the constants in their type",
		Help: `Searches what ` + "`mcl import lean`" + ` has catalogued. Among similar matches, those
that many others use come first, and those that Lean generated come last.
A catalogue is no evidence: a listed theorem may rest on sorry.`,
		Example: `mcl declarations Nat.add_comm
mcl declarations --mentions Nat.gcd,HMul.hMul --keyword theorem
mcl declarations reverse --module 'Init.Data.List.*'`,
		Needs: porcelain.Reading,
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
	Paging
}

type declarations struct {
	query.Declarations
	Note string `json:"note,omitempty"`
}

func lookUpDeclarations(_ context.Context, s *porcelain.Session, in declarationsInput) (declarations, error) {
	return work.Ask(s.Store, func(e query.Engine) (out declarations, err error) {
		q := query.DeclarationSearch{Text: in.text(), Any: in.Any, Mentions: in.Mentions, Kind: in.Keyword, Glob: in.Glob, Module: in.Module}
		if q.Environment, err = queries.EnvironmentOf(e, in.Environment); err != nil {
			return out, err
		}
		if out.Declarations, err = e.Declarations(q, in.page(s)); out.Catalogued == 0 && s.Agent {
			out.Note = "nothing is catalogued until a person runs `mcl import lean`; the tactic exact? searches the library meanwhile"
		}
		return out, err
	})
}

func printDeclarations(p *porcelain.Printer, d declarations) {
	switch {
	case d.Catalogued == 0:
		p.Linef("no declarations are catalogued; `mcl import lean` reads a project or the toolchain")
	case len(d.Results) == 0:
		p.Linef("nothing matches among %s", text.Count(d.Catalogued, "declaration"))
	}
	for _, found := range d.Results {
		place := found.Module
		if found.Line > 0 {
			place += fmt.Sprintf(", line %d", found.Line)
		}
		p.Linef("%s  %s", p.Bold(found.Name), p.Dim(found.Kind+" in "+place))
		p.Block("    ", found.Type)
		summary, _, _ := strings.Cut(strings.TrimSpace(found.Doc), "\n\n")
		p.Block("    ", summary)
	}
	printMore(p, d.Next)
}
