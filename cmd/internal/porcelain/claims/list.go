package claims

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "list", Group: porcelain.Everyday, Needs: reads, Summary: "List the claims with their status",
		Example: "mcl list\nmcl list 'erdos-*' --status open\nmcl list --kind source",
	}, list)
}

type listInput struct {
	Glob   string          `json:"glob" arg:"[GLOB]" help:"only names that match"`
	Kind   object.Kind     `json:"kind" help:"list another kind, such as source, concept or formalization"`
	Status verify.Research `json:"status" help:"only claims with this status"`
}

type listed struct {
	Name         string              `json:"name"`
	Entity       object.EntityID     `json:"entity"`
	CID          object.CID          `json:"cid"`
	Research     verify.Research     `json:"research,omitempty"`
	Fidelity     verify.Fidelity     `json:"fidelity,omitempty"`
	Verification verify.Verification `json:"verification,omitempty"`
	Retracted    bool                `json:"retracted,omitempty"`
}

type listOutput struct {
	Kind    object.Kind `json:"kind"`
	Results []listed    `json:"results"`
}

func (o listOutput) Text(p *porcelain.Printer) {
	var rows [][]any
	for _, item := range o.Results {
		switch {
		case o.Kind == object.KindClaim:
			rows = append(rows, []any{item.Name, researchStyle(p, item.Research), item.Fidelity, item.Verification})
		case item.Retracted:
			rows = append(rows, []any{item.Name, p.Dim(item.CID.Short()), "retracted"})
		default:
			rows = append(rows, []any{item.Name, p.Dim(item.CID.Short())})
		}
	}
	if p.Table(rows); len(rows) == 0 {
		p.Linef("no %s matches", o.Kind)
	}
}

func list(ctx context.Context, s *porcelain.Session, in listInput) (listOutput, error) {
	out := listOutput{object.Kind(strings.ToLower(string(cmp.Or(in.Kind, object.KindClaim)))), []listed{}}
	if object.New(out.Kind) == nil {
		return out, s.Usagef("there is no kind %q", in.Kind)
	}
	if !doublestar.ValidatePattern(in.Glob) {
		return out, s.Usagef("%q is not a valid glob", in.Glob)
	}
	for id, err := range s.View.Entities(out.Kind) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return out, err
		}
		heads, err := s.View.Heads(id)
		if err != nil {
			return out, err
		}
		head, _ := object.Current(heads)
		if in.Glob != "" && !doublestar.MatchUnvalidated(in.Glob, head.Label()) {
			continue
		}
		item := listed{Name: head.Label(), Entity: id, CID: head.CID, Retracted: head.Retracted}
		if out.Kind == object.KindClaim {
			status, err := s.Status(id)
			if err != nil {
				return out, err
			}
			item.Research, item.Fidelity, item.Verification = status.Research, status.Fidelity, status.Verification
		}
		if in.Status == "" || in.Status == item.Research {
			out.Results = append(out.Results, item)
		}
	}
	slices.SortFunc(out.Results, func(a, b listed) int { return strings.Compare(a.Name, b.Name) })
	return out, nil
}
