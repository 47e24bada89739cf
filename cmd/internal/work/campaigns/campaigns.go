// Package campaigns groups claims for agents to work on, and gives their runs a budget.
package campaigns

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// A Campaign is read with its claims, by ID.
type Campaign struct {
	Head   object.Record
	Body   *object.Campaign
	Claims []object.EntityID
}

func readCampaign(g object.Graph, id object.EntityID) (c Campaign, err error) {
	if c.Head, err = object.Head(g, id); err != nil {
		return c, err
	}
	if c.Body, err = object.Load[*object.Campaign](g, c.Head.Body); err != nil {
		return c, err
	}
	links, err := object.Edges(g, id)
	if err != nil {
		return c, err
	}
	for _, link := range links {
		if link.Type != object.EdgePartOf || link.To != id {
			continue
		}
		heads, err := g.Heads(link.From)
		if err != nil {
			return c, err
		}
		if len(heads) > 0 && heads[0].Of == object.KindClaim {
			c.Claims = append(c.Claims, link.From)
		}
	}
	slices.SortFunc(c.Claims, object.EntityID.Compare)
	return c, nil
}

// campaignHeads lists the live campaigns by name.
func campaignHeads(g object.Graph) (live []object.Record, err error) {
	for id, err := range g.Entities(object.KindCampaign) {
		if err != nil {
			return nil, err
		}
		heads, err := g.Heads(id)
		if err != nil {
			return nil, err
		}
		if head, _ := object.Current(heads); !head.Retracted {
			live = append(live, head)
		}
	}
	slices.SortFunc(live, func(a, b object.Record) int { return cmp.Compare(a.Name, b.Name) })
	return live, nil
}

// Find takes no name to mean the only campaign.
func Find(view index.View, name string) (Campaign, error) {
	if id, err := view.ResolveEntity(name, object.KindCampaign); name != "" && err == nil {
		return readCampaign(view, id)
	}
	heads, err := campaignHeads(view)
	if err != nil {
		return Campaign{}, err
	} else if name == "" && len(heads) == 1 {
		return readCampaign(view, heads[0].Entity)
	}
	failure := object.Errorf(object.BadInput, object.CodeNotFound, "there is no campaign %q", name)
	if len(heads) == 0 {
		return Campaign{}, object.Errorf(object.BadInput, object.CodeNotFound, "there are no campaigns").WithRemedy("a person makes one with `mcl campaign add NAME 'GLOB'`")
	} else if name == "" {
		failure = object.Errorf(object.BadInput, work.CodeUsage, "there are several campaigns")
	}
	var names []string
	for _, head := range heads[:min(len(heads), 20)] {
		names = append(names, head.Label())
	}
	return Campaign{}, failure.WithRemedy("name one of: %s", strings.Join(names, ", "))
}

// claimsMatching refuses a pattern that matches nothing, which is most often a typo.
func claimsMatching(view index.View, patterns []string) (claims []object.EntityID, err error) {
	for _, pattern := range patterns {
		exact, err := view.Named(pattern, object.KindClaim)
		if err != nil {
			return nil, err
		}
		wild := strings.IndexAny(pattern, `*?[{\`)
		if len(exact) > 0 || wild < 0 {
			id, err := view.ResolveEntity(pattern, object.KindClaim)
			if err != nil {
				return nil, err
			}
			claims = append(claims, id)
			continue
		}
		matched, err := claimsInGlob(view, pattern, pattern[:wild])
		if err != nil {
			return nil, err
		}
		claims = append(claims, matched...)
	}
	slices.SortFunc(claims, object.EntityID.Compare)
	return slices.Compact(claims), nil
}

func claimsInGlob(view index.View, glob, prefix string) (claims []object.EntityID, err error) {
	if !doublestar.ValidatePattern(glob) {
		return nil, object.Invalidf("%q is not a valid pattern", glob).WithRemedy("write it as 'erdos-*', or '**' for every claim")
	}
	named, err := view.NamedWithPrefix(prefix, 0, object.KindClaim)
	if err != nil {
		return nil, err
	}
	for _, claim := range named {
		if !doublestar.MatchUnvalidated(glob, claim.Name) {
			continue
		}
		heads, err := view.Heads(claim.Entity)
		if err != nil {
			return nil, err
		}
		if head, _ := object.Current(heads); !head.Retracted {
			claims = append(claims, claim.Entity)
		}
	}
	if claims == nil {
		return nil, object.Errorf(object.BadInput, object.CodeNotFound, "no claim's name matches %q", glob).WithRemedy("`mcl claim list` shows the names; ** also matches a slash")
	}
	return claims, nil
}

// A Summary is a campaign as users see it.
type Summary struct {
	Name        string          `json:"name"`
	Entity      object.EntityID `json:"entity"`
	CID         object.CID      `json:"cid"`
	Claims      int             `json:"claims"`
	Description string          `json:"description,omitempty"`
	Budget      object.Budget   `json:"budget"`
	Tries       int             `json:"tries"`
	Blind       bool            `json:"blind,omitempty"`
	FreezeAfter int             `json:"freeze_after,omitempty"`
}

func summarize(g object.Graph, id object.EntityID) (Summary, error) {
	c, err := readCampaign(g, id)
	if err != nil {
		return Summary{}, err
	}
	return Summary{c.Head.Label(), id, c.Head.CID, len(c.Claims), c.Body.Description, Allowance{}.Over(c.Body.Budget), max(c.Body.Tries, 1), c.Body.Blind, c.Body.FreezeAfter}, nil
}

// Settings are what a campaign is given. What is left out stays as it is.
type Settings struct {
	Description string
	Tries       int
	FreezeAfter int
	// Blind makes it blind, and NoBlind ends that.
	Blind, NoBlind bool
	Allowance
}

// FreezeAfter returns how many runs in a row may produce nothing before a claim is frozen: the most that its campaigns set, or else three.
func FreezeAfter(g object.Graph, claim object.EntityID) (limit int, err error) {
	links, err := object.Edges(g, claim)
	if err != nil {
		return 0, err
	}
	all, err := object.CampaignsOf(g, claim, links)
	for _, c := range all {
		if c != nil {
			limit = max(limit, c.FreezeAfter)
		}
	}
	return cmp.Or(limit, 3), err
}

// Add puts the claims that match in a campaign, which it makes if need be.
func Add(s *work.Store, name string, patterns []string, in Settings) (view Summary, err error) {
	if in.Blind && in.NoBlind {
		return view, work.Usagef("a campaign is either blind or not")
	}
	id := object.CampaignID(name)
	err = s.Write(func(w *work.Writer) error {
		claims, err := claimsMatching(w.View, patterns)
		if err = cmp.Or(err, work.CheckNote(in.Description)); err != nil {
			return err
		}
		c, err := readCampaign(w, id)
		if object.HasCode(err, object.CodeNotFound) {
			c.Body, err = &object.Campaign{}, nil
		} else if err == nil {
			err = w.Expect(c.Head)
		}
		if err != nil {
			return err
		}
		c.Body.Description, c.Body.Tries = cmp.Or(in.Description, c.Body.Description), cmp.Or(in.Tries, c.Body.Tries)
		c.Body.Blind, c.Body.FreezeAfter = (c.Body.Blind || in.Blind) && !in.NoBlind, cmp.Or(in.FreezeAfter, c.Body.FreezeAfter)
		if in.Allowance != (Allowance{}) {
			c.Body.Budget = in.Over(c.Body.Budget)
		}
		if _, err := w.Put(work.Draft{Entity: id, Name: name, Body: c.Body, Edit: work.Restore}); err != nil {
			return err
		}
		for _, claim := range claims {
			if err := w.JoinCampaign(name, claim); err != nil {
				return err
			}
		}
		view, err = summarize(w, id)
		return err
	})
	return view, err
}

// Remove takes the claims that match out of a campaign.
func Remove(s *work.Store, name string, patterns []string) (view Summary, err error) {
	if len(patterns) == 0 {
		return view, work.Usagef("say which claims to take out")
	}
	err = s.Write(func(w *work.Writer) error {
		c, err := Find(w.View, name)
		if err != nil {
			return err
		}
		claims, err := claimsMatching(w.View, patterns)
		if err != nil {
			return err
		}
		for _, claim := range claims {
			if _, member := slices.BinarySearchFunc(c.Claims, claim, object.EntityID.Compare); !member {
				continue
			}
			edge := object.Edge{Type: object.EdgePartOf, From: claim, To: c.Head.Entity}
			if _, err := w.Unrelate(edge); err != nil {
				return err
			}
		}
		view, err = summarize(w, c.Head.Entity)
		return err
	})
	return view, err
}

// A Listing is every live campaign, by name.
type Listing struct {
	Campaigns []Summary `json:"campaigns"`
}

// List describes the campaigns.
func List(s *work.Store) (Listing, error) {
	list := Listing{[]Summary{}}
	heads, err := campaignHeads(s.View)
	for _, head := range heads {
		view, err := summarize(s.View, head.Entity)
		if object.HasCode(err, object.CodeMissingObject) {
			continue
		} else if err != nil {
			return list, err
		}
		list.Campaigns = append(list.Campaigns, view)
	}
	return list, err
}
