package govern

import (
	"cmp"
	"context"

	"github.com/mathclaim/mcl/cmd/internal/credit"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/decisions"
	"github.com/mathclaim/mcl/cmd/internal/work/provenance"
	"github.com/mathclaim/mcl/cmd/internal/work/scope"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "prov show", Needs: porcelain.Reading, Summary: "Show who contributed to claims, and who decided what",
		Help:    "It covers what a release of the claims would hold. Names are as each writer gave them; only keys are checked.",
		Example: "mcl prov show odd-sum\nmcl prov show v1.mclpack",
	}, func(ctx context.Context, s *porcelain.Session, in scopeInput) (provenance.Shown, error) {
		return provenance.Show(ctx, s.Store, scope.Choice(in))
	}, printProvenance)
	porcelain.Register(porcelain.Action{
		Name: "prov credit", Needs: porcelain.Writing, Summary: "Credit someone whom the record does not show",
		Help:    "Use it for a model whose proof you submitted yourself, or a colleague's idea. A credit is your word: it makes no review count.",
		Example: `mcl prov credit odd-sum "the prover" --role proof_author --model prover-7b`,
	}, func(_ context.Context, s *porcelain.Session, in creditInput) (work.Written, error) {
		return provenance.AddCredit(s.Store, provenance.Credit(in))
	}, (*porcelain.Printer).Written)
	porcelain.Register(porcelain.Action{
		Name: "prov disclose", Needs: porcelain.Reading, Summary: "Write a disclosure paragraph, and a formalization.yaml",
		Help: `The paragraph says who and what wrote, proved, reviewed and checked the claims, with models
named as models. The file follows version 0.4 of the formalization.yaml standard.`,
		Example: "mcl prov disclose\nmcl prov disclose v1.mclpack --title \"Sums of odd numbers\" -o formalization.yaml",
	}, func(ctx context.Context, s *porcelain.Session, in discloseInput) (provenance.Disclosure, error) {
		return provenance.Disclose(ctx, s.Store, scope.Choice(in.scopeInput), in.Title, in.Output)
	}, printDisclosure)
	porcelain.Register(porcelain.Action{
		Name: "prov quarantine", Needs: porcelain.Writing, Summary: "Hold things back from public releases and training",
		Help: `Name anything, or a run to hold back all that it wrote, or give --by for all that one actor or
model wrote. Nothing is deleted, and no proof or review stops counting.`,
		Example: "mcl prov quarantine odd-sum\nmcl prov quarantine --by prover-7b --dry-run\nmcl prov quarantine odd-sum --lift",
	}, func(ctx context.Context, s *porcelain.Session, in quarantineInput) (provenance.Quarantined, error) {
		return provenance.Quarantine(ctx, s.Store, provenance.Suspects(in))
	}, printQuarantined)
}

type creditInput struct {
	Ref      string            `json:"ref" arg:"NAME" help:"the claim, or anything else"`
	Who      string            `json:"who" arg:"WHO" help:"the contributor"`
	Role     object.CreditRole `json:"role" required:"true" help:"what they contributed"`
	Kind     object.ActorKind  `json:"kind" help:"whether they are a person, a model or a process"`
	Model    string            `json:"model" help:"the model's exact name"`
	Provider string            `json:"provider" help:"who serves the model"`
	Notes    string            `json:"notes" short:"m" help:"what exactly they did"`
	Remove   bool              `json:"remove" help:"retract the credit"`
}

type discloseInput struct {
	scopeInput
	Output work.Path `json:"output" short:"o" help:"write formalization.yaml to this file"`
	Title  string    `json:"title" help:"the project's name (default: that of its folder or pack)"`
}

type quarantineInput struct {
	Refs []string `json:"refs" arg:"[NAME...]" help:"what to hold back"`
	By   string   `json:"by" help:"the name of an actor or a model"`
	Lift bool     `json:"lift" help:"end the quarantine"`
}

func printProvenance(p *porcelain.Printer, o provenance.Shown) {
	for i, c := range o.Contributions {
		if i == 0 || o.Contributions[i-1].Role != c.Role {
			p.Linef("%s", p.Bold(credit.Heading(c.Role)))
		}
		p.Linef("  %s", c)
	}
	if len(o.Decisions) > 0 {
		p.Linef("%s", p.Bold("Decisions"))
	}
	for _, d := range o.Decisions {
		p.Linef("  %s: %s", d.Name, decisions.Describe(d.Decision))
	}
	if o.Reported {
		p.Linef("%s", scope.ReportedNote)
	}
}

func printDisclosure(p *porcelain.Printer, d provenance.Disclosure) {
	p.Linef("%s", d.Paragraph)
	if d.Path != "" {
		p.Linef("\nwrote %s", d.Path)
	}
}

func printQuarantined(p *porcelain.Printer, q provenance.Quarantined) {
	verb := "quarantined"
	if q.Lifted {
		verb = "released"
	}
	for _, written := range q.Changed {
		p.Linef("%s %s %s", verb, written.Kind, cmp.Or(written.Name, written.Entity.String()))
	}
	if len(q.Changed) == 0 {
		p.Linef("nothing changed")
	}
}
