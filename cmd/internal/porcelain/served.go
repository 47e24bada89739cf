package porcelain

import "github.com/mathclaim/mcl/cmd/internal/work"

// The hidden actions by which the checking service judges one piece of a request.
const (
	CheckLineStep = "service check"
	InspectStep   = "service inspect"
)

// ScoringFlags say how attempts that are not recorded are judged.
type ScoringFlags struct {
	NoCache bool          `json:"no_cache" only:"cli" help:"judge identical input afresh, where nothing is recorded"`
	CPU     work.Duration `json:"cpu,omitzero" only:"cli" help:"processor time allowed for one proof, which other work on the machine does not use up"`
	Limits
	KernelFlags
}

// ServedInput is the input of the service's steps.
type ServedInput struct {
	// Text is a line of a batch, with its Number, or else a Lean file.
	Text   work.File `json:"text"`
	Number int       `json:"number"`
	// Longest is the most time that a client can ask for.
	Longest work.Duration `json:"longest,omitzero"`
	ScoringFlags
}
