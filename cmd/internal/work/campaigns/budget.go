package campaigns

import (
	"cmp"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

const defaultSteps = 20

// An Allowance is the limits that someone asked for. Zero leaves one as it was.
type Allowance struct {
	MaxSteps int64
	MaxTime  work.Duration
	MaxCost  int64
}

// Over lays the allowance over a budget.
func (in Allowance) Over(base object.Budget) object.Budget {
	milliseconds := in.MaxTime.Milliseconds()
	if in.MaxTime.Duration > 0 {
		milliseconds = max(milliseconds, 1)
	}
	return object.Budget{
		Steps: cmp.Or(in.MaxSteps, base.Steps, defaultSteps), Milliseconds: cmp.Or(milliseconds, base.Milliseconds), Cost: cmp.Or(in.MaxCost, base.Cost),
	}
}
