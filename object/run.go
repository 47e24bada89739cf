package object

// The kinds of [Run] and [Campaign].
const (
	KindRun      Kind = "run"
	KindCampaign Kind = "campaign"
)

func init() {
	register[Run]()
	register[Campaign]()
}

// A Run is one history of work, told by its [Event] chain. It has no
// mathematical authority. Its version is about the claim that it works on.
type Run struct {
	Type RunType `json:"type"`
	Goal string  `json:"goal,omitempty"`
	// Formalization is the statement that its steps try to settle.
	Formalization EntityID `json:"formalization,omitzero"`
	Budget        Budget   `json:"budget,omitzero"`
}

// A Budget is an amount of work. As a limit, a zero field limits nothing.
type Budget struct {
	Steps        int64 `json:"steps,omitempty"`
	Milliseconds int64 `json:"milliseconds,omitempty"`
	// Cost is as agents report it, in a unit that their operator chooses.
	Cost int64 `json:"cost,omitempty"`
}

// A RunType says what a run set out to do.
type RunType string

// The types of run.
const (
	RunFormalize      RunType = "formalize"
	RunProve          RunType = "prove"
	RunDisprove       RunType = "disprove"
	RunCounterexample RunType = "counterexample_search"
	RunLibrarySearch  RunType = "library_search"
	RunLiterature     RunType = "literature_review"
	RunGeneralize     RunType = "generalize"
	RunAudit          RunType = "audit"
	RunPedagogy       RunType = "pedagogy_build"
	RunRelease        RunType = "release_build"
	RunMigration      RunType = "migration"
)

// Values lists the types.
func (RunType) Values() []string {
	return valuesOf(RunFormalize, RunProve, RunDisprove, RunCounterexample, RunLibrarySearch, RunLiterature,
		RunGeneralize, RunAudit, RunPedagogy, RunRelease, RunMigration)
}

// Kind returns [KindRun].
func (*Run) Kind() Kind { return KindRun }

func (r *Run) validate() error { return checkEnum("type of run", r.Type) }

// A Campaign is a named set of claims. Each joins it by an [EdgePartOf] edge,
// so two writers never conflict over the list.
type Campaign struct {
	Description string `json:"description,omitempty"`
	// Budget is given to each leased run.
	Budget Budget `json:"budget,omitzero"`
	// Tries is how many runs one agent gets on one claim. Zero means one.
	Tries int `json:"tries,omitempty"`
	// Blind keeps all earlier proofs and attempts out of the contexts of its claims.
	Blind bool `json:"blind,omitempty"`
	// FreezeAfter is how many runs in a row may produce nothing before a claim is frozen. Zero means three.
	FreezeAfter int `json:"freeze_after,omitempty"`
}

func (c *Campaign) needsSchema2() bool { return c.Blind || c.FreezeAfter != 0 }

// Kind returns [KindCampaign].
func (*Campaign) Kind() Kind { return KindCampaign }

// CampaignID returns the entity ID of the campaign of that name.
func CampaignID(name string) EntityID { return DeriveEntityID(KindCampaign, name) }

// CampaignsOf returns the live campaigns that a claim is in, given its [Edges]. One that is withheld is nil.
func CampaignsOf(g Graph, claim EntityID, links []Link) (campaigns []*Campaign, err error) {
	for _, link := range links {
		if link.Type != EdgePartOf || link.From != claim {
			continue
		}
		heads, err := g.Heads(link.To)
		if err != nil {
			return nil, err
		}
		for _, head := range heads {
			if head.Of != KindCampaign || head.Retracted {
				continue
			}
			campaign, err := Load[*Campaign](g, head.Body)
			if err != nil && !HasCode(err, CodeMissingObject) {
				return nil, err
			}
			campaigns = append(campaigns, campaign)
		}
	}
	return campaigns, nil
}
