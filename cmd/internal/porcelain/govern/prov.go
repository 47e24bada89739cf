package govern

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/credit"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "prov show", Needs: reads, Summary: "Show who contributed to claims, and who decided what",
		Help:    "It covers what a release of the claims would hold. Names are as each writer gave them; only keys are checked.",
		Example: "mcl prov show odd-sum\nmcl prov show v1.mclpack",
	}, showProvenance)
	porcelain.Register(porcelain.Action{
		Name: "prov credit", Needs: writes, Summary: "Credit someone whom the record does not show",
		Help:    "Use it for a model whose proof you submitted yourself, or a colleague's idea. A credit is your word: it makes no review count.",
		Example: `mcl prov credit odd-sum "the prover" --role proof_author --model prover-7b`,
	}, addCredit)
}

// A provenance is the contributions to some claims, with those claims by name.
type provenance struct {
	*credit.Roll
	statuses []verify.Status
}

func (sc *scope) provenance(ctx context.Context) (provenance, error) {
	p := provenance{Roll: credit.NewRoll(sc.graph)}
	if _, err := (pack.Selector{Graph: sc.graph, Visit: p.takeUnrestricted}).Select(ctx, sc.claims); err != nil {
		return p, err
	}
	err := sc.eachStatus(ctx, func(status verify.Status) error {
		p.TakeReviews(status)
		p.statuses = append(p.statuses, status)
		return nil
	})
	slices.SortStableFunc(p.statuses, func(a, b verify.Status) int { return cmp.Compare(a.Name, b.Name) })
	return p, err
}

// takeUnrestricted keeps a restricted source's title out of text that is meant to be published.
func (p provenance) takeUnrestricted(versions, heads []object.Record) error {
	if head, _ := object.Current(heads); head.Restricted && head.Of == object.KindSource {
		return nil
	}
	return p.Take(versions, heads)
}

type provenanceOutput struct {
	Contributions []credit.Contribution `json:"contributions"`
	Decisions     []decided             `json:"decisions"`
	Reported      bool                  `json:"reported,omitempty"`
}

func (o provenanceOutput) Text(p *porcelain.Printer) {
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
		p.Linef("  %s: %s", d.Name, describe(d.Decision))
	}
	if o.Reported {
		p.Linef("%s", reportedNote)
	}
}

func showProvenance(ctx context.Context, s *porcelain.Session, in scopeInput) (provenanceOutput, error) {
	sc, err := in.open(ctx, s)
	if err != nil {
		return provenanceOutput{}, err
	}
	defer sc.close()
	p, err := sc.provenance(ctx)
	if err != nil {
		return provenanceOutput{}, err
	}
	out := provenanceOutput{p.Contributions(), []decided{}, sc.reported}
	for _, status := range p.statuses {
		decisions, err := verify.DecisionsOn(sc.graph, sc.policy, status)
		if err != nil {
			return out, err
		}
		for _, decision := range decisions.All {
			out.Decisions = append(out.Decisions, decided{status.Name, decision, status.Research})
		}
	}
	return out, nil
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

func addCredit(_ context.Context, s *porcelain.Session, in creditInput) (written work.Written, err error) {
	who := object.ParseActor(in.Who)
	who.Kind, who.Model, who.Provider = in.Kind, in.Model, in.Provider
	if who.Model != "" && who.Kind != "" && who.Kind != object.Model {
		return written, work.Usagef("a contributor with --model is a model, not a %s", who.Kind)
	}
	err = s.Write(func(w *work.Writer) error {
		subject, err := w.ResolveEntity(in.Ref)
		if err != nil {
			return err
		}
		draft := work.Draft{
			Entity: object.DeriveEntityID(object.KindCredit, subject.String(), string(in.Role), strings.ToLower(who.Name)),
			About:  []object.EntityID{subject}, Merge: true, Edit: func(v *object.Version) { v.Retracted = in.Remove },
		}
		if !in.Remove {
			draft.Body = &object.Credit{Role: in.Role, Who: who, Notes: in.Notes}
		}
		written, err = w.Put(draft)
		return err
	})
	return written, err
}
