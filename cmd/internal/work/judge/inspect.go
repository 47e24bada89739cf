package judge

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/lean"
)

// Inspect runs a file that has no statement, and has the checker look at all that it declares. It records nothing.
func (j *Judge) Inspect(ctx context.Context, environment Environment, source []byte) (lean.Inspection, error) {
	return j.offRecord().Inspect(ctx, j.request(Problem{Environment: environment}, Attempt{Proof: work.File{Data: source}}))
}
