package claims

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "formalization propose", Needs: porcelain.LeanWriting, MCP: "formalization.propose",
		Summary: "Add a Lean statement to a claim, beside any that it has",
		Example: "mcl formalization propose odd-sum --lean OverInt.lean --variant integers",
	}, func(ctx context.Context, s *porcelain.Session, in formalizeInput) (claims.Added, error) {
		return claims.Formalize(ctx, s.Judge(in.Limits), in.Ref, claims.Statement(in.statementFlags), in.Notes, false)
	}, printAdded)
	porcelain.Register(porcelain.Action{
		Name: "formalization version", Needs: porcelain.LeanWriting, MCP: "formalization.version",
		Summary: "Correct a Lean statement",
		Help:    "Proofs and reviews carry over only if the statement hash stays the same.",
		Example: "mcl formalization version odd-sum --lean Corrected.lean",
	}, func(ctx context.Context, s *porcelain.Session, in formalizeInput) (claims.Added, error) {
		return claims.Formalize(ctx, s.Judge(in.Limits), in.Ref, claims.Statement(in.statementFlags), in.Notes, true)
	}, printAdded)
	porcelain.Register(porcelain.Action{
		Name: "formalization elaborate", Needs: porcelain.LeanWriting, MCP: "formalization.elaborate",
		Summary: "Have Lean read a statement that was stored unread, and show it",
		Example: "mcl formalization elaborate erdos-647",
	}, func(ctx context.Context, s *porcelain.Session, in elaborateInput) (claims.Elaborated, error) {
		return claims.Elaborate(ctx, s.Judge(in.Limits), in.Ref, false)
	}, printElaborated)
	porcelain.Register(porcelain.Action{
		Name: "formalization attach-environment", Needs: porcelain.LeanWriting, MCP: "formalization.attach_environment",
		Summary: "Pin one statement to this folder's Lean and libraries",
		Help:    "Its proofs go stale until they are checked again. `mcl bump` does both for every statement.",
		Example: "mcl formalization attach-environment odd-sum",
	}, func(ctx context.Context, s *porcelain.Session, in elaborateInput) (claims.Elaborated, error) {
		return claims.Elaborate(ctx, s.Judge(in.Limits), in.Ref, true)
	}, printElaborated)
}

// statementFlags are the flags that give a Lean statement.
type statementFlags struct {
	Lean    work.File `json:"lean" help:"a Lean file whose theorem ends in sorry"`
	Theorem string    `json:"theorem" help:"the statement's theorem, if several end in sorry"`
	Decl    string    `json:"decl" help:"in place of a file, a built theorem of the Lake project or its libraries"`
	Module  string    `json:"module" only:"cli" help:"the module of --decl, if the project does not import it or several have that name"`
	Variant string    `json:"variant" help:"a name for this statement, if the claim has several"`
	Answers []string  `json:"answer_holes" flag:"answer-hole" only:"cli" help:"a definition that the solver is to fill in"`
}

type formalizeInput struct {
	Ref string `json:"ref" arg:"NAME" help:"the claim, or the formalization to correct"`
	statementFlags
	porcelain.Limits
	Notes string `json:"notes" help:"the choices made in stating it"`
}

type elaborateInput struct {
	Ref string `json:"ref" arg:"NAME" help:"the claim, or one of its formalizations"`
	porcelain.Limits
}

func printElaborated(p *porcelain.Printer, e claims.Elaborated) {
	p.Written(e.Written)
	p.Block("  ", e.Rendering)
}
