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

// A Run is one history of work. It has no mathematical authority.
type Run struct {
	Type RunType `json:"type"`
	Goal string  `json:"goal,omitempty"`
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
}

// Kind returns [KindCampaign].
func (*Campaign) Kind() Kind { return KindCampaign }

// CampaignID returns the entity ID of the campaign of that name.
func CampaignID(name string) EntityID { return DeriveEntityID(KindCampaign, name) }
