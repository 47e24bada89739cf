package checks

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/shards"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "verify merge",
		Summary: "Merge the signed results of a sharded replay or batch",
		Help: `It reads what "mcl fsck --replay" or "mcl check --batch" wrote with --results. Every shard must be
of the same input and axioms, and signed by a key given with --signer or trusted as a verifier in
the store you are in. For a batch it prints the lines that one unsharded run would have.

It exits 3 and names each shard that is missing, and otherwise as the unsharded run would have.`,
		Example: "mcl verify merge shards --signer worker.pub",
	}, func(_ context.Context, s *porcelain.Session, in mergeInput) (shards.Merged, error) {
		return shards.Merge(s.Store, in.Paths, in.Signers)
	}, printMerged)
}

type mergeInput struct {
	Paths   []work.Path `json:"paths" arg:"RESULTS..." help:"folders or files of results"`
	Signers []work.File `json:"signers" flag:"signer" help:"the public key of a worker"`
}

func printMerged(p *porcelain.Printer, o shards.Merged) {
	if o.Command == shards.Batch {
		for _, result := range o.Results {
			p.Linef("%s", result)
		}
		return
	}
	p.Linef("%s, replayed in %s by %s", o.Subject, text.Count(o.Shards, "shard"), strings.Join(o.Signers, ", "))
	for _, item := range o.Answers {
		p.Linef("  %s", item.Text)
	}
	p.Linef("%s", map[int]porcelain.Styled{0: p.Good("ok"), 1: p.Bad("failed"), 3: p.Warn("could not tell")}[o.ExitCode()])
}
