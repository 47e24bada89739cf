package claims

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Filter chooses what to list.
type Filter struct {
	Glob   string
	Kind   object.Kind
	Status verify.Research
}

// Listed is one row of a [Listing].
type Listed struct {
	Name         string              `json:"name"`
	Entity       object.EntityID     `json:"entity"`
	CID          object.CID          `json:"cid"`
	Research     verify.Research     `json:"research,omitempty"`
	Fidelity     verify.Fidelity     `json:"fidelity,omitempty"`
	Verification verify.Verification `json:"verification,omitempty"`
	Broken       *verify.Broken      `json:"broken,omitempty"`
	Retracted    bool                `json:"retracted,omitempty"`
}

// A Listing is the entities of one kind.
type Listing struct {
	Kind    object.Kind `json:"kind"`
	Results []Listed    `json:"results"`
}

// List lists the entities of one kind by name, and claims with their status.
func List(ctx context.Context, s *work.Store, in Filter) (Listing, error) {
	out := Listing{object.Kind(strings.ToLower(string(cmp.Or(in.Kind, object.KindClaim)))), []Listed{}}
	if object.New(out.Kind) == nil {
		return out, work.Usagef("there is no kind %q", in.Kind)
	}
	if !doublestar.ValidatePattern(in.Glob) {
		return out, work.Usagef("%q is not a valid glob", in.Glob)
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
		if head.IsReading() || in.Glob != "" && !doublestar.MatchUnvalidated(in.Glob, head.Label()) {
			continue
		}
		item := Listed{Name: head.Label(), Entity: id, CID: head.CID, Retracted: head.Retracted}
		if out.Kind == object.KindClaim {
			status, err := s.Status(id)
			if err != nil {
				return out, err
			}
			item.Research, item.Fidelity, item.Verification, item.Broken = status.Research, status.Fidelity, status.Verification, status.Broken
		}
		if in.Status == "" || in.Status == item.Research {
			out.Results = append(out.Results, item)
		}
	}
	slices.SortFunc(out.Results, func(a, b Listed) int { return strings.Compare(a.Name, b.Name) })
	return out, nil
}
