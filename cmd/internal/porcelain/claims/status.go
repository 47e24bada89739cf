package claims

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "status", Aliases: []string{"verify status"}, Needs: porcelain.Reading, MCP: "verify.status",
		Summary: "Show where a claim stands, why, and what to do next",
		Help:    "No one sets a status. It follows from the kernel's verdicts, the reviews and your own trust policy.",
		Example: "mcl status odd-sum",
	}, func(_ context.Context, s *porcelain.Session, in statusInput) (claims.Standing, error) {
		return claims.Status(s.Store, in.Ref)
	}, printStatus)
	porcelain.Register(porcelain.Action{
		Name: "list", Needs: porcelain.Reading, Summary: "List the claims with their status",
		Example: "mcl list\nmcl list 'erdos-*' --status open\nmcl list --file 'My/Analysis/**' --axiom sorry --show decl,file\nmcl list --kind source",
	}, func(ctx context.Context, s *porcelain.Session, in listInput) (claims.Listing, error) {
		return claims.List(ctx, s.Store, claims.Filter(in))
	}, printList)
}

type statusInput struct {
	Ref string `json:"ref" arg:"NAME" help:"the claim, or a definition; mcl list shows them all"`
}

type listInput struct {
	Glob   string          `json:"glob" arg:"[GLOB]" help:"only names that match"`
	Kind   object.Kind     `json:"kind" help:"list another kind, such as source, concept or formalization"`
	Status verify.Research `json:"status" help:"only claims with this status"`

	Fidelity     verify.Fidelity       `json:"fidelity" help:"only claims with this fidelity"`
	Verification verify.Verification   `json:"verification" help:"only claims with this verification"`
	Novelty      object.NoveltyStatus  `json:"novelty" help:"only claims with this novelty"`
	Publication  verify.Publication    `json:"publication" help:"only claims with this publication status"`
	Training     object.TrainingStatus `json:"training" help:"only claims with this training status"`
	Decl         string                `json:"decl" help:"only claims with a declaration that matches this glob"`
	File         string                `json:"file" help:"only claims declared in a file of the project that matches this glob"`
	Axiom        string                `json:"axiom" help:"only claims that rest on this axiom, or on sorry"`
	Show         []claims.Column       `json:"show" split:"true" help:"more columns"`
}

func printStatus(p *porcelain.Printer, o claims.Standing) {
	p.Linef("%s: %s", p.Bold(o.Name), o.Words)
	if o.Definition != nil {
		printDefinition(p, o)
		return
	}
	for _, row := range []struct {
		axis  verify.Axis
		value any
	}{
		{verify.AxisResearch, p.Research(o.Research)}, {verify.AxisFidelity, o.Fidelity}, {verify.AxisVerification, o.Verification},
		{verify.AxisNovelty, o.Novelty}, {verify.AxisPublication, o.Publication}, {verify.AxisTraining, o.Training},
	} {
		p.Linef("  %-13s %-16s %s", row.axis+":", row.value, p.Dim(o.Why(row.axis)))
	}
	if len(o.Statements) > 1 {
		var rows [][]any
		for _, statement := range o.Statements {
			rows = append(rows, []any{"statement", statement.Name, statement.Fidelity, statement.Verification, p.Dim(statement.Theorem)})
		}
		p.Table(rows)
	}
	if len(o.Remains) > 0 {
		p.Linef("remains: %s", strings.Join(o.Remains, ", "))
	}
	if o.Next != "" {
		p.Linef("next: %s", o.Next)
	}
}

func printDefinition(p *porcelain.Printer, o claims.Standing) {
	var note string
	if o.Publication == verify.Retracted {
		note = "it was retracted"
	} else if o.Snapshot != nil {
		note = "as of " + o.Snapshot.String()
	}
	rows := [][]any{{"  definition:", o.Definition.State, p.Dim(note)}}
	for _, d := range o.Definition.Declarations {
		rows = append(rows, []any{"  " + d.Name, d.State, p.Dim(strings.TrimSpace(d.Place + " " + d.Reason))})
	}
	if p.Table(rows); o.Next != "" {
		p.Linef("next: %s", o.Next)
	}
}

func printList(p *porcelain.Printer, o claims.Listing) {
	var rows [][]any
	for _, item := range o.Results {
		switch {
		case item.Broken != nil:
			rows = append(rows, []any{item.Name, p.Research(item.Research), item.Fidelity, p.Bad("broken: " + item.Broken.String())})
		case o.Kind == object.KindClaim:
			rows = append(rows, []any{item.Name, p.Research(item.Research), item.Fidelity, item.Verification})
		case item.Retracted:
			rows = append(rows, []any{item.Name, p.Dim(item.CID.Short()), "retracted"})
		default:
			rows = append(rows, []any{item.Name, p.Dim(item.CID.Short())})
		}
		for _, column := range o.Columns {
			rows[len(rows)-1] = append(rows[len(rows)-1], column.Of(item))
		}
	}
	if p.Table(rows); len(rows) == 0 {
		p.Linef("no %s matches", o.Kind)
	}
}
