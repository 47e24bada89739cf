package porcelain

import (
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// These are the flags that several families take.

// EncodingFlag is for an action that reads prose or data from files. Embed it in the input.
type EncodingFlag struct {
	Encoding text.Encoding `json:"encoding,omitzero" only:"cli" help:"the code page of files that are not UTF-8, such as windows-1250"`
}

// Limits are the flags that bound Lean's work. Embed them in an action's input.
type Limits struct {
	Timeout work.Duration `json:"timeout,omitzero" help:"time allowed for one file (default 60s)"`
	Memory  work.Size     `json:"memory,omitzero" only:"cli" help:"private memory allowed for one file (default 4GiB)"`
}

// KernelFlags choose who checks a proof. An agent may not, since it could then do without a second opinion.
type KernelFlags struct {
	Kernels []object.KernelName `json:"kernels,omitempty" only:"cli" split:"true" help:"the kernels to ask (default for a result that is recorded or replayed: lean,mcl and those that the policy demands)"`
}

// ShardFlags choose one share of a run. Embed them in an action's input.
type ShardFlags struct {
	Shard   string    `json:"shard" only:"cli" help:"do only share i of n, written i/n (with --results, by default from a Slurm job array)"`
	Results work.Path `json:"results" help:"a folder for this shard's signed results, which \"mcl verify merge\" reads"`
	Key     work.Path `json:"key" help:"the SSH key that signs them (default $MCL_KEY)"`
}

// ReleaseFlags name a release: a pack file, or a tag of this store.
type ReleaseFlags struct {
	Pack work.Path `json:"pack" arg:"[PACK]" help:"the release's pack"`
	Tag  string    `json:"tag" help:"the release's name, such as v1"`
}

// AdjustNeeds implements [NeedsAdjuster].
func (in *ReleaseFlags) AdjustNeeds(needs *Needs) {
	if in.Tag != "" {
		needs.Store = Reads
	}
}
