package judge

import (
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// WithKernels returns a judge that asks just these kernels, whatever the policy
// demands; a result that lacks one of those will not count. None means the usual ones.
func (j Judge) WithKernels(names []object.KernelName) (*Judge, error) {
	if len(names) > 0 && !slices.Contains(names, object.KernelLean) {
		return nil, work.Usagef("--kernels must include lean, whose kernel gives the verdict")
	}
	j.kernels = names
	return &j, nil
}

// Demanded lists the kernels, beside Lean's, without which this judge accepts nothing for the record.
func (j *Judge) Demanded() []object.KernelName {
	return slices.DeleteFunc(slices.Clone(j.policy.Kernels), func(name object.KernelName) bool {
		return name == object.KernelLean || len(j.kernels) > 0 && !slices.Contains(j.kernels, name)
	})
}

// forRecord returns the judge for a verdict that may be recorded, which has a second opinion unless the caller declines it.
func (j *Judge) forRecord() *lean.Judge {
	asked := j.kernels
	if len(asked) == 0 {
		asked = []object.KernelName{object.KernelMcl}
	}
	return j.lean.WithKernels(lean.Kernels{Ask: asked, Demand: j.Demanded()})
}

// offRecord returns the judge for any other verdict, which is Lean's alone unless the caller asks for more.
func (j *Judge) offRecord() *lean.Judge {
	if len(j.kernels) == 0 {
		return j.lean
	}
	return j.forRecord()
}

// ForReplay is [Judge.WithKernels] for a judge that only replays, which our own kernel can do alone.
func (j Judge) ForReplay(names []object.KernelName) (*Judge, error) {
	if slices.Equal(names, []object.KernelName{object.KernelMcl}) {
		j.kernels = names
		return &j, nil
	}
	return j.WithKernels(names)
}

func (j *Judge) isWithoutLean() bool {
	return len(j.kernels) > 0 && !slices.Contains(j.kernels, object.KernelLean)
}

func (j *Judge) asks(kernel object.KernelName) bool {
	return len(j.kernels) == 0 || slices.Contains(j.kernels, kernel)
}

// asksShipped reports whether a checker that Lean ships must see each result.
func (j *Judge) asksShipped() bool {
	return slices.ContainsFunc(slices.Concat(j.kernels, j.Demanded()), func(name object.KernelName) bool {
		return name != object.KernelLean && name != object.KernelMcl
	})
}
