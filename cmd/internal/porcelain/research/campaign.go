package research

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "campaign add", Aliases: []string{"campaign create"}, Needs: writes,
		Summary: "Put claims in a campaign, or set its budget",
		Help: "It makes the campaign if need be, as `mcl add --campaign` does. Each run that an agent\n" +
			"leases gets the budget; agents cannot change it. What you leave out stays as it is.",
		Example: "mcl campaign add night 'erdos-*' --max-steps 10 --max-time 20m",
	}, addToCampaign)
	porcelain.Register(porcelain.Action{
		Name: "campaign remove", Needs: writes, Summary: "Take claims out of a campaign", Example: "mcl campaign remove night erdos-647",
	}, removeFromCampaign)
	porcelain.Register(porcelain.Action{
		Name: "campaign list", MCP: "research.campaigns", Needs: reads, Summary: "List the campaigns", Example: "mcl campaign list",
	}, listCampaigns)
}

// A campaign is read with its claims, by ID.
type campaign struct {
	head   object.Record
	body   *object.Campaign
	claims []object.EntityID
}

func readCampaign(g object.Graph, id object.EntityID) (c campaign, err error) {
	if c.head, err = object.Head(g, id); err != nil {
		return c, err
	}
	if c.body, err = object.Load[*object.Campaign](g, c.head.Body); err != nil {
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
			c.claims = append(c.claims, link.From)
		}
	}
	slices.SortFunc(c.claims, object.EntityID.Compare)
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

// findCampaign takes no name to mean the only campaign.
func findCampaign(view index.View, name string) (campaign, error) {
	if id, err := view.ResolveEntity(name, object.KindCampaign); name != "" && err == nil {
		return readCampaign(view, id)
	}
	heads, err := campaignHeads(view)
	if err != nil {
		return campaign{}, err
	} else if name == "" && len(heads) == 1 {
		return readCampaign(view, heads[0].Entity)
	}
	failure := object.Errorf(object.BadInput, object.CodeNotFound, "there is no campaign %q", name)
	if len(heads) == 0 {
		return campaign{}, object.Errorf(object.BadInput, object.CodeNotFound, "there are no campaigns").WithRemedy("a person makes one with `mcl campaign add NAME 'GLOB'`")
	} else if name == "" {
		failure = object.Errorf(object.BadInput, "usage", "there are several campaigns")
	}
	var names []string
	for _, head := range heads[:min(len(heads), 20)] {
		names = append(names, head.Label())
	}
	return campaign{}, failure.WithRemedy("name one of: %s", strings.Join(names, ", "))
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

type campaignInput struct {
	Campaign string   `json:"campaign" arg:"CAMPAIGN" help:"the campaign's name"`
	Claims   []string `json:"claims" arg:"[GLOB...]" help:"names of claims, or patterns"`
}

type campaignSettings struct {
	campaignInput
	Description string `json:"description" help:"what it is for"`
	Tries       int    `json:"tries" help:"how many runs one agent gets on one claim (default 1)"`
	budgetInput
}

type campaignView struct {
	Name        string          `json:"name"`
	Entity      object.EntityID `json:"entity"`
	CID         object.CID      `json:"cid"`
	Claims      int             `json:"claims"`
	Description string          `json:"description,omitempty"`
	Budget      object.Budget   `json:"budget"`
	Tries       int             `json:"tries"`
}

func viewCampaign(g object.Graph, id object.EntityID) (campaignView, error) {
	c, err := readCampaign(g, id)
	if err != nil {
		return campaignView{}, err
	}
	return campaignView{c.head.Label(), id, c.head.CID, len(c.claims), c.body.Description, budgetInput{}.over(c.body.Budget), max(c.body.Tries, 1)}, nil
}

func (c campaignView) Text(p *porcelain.Printer) {
	p.Linef("campaign %s has %s; each run gets %s", p.Bold(c.Name), text.Count(c.Claims, "claim"), (&history{budget: c.Budget}).remaining())
	p.Block("    ", c.Description)
}

func addToCampaign(_ context.Context, s *porcelain.Session, in campaignSettings) (view campaignView, err error) {
	id := object.CampaignID(in.Campaign)
	err = s.Write(func(w *work.Writer) error {
		claims, err := claimsMatching(w.View, in.Claims)
		if err = cmp.Or(err, checkNote(in.Description)); err != nil {
			return err
		}
		c, err := readCampaign(w, id)
		if object.HasCode(err, object.CodeNotFound) {
			c.body, err = &object.Campaign{}, nil
		} else if err == nil {
			err = w.Expect(c.head)
		}
		if err != nil {
			return err
		}
		c.body.Description, c.body.Tries = cmp.Or(in.Description, c.body.Description), cmp.Or(in.Tries, c.body.Tries)
		if in.budgetInput != (budgetInput{}) {
			c.body.Budget = in.over(c.body.Budget)
		}
		if _, err := w.Put(work.Draft{Entity: id, Name: in.Campaign, Body: c.body, Edit: work.Restore}); err != nil {
			return err
		}
		for _, claim := range claims {
			if err := w.JoinCampaign(in.Campaign, claim); err != nil {
				return err
			}
		}
		view, err = viewCampaign(w, id)
		return err
	})
	return view, err
}

func removeFromCampaign(_ context.Context, s *porcelain.Session, in campaignInput) (view campaignView, err error) {
	if len(in.Claims) == 0 {
		return view, work.Usagef("say which claims to take out")
	}
	err = s.Write(func(w *work.Writer) error {
		c, err := findCampaign(w.View, in.Campaign)
		if err != nil {
			return err
		}
		claims, err := claimsMatching(w.View, in.Claims)
		if err != nil {
			return err
		}
		for _, claim := range claims {
			if _, member := slices.BinarySearchFunc(c.claims, claim, object.EntityID.Compare); !member {
				continue
			}
			edge := object.Edge{Type: object.EdgePartOf, From: claim, To: c.head.Entity}
			if _, err := w.Put(work.Draft{Entity: edge.ID(), Body: &edge, Merge: true, Edit: work.Retract}); err != nil {
				return err
			}
		}
		view, err = viewCampaign(w, c.head.Entity)
		return err
	})
	return view, err
}

type campaignList struct {
	Campaigns []campaignView `json:"campaigns"`
}

func (l campaignList) Text(p *porcelain.Printer) {
	for _, c := range l.Campaigns {
		c.Text(p)
	}
	if len(l.Campaigns) == 0 {
		p.Linef("there are no campaigns; make one with `mcl campaign add NAME 'GLOB'`")
	}
}

func listCampaigns(_ context.Context, s *porcelain.Session, _ struct{}) (campaignList, error) {
	list := campaignList{[]campaignView{}}
	heads, err := campaignHeads(s.View)
	for _, head := range heads {
		view, err := viewCampaign(s.View, head.Entity)
		if err != nil {
			return list, err
		}
		list.Campaigns = append(list.Campaigns, view)
	}
	return list, err
}
