package claims

import (
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

var reads = porcelain.Needs{Store: porcelain.Reads}

func init() {
	porcelain.Register(porcelain.Action{
		Name: "status", Aliases: []string{"verify status"}, Group: porcelain.Everyday, Needs: reads, MCP: "verify.status",
		Summary: "Show where a claim stands, why, and what to do next",
		Help:    "No one sets a status. It follows from the kernel's verdicts, the reviews and your own trust policy.",
		Example: "mcl status odd-sum",
	}, status)
}

type statusInput struct {
	Ref string `json:"ref" arg:"NAME" help:"the claim; mcl list shows them all"`
}

type statusOutput struct {
	verify.Status
	Words string `json:"text"`
	// Remains names its obligations that are not settled.
	Remains []string `json:"remains,omitempty"`
}

func status(_ context.Context, s *porcelain.Session, in statusInput) (statusOutput, error) {
	id, err := s.View.ResolveEntity(in.Ref, object.KindClaim, object.KindFormalization)
	if err != nil {
		return statusOutput{}, err
	}
	heads, err := s.View.Heads(id)
	if err != nil {
		return statusOutput{}, err
	}
	if heads[0].Of == object.KindFormalization && len(heads[0].About) > 0 {
		id = heads[0].About[0]
	}
	out := statusOutput{}
	if out.Status, err = s.Status(id); out.Claim != nil && (!s.Agent || !out.Head.Restricted) {
		out.Words = out.Claim.Text
	}
	if err == nil && !isSettled(out.Research) {
		out.Remains, err = openObligations(s, id)
	}
	return out, err
}

func isSettled(research verify.Research) bool {
	return research == verify.Proved || research == verify.Disproved || research == verify.Superseded
}

func openObligations(s *porcelain.Session, goal object.EntityID) ([]string, error) {
	links, err := object.Edges(s.View, goal)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, link := range links {
		if link.Type != object.EdgeOpenObligationOf || link.To != goal {
			continue
		}
		if heads, err := s.View.Heads(link.From); err != nil {
			return nil, err
		} else if len(heads) == 0 || heads[0].Of != object.KindClaim {
			continue
		}
		status, err := s.Status(link.From)
		if err != nil {
			return nil, err
		}
		if !isSettled(status.Research) {
			names = append(names, status.Name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (o statusOutput) Text(p *porcelain.Printer) {
	p.Linef("%s: %s", p.Bold(o.Name), o.Words)
	for _, row := range []struct {
		axis  verify.Axis
		value any
	}{
		{verify.AxisResearch, researchStyle(p, o.Research)}, {verify.AxisFidelity, o.Fidelity}, {verify.AxisVerification, o.Verification},
		{verify.AxisNovelty, o.Novelty}, {verify.AxisPublication, o.Publication}, {verify.AxisTraining, o.Training},
	} {
		p.Linef("  %-13s %-16s %s", row.axis+":", row.value, p.Dim(o.Why(row.axis)))
	}
	if len(o.Statements) > 1 {
		var rows [][]any
		for _, statement := range o.Statements {
			rows = append(rows, []any{"statement", statement.Name, statement.Fidelity, statement.Verification})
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

func researchStyle(p *porcelain.Printer, research verify.Research) porcelain.Styled {
	switch research {
	case verify.Proved:
		return p.Good(research)
	case verify.Disproved, verify.Malformed:
		return p.Bad(research)
	case verify.Ambiguous, verify.ConditionallyResolved:
		return p.Warn(research)
	}
	return p.Bold(research)
}
