package research

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/campaigns"
	"github.com/mathclaim/mcl/cmd/internal/work/runs"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "campaign add", Aliases: []string{"campaign create"}, Needs: porcelain.Writing,
		Summary: "Put claims in a campaign, or set its budget",
		Help: "It makes the campaign if need be, as `mcl add --campaign` does. Each run that an agent\n" +
			"leases gets the budget; agents cannot change it. What you leave out stays as it is.",
		Example: "mcl campaign add night 'erdos-*' --max-steps 10 --max-time 20m",
	}, func(_ context.Context, s *porcelain.Session, in campaignSettings) (campaigns.Summary, error) {
		return campaigns.Add(s.Store, in.Campaign, in.Claims, campaigns.Settings{
			Description: in.Description, Tries: in.Tries, FreezeAfter: in.FreezeAfter, Blind: in.Blind, NoBlind: in.NoBlind, Allowance: campaigns.Allowance(in.budgetInput),
		})
	}, printCampaign)
	porcelain.Register(porcelain.Action{
		Name: "campaign remove", Needs: porcelain.Writing, Summary: "Take claims out of a campaign", Example: "mcl campaign remove night erdos-647",
	}, func(_ context.Context, s *porcelain.Session, in campaignInput) (campaigns.Summary, error) {
		return campaigns.Remove(s.Store, in.Campaign, in.Claims)
	}, printCampaign)
	porcelain.Register(porcelain.Action{
		Name: "campaign list", MCP: "research.campaigns", Needs: porcelain.Reading, Summary: "List the campaigns", Example: "mcl campaign list",
	}, func(_ context.Context, s *porcelain.Session, _ struct{}) (campaigns.Listing, error) {
		return campaigns.List(s.Store)
	}, printCampaigns)
}

type campaignInput struct {
	Campaign string   `json:"campaign" arg:"CAMPAIGN" help:"the campaign's name"`
	Claims   []string `json:"claims" arg:"[GLOB...]" help:"names of claims, or patterns"`
}

type campaignSettings struct {
	campaignInput
	Description string `json:"description" help:"what it is for"`
	Tries       int    `json:"tries" help:"how many runs one agent gets on one claim (default 1)"`
	FreezeAfter int    `json:"freeze_after" help:"freeze a claim after this many runs in a row that produce nothing (default 3)"`
	Blind       bool   `json:"blind" help:"keep earlier proofs and attempts out of its claims' contexts"`
	NoBlind     bool   `json:"no_blind" help:"let them in again"`
	budgetInput
}

// budgetInput is the flags that set a budget.
type budgetInput struct {
	MaxSteps int64         `json:"max_steps" help:"the most steps a run may take (default 20)"`
	MaxTime  work.Duration `json:"max_time" help:"the most time a run may take, such as 30m"`
	MaxCost  int64         `json:"max_cost" help:"the most cost that its steps may report"`
}

func printCampaign(p *porcelain.Printer, c campaigns.Summary) {
	p.Linef("campaign %s has %s; each run gets %s", p.Bold(c.Name), text.Count(c.Claims, "claim"), runs.Remaining(c.Budget, object.Budget{}))
	if c.Blind {
		p.Linef("    it is blind")
	}
	if c.FreezeAfter > 0 {
		p.Linef("    a claim is frozen after %s with nothing to show", text.Count(c.FreezeAfter, "run"))
	}
	p.Block("    ", c.Description)
}

func printCampaigns(p *porcelain.Printer, l campaigns.Listing) {
	for _, c := range l.Campaigns {
		printCampaign(p, c)
	}
	if len(l.Campaigns) == 0 {
		p.Linef("there are no campaigns; make one with `mcl campaign add NAME 'GLOB'`")
	}
}
